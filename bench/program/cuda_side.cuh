#pragma once

#include <cuda_runtime.h>

#include <vector>

#include "gpu/handles.cuh"
#include "program/sides.hpp"

namespace bench {

using DeviceArrays = std::vector<DeviceBuffer<Word>>;

/// What all CUDA baselines of a Program share: its arrays in device memory.
class CudaProgramSide : public ProgramSide<> {
 public:
  explicit CudaProgramSide(const Program& program)
      : ProgramSide(program),
        arrays_(program.make_arrays([](const Words& words) { return DeviceBuffer<Word>(words); })) {}

  Values result() override {
    return concatenate(arrays_, [](const DeviceBuffer<Word>& array) { return array.to_vector(); });
  }

 protected:
  [[nodiscard]] const DeviceArrays& arrays() const { return arrays_; }

 private:
  DeviceArrays arrays_;
};

inline dim3 block_for(const Call& call) { return call.count <= 128 ? 128 : 256; }
inline dim3 grid_for(const Call& call) { return (static_cast<unsigned>(call.count) - 1) / block_for(call).x + 1; }

using StirKernel = void (*)(int count, Word* out, Word scalar);
StirKernel stir_kernel();

/// Queue one call. A failure is reported by the next wait_for().
void launch_plain(const Call& call, const DeviceArrays& arrays, cudaStream_t stream);
void launch_dependent(const Call& call, const DeviceArrays& arrays, cudaStream_t stream);

/// Whether the current device and the code built for it have programmatic dependent launch.
bool has_dependent_launch();

/// Adds the call to a graph, after `previous` unless that is null.
cudaGraphNode_t add_node(const Call& call, const DeviceArrays& arrays, cudaGraph_t graph, cudaGraphNode_t previous);

/// Gives a node the call's arguments and grid.
void patch_node(const Call& call, const DeviceArrays& arrays, cudaGraphExec_t executable, cudaGraphNode_t node);

}  // namespace bench
