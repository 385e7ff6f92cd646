// The heat equation on a square plate whose edges are held at zero.
//
//   heat [picture.pgm]
//
// solve() is the plain sequential program. The rest checks it, and times it against RILL_MODE=sequential.

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <numbers>
#include <rill/rill.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr int side = 256;
constexpr int steps = 10'000;
constexpr double diffusion = 0.2;  // The scheme is stable up to 0.25.

using Field = std::vector<double>;

RILL_KERNEL(diffuse, (rill::Index<2> at, rill::View<double, 2> next, rill::View<const double, 2> u, double rate), {
  const auto y = at[0] + 1;
  const auto x = at[1] + 1;
  next(y, x) = u(y, x) + rate * (u(y - 1, x) + u(y + 1, x) + u(y, x - 1) + u(y, x + 1) - 4 * u(y, x));
});

Field solve(const Field& start) {
  rill::Array<double> u = rill::array(start, {side, side});
  rill::Array<double> next = u;
  for (int step = 0; step < steps; ++step) {
    diffuse(rill::Range{side - 2, side - 2}, next, u, diffusion);
    std::swap(u, next);
  }
  return u.to_vector();
}

/// Two sine waves. The scheme shrinks each by a known factor in every step.
Field exact_field(int step) {
  Field field(side * side);
  const auto add_wave = [&](double height, int crests_y, int crests_x) {
    const double ky = std::numbers::pi * crests_y / (side - 1);
    const double kx = std::numbers::pi * crests_x / (side - 1);
    const double left = height * std::pow(1 + diffusion * (2 * std::cos(ky) + 2 * std::cos(kx) - 4), step);
    for (int y = 1; y < side - 1; ++y) {
      for (int x = 1; x < side - 1; ++x) field[y * side + x] += left * std::sin(ky * y) * std::sin(kx * x);
    }
  };
  add_wave(1, 1, 1);
  add_wave(20, 2, 3);
  return field;
}

bool is_accurate(const Field& field) {
  constexpr double tolerance = 1e-9;
  const bool close =
      std::ranges::equal(field, exact_field(steps), [](double a, double b) { return std::abs(a - b) <= tolerance; });
  std::printf("result      %s %g of the exact solution\n", close ? "within" : "NOT within", tolerance);
  return close;
}

struct Run {
  double seconds = 0;
  Field field = Field(side * side);
};

Run timed_run() {
  const Field start = exact_field(0);
  solve(start);  // Compiles the kernel.
  const auto begin = std::chrono::steady_clock::now();
  Field field = solve(start);
  return {std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count(), std::move(field)};
}

/// Settings are read once in each process, so the other mode takes another process.
Run sequential_run() {
  const std::string command = "RILL_MODE=sequential /proc/" + std::to_string(getpid()) + "/exe --child";
  // NOLINTNEXTLINE(bugprone-command-processor): a fixed command.
  std::FILE* child = popen(command.c_str(), "r");
  if (child == nullptr) throw std::runtime_error("cannot start the sequential run");
  Run run;
  const bool complete = std::fread(&run.seconds, sizeof(double), 1, child) == 1 &&
                        std::fread(run.field.data(), sizeof(double), run.field.size(), child) == run.field.size();
  if (pclose(child) != 0 || !complete) throw std::runtime_error("the sequential run failed");
  return run;
}

void send_to_parent(const Run& run) {
  std::fwrite(&run.seconds, sizeof(double), 1, stdout);
  std::fwrite(run.field.data(), sizeof(double), run.field.size(), stdout);
}

void write_picture(const Field& field, const std::string& path) {
  const auto [coldest, hottest] = std::ranges::minmax(field);
  std::ofstream file(path, std::ios::binary);
  file << "P5 " << side << ' ' << side << " 255\n";
  for (const double value : field)
    file.put(static_cast<char>(std::lround(255 * (value - coldest) / (hottest - coldest))));
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string argument = argc > 1 ? argv[1] : "";
  const Run run = timed_run();
  if (argument == "--child") {
    send_to_parent(run);
    return 0;
  }

  const rill::Device device = rill::default_device();
  std::printf("device      %s (%s)\n", device.name().c_str(), device.info().name.c_str());
  std::printf("problem     %d x %d points, %d steps\n", side, side, steps);
  const bool accurate = is_accurate(run.field);

  const Run sequential = sequential_run();
  const bool same = std::memcmp(run.field.data(), sequential.field.data(), run.field.size() * sizeof(double)) == 0;
  std::printf("time        %.1f ms\n", 1e3 * run.seconds);
  std::printf("sequential  %.1f ms (%.2f times as long), with %s bits\n", 1e3 * sequential.seconds,
              sequential.seconds / run.seconds, same ? "the same" : "DIFFERENT");

  if (!argument.empty()) write_picture(run.field, argument);
  return accurate && same ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "heat: %s\n", error.what());
  return 1;
}
