#include <CLI/CLI.hpp>
#include <algorithm>
#include <exception>
#include <iomanip>
#include <iostream>
#include <limits>
#include <rill/rill.hpp>
#include <string>
#include <vector>

#include "harness/json_report.hpp"
#include "harness/registry.hpp"
#include "harness/table.hpp"

namespace bench {
namespace {

struct CommandLine {
  Options options;
  std::vector<std::string> names;
  std::string json_path;
  bool list = false;

  [[nodiscard]] bool selects(const Benchmark& benchmark) const {
    return names.empty() || std::find(names.begin(), names.end(), benchmark.name) != names.end();
  }
};

void declare(CLI::App& app, CommandLine& command) {
  // The baselines index with 32 bits, as their best user would at these sizes.
  constexpr int largest = 1 << 30;
  std::vector<std::string> known;
  for (const Benchmark& benchmark : benchmarks()) known.emplace_back(benchmark.name);

  Options& options = command.options;
  app.add_option("names", command.names, "Benchmarks to run (default: all)")->check(CLI::IsMember(known));
  app.add_flag("--list", command.list, "Describe the benchmarks and exit");
  app.add_option("--device", options.device,
                 "cuda:N, opencl:N, cpu or sim (default: RILL_DEVICE, or else the best one)");
  app.add_option("--skip", options.skipped_sides, "Sides to leave out, such as cudastf,graph")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--case", options.cases,
                 "Cases of bandwidth, layouts and untuned, by parts of their names, such as f32/,/sum")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--seconds", options.steady_seconds,
                 "Ends a steady state of three passes or more (default: 1; 0.025 for a case)")
      ->check(CLI::NonNegativeNumber);
  app.add_option("--quiet", options.quiet_seconds,
                 "Seconds without a new kernel or graph that Rill's warm-up waits for")
      ->check(CLI::NonNegativeNumber)
      ->capture_default_str();
  app.add_option("--json", command.json_path, "Also write the figures to this file");
  app.add_option("--elements", options.elements, "Elements per array")->check(CLI::Range(1, largest));
  app.add_option("--kernels", options.kernels, "Kernels per pass, rounded to whole steps")
      ->check(CLI::Range(1, largest));
  app.add_option("--launches", options.launches, "Launches in launch-memory")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()))
      ->capture_default_str();
  app.add_option("--warmup", options.warmup, "The most passes just before the steady state")
      ->check(CLI::Range(0, largest / 2))
      ->capture_default_str();
  app.add_option("--turns", options.turns,
                 "Let the sides take so many turns, so that a drifting host treats them alike")
      ->check(CLI::PositiveNumber);
  app.add_option("--repeats", options.repeats, "The most passes in the steady state")
      ->check(CLI::Range(1, largest / 2))
      ->capture_default_str();
}

void list(const CommandLine& command) {
  for (const Benchmark& benchmark : benchmarks()) {
    if (command.selects(benchmark)) {
      std::cout << std::left << std::setw(19) << benchmark.name << benchmark.summary << '\n';
    }
  }
}

/// A failure outside any side, such as no memory for the expected result, costs only this benchmark.
Outcome run_benchmark(const Benchmark& benchmark, const Options& options) {
  Outcome outcome;
  const Row setup = attempt("set-up", options, [&](Row&) { outcome = benchmark.run(options); });
  if (setup.status != Status::ok) outcome.rows.push_back(setup);
  return outcome;
}

/// Returns the number of sides that failed.
std::ptrdiff_t run(const CommandLine& command) {
  const rill::Device device =
      command.options.device.empty() ? rill::default_device() : rill::Device(command.options.device);
  Report report{command.options, std::string(device.info().name), {}};
  report.options.device = device.name();
  // Saving at every step finds a bad path early, and keeps the figures if a baseline's library aborts.
  const auto save = [&] {
    if (!command.json_path.empty()) write_json(report, command.json_path);
  };
  save();

  std::cout << report.options.device << " (" << report.device_name << "): medians of up to " << report.options.repeats
            << " passes\n";
#ifndef __OPTIMIZE__
  std::cout << "This build is not optimised, so its times say little.\n";
#endif
  print_table_header();
  std::ptrdiff_t failures = 0;
  for (const Benchmark& benchmark : benchmarks()) {
    if (!command.selects(benchmark)) continue;
    const Outcome outcome = run_benchmark(benchmark, report.options);
    failures += std::ranges::count(outcome.rows, Status::failed, &Row::status);
    print_outcome(benchmark.name, outcome);
    report.outcomes.emplace_back(benchmark.name, outcome);
    save();
  }
  return failures;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    CLI::App app("Times Rill against hand-written baselines. A wrong result is a failure; a missed target is not.");
    bench::CommandLine command;
    bench::declare(app, command);
    CLI11_PARSE(app, argc, argv);
    if (command.list) {
      bench::list(command);
      return 0;
    }
    const auto failures = bench::run(command);
    if (failures == 0) return 0;
    std::cerr << "rill-bench: sides that failed: " << failures << '\n';
  } catch (const std::exception& error) {
    std::cerr << "rill-bench: " << error.what() << '\n';
  }
  return 1;
}
