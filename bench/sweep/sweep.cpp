#include "sweep/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <memory>
#include <rill/rill.hpp>
#include <stdexcept>
#include <utility>

#include "harness/comparison.hpp"
#include "harness/openmp.hpp"
#include "harness/rill_side.hpp"
#include "opencl/sides.hpp"

namespace bench::sweep {
namespace {

bool is_opencl(const Options& options) { return options.device.starts_with("opencl"); }
double copy_share_target(const Options& options) { return is_opencl(options) ? 0.85 : 0.9; }

/// "Level with CUB", to within the spread between runs.
constexpr double cub_allowance = 1.03;

Metric gigabytes_per_second(std::int64_t traffic_bytes, int calls) {
  return {"GB/s", [=](double seconds) { return static_cast<double>(traffic_bytes * calls) / seconds / 1e9; }};
}

std::vector<double> parts_of(const std::vector<Number>& numbers) {
  std::vector<double> parts;
  for (const Number number : numbers) parts.insert(parts.end(), {number.real(), number.imag()});
  return parts;
}

std::vector<double> expected_sample(const Case& work) {
  const Sample sample(work.result_size);
  std::vector<Number> expected;
  for (auto i = sample.first; i < sample.size; i += sample.step) expected.push_back(work.expected(i));
  return parts_of(expected);
}

class HostCopySide final : public Side {
 public:
  explicit HostCopySide(const Load& load) : load_(load), from_(load.size_bytes()), to_(from_.size()) {
    require_openmp();
    const auto& bytes = load.pattern.bytes();
    for (std::size_t at = 0; at < from_.size(); at += bytes.size()) {
      std::memcpy(&from_[at], bytes.data(), std::min(bytes.size(), from_.size() - at));
    }
  }

  void run() override {
    // A piece to a thread: memcpy bypasses the cache only for large pieces.
    const int pieces = rill::Device("cpu").info().processors;
    for (int k = 0; k < load_.calls; ++k) {
      parallel_for(pieces, [&](int piece) {
        const std::size_t first = from_.size() * piece / pieces;
        std::memcpy(to_.data() + first, from_.data() + first, from_.size() * (piece + 1) / pieces - first);
      });
    }
  }

  Values result() override { return std::vector<std::uint32_t>(to_.end() - load_.tail_bytes(), to_.end()); }

 private:
  Load load_;
  std::vector<unsigned char> from_, to_;
};

/// The results of the last two calls. A group's cases share them, to bound its memory.
using Kept = std::array<Result, 2>;

/// Each call is flushed while its result is alive, so no call can be fused with another or left out.
class CaseSide final : public RillSide {
 public:
  CaseSide(const Case& work, int calls, Kept& kept, const std::string& device_name)
      : RillSide(device_name), case_(work), calls_(calls), kept_(kept) {}

  void run() override { make_calls(calls_); }

  Values result() override {
    if (case_.restart) {
      case_.restart();
      rill::sync();
      make_calls(1);
    }
    if (kept_[0].size != case_.result_size) {
      throw std::runtime_error(fmt::format("mismatch: {} elements, expected {}", kept_[0].size, case_.result_size));
    }
    if (case_.result_size == 0) return std::vector<double>();
    const Sample sample(case_.result_size);
    return parts_of(kept_[0].read(sample.first, sample.step));
  }

  void check() {
    const Values actual = result();
    check_values(actual, expected_sample(case_), kept_[0].tolerance);
  }

 private:
  void make_calls(int count) {
    for (int k = count - 1; k >= 0; --k) {
      kept_[k % 2] = {};
      kept_[k % 2] = case_.call();
      rill::flush();
    }
    rill::sync();
  }

  const Case& case_;
  int calls_;
  Kept& kept_;
};

/// One selected case on its way through the phases. Once a phase has failed, the later ones do nothing.
struct Entry {
  Entry(const Case& selected, std::string name, int calls, Kept& kept, const Options& options)
      : work(selected),
        side(selected, calls, kept, options.device),
        trial(side, gigabytes_per_second(selected.traffic_bytes, calls), row) {
    row.side = std::move(name);
  }

  void phase(const Options& options, const std::function<void()>& step) {
    if (row.status == Status::ok) attempt(row, options, step);
  }

