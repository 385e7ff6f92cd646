#include <algorithm>
#include <optional>

#include "gpu/handles.cuh"
#include "movement/sides.hpp"

namespace bench::movement {
namespace {

/// A copy of the words, in pinned or in ordinary memory.
class HostWords {
 public:
  HostWords(const Words& words, bool pinned) {
    if (pinned) {
      std::copy(words.begin(), words.end(), pinned_.emplace(words.size()).data());
    } else {
      plain_ = words;
    }
  }

  Word* data() { return pinned_ ? pinned_->data() : plain_.data(); }

 private:
  Words plain_;
  std::optional<PinnedBuffer<Word>> pinned_;
};

class MemcpySide final : public Side {
 public:
  MemcpySide(const Copies& copies, bool pinned)
      : copies_(copies), host_(copies.words, pinned), device_(allocate(size_bytes())) {
    if (copies.up) return;
    copy(true);
    std::fill_n(host_.data(), copies.words.size(), 0);
  }

  void run() override {
    for (int k = 0; k < copies_.repeats; ++k) copy(copies_.up);
  }

  Values result() override {
    if (copies_.up) copy(false);
    return sample_of(host_.data(), copies_.words.size());
  }

 private:
  std::size_t size_bytes() const { return copies_.words.size() * sizeof(Word); }

  void copy(bool up) {
    void* host = host_.data();
    check(cudaMemcpy(up ? device_.get() : host, up ? host : device_.get(), size_bytes(),
                     up ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost),
          "cudaMemcpy");
    // From pageable memory, the call returns before the bytes have arrived.
    if (up) wait_for(cudaStreamLegacy);
  }

  Copies copies_;
  HostWords host_;
  Owned<void*> device_;
};

__global__ void add(const Word* a, const Word* b, Word* c, unsigned count) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) c[i] = a[i] + b[i];
}

class StreamsSide final : public Side {
 public:
  explicit StreamsSide(const Addition& addition)
      : count_(addition.a.size()),
        a_(addition.a, addition.pinned),
        b_(addition.b, addition.pinned),
        c_(Words(count_), addition.pinned) {}

  void run() override {
    for (std::size_t first = 0; first < count_; first += chunk) {
      const std::size_t turn = first / chunk % 2;
      cudaStream_t stream = streams_[turn].get();
      const auto count = static_cast<unsigned>(std::min(chunk, count_ - first));
      Word* a = static_cast<Word*>(scratch_.get()) + 3 * chunk * turn;
      copy_async(a, a_.data() + first, count * sizeof(Word), stream);
      copy_async(a + chunk, b_.data() + first, count * sizeof(Word), stream);
      add<<<(count + 255) / 256, 256, 0, stream>>>(a, a + chunk, a + 2 * chunk, count);
      copy_async(c_.data() + first, a + 2 * chunk, count * sizeof(Word), stream);
    }
    for (const Stream& stream : streams_) wait_for(stream.get());
  }

  Values result() override { return sample_of(c_.data(), count_); }

 private:
  static constexpr std::size_t chunk = 1 << 20;

  std::size_t count_;
  HostWords a_, b_, c_;
  Owned<void*> scratch_ = allocate(6 * chunk * sizeof(Word));
  Stream streams_[2] = {make_stream(), make_stream()};
};

}  // namespace

std::unique_ptr<Side> make_memcpy_side(Gpu /*gpu*/, const Copies& copies, bool pinned) {
  return std::make_unique<MemcpySide>(copies, pinned);
}

std::unique_ptr<Side> make_streams_side(Gpu /*gpu*/, const Addition& addition) {
  return std::make_unique<StreamsSide>(addition);
}

}  // namespace bench::movement
