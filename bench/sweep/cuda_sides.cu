#include <algorithm>
#include <cstdint>
#include <cub/device/device_reduce.cuh>
#include <cub/version.cuh>
#include <cuda/std/complex>
#include <memory>
#include <type_traits>
#include <vector>

#include "gpu/handles.cuh"
#include "sweep/baselines.hpp"

namespace bench::sweep {
namespace {

class LoadedSide : public Side {
 public:
  explicit LoadedSide(const Load& load) : load_(load), input_(allocate(load.size_bytes())) {
    auto* bytes = static_cast<unsigned char*>(input_.get());
    const std::size_t size_bytes = load.size_bytes();
    std::size_t filled = std::min(size_bytes, load.pattern.bytes().size());
    copy_async(bytes, load.pattern.bytes().data(), filled, stream_.get());
    for (; filled < size_bytes; filled *= 2) {
      copy_async(bytes + filled, bytes, std::min(filled, size_bytes - filled), stream_.get());
    }
    wait_for(stream_.get());
  }

  void run() final {
    for (int k = 0; k < load_.calls; ++k) call();
    wait_for(stream_.get());
  }

 protected:
  virtual void call() = 0;

  void download(void* to, const void* from, std::size_t size_bytes) const {
    copy_async(to, from, size_bytes, stream_.get());
    wait_for(stream_.get());
  }

  Load load_;
  Stream stream_ = make_stream();
  Owned<void*> input_;
};

class CopySide final : public LoadedSide {
 public:
  using LoadedSide::LoadedSide;

  Values result() override {
    std::vector<unsigned char> tail(load_.tail_bytes());
    download(tail.data(), static_cast<unsigned char*>(output_.get()) + load_.size_bytes() - tail.size(), tail.size());
    return std::vector<std::uint32_t>(tail.begin(), tail.end());
  }

 private:
  void call() override { copy_async(output_.get(), input_.get(), load_.size_bytes(), stream_.get()); }

  Owned<void*> output_ = allocate(load_.size_bytes());
};

template <class T>
class CubSide final : public LoadedSide {
 public:
  CubSide(const Load& load, CubReduction reduction) : LoadedSide(load), reduction_(reduction) {
    call();  // With no scratch memory, CUB only says how much it needs.
    scratch_ = allocate(std::max<std::size_t>(scratch_bytes_, 1));
  }

  Values result() override {
    Results results{};
    download(&results, results_.get(), sizeof results);
    if constexpr (std::is_arithmetic_v<T>) {
      if (reduction_ == CubReduction::sum) return std::vector<double>{static_cast<double>(results.sum), 0.0};
      if (reduction_ == CubReduction::min) return std::vector<double>{static_cast<double>(results.least.value), 0.0};
      return std::vector<double>{static_cast<double>(results.least.key), 0.0};
    } else {
      return std::vector<double>{results.sum.real(), results.sum.imag()};
    }
  }

 private:
  struct Results {
    std::conditional_t<std::is_integral_v<T>, std::int64_t, T> sum;
    cub::KeyValuePair<int, T> least;
  };

  void call() override { check(reduce(), "cub::DeviceReduce"); }

  cudaError_t reduce() {
    using Reduce = cub::DeviceReduce;
    const auto* in = static_cast<const T*>(input_.get());
    auto* out = static_cast<Results*>(results_.get());
    const int n = load_.elements;
    if constexpr (std::is_arithmetic_v<T>) {
      if (reduction_ == CubReduction::min) {
        return Reduce::Min(scratch_.get(), scratch_bytes_, in, &out->least.value, n, stream_.get());
      }
      if (reduction_ == CubReduction::argmin) {
#if CUB_VERSION >= 200800
        return Reduce::ArgMin(scratch_.get(), scratch_bytes_, in, &out->least.value, &out->least.key, n, stream_.get());
#else
        return Reduce::ArgMin(scratch_.get(), scratch_bytes_, in, &out->least, n, stream_.get());
#endif
      }
    }
    return Reduce::Sum(scratch_.get(), scratch_bytes_, in, &out->sum, n, stream_.get());
  }

  CubReduction reduction_;
  Owned<void*> results_ = allocate(sizeof(Results));
  Owned<void*> scratch_{nullptr, cudaFree};
  std::size_t scratch_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Side> make_device_copy_side(Gpu /*gpu*/, const Load& load) { return std::make_unique<CopySide>(load); }

std::unique_ptr<Side> make_cub_side(Gpu /*gpu*/, const Load& load, CubReduction reduction) {
  switch (load.pattern.element()) {
    case Element::boolean:  // Its bytes are 0 and 1.
    case Element::int8:
      return std::make_unique<CubSide<std::int8_t>>(load, reduction);
    case Element::int16:
      return std::make_unique<CubSide<std::int16_t>>(load, reduction);
    case Element::int32:
      return std::make_unique<CubSide<std::int32_t>>(load, reduction);
    case Element::int64:
      return std::make_unique<CubSide<std::int64_t>>(load, reduction);
    case Element::float32:
      return std::make_unique<CubSide<float>>(load, reduction);
    case Element::float64:
      return std::make_unique<CubSide<double>>(load, reduction);
    case Element::complex64:
      return std::make_unique<CubSide<cuda::std::complex<float>>>(load, reduction);
    case Element::complex128:
      return std::make_unique<CubSide<cuda::std::complex<double>>>(load, reduction);
  }
  throw Unavailable("no such element type");
}

}  // namespace bench::sweep
