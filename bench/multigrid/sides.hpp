#pragma once

#include <memory>
#include <string>

#include "gpu/select.hpp"
#include "harness/side.hpp"
#include "multigrid/v_cycle.hpp"

namespace bench::multigrid {

std::unique_ptr<Side> make_rill_side(const Problem& problem, const std::string& device);
std::unique_ptr<Side> make_stream_side(Gpu gpu, const Problem& problem);
/// A whole pass as one captured graph.
std::unique_ptr<Side> make_graph_side(Gpu gpu, const Problem& problem);

}  // namespace bench::multigrid
