// An index kernel over ranges of ranks 1 to 4, with long and short rows, beside nested loops on the host's threads.

#include <fmt/ranges.h>

#include <array>

#include "harness/comparison.hpp"
#include "harness/openmp.hpp"
#include "harness/registry.hpp"
#include "harness/rill_side.hpp"
#include "program/program.hpp"

namespace bench {
namespace {

RILL_KERNEL_TEMPLATE(stir_box, (int Rank), (Rank), (rill::Index<Rank> i, rill::View<std::uint32_t, Rank> out),
                     { out[i] = BENCH_STIR(out[i], 1U); });

template <int Rank>
class BoxSide final : public RillSide {
 public:
  BoxSide(const std::string& device_name, rill::Range<Rank> range, const Words& words)
      : RillSide(device_name), range_(range), array_(rill::array(words, range.shape(), device())) {}

  void run() override {
    stir_box<Rank>(range_, array_);
    rill::sync();
  }
  Values result() override { return array_.to_vector(); }

 private:
  rill::Range<Rank> range_;
  rill::Array<Word> array_;
};

/// Rank 1 is one parallel loop. Otherwise the axes before the last are, and each turn takes a row.
class LoopsSide final : public Side {
 public:
  LoopsSide(const rill::Shape& shape, Words words)
      : words_(std::move(words)), row_(shape.rank() > 1 ? static_cast<int>(shape[shape.rank() - 1]) : 0) {
    require_openmp();
  }

  void run() override {
    const auto stir = [out = words_.data()](int at) { out[at] = BENCH_STIR(out[at], 1U); };
    const auto count = static_cast<int>(words_.size());
    if (row_ == 0) return parallel_for(count, stir);
    parallel_for(count / row_, [stir, row = row_](int line) {
      for (int at = line * row; at < (line + 1) * row; ++at) stir(at);
    });
  }
  Values result() override { return words_; }

 private:
  Words words_;
  int row_;
};

template <int Rank>
void run_box(rill::Range<Rank> range, const Options& options, Outcome& all) {
  const rill::Shape& shape = range.shape();
  if (shape.size() > 100 * options.elements.value_or(shape.size())) return;
  const Words words = random_words(shape.size(), 1);
  const auto expected = [&](int passes) {
    Words result = words;
    for (int pass = 0; pass < passes; ++pass) {
      for (Word& word : result) word = BENCH_STIR(word, 1U);
    }
    return result;
  };
  const Outcome one =
      compare({.metric = microseconds_per("kernel", 1),
               .expected = expected,
               .entrants = {{"rill", [&] { return std::make_unique<BoxSide<Rank>>(options.device, range, words); }},
                            {"openmp", [&] { return std::make_unique<LoopsSide>(shape, words); }}}},
              options);
  for (Row row : one.rows) {
    row.side = fmt::format("{}/{}", fmt::join(shape, "x"), row.side);
    all.rows.push_back(std::move(row));
  }
}

Outcome run_shapes(Options options) {
  options.quiet_seconds = std::min(options.quiet_seconds, 0.05);
  Outcome all{"us/kernel", {}, {}};
  using rill::Range;
  const auto each = [&](auto... ranges) { (run_box(ranges, options, all), ...); };
  each(Range{1001}, Range{3'000'017}, Range{333, 3}, Range{1'000'003, 3}, Range{1733, 1731}, Range{11, 9, 7},
       Range{577, 577, 3}, Range{143, 145, 147}, Range{5, 5, 5, 5}, Range{20'011, 5, 5, 5}, Range{41, 43, 39, 37});
  return all;
}

const Registration shapes("shapes", "an index kernel on ranges of ranks 1 to 4",
                          [](const Options& options) { return run_shapes(options); });

}  // namespace
}  // namespace bench
