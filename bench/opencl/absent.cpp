#include "opencl/sides.hpp"

namespace bench::opencl {
namespace {

[[noreturn]] void refuse() { throw Unavailable("built without OpenCL"); }

}  // namespace

std::unique_ptr<Side> make_chain_side(const Program& /*program*/, const std::string& /*device*/) { refuse(); }
std::unique_ptr<Side> make_host_to_host_side(const branch_join::Problem& /*problem*/, const std::string& /*device*/) {
  refuse();
}
std::unique_ptr<Side> make_resident_side(const branch_join::Problem& /*problem*/, const std::string& /*device*/) {
  refuse();
}
std::unique_ptr<Side> make_copy_side(const sweep::Load& /*load*/, const std::string& /*device*/) { refuse(); }
std::unique_ptr<Side> make_clblast_side(const sweep::Load& /*load*/, const sweep::Operands& /*operands*/,
                                        sweep::Sample /*sample*/, const std::string& /*device*/) {
  refuse();
}

}  // namespace bench::opencl
