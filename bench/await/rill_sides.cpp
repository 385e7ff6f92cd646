#include <future>
#include <rill/rill.hpp>
#include <vector>

#include "await/sides.hpp"
#include "harness/rill_side.hpp"

#if RILL_BENCH_FIBER
#include <boost/fiber/all.hpp>
#include <rill/fiber.hpp>
#endif

namespace bench::await {
namespace {

RILL_KERNEL(nudge, (std::int64_t i, rill::View<std::uint32_t> out, std::uint32_t scalar),
            { out[i] = BENCH_STIR(out[i], scalar); });

rill::Future<> launch(rill::Array<Word>& array) {
  nudge(rill::Range{array.size()}, array, Call().scalar);
  return array.ready();
}

rill::Task<> await_rounds(rill::Array<Word>& array, int rounds) {
  for (int round = 0; round < rounds; ++round) co_await launch(array);
}

rill::Future<> chain_rounds(rill::Array<Word>& array, int rounds) {
  if (rounds == 1) return launch(array);
  return launch(array).then([&array, rounds] { return chain_rounds(array, rounds - 1); });
}

class AwaitingSide final : public RillSide {
 public:
  AwaitingSide(const Waiters& waiters, const std::string& device_name, Style style)
      : RillSide(device_name),
        arrays_(waiters.program.make_arrays([this](const Words& words) { return rill::array(words, device()); })),
        rounds_(waiters.rounds),
        style_(style) {
    rill::sync();
  }

  void run() override {
    if (style_ == Style::fiber) {
      return on_fibers(arrays_.size(), [this](unsigned waiter) {
        for (int round = 0; round < rounds_; ++round) launch(arrays_[waiter]).get();
      });
    }
    std::vector<rill::Future<>> all;
    all.reserve(arrays_.size());
    for (auto& array : arrays_)
      // NOLINTNEXTLINE(cppcoreguidelines-slicing): a Task may be kept as its Future.
      all.push_back(style_ == Style::then ? chain_rounds(array, rounds_) : await_rounds(array, rounds_));
    rill::when_all(std::move(all)).get();
  }

  Values result() override {
    return concatenate(arrays_, [](const rill::Array<Word>& array) { return array.to_vector(); });
  }

 private:
  std::vector<rill::Array<Word>> arrays_;
  int rounds_;
  Style style_;
};

}  // namespace

std::unique_ptr<Side> make_rill_side(const Waiters& waiters, const std::string& device, Style style) {
  return std::make_unique<AwaitingSide>(waiters, device, style);
}

#if RILL_BENCH_FIBER

void on_fibers(unsigned count, const std::function<void(unsigned)>& work) {
  // A thread of its own, so that later benchmarks wait as threads do.
  std::async(std::launch::async, [&] {
    rill::fiber::enable();
    std::vector<boost::fibers::future<void>> fibers;
    fibers.reserve(count);
    for (unsigned waiter = 0; waiter < count; ++waiter) fibers.push_back(boost::fibers::async(work, waiter));
    for (auto& fiber : fibers) fiber.wait();
    for (auto& fiber : fibers) fiber.get();
  }).get();
}

#else

void on_fibers(unsigned /*count*/, const std::function<void(unsigned)>& /*work*/) {
  throw Unavailable("built without Boost.Fiber");
}

#endif

}  // namespace bench::await
