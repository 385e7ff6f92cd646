// Moving data over the link: plain transfers, and a sum whose operands and result are on the host.

#include <fmt/core.h>

#include <algorithm>
#include <rill/device.hpp>

#include "harness/comparison.hpp"
#include "harness/registry.hpp"
#include "movement/sides.hpp"

namespace bench::movement {

Words sample_of(const Word* words, std::size_t count) {
  const std::size_t step = count / 100'000 | 1;
  Words sample;
  for (std::size_t at = (count - 1) % step; at < count; at += step) sample.push_back(words[at]);
  return sample;
}

namespace {

/// Random within a period, since drawing gigabytes would take longer than moving them.
Words long_words(std::size_t count, Word seed) {
  const Words period = random_words(std::min<std::int64_t>(count, 1'000'003), seed);
  Words words;
  words.reserve(count);
  while (words.size() < count)
    words.insert(words.end(), period.begin(), period.begin() + std::min(period.size(), count - words.size()));
  return words;
}

Outcome compare_copies(const Copies& copies, Target target, bool with_pinned, const Options& options) {
  const double size_bytes = static_cast<double>(copies.words.size() * sizeof(Word)) * copies.repeats;
  Comparison comparison{
      .metric = with_pinned ? Metric{"GB/s", [=](double seconds) { return size_bytes / seconds / 1e9; }}
                            : microseconds_per("copy", copies.repeats),
      .sizes = {{"elements", std::ssize(copies.words)}},
      .expected = [&](int) { return sample_of(copies.words.data(), copies.words.size()); },
      .entrants = {
          {"rill", [&] { return make_rill_side(copies, options.device); }},
          {"cudaMemcpy", on_gpu(options, [&](auto gpu) { return make_memcpy_side(gpu, copies, false); }), target}}};
  if (with_pinned)
    comparison.entrants.push_back(
        {"pinned", on_gpu(options, [&](auto gpu) { return make_memcpy_side(gpu, copies, true); })});
  return compare(comparison, options);
}

Outcome run_transfer(bool up, const Options& options) {
  const Words words = long_words(options.elements.value_or(128 << 20), 1);
  return compare_copies({words, up, 1}, Target::faster(up ? 4 : 3), true, options);
}

/// Each size gives one row: Rill's time, and how that compares.
Outcome run_sizes(Options options) {
  constexpr double noise = 1.1;
  if (!options.steady_seconds) options.steady_seconds = 0.05;
  options.quiet_seconds = std::min(options.quiet_seconds, 0.02);
  options.warmup = std::min(options.warmup, 2);
  Outcome all{"us/copy", {}, {}};
  const std::int64_t most = options.elements.value_or(1 << 30);
  for (std::int64_t count = 1; count <= most; count *= count < 1 << 18 ? 4 : 16) {
    const Words words = long_words(count, 1);
    for (const bool up : {true, false}) {
      const Outcome one = compare_copies({words, up, count < 1 << 18 ? 20 : 1}, Target::within(noise), false, options);
      Row row = one.rows.back().status == Status::failed ? one.rows.back() : one.rows.front();
      row.side = fmt::format("{} {}", up ? "up" : "down", count * sizeof(Word));
      row.speedup = one.rows.back().speedup;
      judge(Target::within(noise), row);
      all.rows.push_back(std::move(row));
    }
  }
  return all;
}

/// `others` gives the sides that Rill's is compared with.
template <class Others>
Outcome run_addition(bool pinned, std::size_t count, std::uint64_t limit_bytes, const Options& options, Others others) {
  const Words a = long_words(count, 1), b = long_words(count, 2);
  const Addition addition{a, b, pinned};
  Words sums = sample_of(a.data(), count);
  std::ranges::transform(sums, sample_of(b.data(), count), sums.begin(), std::plus());
  return compare(
      {.metric = {"ms/pass", [](double seconds) { return 1e3 * seconds; }},
       .sizes = {{"elements", count}},
       .expected = [&](int) { return sums; },
       .entrants = {{"rill", [&] { return make_rill_side(addition, options.device, limit_bytes); }}, others(addition)}},
      options);
}

Outcome run_pipeline(bool pinned, const Options& options) {
  return run_addition(pinned, options.elements.value_or(20 << 20), 0, options, [&](const Addition& addition) {
    return Entrant{"streams", on_gpu(options, [&](auto gpu) { return make_streams_side(gpu, addition); }),
                   pinned ? Target::within(1.05) : Target::faster(4)};
  });
}

Outcome run_out_of_core(const Options& options) {
  const std::size_t count = options.elements.value_or(80 << 20);
  const bool limits = rill::Device(options.device).kind() != "cpu";
  return run_addition(false, count, limits ? std::max<std::size_t>(3 * count * sizeof(Word) / 4, 64 << 10) : 0, options,
                      [&](const Addition& addition) {
                        return Entrant{"in-memory", [&] { return make_rill_side(addition, options.device); },
                                       Target::faster(0.85)};
                      });
}

const Registration upload("transfer-up", "512 MiB from a std::vector",
                          [](const Options& options) { return run_transfer(true, options); });
const Registration download("transfer-down", "512 MiB to a std::vector",
                            [](const Options& options) { return run_transfer(false, options); });
const Registration sizes("transfer-sizes", "both ways, from 4 bytes to 4 GiB",
                         [](const Options& options) { return run_sizes(options); });
const Registration pageable("pipeline", "c = a + b on three std::vectors",
                            [](const Options& options) { return run_pipeline(false, options); });
const Registration pinned("pipeline-pinned", "the same in pinned memory",
                          [](const Options& options) { return run_pipeline(true, options); });
const Registration out_of_core("out-of-core", "the same on four times the memory limit", run_out_of_core);

}  // namespace
}  // namespace bench::movement
