// A lattice-Boltzmann solver for any device and any number of ranks. It checks its own result.

#include <unistd.h>

#include <charconv>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <sstream>

#include "output.hpp"
#include "solver.hpp"

namespace lbm {
namespace {

struct Settings {
  int size = 64;
  int steps = 200;
  Case which = Case::vortex;
  std::string output;
};

Settings parse(std::span<char* const> words) {
  const std::string usage = "usage: lbm [--size N] [--steps S] [--case vortex|cavity] [--output PREFIX]";
  Settings settings;
  for (std::size_t at = 1; at < words.size(); at += 2) {
    const std::string name = words[at];
    const std::string value = at + 1 < words.size() ? words[at + 1] : "";
    const auto number = [&](int least) {
      int result = 0;
      const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), result);
      if (error == std::errc() && *end == '\0' && result >= least) return result;
      std::ostringstream message;
      message << name << " takes a whole number from " << least << ", not '" << value << "'";
      throw std::invalid_argument(message.str());
    };
    if (name == "--size") {
      settings.size = number(4);
    } else if (name == "--steps") {
      settings.steps = number(0);
    } else if (name == "--case" && (value == "vortex" || value == "cavity")) {
      settings.which = value == "vortex" ? Case::vortex : Case::cavity;
    } else if (name == "--output" && !value.empty()) {
      settings.output = value;
    } else {
      throw std::invalid_argument(usage);
    }
  }
  return settings;
}

/// Returns the seconds that a step takes, leaving out the first few, which compile.
double simulate(Solver& solver, int steps, bool shows_progress) {
  const int untimed = std::min(steps / 2, 4);
  auto start = std::chrono::steady_clock::now();
  for (int step = 0; step < steps; ++step) {
    if (step == untimed) rill::sync(), start = std::chrono::steady_clock::now();
    solver.step();
    if (!shows_progress || step % std::max(steps / 50, 1) != 0) continue;
    rill::sync();
    std::fprintf(stderr, "\rstep %d of %d", step + 1, steps);
  }
  rill::sync();
  if (shows_progress) std::fprintf(stderr, "\r\033[K");
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / std::max(steps - untimed, 1);
}

bool run(const Settings& settings) {
  const rill::mpi::Communicator world;
  const bool speaks = world.rank() == 0;
  Solver solver(world, settings.size, settings.which, grid_options(world.size(), settings.size, settings.which));
  const std::vector<double> before = solver.totals();
  const double seconds = simulate(solver, settings.steps, speaks && isatty(STDERR_FILENO) != 0);
  const std::vector<double> after = solver.totals();

  // The lattice's error falls with the square of its spacing, and adds up as the vortex decays.
  const double wave = 2 * std::numbers::pi / settings.size;
  const double exponent = 4 * viscosity * wave * wave * settings.steps;
  const double error = std::abs(after[1] / before[1] - std::exp(-exponent));
  const double lost_mass = std::abs(after[0] / before[0] - 1);
  const bool is_right =
      lost_mass < 1e-6 + 1e-7 * settings.steps &&
      (settings.which == Case::vortex ? error < 2e-3 + 0.5 * wave * wave : after[1] > 0 || settings.steps == 0);
  const std::uint64_t checksum = solver.checksum();
  const std::vector<float> flows =
      settings.output.empty() ? std::vector<float>() : solver.grid().gather(solver.flows()).to_vector();
  if (!speaks) return is_right;

  if (!settings.output.empty()) {
    write_vtk(settings.output + ".vti", flows, settings.size);
    write_png(settings.output + ".png", flows, settings.size, speed);
  }
  std::printf("%d^3 cells, %d steps, on %d x %s\n", settings.size, settings.steps, world.size(),
              solver.grid().device().info().name.c_str());
  if (settings.steps > 0)
    std::printf("%.0f million cell updates a second\n", std::pow(settings.size, 3) / seconds / 1e6);
  if (settings.which == Case::vortex)
    std::printf("the energy has fallen to %.4f; theory says %.4f\n", after[1] / before[1], std::exp(-exponent));
  std::printf("the mass has changed by %.1e%s\n", lost_mass, is_right ? "" : "\nthe result is wrong");
  std::printf("checksum %016" PRIx64 "\n", checksum);
  return is_right;
}

}  // namespace
}  // namespace lbm

int main(int argc, char** argv) {
  const rill::mpi::Session session(argc, argv);
  try {
    return lbm::run(lbm::parse({argv, argv + argc})) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "lbm: %s\n", error.what());
    return 2;
  }
}
