// Compiles and runs a kernel, which needs all that the package must carry: headers, library and kernel prelude.

#include <cstdint>
#include <iostream>
#include <rill/rill.hpp>
#include <vector>

RILL_MAP(add, (std::uint32_t& x, std::uint32_t y), { x += y; });

int main() {
  auto a = rill::full<std::uint32_t>({100}, 40);
  add(a, 2U);
  if (a.to_vector() != std::vector<std::uint32_t>(100, 42)) {
    std::cerr << "expected 42 in each element, but got " << a.slice(0, 100) << '\n';
    return 1;
  }
  std::cout << "ok\n";
}
