#include "backend/cuda/cuda_graph.hpp"

#include <algorithm>

#include "backend/cuda/cuda_kernel.hpp"
#include "base/bytes.hpp"

namespace rill::detail::cuda {
namespace {

CUDA_KERNEL_NODE_PARAMS kernel_node(const Kernel& kernel, Kernel::Dispatch& dispatch) {
  const NativeGrid& shape = dispatch.shape;
  return {kernel.function,
          shape.grid[0],
          shape.grid[1],
          shape.grid[2],
          shape.block[0],
          shape.block[1],
          shape.block[2],
          static_cast<unsigned>(shape.shared_bytes),
          dispatch.parameters.data()};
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
      executable_(nullptr, driver().cuGraphExecDestroy),
      capturing_(nullptr, driver().cuStreamDestroy) {
  CUgraph graph = nullptr;
  check(driver().cuGraphCreate(&graph, 0), "creating a graph");
  graph_.reset(graph);
  for (const Command& command : spec_.commands) add_node(command);
  add_edges(dependent_launch);
  CUgraphExec executable = nullptr;
  const bool ranked =
      std::ranges::any_of(spec_.commands, [](const Command& command) { return command.priority != Priority::normal; });
  check(driver().cuGraphInstantiate(&executable, graph, ranked ? CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY : 0),
        "instantiating a graph");
  executable_.reset(executable);
}

void BakedGraph::add_node(const Command& command) {
  const std::byte* arguments = &spec_.arguments[command.first_byte];
  Node& node = nodes_.emplace_back();
  if (command.code == nullptr) {
    const CUDA_MEMCPY3D copy = copy_node(arguments);
    return check(driver().cuGraphAddMemcpyNode(&node.handle, graph_.get(), nullptr, 0, &copy, context_),
                 "adding a copy to a graph");
  }
  const Kernel* kernel = Kernel::of(command);
  if (kernel == nullptr) {
    return check(
        driver().cuGraphAddChildGraphNode(&node.handle, graph_.get(), nullptr, 0, capture(command, arguments).get()),
        "adding a library's call to a graph");
  }
  Kernel::Dispatch dispatch = kernel->dispatch(arguments);
  node.blocks = dispatch.shape.grid[0];
  const CUDA_KERNEL_NODE_PARAMS parameters = kernel_node(*kernel, dispatch);
  check(driver().cuGraphAddKernelNode(&node.handle, graph_.get(), nullptr, 0, &parameters),
        "adding a kernel to a graph");
  if (command.priority == Priority::normal) return;
  CUkernelNodeAttrValue value{};
  value.priority = driver_priority(command.priority);
  check(driver().cuGraphKernelNodeSetAttribute(node.handle, CU_LAUNCH_ATTRIBUTE_PRIORITY, &value),
        "giving a kernel its priority");
}

BakedGraph::GraphHandle BakedGraph::capture(const Command& command, const std::byte* arguments) {
  if (!capturing_) capturing_.reset(create_stream(Priority::normal));
  // Relaxed, so that the program's other threads may go on calling CUDA.
  check(driver().cuStreamBeginCapture(capturing_.get(), CU_STREAM_CAPTURE_MODE_RELAXED), "capturing a library's call");
  std::exception_ptr error;
  try {
    static_cast<const Call&>(*command.code)(capturing_.get(), arguments);
  } catch (...) {
    error = std::current_exception();
  }
  CUgraph graph = nullptr;
  const CUresult result = driver().cuStreamEndCapture(capturing_.get(), &graph);
  GraphHandle captured(graph, driver().cuGraphDestroy);
  if (error) std::rethrow_exception(error);
  check(result, "capturing a library's call");
  return captured;
}

/// One at a time: of several in one call, the driver of CUDA 13.0 does not give each its own kind.
void BakedGraph::add_edges(bool dependent_launch) {
  for (const GraphSpec::Edge edge : spec_.edges) {
    CUgraphEdgeData kind{};
    const Kernel* later = Kernel::of(spec_.commands[edge.to]);
    if (dependent_launch && Kernel::of(spec_.commands[edge.from]) != nullptr && later != nullptr &&
        later->waits_first) {
      kind.type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC;
      kind.from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC;
    }
    check(driver().cuGraphAddDependencies(graph_.get(), &nodes_[edge.from].handle, &nodes_[edge.to].handle, &kind, 1),
          "adding an edge to a graph");
  }
}

void BakedGraph::patch(std::size_t at, const std::byte* arguments) {
  const Command& command = spec_.commands[at];
  Node& node = nodes_[at];
  if (command.code == nullptr) {
    const CUDA_MEMCPY3D copy = copy_node(arguments);
    check(driver().cuGraphExecMemcpyNodeSetParams(executable_.get(), node.handle, &copy, context_), "patching a copy");
    return;
  }
  const Kernel* kernel = Kernel::of(command);
  if (kernel == nullptr) {
    return check(
        driver().cuGraphExecChildGraphNodeSetParams(executable_.get(), node.handle, capture(command, arguments).get()),
        "patching a library's call");
  }
  Kernel::Dispatch dispatch = kernel->dispatch(arguments);
  unsigned& blocks = dispatch.shape.grid[0];
  if (kernel->generated) {
    // A new grid costs several times what new arguments do, and spare blocks return at once. So a drifting count gets
    // some room.
    const bool fits = blocks <= node.blocks && node.blocks <= blocks + blocks / 4 + 8;
    blocks = fits ? node.blocks : blocks + std::min(blocks / 8 + 4, 1024U);
  }
  const CUDA_KERNEL_NODE_PARAMS parameters = kernel_node(*kernel, dispatch);
  check(driver().cuGraphExecKernelNodeSetParams(executable_.get(), node.handle, &parameters), "patching a kernel");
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
