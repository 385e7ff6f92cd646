#include <rill/cuda.hpp>

#include "program/cuda_side.cuh"
#include "program/rill_program_side.hpp"

namespace bench {

std::unique_ptr<Side> make_rill_native_side(Gpu /*gpu*/, const Program& program, const std::string& device) {
  const auto issue = [stir = rill::cuda::kernel(stir_kernel())](const Call& call, Arrays& arrays) {
    stir(rill::Launch{grid_for(call), block_for(call)}, call.count, arrays[call.out], call.scalar);
  };
  return make_issuing_side(program, device, Timed::to_completion, issue);
}

}  // namespace bench
