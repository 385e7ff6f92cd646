// The ways to run a Program. Each ends its passes by waiting for them, unless it says otherwise.
#pragma once

#include <memory>
#include <string>

#include "gpu/select.hpp"
#include "harness/side.hpp"
#include "program/program.hpp"

namespace bench {

/// The arrays after that many passes of plain loops on the host: what every side is checked against.
Words expected_result(const Program& program, int passes);

/// Which part of a pass is timed.
enum class Timed {
  to_completion,
  calls_only,  ///< The wait is left to Side::settle().
};

/// The calls in program order, with no hints.
std::unique_ptr<Side> make_rill_side(const Program& program, const std::string& device, Timed timed);

/// Times the calls only, each with a slice made in it. For programs that only stir.
std::unique_ptr<Side> make_rill_slicing_side(const Program& program, const std::string& device);

/// The first pass, recorded as a rill::Graph and launched. For programs whose passes are all the same.
std::unique_ptr<Side> make_rill_recorded_side(const Program& program, const std::string& device);

/// The stream side's own kernel, called through Rill. For programs that only stir.
std::unique_ptr<Side> make_rill_native_side(Gpu gpu, const Program& program, const std::string& device);

/// An OKL kernel, called through <occa.hpp>. For programs that only stir.
std::unique_ptr<Side> make_occa_side(const Program& program, const std::string& device);
/// The same kernel through rill::Program.
std::unique_ptr<Side> make_okl_side(const Program& program, const std::string& device);

/// An `omp parallel for` per call. Throws Unavailable in a build without OpenMP.
std::unique_ptr<Side> make_openmp_side(const Program& program);

/// A stream per lane.
std::unique_ptr<Side> make_stream_side(Gpu gpu, const Program& program, Timed timed);

enum class Launch {
  plain,
  dependent,  ///< Programmatic dependent launch, which needs sm_90.
};

/// The stream side's first pass, captured and replayed. For programs whose passes are all the same.
std::unique_ptr<Side> make_graph_side(Gpu gpu, const Program& program, Launch launch);

/// One chain of graph nodes, all patched in every pass. For programs whose passes call the same kernels.
std::unique_ptr<Side> make_patched_graph_side(Gpu gpu, const Program& program);

/// A task per call, on CUDASTF's stream back end.
std::unique_ptr<Side> make_cudastf_side(Gpu gpu, const Program& program);

}  // namespace bench
