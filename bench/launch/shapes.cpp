// An index kernel over ranges of ranks 1 to 4, with long and short rows, beside nested loops on the host's threads, or
// one flat kernel on a GPU.

#include <fmt/ranges.h>

#include <array>

#include "harness/comparison.hpp"
#include "harness/openmp.hpp"
#include "harness/registry.hpp"
#include "harness/rill_side.hpp"
#include "opencl/sides.hpp"
#include "program/sides.hpp"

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

Entrant baseline_for(const Program& flat, const rill::Shape& shape, const Options& options) {
  if (options.device.starts_with("cuda"))
    return {"stream", on_gpu(options, [&](auto gpu) { return make_stream_side(gpu, flat, Timed::to_completion); })};
  if (options.device.starts_with("opencl"))
    return {"opencl", [&] { return opencl::make_chain_side(flat, options.device); }};
  return {"openmp", [&] { return std::make_unique<LoopsSide>(shape, flat.initial(0)); }};
}

template <int Rank>
void run_box(rill::Range<Rank> range, const Options& options, Outcome& all) {
  const rill::Shape& shape = range.shape();
  if (shape.size() > 100 * options.elements.value_or(shape.size())) return;
  const auto count = static_cast<int>(shape.size());
  const Program flat{.elements = count, .calls = [count](int) { return Calls{{.count = count}}; }};
  const Words words = flat.initial(0);
  const Outcome one =
      compare({.metric = microseconds_per("kernel", 1),
               .expected = [&](int passes) { return expected_result(flat, passes); },
               .entrants = {{"rill", [&] { return std::make_unique<BoxSide<Rank>>(options.device, range, words); }},
                            baseline_for(flat, shape, options)}},
              options);
  all.add(fmt::format("{}", fmt::join(shape, "x")), one);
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
