// Baselines that are written by hand in OpenCL, a kernel for each statement. Each throws Unavailable unless `device` is
// an OpenCL one.
#pragma once

#include "branch_join/sides.hpp"
#include "program/program.hpp"
#include "sweep/baselines.hpp"

namespace bench::opencl {

/// One in-order queue. For programs that only stir.
std::unique_ptr<Side> make_chain_side(const Program& program, const std::string& device);
/// A queue for each chain.
std::unique_ptr<Side> make_host_to_host_side(const branch_join::Problem& problem, const std::string& device);
std::unique_ptr<Side> make_resident_side(const branch_join::Problem& problem, const std::string& device);
/// The faster of clEnqueueCopyBuffer and a kernel.
std::unique_ptr<Side> make_copy_side(const sweep::Load& load, const std::string& device);
/// A product of matrices. It also throws Unavailable if CLBlast was not found.
std::unique_ptr<Side> make_clblast_side(const sweep::Load& load, const sweep::Operands& operands, sweep::Sample sample,
                                        const std::string& device);

}  // namespace bench::opencl
