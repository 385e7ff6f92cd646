#include "mode_test.hpp"
#include "version_1.hpp"

namespace {

OCCA_MODE_SUITE(OccaMemory, "Serial", "CUDA", "OpenCL");

TEST(OccaVersions, TheOlderCountsBytesAndTheNewerEntries) {
  const OldMeanings old = old_meanings();
  EXPECT_THAT((std::array{old.size, old.length, old.size_after_one}), ElementsAre(16, 4, 12));
  EXPECT_THAT(old.copied, ElementsAre(2, 3, 0, 0));

  const occa::memory memory = occa::malloc<int>(4, std::array{1, 2, 3, 4}.data());
  EXPECT_THAT((std::array{memory.size(), memory.byte_size(), (memory + 1).size()}), ElementsAre(4, 16, 3));
  memory.copyFrom(memory.cast(occa::dtype::byte), 1, 0, 12);
  EXPECT_THAT(ints_of(memory), ElementsAre(4, 2, 3, 4));
}

TEST_P(OccaMemory, OverlappingCopyReadsFirst) {
  const occa::memory memory = ints({1, 2, 3, 4});
  const occa::memory before = memory.clone();
  (memory + 1).copyFrom(memory);
  EXPECT_THAT(ints_of(memory), ElementsAre(1, 1, 2, 3));
  EXPECT_THAT(ints_of(before), ElementsAre(1, 2, 3, 4));
}

TEST_P(OccaMemory, RefusesWhatIsOutOfBounds) {
  const occa::memory memory = ints({1, 2});
  std::array<int, 4> host{};
  EXPECT_THAT([&] { memory.copyTo(host.data(), 2, 1); }, Refuses("has 8 bytes"));
  EXPECT_THAT([&] { memory.copyFrom(host.data(), 1, -1); }, Refuses("from byte -4"));
  EXPECT_THAT([&] { memory.copyFrom(occa::memory()); }, Refuses("source is not initialized"));
  EXPECT_THAT([&] { memory.slice(3); }, Refuses("has 2 entries"));
  EXPECT_THAT([&] { memory.slice(-1); }, Refuses("from entry -1"));
  EXPECT_THAT(ints_of(memory.slice(1).slice(-1)), ElementsAre(1, 2));
  EXPECT_THAT([&] { device.malloc<int>(-1); }, Refuses("negative"));
  EXPECT_THAT([&] { device.malloc<int>(INT64_MAX); }, Refuses("overflow"));
  EXPECT_THROW(device.malloc(INT64_MAX / 16), occa::exception);
  EXPECT_FALSE(device.malloc<int>(0).isInitialized());
}

TEST_P(OccaMemory, FreeReachesCopiesButNotSlices) {
  occa::memory memory = ints({1, 2, 3});
  const occa::memory copy = memory;
  occa::memory tail = memory + 1;
  memory.free();
  EXPECT_FALSE(copy.isInitialized());
  EXPECT_THAT(ints_of(tail), ElementsAre(2, 3));
  EXPECT_EQ(device.memoryAllocated(), 12);
  tail.free();
  EXPECT_EQ(device.memoryAllocated(), 0);
  EXPECT_EQ(device.maxMemoryAllocated(), 12);
}

TEST_P(OccaMemory, PinnedMemoryIsSharedWithTheHost) {
  occa::memory host = ints({0, 0}, pinned);
  const occa::memory memory = ints({0, 0});
  int* const values = host.ptr<int>();
  device.setStream(device.createStream());
  for (int round = 1; round <= 20; ++round) {
    values[0] = round;
    memory.copyFrom(values, 1, 0, async);
    memory.copyTo(host, 1, 1, 0, "async: true");
    // A blocking copy waits for the stream too.
    round % 2 == 0 ? device.finish() : static_cast<void>(ints_of(ints({0})));
    ASSERT_EQ(values[1], round);
  }
}

TEST_P(OccaMemory, AsyncCopyIsDoneWithOrdinaryMemoryAtOnce) {
  const occa::memory memory = ints({0});
  int value = 5;
  memory.copyFrom(&value, async);
  value = 6;
  memory.copyTo(&value, async);
  EXPECT_EQ(value, 5);
}

TEST_P(OccaMemory, WrapsAnAddressThatItGaveOut) {
  occa::memory memory = ints({1, 2, 3});
  if (is_opencl()) {
    EXPECT_THAT([&] { memory.ptr(); }, Refuses("no addresses"));
    return;
  }
  const occa::memory first = device.wrapMemory(memory.ptr<int>() + 1, 2);
  const occa::memory second = device.wrapMemory(memory.ptr<int>(), 2);
  first.copyFrom(ints({8, 9}));
  EXPECT_THAT(ints_of(second), ElementsAre(1, 8));
}

TEST_P(OccaMemory, CopiesBetweenDevices) {
  const occa::memory there = device_of_mode(GetParam()).malloc<int>(2, ints({1, 2}));
  EXPECT_THAT(ints_of(occa::host().malloc<int>(2, there)), ElementsAre(1, 2));
}

TEST_P(OccaMemory, PoolAlignsPinnedMemory) {
  occa::memoryPool pool = device.createMemoryPool({{"host", true}});
  pool.setAlignment(1 << 14);
  const std::array reserved{pool.reserve<int>(1), pool.reserve<int>(1)};
  for (occa::memory one : reserved) EXPECT_EQ(reinterpret_cast<std::uintptr_t>(one.ptr()) % (1 << 14), 0);
}

TEST_P(OccaMemory, PoolKeepsItsAccounts) {
  occa::memoryPool pool = device.createMemoryPool();
  occa::memory small = pool.reserve<int>(1);
  pool.setAlignment(4096);
  occa::memory aligned = pool.reserve<int>(1);
  EXPECT_EQ(is_opencl() ? 0 : reinterpret_cast<std::uintptr_t>(aligned.ptr()) % 4096, 0);
  EXPECT_EQ(pool.numReservations(), 2);
  EXPECT_THAT([&] { pool.resize(1); }, Refuses("4224 bytes reserved"));
  small.free();
  EXPECT_THAT((std::array{pool.size(), pool.reserved(), device.memoryAllocated()}), ElementsAre(4224, 4096, 4224));
  pool.shrinkToFit();
  EXPECT_EQ(device.memoryAllocated(), 4096);
}

TEST_P(OccaMemory, IsDoneWithPinnedValuesWhenItHasBeenMade) {
  occa::memory host = ints({0}, pinned);
  for (int value = 1; value < 20; ++value) {
    *host.ptr<int>() = value;
    const occa::memory made = device.malloc<int>(1, host.ptr<int>());
    *host.ptr<int>() = 0;
    EXPECT_THAT(ints_of(made), ElementsAre(value));
  }
}

TEST(OccaAddresses, ShowTheirWorkAfterAnyBlockingCopy) {
  const occa::device device = device_of_mode("CUDA");
  const char* chosen = std::getenv("RILL_DEVICE");
  if (chosen == nullptr || chosen != std::string("sim")) GTEST_SKIP() << "the host can read only sim's memory";
  int value = 0;
  occa::memory known = device.malloc<int>(1, &value), other = device.malloc<int>(1, &value);
  const int* const address = known.ptr<int>();
  for (value = 1; value < 20; ++value) {
    known.copyFrom(device.malloc<int>(1, &value));
    ints_of(other);
    EXPECT_EQ(*address, value);
  }
}

TEST_P(OccaMemory, TagFollowsTheWorkOfItsStream) {
  occa::memory host = ints({0}, pinned);
  int value = 0;
  for (const occa::stream& stream : {device.getStream(), device.createStream({{"nonblocking", true}})}) {
    device.setStream(stream);
    const occa::streamTag start = device.tagStream();
    host.copyFrom(ints({++value}), async);
    const occa::streamTag end = device.tagStream();
    device.waitFor(end);
    EXPECT_EQ(*host.ptr<int>(), value);
    EXPECT_GE(device.timeBetween(start, end), 0);
  }
}

TEST(OccaStream, KeepsItsOrderOnceUnwrapped) {
  const occa::device device = device_of_mode("CUDA");
  occa::memory host = device.malloc<int>(1, occa::json("host", true));
  int value = 0;
  for (const occa::stream& stream : {device.getStream(), device.createStream()}) {
    for (const occa::stream& same : {stream, device.wrapStream(stream.unwrap())}) {
      device.setStream(same);
      host.copyFrom(device.malloc<int>(1, &++value), occa::json("async", true));
      stream.finish();
      EXPECT_EQ(*host.ptr<int>(), value);
    }
  }
  EXPECT_THAT([] { occa::host().getStream().unwrap(); }, Refuses("Serial shares no streams"));
}

}  // namespace
