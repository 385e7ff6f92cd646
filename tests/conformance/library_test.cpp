#include <atomic>
#include <complex>

#include "conformance/common.hpp"
#include "conformance/peer.hpp"

namespace rill::test {
namespace {

RILL_ADDRESS_SUITE(LibraryCalls);

auto library_copy(Device device, std::atomic<int>* calls) {
  return [device, calls](ForeignStream stream, View<const int> from, View<int> to) {
    ++*calls;
    Peer::copy_on(device, stream, to.data(), from.data(), from.size());
  };
}

TEST_P(LibraryCalls, TakeTheirPlaceAmongKernelsAndAreCalledEveryTime) {
  std::atomic<int> calls = 0;
  auto a = counting({4}, device()), b = zeros<int>({5}, device());
  for (int step = 0; step < 300; ++step) {
    library_call(library_copy(device(), &calls), a, b.slice(1, 5));
    combine(a, 0, b.slice(1, 5));
    add(a, 1);
  }
  EXPECT_TRUE(holds(a, count_up(4, 300)));
  EXPECT_EQ(calls, 300);
}

TEST_P(LibraryCalls, ThatAreCapturableAreReplayedWithTheirNewArguments) {
  std::atomic<int> calls = 0;
  auto a = zeros<int>({8}, device()), b = zeros<int>({8}, device());
  constexpr int steps = 2000;
  for (int step = 0; step < steps; ++step) {
    const int count = step < steps - 500 ? 8 : 4;
    library_call(capturable(library_copy(device(), &calls)), a.slice(0, count), b.slice(0, count));
    add_indices(Range{8}, a, b, 0);
    add_at(Range{1}, a, zeros<int>({1}, device()), 1);
    if (step == 0) sync();
  }
  EXPECT_TRUE(holds(a.slice(0, 2), {steps, 0}));
  EXPECT_EQ(calls < steps, device().kind() == "cuda");
}

TEST_P(LibraryCalls, ThatThrowMarkWhatTheyWriteOrFailTheNextWait) {
  auto a = counting({2}, device());
  const auto fail = [](ForeignStream, View<int>) { throw Mishap("the library failed"); };
  library_call(fail, a);
  EXPECT_THROW_NAMING(a.to_vector(), Mishap, "the library failed");
  a.fill(1);
  library_call(capturable(fail), a);
  EXPECT_THROW_NAMING(a.to_vector(), Mishap, "the library failed");
  a.fill(1);
  library_call([](ForeignStream, View<const int>) { throw Mishap("only read"); }, a);
  EXPECT_THROW_NAMING(sync(), Mishap, "only read");
  EXPECT_THROW_NAMING(library_call([](ForeignStream, View<int, 2>) {}, a), ShapeError, "rank 2", "library_test.cpp");
}

TEST_P(LibraryCalls, AreRecordedIntoGraphs) {
  std::atomic<int> calls = 0;
  auto a = counting({2}, device()), b = zeros<int>({2}, device());
  const Graph graph = device().record([&] {
    add(a, 1);
    library_call(library_copy(device(), &calls), a, b);
  });
  graph.launch();
  graph.launch().get();
  EXPECT_EQ(calls, 2);
  EXPECT_TRUE(holds(b, {2, 3}));
}

RILL_ADDRESS_SUITE(RawPointers);

TEST_P(RawPointers, AreWrappedAndGivenBackAfterTheirWork) {
  const auto peer = Peer::make(device());
  int* memory = peer->upload({0, 0, 0, 0});
  peer->copy(memory + 1, peer->upload({1, 2, 3}), 3);
  std::atomic<bool> released = false;
  {
    auto a = wrap(memory + 1, {3}, device(), peer->stream(), [&] { released = true; });
    EXPECT_THROW_NAMING(wrap(memory, {2}, device()), Error, "overlap");
    add(a, 10);
  }
  sync();
  EXPECT_TRUE(released);
  EXPECT_EQ(peer->download(memory, 4), (Ints{0, 11, 12, 13}));
  EXPECT_THROW_NAMING(wrap(static_cast<int*>(nullptr), {2}, device()), Error, "null");
}

TEST_P(RawPointers, MayBeToStructsOfAnySize) {
  using Triple = std::array<int, 3>;
  const auto peer = Peer::make(device());
  const auto* first = reinterpret_cast<const Triple*>(peer->upload(count_up(8)) + 1);
  EXPECT_EQ(Array<Triple>(wrap(first, {2}, device())).to_vector(), (std::vector<Triple>{{1, 2, 3}, {4, 5, 6}}));
  sync();
}

TEST_P(RawPointers, AreLentOnAStream) {
  const auto peer = Peer::make(device());
  auto a = counting({4}, device());
  add(a, 1);
  {
    const auto lent = lend(a, peer->stream());
    peer->copy(lent.data(), lent.data() + 2, 2);
    EXPECT_THROW_NAMING(add(a, 1), Error, "lent");
  }
  add(a, 1);
  EXPECT_TRUE(holds(a, {4, 5, 4, 5}));
}

RILL_DEVICE_SUITE(Matmul);

/// Small integers, so that every order of summing gives the same.
template <class T>
Array<T> small_numbers(const Shape& shape, Device device) {
  std::vector<T> values(shape.size());
  for (std::size_t at = 0; at < values.size(); ++at) {
    values[at] = static_cast<float>(at * at % 7) - 3;
    if constexpr (!std::is_arithmetic_v<T>) values[at].imag(static_cast<float>(at % 3));
  }
  return array(values, shape, device);
}

template <class T>
void expect_product(const Slice<const T>& a, const Slice<const T>& b) {
  const std::int64_t m = a.extent(0), k = a.extent(1), n = b.extent(1);
  const std::vector<T> x = a.to_vector(), y = b.to_vector();
  std::vector<T> expected(m * n);
  for (std::int64_t at = 0; at < m * n * k; ++at)
    expected[at / k] += x[at / k / n * k + at % k] * y[at % k * n + at / k % n];
  const Array<T> product = matmul(a, b);
  EXPECT_EQ(product.shape(), Shape(m, n));
  EXPECT_EQ(product.to_vector(), expected);
}

TEST_P(Matmul, IsRightForEachType) {
  const auto check = [&]<class T>(T) {
    expect_product<T>(small_numbers<T>({5, 7}, device()), small_numbers<T>({7, 3}, device()));
  };
  check(0.0F);
  check(0.0);
  check(std::complex<float>());
  check(std::complex<double>());
}

TEST_P(Matmul, IsRightAcrossTiles) {
  const auto check = [&]<class T>(T, std::int64_t m, std::int64_t k, std::int64_t n) {
    expect_product<T>(small_numbers<T>({k, m}, device()).transpose(), small_numbers<T>({k, n}, device()));
  };
  check(0.0F, 67, 35, 130);
  check(0.0F, 1411, 3, 1409);
  check(std::complex<double>(), 17, 9, 65);
  check(std::complex<double>(), 1, 300, 5);
  check(0.0F, 5, 70'001, 1);
}

TEST_P(Matmul, IsRightForEachLayout) {
  const auto big = small_numbers<float>({12, 12}, device());
  const auto corner = big.slice(1, 5).slice_axis(1, 2, 6);
  const std::vector<Slice<const float>> layouts{corner, corner.transpose(), big.slice(0, 12, 3).slice_axis(1, 0, 8, 2)};
  for (const auto& a : layouts) {
    for (const auto& b : layouts) {
      expect_product<float>(a, b);
      expect_product<float>(a.slice(1, 2), b.slice_axis(1, 2, 3));
      expect_product<float>(a.slice_axis(1, 1, 2), b.slice(2, 3));
      expect_product<float>(a.slice_axis(1, 0, 0), b.slice(0, 0));
    }
  }
}

TEST_P(Matmul, BroadcastsBatchesAndTakesVectors) {
  const auto a = small_numbers<double>({2, 1, 3, 4}, device()), b = small_numbers<double>({5, 4, 2}, device());
  const auto product = matmul(a, b);
  ASSERT_EQ(product.shape(), Shape(2, 5, 3, 2));
  for (int at = 0; at < 10; ++at) {
    EXPECT_EQ(product.select(0, at / 5).select(0, at % 5).to_vector(),
              matmul(a.select(0, at / 5).select(0, 0), b.select(0, at % 5)).to_vector());
  }
  const auto v = array({1.0, 2.0, 3.0, 4.0}, device());
  EXPECT_EQ(matmul(v, v).item(), 30);
  EXPECT_EQ(matmul(v, b).shape(), Shape(5, 2));
  EXPECT_EQ(matmul(a, v).to_vector(), matmul(a, v.reshape({4, 1})).to_vector());
  EXPECT_THROW_NAMING(matmul(b, v), ShapeError, "[5, 4, 2]", "[4]", "library_test.cpp");
  EXPECT_THROW_NAMING(matmul(small_numbers<double>({2, 3, 4}, device()), b), ShapeError, "broadcast");
}

TEST_P(Matmul, WithNoWorkspaceDoesNotWaitForAnUnrelatedOne) {
  if (device().kind() == "cuda") GTEST_SKIP() << "cuBLAS has a workspace";
  auto held = ones<float>({2, 2}, device()), free = ones<float>({2, 2}, device());
  const Promise<> filled;
  after(filled.future(), held);
  const auto later = matmul(held, held);
  EXPECT_TRUE(becomes_ready(matmul(free, free).ready()));
  filled.set_value();
}

TEST_P(Matmul, IsReplayedInALoop) {
  const auto rotate = array(std::vector<float>{0, 1, 0, 0, 0, 1, 1, 0, 0}, {3, 3}, device());
  auto x = array({1.0F, 2.0F, 3.0F}, device());
  const auto before = device().statistics().replayed_ops;
  for (int step = 0; step < 1000; ++step) {
    x = matmul(rotate, x);
    if (step == 0) sync();
  }
  EXPECT_EQ(x.to_vector(), (std::vector<float>{2, 3, 1}));
  EXPECT_EQ(device().statistics().replayed_ops > before, bakes());
}

}  // namespace
}  // namespace rill::test
