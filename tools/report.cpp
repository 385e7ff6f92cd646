#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "trace.hpp"

namespace rill::tool {
namespace {

using Intervals = std::vector<Trace::Interval>;

constexpr std::size_t most_rows = 10;
/// Of the traced time, below which nothing is worth advice.
constexpr double small_share = 0.05;

double total(const Intervals& all) {
  return std::ranges::fold_left(all, 0.0,
                                [](double sum, const Trace::Interval& one) { return sum + one.end - one.start; });
}

/// The times at which any of them runs, in order.
Intervals merged(Intervals all, const Intervals& more = {}) {
  all.append_range(more);
  std::ranges::sort(all, {}, &Trace::Interval::start);
  Intervals result;
  for (const Trace::Interval& one : all) {
    if (result.empty() || one.start > result.back().end) result.push_back(one);
    result.back().end = std::max(result.back().end, one.end);
  }
  return result;
}

/// How much of `one` is in the intervals, which are merged.
double overlap(const Trace::Interval& one, const Intervals& all) {
  double seconds = 0;
  for (auto at = std::ranges::upper_bound(all, one.start, {}, &Trace::Interval::end);
       at != all.end() && at->start < one.end; ++at)
    seconds += std::min(one.end, at->end) - std::max(one.start, at->start);
  return seconds;
}

std::string time_text(double seconds) {
  return seconds >= 1      ? fmt::format("{:.2f} s", seconds)
         : seconds >= 1e-3 ? fmt::format("{:.1f} ms", 1e3 * seconds)
                           : fmt::format("{:.1f} us", 1e6 * seconds);
}

std::string share_text(double part, double whole) { return fmt::format("{:.0f}%", whole > 0 ? 100 * part / whole : 0); }

/// A terminal would obey control characters.
std::string plain(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 127; }, '?');
  return text;
}

std::string call_text(const Trace::Call& call) {
  return plain(call.site.empty() ? call.name : fmt::format("{} ({})", call.name, call.site));
}

struct Tally {
  double seconds = 0;
  std::int64_t count = 0;
};

std::vector<std::pair<Trace::Call, Tally>> longest(const std::map<Trace::Call, Tally>& all) {
  std::vector<std::pair<Trace::Call, Tally>> rows(all.begin(), all.end());
  std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.second.seconds; });
  rows.resize(std::min(rows.size(), most_rows));
  return rows;
}

class Report {
 public:
  explicit Report(const Trace& trace) : trace_(trace), compiles_(merged(on_host("compile"))), waits_(on_host("wait")) {
    std::ranges::sort(waits_, {}, &Trace::Interval::end);
    Intervals all;
    for (const auto& [category, intervals] : trace.host) all.append_range(intervals);
    for (const auto& [name, device] : trace.devices) all.append_range(merged(device.kernels, device.copies));
    all = merged(std::move(all));
    if (!all.empty()) whole_ = {all.front().start, all.back().end};
  }

  std::string write() {
    line("The trace covers {}.", time_text(total({whole_})));
    if (const Intervals tiles = merged(on_host("tiles")); !tiles.empty())
      line("Maps in tiles took {}, which the devices' figures leave out.", time_text(total(tiles)));
    for (const auto& [name, device] : trace_.devices) {
      write_work(name, device);
      write_overlap(name, device);
      write_idleness(name, merged(device.kernels, device.copies));
    }
    write_cuts();
    line("\nWhat to do");
    return text_ + (advice_.empty() ? "  Nothing stands out.\n" : advice_);
  }

