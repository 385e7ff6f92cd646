#pragma once

#include <memory>
#include <vector>

#include "backend/backend.hpp"
#include "backend/cuda/driver.hpp"

namespace rill::detail::cuda {

/// An executable graph that knows its nodes' arguments, and patches those that differ at a launch.
/// The context must be current for the constructor and for launch().
class BakedGraph final : public Executable {
 public:
  BakedGraph(CUcontext context, GraphSpec spec, bool dependent_launch);

  void launch(CUstream stream, const Bytes& arguments);

 private:
  struct Node {
    CUgraphNode handle = nullptr;
    unsigned blocks = 0;
  };

  using GraphHandle = std::unique_ptr<CUgraph_st, decltype(&::cuGraphDestroy)>;

  void add_node(const Command& command);
  GraphHandle capture(const Command& command, const std::byte* arguments);
  void add_edges(bool dependent_launch);
  void patch(std::size_t at, const std::byte* arguments);

  CUcontext context_;
  GraphSpec spec_;
  std::vector<Node> nodes_;
  GraphHandle graph_;
  std::unique_ptr<CUgraphExec_st, decltype(&::cuGraphExecDestroy)> executable_;
  std::unique_ptr<CUstream_st, decltype(&::cuStreamDestroy)> capturing_;
};

}  // namespace rill::detail::cuda
