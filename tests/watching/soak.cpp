// soak SECONDS: a loop whose shapes and calls never settle, on the default device. It checks each result, and fails if
// memory is still growing in its last third.

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <fstream>
#include <random>
#include <rill/rill.hpp>

namespace {

RILL_KERNEL(mirror, (rill::Index<2> i, rill::OutView<int, 2> out, rill::View<const int, 2> in),
            { out[i] = in(in.extent(0) - 1 - i[0], i[1]); });

std::uint64_t resident_bytes() {
  std::uint64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

bool one_round(std::mt19937& random) {
  const auto up_to = [&](int most) { return std::uniform_int_distribution(1, most)(random); };
  const int rows = up_to(1 << up_to(9)), columns = 1 + up_to(1 << up_to(9));
  auto a = rill::full<int>({rows, columns}, 1), b = rill::empty<int>({rows, columns});
  std::vector<int> calls(up_to(12));
  for (int& call : calls) call = up_to(4);
  std::int64_t expected = a.size();
  for (int turn = up_to(6); turn > 0; --turn) {
    for (const int call : calls) {
      if (call == 1) a += 1, expected += a.size();
      if (call == 2) a.select(1, columns / 2) += 1, expected += rows;
      if (call == 3) mirror(rill::Range{rows, columns}, b, a), std::swap(a, b);
      if (call == 4 && turn == 1)
        rill::on_host([](rill::View<int, 2> view) { ++view(0, 0); }, a.slice(0, 1)), ++expected;
    }
    if (turn % 2 == 0) rill::flush();
  }
  return rill::sum(a).fetch().then([](const auto& total) { return total[0]; }).get() == expected;
}

}  // namespace

int main(int argc, char** argv) {
  const std::chrono::duration<double> third(argc > 1 ? std::stod(argv[1]) / 3 : 60);
  std::mt19937 random(std::random_device{}());
  std::array<std::uint64_t, 3> held{};
  for (std::uint64_t& bytes : held) {
    int rounds = 0;
    for (const auto end = std::chrono::steady_clock::now() + third; std::chrono::steady_clock::now() < end; ++rounds) {
      if (!one_round(random)) return std::puts("a result is wrong"), 1;
    }
    const rill::MemoryUse use = rill::default_device().memory();
    const rill::Statistics counts = rill::default_device().statistics();
    bytes = resident_bytes() + use.used + use.pooled;
    std::cout << rounds << " rounds; MiB: " << (resident_bytes() >> 20) << " resident, "
              << ((use.used + use.pooled) >> 20) << " on the device, " << (use.pinned >> 20) << " pinned; so far "
              << counts.ops << " operations, " << counts.plans << " Plans, " << counts.bakes << " graphs, "
              << counts.kernels << " kernels\n";
  }
  return held[2] > held[1] + held[1] / 20 + (32 << 20) ? (std::puts("memory is still growing"), 1) : 0;
}
