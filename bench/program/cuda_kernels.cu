#include <cstddef>

#include "program/cuda_side.cuh"

namespace bench {
namespace {

/// This thread's index. After a dependent launch it first lets the next kernel start, and waits for the last one.
template <Launch How>
__device__ int begin() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  if constexpr (How == Launch::dependent) {
    cudaTriggerProgrammaticLaunchCompletion();
    cudaGridDependencySynchronize();
  }
#endif
  return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
}

template <Launch How>
__global__ void stir(int count, Word* out, Word scalar) {
  if (const int i = begin<How>(); i < count) out[i] = BENCH_STIR(out[i], scalar);
}

template <Launch How>
__global__ void scramble(int count, Word* out) {
  if (const int i = begin<How>(); i < count) out[i] = BENCH_SCRAMBLE(out[i]);
}

template <Launch How>
__global__ void blend(int count, Word* out, Word* a) {
  if (const int i = begin<How>(); i < count) out[i] = BENCH_BLEND(out[i], a[i]);
}

template <Launch How>
__global__ void combine(int count, Word* out, Word* a, Word* b, Word* c) {
  if (const int i = begin<How>(); i < count) out[i] = BENCH_COMBINE(a[i], b[i], c[i]);
}

/// Calls `use(kernel, arguments...)`, with arguments of exactly the kernel's parameter types.
template <Launch How, class Use>
void with_kernel(const Call& call, const DeviceArrays& arrays, const Use& use) {
  Word* out = arrays[call.out].data();
  const auto in = [&](std::size_t k) { return arrays[call.in[k]].data(); };
  switch (call.kernel) {
    case Kernel::stir:
      return use(stir<How>, call.count, out, call.scalar);
    case Kernel::scramble:
      return use(scramble<How>, call.count, out);
    case Kernel::blend:
      return use(blend<How>, call.count, out, in(0));
    case Kernel::combine:
      return use(combine<How>, call.count, out, in(0), in(1), in(2));
  }
}

template <class Use>
void with_node_parameters(const Call& call, const DeviceArrays& arrays, const Use& use) {
  with_kernel<Launch::plain>(call, arrays, [&](auto kernel, auto... arguments) {
    void* addresses[] = {&arguments...};
    use(cudaKernelNodeParams{reinterpret_cast<void*>(kernel), grid_for(call), block_for(call), 0, addresses, nullptr});
  });
}

}  // namespace

StirKernel stir_kernel() { return stir<Launch::plain>; }

void launch_plain(const Call& call, const DeviceArrays& arrays, cudaStream_t stream) {
  with_kernel<Launch::plain>(call, arrays, [&](auto kernel, auto... arguments) {
    kernel<<<grid_for(call), block_for(call), 0, stream>>>(arguments...);
  });
}

void launch_dependent(const Call& call, const DeviceArrays& arrays, cudaStream_t stream) {
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attribute.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{grid_for(call), block_for(call), 0, stream, &attribute, 1};
  with_kernel<Launch::dependent>(
      call, arrays, [&](auto kernel, auto... arguments) { cudaLaunchKernelEx(&config, kernel, arguments...); });
}

bool has_dependent_launch() {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, stir<Launch::dependent>), "cudaFuncGetAttributes");
  return attributes.ptxVersion >= 90;
}

cudaGraphNode_t add_node(const Call& call, const DeviceArrays& arrays, cudaGraph_t graph, cudaGraphNode_t previous) {
  cudaGraphNode_t node = nullptr;
  with_node_parameters(call, arrays, [&](const cudaKernelNodeParams& parameters) {
    const bool first = previous == nullptr;
    check(cudaGraphAddKernelNode(&node, graph, first ? nullptr : &previous, first ? 0 : 1, &parameters),
          "cudaGraphAddKernelNode");
  });
  return node;
}

void patch_node(const Call& call, const DeviceArrays& arrays, cudaGraphExec_t executable, cudaGraphNode_t node) {
  with_node_parameters(call, arrays, [&](const cudaKernelNodeParams& parameters) {
    check(cudaGraphExecKernelNodeSetParams(executable, node, &parameters), "cudaGraphExecKernelNodeSetParams");
  });
}

}  // namespace bench
