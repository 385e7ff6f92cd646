// The first program that a user writes, with nothing but the public header.

#include <rill/rill.hpp>

RILL_MAP(collatz, (std::uint32_t& x), { x = x % 2 ? 3 * x + 1 : x >> 1; });
RILL_MAP(add, (std::uint32_t& x, std::uint32_t y), { x += y; });

int main() {
  auto a = rill::full<std::uint32_t>({100}, 50);
  auto b = rill::zeros<std::uint32_t>({100});
  for (int i = 0; i < 30; ++i) {
    collatz(a);
    add(b, 1u);
  }
  add(a, b);
  rill::on_host(
      [](rill::View<std::uint32_t> h) {
        for (auto& x : h) x += 5;
      },
      a);
  std::cout << a.slice(0, 10) << '\n';
}
