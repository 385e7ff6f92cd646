#include "harness/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <string>

namespace bench {
namespace {

constexpr std::string_view columns = "  {:<23}{:>10}{:>8}{:>12}{:>10}{:>10}{:>15}  {:<12}{}";
constexpr std::string_view sweep_columns = "  {:<{}}{:>6}{:>6}{:>6}{:>7}{:>5} {}";

std::string cell(const std::optional<double>& value, std::string_view format, double scale = 1) {
  return value ? fmt::format(fmt::runtime(format), *value * scale) : "";
}

std::string verdict(const Row& row) {
  if (row.status == Status::failed) return "FAILED: " + row.reason;
  std::string note = row.unsettled ? " (still compiling)" : "";
  if (!row.met) return note;
  return (*row.met ? "met" : "missed") + note;
}

std::string trimmed(std::string line) {
  line.erase(line.find_last_not_of(' ') + 1);
  return line;
}

void print_sweep(const std::vector<Row>& rows) {
  std::size_t width = 0;
  for (const Row& row : rows) width = std::max(width, row.side.size());
  std::cout << fmt::format(sweep_columns, "case", width, "GB/s", "copy", "peer", "1st ms", "ln",
                           "(ln: launches a call)")
            << '\n';
  for (const Row& row : rows) {
    const std::string remark = row.status == Status::skipped ? "skipped: " + row.reason : verdict(row);
    std::cout << trimmed(fmt::format(sweep_columns, row.side, width, cell(row.steady, "{:.0f}"),
                                     cell(row.copy_share, "{:.0f}%", 100), cell(row.speedup, "{:.2f}x"),
                                     cell(row.first_seconds, "{:.0f}", 1e3), cell(row.launches, "{:.2g}"), remark))
              << '\n';
  }
}

std::string format_row(const Row& row) {
  if (row.status == Status::skipped) return fmt::format("  {:<23}skipped: {}", row.side, row.reason);
  if (!row.steady) return fmt::format("  {:<23}{}", row.side, verdict(row));
  return trimmed(fmt::format(columns, row.side, cell(row.steady, "{:.3f}"), cell(row.spread, "{:.0f}%", 100),
                             cell(row.first, "{:.3f}"), cell(row.replayed, "{:.1f}%", 100),
                             cell(row.launches, "{:.1f}"), cell(row.speedup, "{:.2f}x"), row.target, verdict(row)));
}

}  // namespace

void print_table_header() {
  std::cout << fmt::format(columns, "side", "steady", "spread", "first pass", "replayed", "launches", "Rill speed-up",
                           "target", "verdict")
            << '\n';
}

void print_outcome(std::string_view benchmark, const Outcome& outcome) {
  std::cout << benchmark;
  if (!outcome.unit.empty()) std::cout << " (" << outcome.unit << ')';
  for (const auto& [name, size] : outcome.sizes) std::cout << ' ' << name << '=' << size;
  std::cout << '\n';
  if (outcome.sweep) {
    print_sweep(outcome.rows);
  } else {
    for (const Row& row : outcome.rows) std::cout << format_row(row) << '\n';
  }
  std::cout.flush();
}

}  // namespace bench