  const Case& work;
  CaseSide side;
  Row row;
  Trial trial;
};

Row time_baseline(const Entrant& baseline, Metric metric, const Values& expected, double tolerance,
                  const Options& options) {
  return compare({std::move(metric), {}, [&](int) { return expected; }, tolerance, {baseline}}, options).rows.front();
}

Row time_copy(const Load& load, bool gpu, const Options& options) {
  const auto& bytes = load.pattern.bytes();
  std::vector<std::uint32_t> tail;
  for (auto i = load.size_bytes() - load.tail_bytes(); i < load.size_bytes(); ++i)
    tail.push_back(bytes[i % bytes.size()]);
  const SideFactory make = is_opencl(options) ? [&] { return opencl::make_copy_side(load, options.device); }
                           : gpu ? on_gpu(options, [&](auto proof) { return make_device_copy_side(proof, load); })
                                 : [&] { return std::make_unique<HostCopySide>(load); };
  const auto traffic_bytes = static_cast<std::int64_t>(2 * load.size_bytes());
  return time_baseline({"memcpy", make}, gigabytes_per_second(traffic_bytes, load.calls), tail, 0, options);
}

/// Null if the case has no peer on this device.
SideFactory peer_of(const Case& work, const Load& load, const Operands* operands, bool gpu, const Options& options) {
  if (!work.peer || (gpu ? *work.peer > Peer::matmul : is_reduction(*work.peer))) return nullptr;
  const Peer peer = *work.peer;
  const Sample sample(work.result_size);
  if (!gpu) return [=] { return make_host_array_side(load, peer, *operands, sample); };
  if (peer == Peer::matmul && is_opencl(options))
    return [=] { return opencl::make_clblast_side(load, *operands, sample, options.device); };
  return on_gpu(options, [=](auto proof) {
    return is_reduction(peer) ? make_cub_side(proof, load, peer)
                              : make_array_side(proof, load, peer, *operands, sample);
  });
}

Row time_peer(const Case& work, const SideFactory& make, const Load& load, double tolerance, const Options& options) {
  return time_baseline({"peer", make}, gigabytes_per_second(work.traffic_bytes, load.calls), expected_sample(work),
                       tolerance, options);
}

void judge_case(const Case& work, const Options& options, Row& row) {
  if (work.peer && row.speedup) return judge(Target::within(cub_allowance), row);
  row.target = fmt::format(">= {} of the copy", copy_share_target(options));
  if (row.copy_share) row.met = *row.copy_share >= copy_share_target(options);
}

}  // namespace

Sweep::Sweep(Options options, Judged judged)
    : options_(std::move(options)),
      judged_(judged),
      on_gpu_(rill::Device(options_.device).kind() == "cuda" || is_opencl(options_)),
      elements_(options_.elements.value_or(on_gpu_ ? 1 << 28 : 1 << 26)) {
  if (!options_.steady_seconds) options_.steady_seconds = 0.025;
}

void Sweep::run(const Group& group) {
  const Element element = group.pattern.element();
  const std::string prefix = name_of(element) + std::string("/");
  // Enough calls on a GPU that the first one's latency and the wait are about a hundredth of a pass.
  const int calls = on_gpu_ ? std::max(4, 32 / static_cast<int>(size_bytes_of(element))) : 2;
  const Load load{group.pattern, elements_, calls};

  Kept kept;
  std::deque<Entry> entries;
  for (const Case& work : group.cases) {
    if (options_.selects_case(prefix + work.name))
      entries.emplace_back(work, prefix + work.name, calls, kept, options_);
  }
  if (entries.empty()) return;

  Row copy = time_copy(load, on_gpu_, options_);
  copy.side = prefix + copy.side;
  rows_.push_back(copy);
  group.load_inputs();
  rill::sync();

  // The cases wait for their compiles together, which takes no longer than it would for one.
  for (Entry& entry : entries) entry.phase(options_, [&] { entry.trial.first_pass(); });
  run_until_quiet(entries.front().side, options_, [&] {
    for (Entry& entry : entries) entry.phase(options_, [&] { entry.trial.untimed_pass(); });
  });

  for (Entry& entry : entries) {
    Row& row = entry.row;
    entry.phase(options_, [&] {
      entry.trial.steady_state(options_);
      *row.launches /= calls;
      entry.side.check();
      if (copy.status == Status::ok) row.copy_share = *row.steady / *copy.steady;
      if (const SideFactory make = peer_of(entry.work, load, group.operands, on_gpu_, options_)) {
        Row peer = time_peer(entry.work, make, load, kept[0].tolerance, options_);
        peer.side = row.side + "/peer";
        if (peer.status == Status::ok) row.speedup = *row.steady / *peer.steady;
        if (peer.status == Status::failed) rows_.push_back(peer);
      }
      if (judged_ == Judged::yes) judge_case(entry.work, options_, row);
    });
    rows_.push_back(row);
  }
}

Outcome Sweep::outcome() const {
  if (rows_.empty()) throw Unavailable("no case's name holds what --case gives");
  const std::string unit = judged_ == Judged::no ? "GB/s"
                                                 : fmt::format("GB/s; targets: 1/{}x CUB, or else {:.0f}% of the copy",
                                                               cub_allowance, 100 * copy_share_target(options_));
  return {unit, {{"elements", elements_}}, rows_, true};
}

}  // namespace bench::sweep
