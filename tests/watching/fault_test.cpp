// One program, with the first call of its back end failing, then with the second, and so on until none is left.

#include <atomic>

#include "backend/providers.hpp"
#include "conformance/common.hpp"
#include "runtime/engine.hpp"
#include "runtime/process.hpp"

namespace rill::test {
namespace {

namespace inner = rill::detail;

class FailingBackend final : public inner::Backend {
 public:
  FailingBackend(std::unique_ptr<Backend> real, int failing_call)
      : Backend(real->info(), real->traits()), real_(std::move(real)), left_(failing_call) {}

  bool has_failed() const { return left_ < 0; }

  std::shared_ptr<void> allocate(inner::Space space, std::size_t size_bytes) override {
    std::shared_ptr<void> memory = real().allocate(space, size_bytes);
    ++allocations;
    return {memory.get(), [this, memory](void*) { --allocations; }};
  }
  bool on_acquire(inner::Block& block) override { return left_-- != 0 && real_->on_acquire(block); }
  std::unique_ptr<inner::Code> compile(const inner::KernelSource& source) override { return real().compile(source); }
  inner::NativeModule build(const inner::NativeSource& source, const std::vector<std::string>& names) override {
    return real().build(source, names);
  }
  void run(int lane, const inner::Command& command, const std::byte* arguments) override {
    real().run(lane, command, arguments);
  }
  void wait(int lane, inner::Point point) override { real().wait(lane, point); }
  void mark(inner::Point point) override { real().mark(point); }
  /// How often Rill polls depends on the timing, so only a poll that would succeed counts.
  bool reached(inner::Point point) override { return real_->reached(point) && (real(), true); }
  void synchronize(inner::Point point) override { real().synchronize(point); }
  std::unique_ptr<inner::Channel> open_channel() override {
    return std::make_unique<FailingChannel>(*this, real().open_channel());
  }
  void write(int lane, void* to, std::span<const std::byte> bytes) override { real().write(lane, to, bytes); }
  std::unique_ptr<inner::Executable> bake(const inner::GraphSpec& spec) override { return real().bake(spec); }
  void replay(int lane, inner::Executable& graph, const inner::Bytes& arguments) override {
    real().replay(lane, graph, arguments);
  }

  std::atomic<int> allocations{0};
  std::atomic<int> copies_left{-1};  ///< Before one by a channel fails.

 private:
  struct FailingChannel final : inner::Channel {
    FailingChannel(FailingBackend& backend, std::unique_ptr<Channel> channel)
        : owner(backend), real(std::move(channel)) {}
    void copy(void* to, const void* from, std::size_t size_bytes) override {
      if (owner.copies_left-- == 0) throw DeviceError("an injected fault");
      owner.real(), real->copy(to, from, size_bytes);
    }
    void run(const inner::Code& code, const std::byte* arguments) override { owner.real(), real->run(code, arguments); }
    void synchronize() override { real->synchronize(), owner.real(); }

    FailingBackend& owner;
    std::unique_ptr<Channel> real;
  };

  Backend& real() {
    if (left_-- == 0) throw DeviceError("an injected fault");
    return *real_;
  }

  std::unique_ptr<Backend> real_;
  std::atomic<int> left_;
};

void run_a_bit_of_everything(Device device) {
  auto a = counting({4}, device), b = zeros<int>({4}, device);
  const Graph step = device.record([&] {
    add_indices(Range{4}, b, a, 0);
    add_indices(Range{4}, a, b, 1);
  });
  for (int turn = 0; turn < 4; ++turn) step.launch().get();
  const Stream side = device.stream("side");
  add.on(side)(b, 1);
  on_host([](View<int> view) { view[0] = 9; }, a);
  EXPECT_EQ(a.fetch().get(), Ints({9, 5, 10, 15}));
  EXPECT_EQ(b.select(0, 3).item(), 13);
  b.copy_from(Ints{1, 2, 3, 4});
  Program::from_source("void negate(int* x) { *x = -*x; }", {}, device).kernel<int*>("negate")({}, b);
  EXPECT_EQ(b.to(Device("cpu")).to_vector(), Ints({-1, 2, 3, 4}));

  device.set_memory_limit(3 << 20);
  const Ints values = count_up(1 << 18);
  auto first = array(values, device), second = array(values, device), third = array(values, device);
  Ints large = count_up(1 << 20);
  auto borrowed = borrow(large, device);
  add(borrowed, 2);
  borrowed.finish();
  EXPECT_TRUE(large == count_up(1 << 20, 2));
  add_indices(Range{1}, second, first, 1);
  EXPECT_TRUE(second.to_vector() == values);
}

TEST(BackEndCalls, MayEachFailWithNoWrongResultLeakOrHang) {
  int errors = 0;
  int call = 0;
  for (bool has_failed = true; has_failed; ++call) {
    SCOPED_TRACE("call " + std::to_string(call));
    auto owned = std::make_unique<FailingBackend>(inner::open_sim(0), call);
    const FailingBackend& backend = *owned;
    Device device(inner::add_engine(std::make_unique<inner::Engine>("failing", "sim", std::move(owned))));
    try {
      run_a_bit_of_everything(device);
    } catch (const OutOfMemory&) {
      ++errors;
    } catch (const Error& error) {
      ++errors;
      EXPECT_TRUE(mentions(error.what(), {"an injected fault"}));
    }
    take_unread_failures();
    has_failed = backend.has_failed();
    try {
      device.trim();
    } catch (const DeviceError& error) {
      EXPECT_TRUE(mentions(error.what(), {"an injected fault"}));
    }
    take_unread_failures();
    EXPECT_EQ(device.memory().on_host, 0);
    EXPECT_EQ(device.memory().used, 0);
    EXPECT_LE(backend.allocations, 2) << "each pool keeps one slab";
  }
  EXPECT_GT(errors, 20);
  EXPECT_LT(errors, call) << "some faults can be got round";
}

TEST(BackEndCalls, ThatStopADirectWriteMidwayLeaveNoMixOfOldAndNew) {
  auto owned = std::make_unique<FailingBackend>(inner::open_sim(0), -1);
  FailingBackend& backend = *owned;
  const Device device(inner::add_engine(std::make_unique<inner::Engine>("failing", "sim", std::move(owned))));
  const Ints values(4 << 20, 2);
  auto a = full<int>({4 << 20}, 1, device);
  int marked = 0;
  for (int attempt = 0; attempt < 20 && marked == 0; ++attempt) {
    rill::sync();
    backend.copies_left = 1;
    try {
      a.copy_from(values);  // Where sim calls the values pinned, that is a single copy.
    } catch (const DeviceError&) {
      EXPECT_THROW_NAMING(a.slice(0, 1).to_vector(), DeviceError, "an injected fault");
      ++marked;
    }
  }
  EXPECT_EQ(marked, 1);
  a.copy_from(values);
  EXPECT_TRUE(holds_only(a, 2));
}

}  // namespace
}  // namespace rill::test
