// The mean and the spread of the floats in a file that is larger than the device's memory. The file is mapped and
// borrowed, and Rill cuts the work into tiles. With no argument, the program makes a file and checks the result.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <rill/rill.hpp>
#include <span>
#include <string>
#include <vector>

namespace {

constexpr int period = 1 << 10;
constexpr int sample_periods = 1 << 14;  // 64 MiB

// A complex number carries both sums through one reduction.
RILL_MAP(value_and_square, (rill::Out<std::complex<double>> both, float x),
         { both = std::complex<double>(x, 1.0 * x * x); });

rill::Array<std::complex<double>> terms_of(const rill::Slice<const float>& values) {
  auto terms = rill::empty<std::complex<double>>(values.shape());
  value_and_square(terms, values);
  return terms;
}

/// 0, 1, ... `period` - 1, again and again, in a file with no name.
int make_sample() {
  std::FILE* file = std::tmpfile();
  const std::vector<float> values = rill::arange(float{period}, rill::Device("cpu")).to_vector();
  for (int k = 0; file != nullptr && k < sample_periods; ++k) {
    if (std::fwrite(values.data(), sizeof(float), period, file) != period) return -1;
  }
  return file != nullptr && std::fflush(file) == 0 ? fileno(file) : -1;
}

void show_progress(std::int64_t done, std::int64_t all) {
  constexpr int width = 40;
  if (isatty(STDERR_FILENO) == 0) return;
  const std::string bar(width * done / all, '#');
  std::fprintf(stderr, "\r[%-*s] %3d%%%s", width, bar.c_str(), static_cast<int>(100 * done / all),
               done == all ? "\n" : "");
}

}  // namespace

int main(int argc, char** argv) {
  const bool sample = argc < 2;
  const int file = sample ? make_sample() : open(argv[1], O_RDONLY);
  struct stat info = {};
  void* memory = fstat(file, &info) == 0 ? mmap(nullptr, info.st_size, PROT_READ, MAP_SHARED, file, 0) : MAP_FAILED;
  if (memory == MAP_FAILED || info.st_size % sizeof(float) != 0) {
    std::fprintf(stderr, "%s is not a readable file of one or more floats\n", sample ? "the sample" : argv[1]);
    return 2;
  }

  const rill::Device device = rill::default_device();
  if (sample && device.kind() != "cpu") device.set_memory_limit(info.st_size / 4);
  const auto values = rill::borrow(std::span(static_cast<const float*>(memory), info.st_size / sizeof(float)));

  // Each section is one fused, tiled reduction. Sections are only for the progress bar.
  const std::int64_t section = std::max<std::int64_t>(values.size() / 50, 1 << 23);
  auto sums = rill::zeros<std::complex<double>>({});
  for (std::int64_t first = 0; first < values.size(); first += section) {
    const std::int64_t end = std::min(first + section, values.size());
    const auto part = values.slice(first, end);
    sums += rill::sum(terms_of(part));
    sums.ready().get();
    show_progress(end, values.size());
  }

  const std::complex<double> moments = sums.item() / static_cast<double>(values.size());
  const double variance = moments.imag() - moments.real() * moments.real();
  std::printf("mean %g, standard deviation %g; %s used at most %.1f MiB for %.1f MiB\n", moments.real(),
              std::sqrt(variance), device.name().c_str(), static_cast<double>(device.memory().peak) / (1 << 20),
              static_cast<double>(info.st_size) / (1 << 20));
  return !sample || (moments.real() == (period - 1) / 2.0 && variance == (period * period - 1) / 12.0) ? 0 : 1;
}
