// The time from a process's first build of a small OKL file to its first result. It uses only OCCA's interface, so the
// same text builds against OCCA. Run it twice on one cache: the first run compiles, and the second does not.

#include <chrono>
#include <exception>
#include <iostream>
#include <numeric>
#include <occa.hpp>
#include <vector>

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::cerr << "usage: rill-bench-build MODE scale.okl\n";
    return 2;
  }
  constexpr int count = 1000;
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  occa::device device({{"mode", argv[1]}, {"device_id", 0}, {"platform_id", 0}});
  const occa::memory x = device.malloc<int>(count, values.data());
  device.finish();

  const auto start = std::chrono::steady_clock::now();
  device.buildKernel(argv[2], "scale")(count, 3, x);
  x.copyTo(values.data());
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;

  std::cout << time.count() << " ms\n";
  return std::accumulate(values.begin(), values.end(), 0) == 3 * count * (count - 1) / 2 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
