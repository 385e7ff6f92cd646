// A CUDA program that takes up Rill a piece at a time: its own memory, stream and kernel, beside Rill's arrays.

#include <cstdio>
#include <rill/cuda.hpp>
#include <rill/rill.hpp>
#include <stdexcept>

__global__ void vector_add(const float* a, const float* b, float* c, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) c[i] = a[i] + b[i];
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

int main() {
  if (rill::find_devices({.kind = "cuda"}).get().empty()) return std::puts("there is no GPU"), 77;
  const rill::Device gpu("cuda:0");
  constexpr int count = 1 << 20;
  const rill::Launch launch{count / 256, 256};

  cudaStream_t stream = nullptr;
  float* own = nullptr;
  check(cudaStreamCreate(&stream));
  check(cudaMalloc(&own, count * sizeof(float)));
  check(cudaMemsetAsync(own, 0, count * sizeof(float), stream));

  // Rill's work on the program's memory follows what is on the stream, and joins in the dependencies.
  const auto a = rill::wrap(own, {count}, gpu, stream, [own] { cudaFree(own); });
  const auto b = rill::ones<float>({count}, gpu);
  auto c = rill::empty<float>({count}, gpu);
  rill::cuda::kernel(vector_add)(launch, a, b, c, count);
  c *= 2;

  // A library's call, here a copy, is an Op too.
  const auto copy = [](cudaStream_t s, rill::View<const float> from, rill::OutView<float> to) {
    check(cudaMemcpyAsync(to.data(), from.data(), from.size() * sizeof(float), cudaMemcpyDefault, s));
  };
  rill::cuda::task(copy, c, a);

  // And the program's own launches can have Rill's arrays.
  {
    const auto in = rill::lend(rill::Slice<const float>(a), stream);
    const auto out = rill::lend(c, stream);
    vector_add<<<count / 256, 256, 0, stream>>>(in.data(), in.data(), out.data(), count);
  }
  check(std::get<1>(rill::cuda::when_done(stream).get().front()));

  const bool right = rill::all(c == 4).item();
  std::puts(right ? "right" : "wrong");
  return right ? 0 : 1;
}
