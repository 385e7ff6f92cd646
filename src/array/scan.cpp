// Running sums: the totals of chunks, their running sums in turn, and then each chunk on top of those. Under CUDA, one
// launch does all three for a long row. The chunks follow from the shape and the device, so the bits are the same in
// every run.

#include <rill/indexing.hpp>
#include <rill/sequences.hpp>

#include "array/arrays.hpp"
#include "array/index_call.hpp"
#include "array/reduce.hpp"
#include "base/bytes.hpp"
#include "compile/builtins.hpp"

namespace rill::detail {
namespace {

/// Along the middle of three axes.
class Scan {
 public:
  Scan(const Handle& values, NumberType type, NumberType result_type, const Origin& origin)
      : values_(values), type_(type), result_type_(result_type), origin_(origin) {}

  Handle run() const {
    if (!gpu_ && inner_ > 1) return in_stripes(outer_ * divide_up(inner_, 16) >= 8 ? length_ : 1024);
    const bool fills_the_device = outer_ * inner_ * team_ >= (gpu_ ? 1 << 17 : 256);
    const bool is_short = team_ == scan_block ? length_ <= 2 * team_ * batch_ : team_ > 1 || length_ <= 128;
    if (fills_the_device || is_short) return in_chunks(length_);
    if (team_ > 1 && is_cuda()) return at_once();
    return in_chunks(team_ > 1 ? team_ * batch_ : gpu_ ? 64 : 2048);
  }

 private:
  /// Many short rows share a block.
  int choose_team() const {
    if (!gpu_ || inner_ > 1 || length_ < 16) return 1;
    return length_ <= 448 || (length_ < 8192 && outer_ >= 4096) ? 32 : scan_block;
  }

  /// As many loads in flight for each thread as its registers, or a block's shared memory, hold with ease.
  int choose_batch() const {
    if (team_ == 1) return gpu_ && inner_ > 1 ? 16 : 8;
    const int most = is_cuda() ? scan_batch(result_type_.size_bytes, 172) : scan_batch(result_type_.size_bytes);
    return team_ < scan_block || length_ <= 7 * scan_block ? std::min(most, 7) : most;
  }

  bool is_cuda() const { return engine_.backend().traits().dialect == Dialect::cuda; }

  Handle in_chunks(std::int64_t chunk) const {
    const auto pass = [&](bool only_total, const Handle& totals) {
      const auto define = [&] {
        return define_pass(4, fmt::format(", View<const {}, 3> totals, std::int64_t chunk", type_name(result_type_)),
                           fmt::format("scan<{}, {}, {}>(i, to, from, totals, chunk)", team_, batch_, only_total),
                           {view_parameter(3, Mode::read), value_parameter(element_of(int64_type))});
      };
      const Handle lines = lines_of(totals);
      return launch(function_for(define, type_, result_type_, std::array{team_, batch_}, only_total), chunk,
                    only_total ? divide_up(length_, chunk) : length_, {&lines}, {nullptr, &chunk});
    };
    return in_passes(chunk, pass);
  }

  /// `pass` takes whether only the chunks' totals are wanted, and the running sums of those.
  template <class Pass>
  Handle in_passes(std::int64_t chunk, const Pass& pass) const {
    const Handle none{.shape = {0, 0, 0}};
    return pass(false, chunk >= length_ ? none : Scan(pass(true, none), result_type_, result_type_, origin_).run());
  }

  Handle at_once() const {
    const std::int64_t chunk = team_ * batch_;
    const auto define = [&] {
      return define_pass(4, ", View<std::uint64_t, 2> boards",
                         fmt::format("scan_at_once<{}, {}>(i, to, from, boards)", team_, batch_),
                         {view_parameter(2, Mode::update)});
    };
    const std::int64_t words = 2 * divide_up(length_, chunk) * result_type_.size_bytes / 4;
    const auto boards = zeros<std::uint64_t>({outer_, words}, Device(engine_), origin_.site);
    return launch(function_for(define, type_, result_type_, batch_), chunk, length_, {&boards.handle()}, {});
  }

