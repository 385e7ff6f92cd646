// The peers whose results are arrays: CUB's and cuBLAS's where they have one, and otherwise a plain kernel.

#include <cub/block/block_load.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <optional>

#include "sweep/loaded_side.cuh"

#if __has_include(<cublas_v2.h>)
#include "gpu/cublas.cuh"
#endif

namespace bench::sweep {
namespace {

constexpr int block_threads = 256;

int blocks_for(std::int64_t threads, int block = block_threads) {
  return static_cast<int>((threads + block - 1) / block);
}
__device__ int thread_number() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }

template <class T>
__global__ void sum_down_columns(T* __restrict__ to, const T* __restrict__ from, int side) {
  if (thread_number() >= side) return;
  T total = 0;
#pragma unroll 32
  for (int row = 0; row < side; ++row) {
    const std::int64_t at = std::int64_t{row} * side + thread_number();
    to[at] = total += from[at];
  }
}

/// A block takes a row.
template <class T>
__global__ void sum_along_rows(T* __restrict__ to, const T* __restrict__ from, int side) {
  constexpr int each = 8;
  using Read = cub::BlockLoad<T, block_threads, each, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Scan = cub::BlockScan<T, block_threads>;
  using Write = cub::BlockStore<T, block_threads, each, cub::BLOCK_STORE_WARP_TRANSPOSE>;
  __shared__ typename Read::TempStorage reading;
  __shared__ typename Scan::TempStorage scanning;
  __shared__ typename Write::TempStorage writing;
  const std::int64_t row = std::int64_t{blockIdx.x} * side;
  T before = 0;
  for (int first = 0; first < side; first += block_threads * each) {
    T values[each];
    T total;
    Read(reading).Load(from + row + first, values, side - first, T(0));
    Scan(scanning).InclusiveSum(values, values, total);
    for (T& value : values) value += before;
    before += total;
    Write(writing).Store(to + row + first, values, side - first);
    __syncthreads();
  }
}

__device__ float4 uniform(uint4 words, float /*type*/) {
  return {(words.x >> 8) * 0x1p-24F, (words.y >> 8) * 0x1p-24F, (words.z >> 8) * 0x1p-24F, (words.w >> 8) * 0x1p-24F};
}

__device__ double2 uniform(uint4 words, double /*type*/) {
  return {((std::uint64_t{words.y} << 32 | words.x) >> 11) * 0x1p-53,
          ((std::uint64_t{words.w} << 32 | words.z) >> 11) * 0x1p-53};
}

template <class T>
__global__ void draw(T* to, int vectors, uint2 key) {
  if (thread_number() >= vectors) return;
  uint4 words{static_cast<unsigned>(thread_number()), 0, 0, 0};
  for (int round = 0; round < 10; ++round, key.x += 0x9e3779b9, key.y += 0xbb67ae85) {
    words = {__umulhi(0xcd9e8d57, words.z) ^ words.y ^ key.x, 0xcd9e8d57 * words.z,
             __umulhi(0xd2511f53, words.x) ^ words.w ^ key.y, 0xd2511f53 * words.x};
  }
  auto values = uniform(words, T());
  reinterpret_cast<decltype(values)*>(to)[thread_number()] = values;
}

template <class T>
__global__ void gather(T* __restrict__ to, const T* __restrict__ from, const std::uint32_t* indices, int count) {
  if (thread_number() < count) to[thread_number()] = from[indices[thread_number()]];
}

template <class T>
__global__ void scatter_add(T* to, const T* __restrict__ from, const std::uint32_t* indices, int count) {
  if (thread_number() < count) atomicAdd(&to[indices[thread_number()]], from[thread_number()]);
}

#if __has_include(<cublas_v2.h>)
template <class T>
class Multiplier {
 public:
  explicit Multiplier(cudaStream_t stream) : handle_(make_cublas_handle(stream)) {}

  /// In row-major order.
  void operator()(T* c, const T* a, const T* b, int order) const {
    const T one = 1, zero = 0;
    gemm_(handle_.get(), CUBLAS_OP_N, CUBLAS_OP_N, order, order, order, &one, b, order, a, order, &zero, c, order);
  }

