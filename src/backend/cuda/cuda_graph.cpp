#include "backend/cuda/cuda_graph.hpp"

#include "backend/cuda/cuda_kernel.hpp"

namespace rill::detail::cuda {
namespace {

CUDA_KERNEL_NODE_PARAMS kernel_node(const Kernel& kernel, unsigned blocks, const std::byte*& arguments) {
  CUDA_KERNEL_NODE_PARAMS node{};
  node.func = kernel.function;
  node.gridDimX = blocks;
  node.blockDimX = kernel.block_size;
  node.gridDimY = node.gridDimZ = node.blockDimY = node.blockDimZ = 1;
  node.kernelParams = reinterpret_cast<void**>(const_cast<std::byte**>(&arguments));
  return node;
}

CUDA_MEMCPY3D copy_node(const std::byte* arguments) {
  const auto transfer = load<Transfer>(arguments);
  CUDA_MEMCPY3D node{};
  node.srcMemoryType = node.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  node.srcDevice = transfer.from;
  node.dstDevice = transfer.to;
  node.WidthInBytes = transfer.size_bytes;
  node.Height = node.Depth = 1;
  return node;
}

}  // namespace

BakedGraph::BakedGraph(CUcontext context, GraphSpec spec, bool dependent_launch)
    : context_(context),
      spec_(std::move(spec)),
      graph_(nullptr, driver().cuGraphDestroy),
      executable_(nullptr, driver().cuGraphExecDestroy) {
  CUgraph graph = nullptr;
  check(driver().cuGraphCreate(&graph, 0), "creating a graph");
  graph_.reset(graph);
  for (const Command& command : spec_.commands) {
    const std::byte* arguments = &spec_.arguments[command.first_byte];
    Node& node = nodes_.emplace_back();
    if (command.code == nullptr) {
      const CUDA_MEMCPY3D copy = copy_node(arguments);
      check(driver().cuGraphAddMemcpyNode(&node.handle, graph, nullptr, 0, &copy, context_),
            "adding a copy to a graph");
    } else {
      node.blocks = Kernel::of(command).blocks_for(arguments);
      const CUDA_KERNEL_NODE_PARAMS kernel = kernel_node(Kernel::of(command), node.blocks, arguments);
      check(driver().cuGraphAddKernelNode(&node.handle, graph, nullptr, 0, &kernel), "adding a kernel to a graph");
    }
  }
  add_edges(dependent_launch);
  CUgraphExec executable = nullptr;
  check(driver().cuGraphInstantiate(&executable, graph, 0), "instantiating a graph");
  executable_.reset(executable);
}

void BakedGraph::add_edges(bool dependent_launch) {
  std::vector<CUgraphNode> from;
  std::vector<CUgraphNode> to;
  std::vector<CUgraphEdgeData> kinds;
  for (const GraphSpec::Edge edge : spec_.edges) {
    from.push_back(nodes_[edge.from].handle);
    to.push_back(nodes_[edge.to].handle);
    CUgraphEdgeData& kind = kinds.emplace_back();
    if (dependent_launch && spec_.commands[edge.from].code != nullptr && spec_.commands[edge.to].code != nullptr) {
      kind.type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC;
      kind.from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC;
    }
  }
  if (kinds.empty()) return;
  check(driver().cuGraphAddDependencies(graph_.get(), from.data(), to.data(), kinds.data(), kinds.size()),
        "adding edges to a graph");
}

void BakedGraph::patch(std::size_t at, const std::byte* arguments) {
  const Command& command = spec_.commands[at];
  Node& node = nodes_[at];
  if (command.code == nullptr) {
    const CUDA_MEMCPY3D copy = copy_node(arguments);
    check(driver().cuGraphExecMemcpyNodeSetParams(executable_.get(), node.handle, &copy, context_), "patching a copy");
    return;
  }
  // A new grid costs several times what new arguments do, and spare blocks return at once. So a drifting count gets
  // some room.
  const unsigned needed = Kernel::of(command).blocks_for(arguments);
  const bool fits = needed <= node.blocks && node.blocks <= needed + needed / 4 + 8;
  const unsigned blocks = fits ? node.blocks : needed + std::min(needed / 8 + 4, 1024U);
  const CUDA_KERNEL_NODE_PARAMS kernel = kernel_node(Kernel::of(command), blocks, arguments);
  check(driver().cuGraphExecKernelNodeSetParams(executable_.get(), node.handle, &kernel), "patching a kernel");
  node.blocks = blocks;
}

void BakedGraph::launch(CUstream stream, const Bytes& arguments) {
  for (std::size_t at = 0; at < nodes_.size(); ++at) {
    const Command& command = spec_.commands[at];
    std::byte* baked = &spec_.arguments[command.first_byte];
    const std::byte* wanted = &arguments[command.first_byte];
    if (std::memcmp(baked, wanted, command.size_bytes) == 0) continue;
    patch(at, wanted);
    std::memcpy(baked, wanted, command.size_bytes);
  }
  check(driver().cuGraphLaunch(executable_.get(), stream), "launching a graph");
}

}  // namespace rill::detail::cuda
