// Finds a device, builds a kernel from a file while its input uploads, runs it, and reads the result: one chain of
// futures, with one wait at its end.

#include <cstdio>
#include <filesystem>
#include <numeric>
#include <rill/rill.hpp>
#include <vector>

int main() {
  static constexpr unsigned count = 100'000;
  std::vector<unsigned> values(count);
  std::iota(values.begin(), values.end(), 0U);
  const auto kernels = std::filesystem::read_symlink("/proc/self/exe").replace_filename("kernels");

  const auto compute = [&](const std::vector<rill::Device>& found) {
    const rill::Device device = found.front();
    const bool gpu = device.kind() != "cpu";
    const char* file = device.kind() == "cuda" ? "sum.cu" : gpu ? "sum.cl" : "sum.cpp";
    const auto program = rill::Program::from_file(kernels / file, {.defines = {{"BLOCK", "256"}}}, device);
    auto input = rill::empty<unsigned>({count}, device);
    const auto both = rill::when_all(program.build<const unsigned*, unsigned*, unsigned>("sum"), input.upload(values));
    return both.then([input = std::move(input), device, gpu](const auto& ready) {
      auto result = rill::empty<unsigned>({1}, device);
      std::get<0>(ready)(rill::Launch{.grid = 1, .block = gpu ? 256 : 1}, input, result, count);
      return result.fetch();
    });
  };
  const std::string kind(rill::default_device().kind());
  const unsigned sum = rill::find_devices({.kind = kind}).then(compute).get().front();

  std::printf("the sum is %u\n", sum);
  return sum == std::accumulate(values.begin(), values.end(), 0U) ? 0 : 1;
}