  /// Their width does not show in the bits. Wide ones suit the prefetcher.
  Handle in_stripes(std::int64_t chunk) const {
    constexpr std::int64_t widest = 2048;
    const std::int64_t chunks = divide_up(length_, chunk);
    const std::int64_t threads = divide_up(engine_.backend().info().processors, outer_ * chunks);
    const std::int64_t width = 16 * divide_up(inner_, 16 * threads * divide_up(inner_, threads * widest));
    return in_passes(chunk, [&](bool only_total, const Handle& totals) {
      const auto define = [&] {
        const Parameter count = value_parameter(element_of(int64_type));
        return define_pass(
            3,
            fmt::format(", View<const {}, 3> totals, std::int64_t chunk, std::int64_t width", type_name(result_type_)),
            fmt::format("scan_stripe<{}, {}>(i, to, from, totals, chunk, width)", widest, only_total),
            {view_parameter(3, Mode::read), count, count});
      };
      Handle result =
          checked_array(engine_, element_of(result_type_), {outer_, only_total ? chunks : length_, inner_}, origin_);
      const std::array<Argument, 5> arguments{{{&result}, {&values_}, {&totals}, {nullptr, &chunk}, {nullptr, &width}}};
      const Shape range{outer_, chunks, divide_up(inner_, width)};
      IndexCall(function_for(define, type_, result_type_, only_total), {range, nullptr}, arguments.data(), origin_)
          .queue();
      return result;
    });
  }

  Function define_pass(int rank, const std::string& declared, const std::string& call,
                       std::vector<Parameter> parameters) const {
    parameters.insert(parameters.begin(), {view_parameter(3, Mode::overwrite), view_parameter(3, Mode::read)});
    return define_scan("cumsum",
                       fmt::format("(Index<{}> i, View<{}, 3> to, View<const {}, 3> from{}) {{ maths::{}; }}", rank,
                                   type_name(result_type_), type_name(type_), declared, call),
                       rank, parameters);
  }

  Handle launch(const Function& function, std::int64_t chunk, std::int64_t results, Argument third,
                Argument fourth) const {
    Handle result = checked_array(engine_, element_of(result_type_), {outer_, results, inner_}, origin_);
    const Handle to = lines_of(result);
    const Handle from = lines_of(values_);
    const std::array<Argument, 4> arguments{{{&to}, {&from}, third, fourth}};
    const std::int64_t teams = team_ > 1 ? scan_block / team_ : 1;
    const Shape range{divide_up(outer_, teams) * teams, divide_up(length_, chunk), inner_, team_};
    IndexCall(function, {range, nullptr}, arguments.data(), origin_).queue();
    return result;
  }

  /// With the line as the last axis, a kernel knows when its elements are neighbours.
  Handle lines_of(const Handle& array) const { return transpose(array, std::array{0, 2, 1}, origin_.site); }

  const Handle& values_;
  const NumberType type_;
  const NumberType result_type_;
  const Origin& origin_;
  Engine& engine_ = Storage::of(values_)->engine;
  const std::int64_t outer_ = values_.shape[0];
  const std::int64_t length_ = values_.shape[1];
  const std::int64_t inner_ = values_.shape[2];
  const bool gpu_ = engine_.backend().traits().vector_bytes > 0;
  const int team_ = choose_team();
  const int batch_ = choose_batch();
};

}  // namespace

Handle cumsum(NumberType type, NumberType result_type, const Handle& values, std::optional<int> axis, CallSite site) {
  const Origin origin{"cumsum", site};
  const AxisSplit split(values.shape, axis, origin);
  const Shape shape = axis ? values.shape : Shape{split.length};
  if (shape.size() == 0) return checked_array(device_of(values).engine(), element_of(result_type), shape, origin);
  const Handle rows = reshaped_or_copied(values, {split.outer, split.length, split.inner}, site);
  return reshape(Scan(rows, type, result_type, origin).run(), shape, site);
}

}  // namespace rill::detail
