#include <rill/rill.hpp>

#include "harness/rill_side.hpp"
#include "movement/sides.hpp"

namespace bench::movement {
namespace {

class CopyingSide final : public RillSide {
 public:
  CopyingSide(const Copies& copies, const std::string& device_name)
      : RillSide(device_name),
        copies_(copies),
        host_(copies.up ? 0 : copies.words.size()),
        array_(copies.up ? rill::zeros<Word>({copies.words.size()}, device()) : rill::array(copies.words, device())) {
    array_.prefetch();
    rill::sync();
  }

  void run() override {
    for (int k = 0; k < copies_.repeats; ++k) {
      copies_.up ? array_.copy_from(copies_.words) : array_.copy_to(host_);
      if (copies_.up) rill::sync();
    }
  }

  Values result() override {
    const auto count = array_.size();
    const auto step = count / 100'000 | 1;
    return copies_.up ? array_.slice((count - 1) % step, count, step).to_vector()
                      : sample_of(host_.data(), host_.size());
  }

 private:
  Copies copies_;
  Words host_;
  rill::Array<Word> array_;
};

template <class Vector>
class AddingSide final : public RillSide {
 public:
  AddingSide(const Addition& addition, const std::string& device_name, std::uint64_t limit_bytes,
             const typename Vector::allocator_type& allocator)
      : RillSide(device_name),
        a_(addition.a.begin(), addition.a.end(), allocator),
        b_(addition.b.begin(), addition.b.end(), allocator),
        c_(a_.size(), allocator),
        limit_before_(device().memory().limit) {
    if (limit_bytes > 0) device().set_memory_limit(limit_bytes);
  }
  ~AddingSide() override { device().set_memory_limit(limit_before_); }

  void run() override {
    auto out = rill::borrow(c_, device());
    out = rill::borrow(a_, device()) + rill::borrow(b_, device());
    out.finish();
  }

  Values result() override { return sample_of(c_.data(), c_.size()); }

 private:
  Vector a_, b_, c_;
  std::uint64_t limit_before_;
};

}  // namespace

std::unique_ptr<Side> make_rill_side(const Copies& copies, const std::string& device) {
  return std::make_unique<CopyingSide>(copies, device);
}

std::unique_ptr<Side> make_rill_side(const Addition& addition, const std::string& device, std::uint64_t limit_bytes) {
  if (!addition.pinned)
    return std::make_unique<AddingSide<Words>>(addition, device, limit_bytes, std::allocator<Word>());
  return std::make_unique<AddingSide<rill::PinnedVector<Word>>>(addition, device, limit_bytes, rill::Device(device));
}

}  // namespace bench::movement
