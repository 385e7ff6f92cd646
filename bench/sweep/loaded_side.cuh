#pragma once

#include <algorithm>

#include "gpu/handles.cuh"
#include "sweep/baselines.hpp"

namespace bench::sweep {

/// A CUDA baseline whose input is on the device.
class LoadedSide : public Side {
 public:
  explicit LoadedSide(const Load& load) : load_(load), input_(tiled(load.pattern)) {}

  void run() final {
    for (int k = 0; k < load_.calls; ++k) call();
    wait_for(stream_.get());
  }

 protected:
  virtual void call() = 0;

  void allocate_scratch() {
    call();  // With no scratch memory, CUB only says how much it needs.
    scratch_ = allocate(std::max<std::size_t>(scratch_bytes_, 1));
  }

  [[nodiscard]] Owned<void*> tiled(const Pattern& pattern) const {
    const std::size_t size_bytes = load_.elements * size_bytes_of(pattern.element());
    Owned<void*> memory = allocate(size_bytes);
    auto* bytes = static_cast<unsigned char*>(memory.get());
    std::size_t filled = std::min(size_bytes, pattern.bytes().size());
    copy_async(bytes, pattern.bytes().data(), filled, stream_.get());
    for (; filled < size_bytes; filled *= 2) {
      copy_async(bytes + filled, bytes, std::min(filled, size_bytes - filled), stream_.get());
    }
    wait_for(stream_.get());
    return memory;
  }

  void download(void* to, const void* from, std::size_t size_bytes) const {
    copy_async(to, from, size_bytes, stream_.get());
    wait_for(stream_.get());
  }

  Load load_;
  Stream stream_ = make_stream();
  Owned<void*> input_;
  Owned<void*> scratch_{nullptr, cudaFree};
  std::size_t scratch_bytes_ = 0;
};

}  // namespace bench::sweep
