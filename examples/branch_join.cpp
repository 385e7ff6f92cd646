// A graph of two branches that join and end in a host function, recorded once and launched several times.
// It runs with and without the join: streams only add order, so leaving the join out is no race.

#include <cstdint>
#include <cstdio>
#include <rill/rill.hpp>
#include <vector>

namespace {

RILL_SHARED(inline std::uint32_t next(std::uint32_t x) { return x % 2 != 0 ? 3 * x + 1 : x / 2; });
RILL_MAP(collatz, (std::uint32_t& x), { x = next(x); });

constexpr int steps = 30;

bool is_right(bool join) {
  const rill::Device device = rill::default_device();
  const rill::Stream left = device.stream("left"), right = device.stream("right");
  auto a = rill::full<std::uint32_t>({100}, 50);
  auto b = rill::zeros<std::uint32_t>({100});
  std::vector<std::uint32_t> seen;

  const rill::Graph graph = device.record([&] {
    for (int step = 0; step < steps; ++step) {
      collatz.on(left)(a);
      right.run([&] { b += 1; });
    }
    if (join) left.wait(right);
    left.run([&] {
      a += b;
      rill::on_host([&](rill::View<const std::uint32_t> result) { seen.assign(result.begin(), result.end()); }, a);
    });
  });

  std::uint32_t expected = 50;
  for (int launch = 1; launch <= 5; ++launch) {
    graph.launch().get();
    for (int step = 0; step < steps; ++step) expected = next(expected);
    expected += launch * steps;
    if (seen != std::vector<std::uint32_t>(100, expected)) return false;
  }
  return true;
}

}  // namespace

int main() {
  const bool joined = is_right(true);
  const bool unjoined = is_right(false);
  std::printf("with the join: %s\nwithout it: %s\n", joined ? "right" : "wrong", unjoined ? "right" : "wrong");
  return joined && unjoined ? 0 : 1;
}
