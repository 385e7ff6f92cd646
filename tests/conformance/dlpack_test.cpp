#include "conformance/common.hpp"

#if RILL_DLPACK

#include <complex>
#include <limits>
#include <utility>

#include "conformance/dlpack_fixture.hpp"

namespace rill::test {
namespace {

RILL_DLPACK_SUITE(Dlpack);

TEST_P(Dlpack, ExportDescribesASliceInPlace) {
  Peer& peer = new_peer();
  auto table = counting({4, 6}, device());
  add(table, 100);
  const Exported all(to_dlpack(std::as_const(table), peer.stream()));
  const Exported box(to_dlpack(std::as_const(table).slice(1, 3).slice_axis(1, 1, 6, 2), peer.stream()));
  EXPECT_EQ(box->device.device_type, device_type());
  EXPECT_EQ(box->device.device_id, 0);
  ASSERT_EQ(box->ndim, 2);
  EXPECT_EQ(Longs(box->shape, box->shape + 2), (Longs{2, 3}));
  EXPECT_EQ(Longs(box->strides, box->strides + 2), (Longs{6, 2}));
  EXPECT_EQ(box->byte_offset, 0U);
  EXPECT_EQ(box.data(), all.data() + 7);
  EXPECT_EQ(peer.download(all.data(), 24), count_up(24, 100));
}

TEST_P(Dlpack, ExportNamesEachElementType) {
  const auto type_of = [&]<class T>(T) {
    const Exported tensor(to_dlpack(empty<T>({}, device())));
    return Ints{tensor->ndim, tensor->dtype.code, tensor->dtype.bits, tensor->dtype.lanes};
  };
  EXPECT_EQ(type_of(true), (Ints{0, 6, 8, 1}));
  EXPECT_EQ(type_of(std::int8_t{}), (Ints{0, kDLInt, 8, 1}));
  EXPECT_EQ(type_of(std::uint64_t{}), (Ints{0, kDLUInt, 64, 1}));
  EXPECT_EQ(type_of(1.0F), (Ints{0, kDLFloat, 32, 1}));
  EXPECT_EQ(type_of(std::complex<double>{}), (Ints{0, kDLComplex, 128, 1}));
}

TEST_P(Dlpack, CallsThatConflictWithAnExportThrow) {
  auto a = counting({4}, device());
  Exported reader(to_dlpack(std::as_const(a)));
  EXPECT_TRUE(holds(a, count_up(4)));
  EXPECT_THROW_NAMING(add(a, 1), Error, "lent", "to_dlpack", "deleter");
  EXPECT_THROW_NAMING(to_dlpack(a), Error, "lent");
  reader.give_back();
  Exported writer(to_dlpack(a));
  EXPECT_THROW_NAMING(a.to_vector(), Error, "lent");
  writer.give_back();
  add(a, 1);
  EXPECT_TRUE(holds(a, count_up(4, 1)));
}

TEST_P(Dlpack, ExportKeepsADroppedArraysMemory) {
  Peer& peer = new_peer();
  const Exported tensor(to_dlpack(counting({64}, device()), peer.stream()));
  EXPECT_TRUE(holds_only(full<int>({64}, -1, device()), -1));
  EXPECT_EQ(peer.download(tensor.data(), 64), count_up(64));
}

TEST_P(Dlpack, ExportThrowsTheFailureThatMarksTheArrayAndLendsNothing) {
  auto a = counting({4}, device());
  on_host([](View<int>) { throw Mishap("spoilt"); }, a);
  EXPECT_THROW_NAMING(to_dlpack(a), Mishap, "spoilt");
  a.fill(3);
  EXPECT_TRUE(holds_only(a, 3));
}

TEST_P(Dlpack, AHostFunctionMayEndAnExport) {
  auto a = counting({4}, device());
  DLManagedTensor* tensor = to_dlpack(a);
  on_host([tensor] { tensor->deleter(tensor); }).get();
  EXPECT_TRUE(holds(a, count_up(4)));
}

TEST_P(Dlpack, EmptyArraysGoBothWays) {
  const Exported exported(to_dlpack(zeros<int>({0, 3}, device())));
  EXPECT_EQ(exported->data, nullptr);
  Tensor& tensor = tensor_of(nullptr, {0, 3});
  EXPECT_EQ(from_dlpack<int>(&tensor.managed).shape(), (Shape{0, 3}));
  EXPECT_EQ(tensor.deletions, 1);
}

TEST_P(Dlpack, ImportTakesStridesAndAByteOffset) {
  Peer& peer = new_peer();
  int* memory = peer.upload(count_up(16));
  Tensor& columns = tensor_of(memory + 1, {2, 3}, {1, 4});
  columns.managed.dl_tensor.byte_offset = 2 * sizeof(int);
  EXPECT_TRUE(holds(from_dlpack<int>(&columns.managed), {3, 7, 11, 4, 8, 12}));
  EXPECT_TRUE(holds(from_dlpack<int>(&tensor_of(memory, {2, 3}, {3, 2}).managed), {0, 2, 4, 3, 5, 7}));
  EXPECT_TRUE(holds(from_dlpack<int>(&tensor_of(memory, {1, 2}, {-9, 1}).managed), {0, 1}));
  EXPECT_TRUE(holds(from_dlpack<const int>(&tensor_of(memory, {2, 2}, {0, 1}).managed), {0, 1, 0, 1}));
  EXPECT_EQ(from_dlpack<int>(&tensor_of(memory + 5, {}).managed).item(), 5);
}

TEST_P(Dlpack, LongKernelsTakeAnImportThatIsNotAligned) {
  constexpr int count = 70'000;
  Peer& peer = new_peer();
  int* memory = peer.upload(count_up(count + 2));
  add(from_dlpack<int>(&tensor_of(memory + 1, {count}).managed), 1);
  rill::sync();
  Ints expected = count_up(count + 2, 1);
  expected.front() = 0;
  expected.back() = count + 1;
  EXPECT_EQ(peer.download(memory, count + 2), expected);
}

TEST_P(Dlpack, DeleterRunsOnceAfterTheLastWrite) {
  Peer& peer = new_peer();
  int* memory = peer.upload(count_up(4));
  Tensor& tensor = tensor_of(memory, {4});
  Ints seen;
  tensor.on_delete = [&] { seen = peer.download(memory, 4); };
  Gate gate;
  {
    const Slice<int> a = from_dlpack<int>(&tensor.managed, peer.stream());
    gate.hold(a);
    add(a, 10);
    on_host([](View<int> v) { v[0] = -1; }, a);
  }
  EXPECT_TRUE(holds_only(ones<int>({4}, device()), 1));
  EXPECT_EQ(tensor.deletions, 0);
  gate.open();
  rill::sync();
  EXPECT_EQ(tensor.deletions, 1);
  EXPECT_EQ(seen, (Ints{-1, 11, 12, 13}));
}

TEST_P(Dlpack, DeleterRunsAfterAFailure) {
  Tensor& tensor = tensor_of(new_peer().upload({1}), {1});
  on_host([](View<int>) { throw Mishap("spoilt"); }, from_dlpack<int>(&tensor.managed));
  EXPECT_THROW_NAMING(rill::sync(), Mishap, "spoilt");
  EXPECT_EQ(tensor.deletions, 1);
}

TEST_P(Dlpack, HostAccessLeavesTheGapsOfAnImportAlone) {
  Peer& peer = new_peer();
  int* memory = peer.upload({0, 0, 0, 0, 0});
  const int* news = peer.upload({7});
  Slice<int> a = from_dlpack<int>(&tensor_of(memory + 1, {2}, {2}).managed);
  const auto write_gaps = [&] {
    for (const int gap : {0, 2, 4}) peer.copy(memory + gap, news, 1);
    peer.synchronize();
  };
  const auto through_both = [&](View<int> first, View<int> second) {
    first[0] = 1;
    second[1] = second[0] + 1;
    write_gaps();
  };
  on_host(through_both, a, a);
  rill::sync();
  EXPECT_EQ(peer.download(memory, 5), (Ints{7, 1, 7, 2, 7}));
}

TEST_P(Dlpack, HostWritesReachAnImportThatIsStillHeld) {
  Peer& peer = new_peer();
  int* memory = peer.upload({0, 0, 0});
  Slice<int> a = from_dlpack<int>(&tensor_of(memory, {3}).managed);
  a.host_write()[0] = 1;
  a.parts<2>()[0].host_write()[1] = 2;
  on_host([](View<int> part) { part[2] = 3; }, a.parts<2>()[1]);
  rill::sync();
  EXPECT_EQ(peer.download(memory, 3), (Ints{1, 2, 3}));
}

TEST_P(Dlpack, ImportsMayNotOverlapIfEitherWrites) {
  int* memory = new_peer().upload(count_up(16));
  const auto even = from_dlpack<int>(&tensor_of(memory, {4}, {2}).managed);
  const auto odd = from_dlpack<const int>(&tensor_of(memory + 1, {4}, {2}).managed);
  EXPECT_TRUE(holds(from_dlpack<const int>(&tensor_of(memory + 3, {1}).managed), {3}));
  EXPECT_THROW_NAMING(from_dlpack<int>(&tensor_of(memory + 3, {1}).managed), Error, "overlap", "dlpack_test.cpp");
  EXPECT_THROW_NAMING(from_dlpack<const int>(&tensor_of(memory + 2, {1}).managed), Error, "overlap");
}

TEST_P(Dlpack, ImportFollowsThePendingWorkOfADroppedOne) {
  int* memory = new_peer().upload(count_up(4));
  Gate gate;
  {
    const Slice<int> first = from_dlpack<int>(&tensor_of(memory, {4}).managed);
    gate.hold(first);
    add(first, 10);
  }
  const Array<int> copy = from_dlpack<const int>(&tensor_of(memory, {4}).managed);
  EXPECT_FALSE(copy.ready().ready());
  gate.open();
  EXPECT_TRUE(holds(copy, count_up(4, 10)));
}

TEST_P(Dlpack, RefusedTensorStaysTheCallers) {
  int* memory = new_peer().upload(count_up(16));
  const auto expect_refusal = [&](const Longs& shape, const Longs& strides, void (*spoil)(DLTensor&), Words words) {
    Tensor& tensor = tensor_of(memory, shape, strides);
    if (spoil != nullptr) spoil(tensor.managed.dl_tensor);
    EXPECT_TRUE(throws<Error>([&] { from_dlpack<int>(&tensor.managed); }, words));
    rill::sync();
    EXPECT_EQ(tensor.deletions, 0);
  };
  expect_refusal({2}, {-1}, nullptr, {"from_dlpack", "[-1]", "negative"});
  expect_refusal({2}, {0}, nullptr, {"overlap", "const"});
  expect_refusal({3, 3}, {2, 1}, nullptr, {"[2, 1]", "overlap"});
  expect_refusal({3}, {std::numeric_limits<std::int64_t>::max()}, nullptr, {"overflow"});
  expect_refusal({-2}, {}, nullptr, {"negative extent"});
  expect_refusal(Longs(7, 1), {}, nullptr, {"rank 7"});
  expect_refusal({2}, {}, [](DLTensor& t) { t.dtype.code = kDLFloat; }, {"float32", "int32"});
  expect_refusal({2}, {}, [](DLTensor& t) { t.dtype.lanes = 4; }, {"4 lanes"});
  expect_refusal({2}, {}, [](DLTensor& t) { t.byte_offset = 2; }, {"multiple"});
  expect_refusal({2}, {}, [](DLTensor& t) { t.byte_offset = ~std::uint64_t{3}; }, {"overflow"});
  expect_refusal({2}, {}, [](DLTensor& t) { t.data = nullptr; }, {"null"});
  expect_refusal({2}, {}, [](DLTensor& t) { t.device.device_type = kDLMetal; }, {"device type 8"});
  expect_refusal({2}, {}, [](DLTensor& t) { t.device = {kDLCUDA, 99}; }, {"from_dlpack", "cuda:99"});
  EXPECT_THROW_NAMING(from_dlpack<int>(static_cast<DLManagedTensor*>(nullptr)), Error, "null");
  EXPECT_THROW_NAMING(from_dlpack<int>(&tensor_of(memory, {2}).managed, ForeignStream::from_number(-2)), Error, "-2");
}

TEST_P(Dlpack, IndicesThatAnotherLibraryWroteAreCheckedAgain) {
  Peer& peer = new_peer();
  const int* too_large = peer.upload({4});
  const auto values = counting({4}, device());
  auto own = array({2}, device());
  EXPECT_TRUE(holds(gather(values, own), {2}));
  peer.copy(Exported(to_dlpack(own, peer.stream())).data(), too_large, 1);
  EXPECT_THROW(gather(values, own).to_vector(), Error);

  int* memory = peer.upload({2});
  const auto imported = from_dlpack<const int>(&tensor_of(memory, {1}).managed);
  EXPECT_TRUE(holds(gather(values, imported), {2}));
  peer.copy(memory, too_large, 1);
  peer.synchronize();
  EXPECT_THROW(gather(values, imported).to_vector(), Error);
}

TEST_P(Dlpack, RoundTripSharesTheElements) {
  auto a = counting({2, 3}, device());
  add(from_dlpack<int>(to_dlpack(a.select(1, 1))), 10);
  rill::sync();
  EXPECT_TRUE(holds(a, {0, 11, 2, 3, 14, 5}));
}

TEST_P(Dlpack, VersionedTensorsCarryConstness) {
#ifdef DLPACK_MAJOR_VERSION
  auto a = counting({4}, device());
  add(from_dlpack<int>(to_dlpack_versioned(a)), 1);
  rill::sync();
  DLManagedTensorVersioned* tensor = to_dlpack_versioned(std::as_const(a));
  EXPECT_THROW_NAMING(from_dlpack<int>(tensor), Error, "read-only");
  ++tensor->version.major;
  EXPECT_THROW_NAMING(from_dlpack<const int>(tensor), Error, "major version");
  --tensor->version.major;
  EXPECT_TRUE(holds(from_dlpack<const int>(tensor), count_up(4, 1)));
#else
  GTEST_SKIP() << "DLPack has versioned tensors from 1.0";
#endif
}

}  // namespace
}  // namespace rill::test

#else

TEST(Dlpack, IsBuilt) { GTEST_SKIP() << "DLPack was not found; install libdlpack-dev"; }

#endif
