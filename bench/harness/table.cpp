#include "harness/table.hpp"

#include <fmt/core.h>

#include <iostream>
#include <string>

namespace bench {
namespace {

constexpr std::string_view columns = "  {:<14}{:>10}{:>8}{:>12}{:>10}{:>15}  {:<12}{}";

std::string cell(const std::optional<double>& value, std::string_view format, double scale = 1) {
  return value ? fmt::format(fmt::runtime(format), *value * scale) : "";
}

std::string verdict(const Row& row) {
  if (row.status == Status::failed) return "FAILED: " + row.reason;
  if (!row.met) return "";
  return *row.met ? "met" : "missed";
}

std::string format_row(const Row& row) {
  if (row.status == Status::skipped) return fmt::format("  {:<14}skipped: {}", row.side, row.reason);
  if (!row.steady) return fmt::format("  {:<14}{}", row.side, verdict(row));
  std::string line = fmt::format(columns, row.side, cell(row.steady, "{:.3f}"), cell(row.spread, "{:.0f}%", 100),
                                 cell(row.first, "{:.3f}"), cell(row.replayed, "{:.1f}%", 100),
                                 cell(row.speedup, "{:.2f}x"), row.target, verdict(row));
  line.erase(line.find_last_not_of(' ') + 1);
  return line;
}

}  // namespace

void print_table_header() {
  std::cout << fmt::format(columns, "side", "steady", "spread", "first pass", "replayed", "Rill speed-up", "target",
                           "verdict")
            << '\n';
}

void print_outcome(std::string_view benchmark, const Outcome& outcome) {
  std::cout << benchmark;
  if (!outcome.unit.empty()) std::cout << " (" << outcome.unit << ')';
  for (const auto& [name, size] : outcome.sizes) std::cout << ' ' << name << '=' << size;
  std::cout << '\n';
  for (const Row& row : outcome.rows) std::cout << format_row(row) << '\n';
  std::cout.flush();
}

}  // namespace bench