 private:
  template <class... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    text_ += fmt::format(format, std::forward<Values>(values)...) + '\n';
  }

  void advise(double seconds, const std::string& advice) {
    if (seconds > small_share * total({whole_})) advice_ += fmt::format("  - {}: {}\n", time_text(seconds), advice);
  }

  Intervals on_host(const std::string& category) const {
    return trace_.host.contains(category) ? trace_.host.at(category) : Intervals();
  }

  void write_work(const std::string& name, const Trace::Device& device) {
    std::map<Trace::Call, Tally> kernels;
    double ops = 0, launches = 0, fused = 0, replayed = 0;
    for (const Trace::Plan& plan : trace_.plans | std::views::values) {
      for (const Trace::Launch& launch : plan.launches) {
        if (plan.device != name || launch.runs == 0) continue;
        kernels[launch.call].seconds += launch.seconds;
        kernels[launch.call].count += launch.runs;
        const auto runs = static_cast<double>(launch.runs), each = static_cast<double>(launch.ops);
        launches += runs;
        ops += runs * each;
        fused += launch.ops > 1 ? runs * each : 0;
        replayed += static_cast<double>(plan.replays) * each;
      }
    }
    const double busy = total(merged(device.kernels, device.copies));
    const double work = total(device.kernels) + total(device.copies);
    line("\n{} was busy for {}, which is {}.", plain(name), time_text(busy), share_text(busy, total({whole_})));
    line("  {} operations became {} launches: {} were fused, and {} replayed.", ops, launches, share_text(fused, ops),
         share_text(replayed, ops));
    line("\n  {:>9} {:>5} {:>9} {:>9}  {}", "Time", "Share", "Launches", "Each", "Kernel or copy");
    const auto rows = longest(kernels);
    for (const auto& [call, tally] : rows) {
      line("  {:>9} {:>5} {:>9} {:>9}  {}", time_text(tally.seconds), share_text(tally.seconds, work), tally.count,
           time_text(tally.seconds / static_cast<double>(tally.count)), call_text(call));
    }
    line("\n  While it was busy, {:.2f} lanes were, on average.", busy > 0 ? work / busy : 0);
    if (!rows.empty() && rows[0].second.seconds > total({whole_}) / 4)
      advise(rows[0].second.seconds, call_text(rows[0].first) + " takes the most; tune it first.");
  }

  void write_overlap(const std::string& name, const Trace::Device& device) {
    const Intervals kernels = merged(device.kernels);
    const auto write = [&](const char* what, const Intervals& all, const char* remedy) {
      if (all.empty()) return;
      double hidden = 0;
      for (const Trace::Interval& one : all) hidden += overlap(one, kernels);
      line("  Kernels ran during {} of the {} of {}.", share_text(hidden, total(all)), time_text(total(all)), what);
      advise(total(all) - hidden, fmt::format("no kernel ran during {}; {}.", what, remedy));
    };
    write("copies", merged(device.copies, name == "cpu" ? Intervals() : on_host("transfer")),
          "keep the data on the device, or queue other work first");
    write("host functions", merged(on_host("host")), "let them take const views, so that they work on snapshots");
    write("messages", merged(on_host("message")), "queue work that does not need them before work that does");
  }

  /// A gap belongs to compiles while one runs, and otherwise to the wait that ended in it.
  void write_idleness(const std::string& name, const Intervals& busy) {
    std::map<Trace::Call, Tally> causes;
    double compiling = 0;
    double from = whole_.start;
    for (const Trace::Interval& next : busy) {
      const Trace::Interval gap{std::exchange(from, next.end), next.start};
      const double compiled = overlap(gap, compiles_);
      compiling += compiled;
      const auto wait = std::ranges::lower_bound(waits_, gap.start, {}, &Trace::Interval::end);
      if (wait == waits_.end() || wait->end > gap.end) continue;
      causes[*wait->call].seconds += total({gap}) - compiled;
      ++causes[*wait->call].count;
    }
    line("  It was idle for {} during compiles.", time_text(compiling));
    advise(compiling, plain(name) + " waited for compiles; they are cached for the next run.");
    if (!causes.empty()) line("\n  {:>9} {:>9}  {}", "Idle", "Times", "After the wait in");
    for (const auto& [call, tally] : longest(causes)) {
      line("  {:>9} {:>9}  {}", time_text(tally.seconds), tally.count, call_text(call));
      advise(tally.seconds, fmt::format("{} was idle after {}; wait less often, or queue the next work before the "
                                        "wait, with fetch() or on_host().",
                                        plain(name), call_text(call)));
    }
  }

  void write_cuts() {
    std::map<Trace::Call, Tally> cuts;
    for (const auto& [call, launches] : trace_.calls) {
      if (launches > 0) cuts[call] = {static_cast<double>(launches), launches};
    }
    if (cuts.empty()) return;
    line("\nWaits that broke a fusion\n  {:>9}  {}", "Launches", "Added by");
    const auto rows = longest(cuts);
    for (const auto& [call, tally] : rows) line("  {:>9}  {}", tally.count, call_text(call));
    if (rows[0].second.count >= 10)
      advice_ += fmt::format("  - {} parts operations that could be one kernel; move it after them.\n",
                             call_text(rows[0].first));
  }

  const Trace& trace_;
  const Intervals compiles_;
  Intervals waits_;
  Trace::Interval whole_{0, 0};
  std::string text_;
  std::string advice_;
};

}  // namespace

std::string report(const Trace& trace) { return Report(trace).write(); }

}  // namespace rill::tool