 private:
  static constexpr bool is_single = sizeof(T) == sizeof(float);
  Routine<std::conditional_t<is_single, decltype(cublasSgemm_v2), decltype(cublasDgemm_v2)>> gemm_{
      is_single ? "cublasSgemm_v2" : "cublasDgemm_v2"};
  CublasHandle handle_;
};
#else
template <class T>
struct Multiplier {
  explicit Multiplier(cudaStream_t /*stream*/) { throw Unavailable("built without cuBLAS's headers"); }
  void operator()(T* /*c*/, const T* /*a*/, const T* /*b*/, int /*order*/) const {}
};
#endif

template <class T>
class ArraySide final : public LoadedSide {
 public:
  ArraySide(const Load& load, Peer peer, const Operands& operands, Sample sample)
      : LoadedSide(load),
        peer_(peer),
        operands_(operands),
        sample_(sample),
        other_(tiled(peer == Peer::select ? operands.mask : operands.second)),
        indices_(operands.indices) {
    if (peer == Peer::matmul) multiply_.emplace(stream_.get());
    allocate_scratch();
  }

  Values result() override {
    copy_async(output_.get(), input_.get(), load_.size_bytes(), stream_.get());
    call();
    std::vector<T> values((sample_.size - sample_.first + sample_.step - 1) / sample_.step);
    check(cudaMemcpy2DAsync(values.data(), sizeof(T), static_cast<T*>(output_.get()) + sample_.first,
                            sample_.step * sizeof(T), sizeof(T), values.size(), cudaMemcpyDefault, stream_.get()),
          "cudaMemcpy2DAsync");
    wait_for(stream_.get());
    return with_imaginary_parts(values);
  }

 private:
  void call() override {
    const auto* from = static_cast<const T*>(input_.get());
    auto* to = static_cast<T*>(output_.get());
    const int count = load_.elements;
    const auto side = static_cast<int>(operands_.side);
    const auto listed = static_cast<int>(operands_.indices.size());
    const auto vectors = blocks_for(count, 16 / sizeof(T));
    cudaStream_t stream = stream_.get();
    if (peer_ == Peer::cumsum)
      check(cub::DeviceScan::InclusiveSum(scratch_.get(), scratch_bytes_, from, to, count, stream), "cub::DeviceScan");
    if (peer_ == Peer::cumsum_of_columns) sum_down_columns<<<blocks_for(side, 32), 32, 0, stream>>>(to, from, side);
    if (peer_ == Peer::cumsum_of_rows) sum_along_rows<<<side, block_threads, 0, stream>>>(to, from, side);
    if (peer_ == Peer::select) {
      check(cub::DeviceSelect::Flagged(scratch_.get(), scratch_bytes_, from, static_cast<const bool*>(other_.get()), to,
                                       selected_.data(), count, stream),
            "cub::DeviceSelect");
      wait_for(stream);  // The caller needs the count.
    }
    if (peer_ == Peer::random) {
      const uint2 key{static_cast<unsigned>(operands_.seed), static_cast<unsigned>(operands_.seed >> 32)};
      draw<<<blocks_for(vectors), block_threads, 0, stream>>>(to, vectors, key);
    }
    if (multiply_) (*multiply_)(to, from, static_cast<const T*>(other_.get()), static_cast<int>(operands_.order));
    if (peer_ == Peer::gather)
      gather<<<blocks_for(listed), block_threads, 0, stream>>>(to, from, indices_.data(), listed);
    if (peer_ == Peer::scatter_add) {
      scatter_add<<<blocks_for(listed), block_threads, 0, stream>>>(to, static_cast<const T*>(other_.get()),
                                                                    indices_.data(), listed);
    }
  }

  Peer peer_;
  const Operands& operands_;
  Sample sample_;
  Owned<void*> other_;
  DeviceBuffer<std::uint32_t> indices_;
  Owned<void*> output_ = allocate(load_.size_bytes() + 16);
  PinnedBuffer<int> selected_{1};
  std::optional<Multiplier<T>> multiply_;
};

}  // namespace

std::unique_ptr<Side> make_array_side(Gpu /*gpu*/, const Load& load, Peer peer, const Operands& operands,
                                      Sample sample) {
  if (load.pattern.element() == Element::float32)
    return std::make_unique<ArraySide<float>>(load, peer, operands, sample);
  return std::make_unique<ArraySide<double>>(load, peer, operands, sample);
}

}  // namespace bench::sweep
