// The stream handshake. In each test one side's work is held up, and the other side gives a wrong answer unless it
// waits for it.

#include "conformance/common.hpp"

#if RILL_DLPACK

#include <thread>
#include <utility>

#include "conformance/dlpack_fixture.hpp"

namespace rill::test {
namespace {

constexpr int count = 256;

RILL_DLPACK_SUITE(DlpackStream);

/// Holds up a peer's stream, except in a rehearsal.
class Stall {
 public:
  explicit Stall(bool rehearsal) : rehearsal_(rehearsal) {}

  void begin(Peer& peer) const {
    if (!rehearsal_) peer.stall();
  }
  void end(Peer& peer) const {
    flush();
    EXPECT_TRUE(rehearsal_ || peer.resume()) << "a call made the host wait for the stream";
  }

 private:
  bool rehearsal_;
};

/// A first run compiles, loads and allocates. That may wait for the whole GPU, which would hide a missing handshake.
template <class Scenario>
void on_each_kind_of_stream(Scenario scenario) {
  for (const auto stream : {Peer::Stream::own, Peer::Stream::legacy_default, Peer::Stream::per_thread}) {
    for (const bool rehearsal : {true, false}) {
      SCOPED_TRACE(::testing::Message() << "stream " << static_cast<int>(stream) << ", rehearsal " << rehearsal);
      scenario(stream, Stall(rehearsal));
      rill::sync();
    }
  }
}

TEST_P(DlpackStream, RillWaitsForTheProducer) {
  on_each_kind_of_stream([&](Peer::Stream stream, const Stall& stall) {
    Peer& producer = new_peer(stream);
    int* memory = producer.upload(Ints(count, -1));
    const int* values = producer.upload(count_up(count));
    stall.begin(producer);
    producer.copy(memory, values, count);
    const Slice<int> a = from_dlpack<int>(&tensor_of(memory, {count}).managed, producer.stream());
    add(a, 5);
    stall.end(producer);
    EXPECT_TRUE(holds(a, count_up(count, 5)));
  });
}

TEST_P(DlpackStream, ConsumerWaitsForRill) {
  on_each_kind_of_stream([&](Peer::Stream stream, const Stall& stall) {
    Peer& producer = new_peer();
    Peer& consumer = new_peer(stream);
    int* memory = producer.upload(Ints(count, -1));
    const int* values = producer.upload(count_up(count));
    int* result = consumer.upload(Ints(count, -2));
    auto a = full<int>({count}, 5, device());
    rill::sync();
    // Rill's kernel is held up on the device, behind the producer.
    stall.begin(producer);
    producer.copy(memory, values, count);
    const auto late = from_dlpack<const int>(&tensor_of(memory, {count}).managed, producer.stream());
    add(a, late);
    const Exported tensor(to_dlpack(std::as_const(a), consumer.stream()));
    consumer.copy(result, tensor.data(), count);
    stall.end(producer);
    EXPECT_EQ(consumer.download(result, count), count_up(count, 5));
  });
}

TEST_P(DlpackStream, RillWaitsForTheConsumersWritesWhicheverThreadDeletes) {
  on_each_kind_of_stream([&](Peer::Stream stream, const Stall& stall) {
    Peer& consumer = new_peer(stream);
    const int* values = consumer.upload(count_up(count));
    auto a = full<int>({count}, -1, device());
    Exported tensor(to_dlpack(a, consumer.stream()));
    stall.begin(consumer);
    consumer.copy(tensor.data(), values, count);
    std::thread([&] { tensor.give_back(); }).join();
    add(a, 5);
    stall.end(consumer);
    EXPECT_TRUE(holds(a, count_up(count, 5)));
  });
}

TEST_P(DlpackStream, NextOwnerOfTheMemoryWaitsForTheConsumersReads) {
  on_each_kind_of_stream([&](Peer::Stream stream, const Stall& stall) {
    Peer& consumer = new_peer(stream);
    int* result = consumer.upload(Ints(count, -2));
    Exported tensor(to_dlpack(Slice<const int>(full<int>({count}, 7, device())), consumer.stream()));
    stall.begin(consumer);
    consumer.copy(result, tensor.data(), count);
    tensor.give_back();
    const auto next = full<int>({count}, 8, device());
    stall.end(consumer);
    EXPECT_TRUE(holds_only(next, 8));
    EXPECT_EQ(consumer.download(result, count), Ints(count, 7));
  });
}

TEST_P(DlpackStream, WithNoHandshakeSyncOrdersTheWork) {
  Peer& consumer = new_peer();
  auto a = counting({count}, device());
  add(a, 5);
  const Exported tensor(to_dlpack(a, ForeignStream::none()));
  rill::sync();
  EXPECT_EQ(consumer.download(tensor.data(), count), count_up(count, 5));
}

}  // namespace
}  // namespace rill::test

#else

TEST(DlpackStream, IsBuilt) { GTEST_SKIP() << "DLPack was not found; install libdlpack-dev"; }

#endif
