#include <algorithm>
#include <cstdint>
#include <cub/device/device_reduce.cuh>
#include <cub/version.cuh>
#include <cuda/std/complex>
#include <memory>
#include <type_traits>
#include <vector>

#include "sweep/loaded_side.cuh"

namespace bench::sweep {
namespace {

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
  CubSide(const Load& load, Peer reduction) : LoadedSide(load), reduction_(reduction) { allocate_scratch(); }

  Values result() override {
    Results results{};
    download(&results, results_.get(), sizeof results);
    if constexpr (std::is_arithmetic_v<T>) {
      if (reduction_ == Peer::sum) return std::vector<double>{static_cast<double>(results.sum), 0.0};
      if (reduction_ == Peer::min) return std::vector<double>{static_cast<double>(results.least.value), 0.0};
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
      if (reduction_ == Peer::min) {
        return Reduce::Min(scratch_.get(), scratch_bytes_, in, &out->least.value, n, stream_.get());
      }
      if (reduction_ == Peer::argmin) {
#if CUB_VERSION >= 200800
        return Reduce::ArgMin(scratch_.get(), scratch_bytes_, in, &out->least.value, &out->least.key, n, stream_.get());
#else
        return Reduce::ArgMin(scratch_.get(), scratch_bytes_, in, &out->least, n, stream_.get());
#endif
      }
    }
    return Reduce::Sum(scratch_.get(), scratch_bytes_, in, &out->sum, n, stream_.get());
  }

  Peer reduction_;
  Owned<void*> results_ = allocate(sizeof(Results));
};

}  // namespace

std::unique_ptr<Side> make_device_copy_side(Gpu /*gpu*/, const Load& load) { return std::make_unique<CopySide>(load); }

std::unique_ptr<Side> make_cub_side(Gpu /*gpu*/, const Load& load, Peer reduction) {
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
