#include <rill/indexing.hpp>
#include <rill/sequences.hpp>

#include "array/arrays.hpp"
#include "array/index_call.hpp"
#include "array/reduce.hpp"
#include "compile/builtins.hpp"

namespace rill::detail {
namespace {

/// The selection of a mask: it counts the chunks, and then copies each after those before it.
class Selection {
 public:
  Selection(const Handle& values, const Handle& mask, const Origin& origin)
      : values_(values), origin_(origin), size_(mask.shape.size()) {
    if (mask.shape != values.shape) {
      fail<ShapeError>(origin, "the mask has shape {}, but the values have shape {}", describe(mask.shape),
                       describe(values.shape));
    }
    const Device device(common_engine({&values, &mask}, origin));
    if (size_ == 0) {
      ends_ = zeros<std::int64_t>({1}, device, origin.site);
      return;
    }
    mask_ = reshaped_or_copied(mask, {size_}, origin.site);
    if (device.engine().backend().traits().vector_bytes > 0) {
      team_ = scan_block;
      // A thread holds each element and its count. NVIDIA's OpenCL is quicker with fewer.
      const bool is_cuda = device.engine().backend().traits().dialect == Dialect::cuda;
      batch_ = scan_batch(std::max<std::size_t>(Storage::of(values)->type.size_bytes, sizeof(int)), is_cuda ? 92 : 60);
      chunk_ = std::int64_t{team_} * batch_;
    }
    ends_ = rill::cumsum(Slice<const std::int32_t>(count_in_chunks(mask_, chunk_, origin)), {}, origin.site);
  }

  Slice<const std::int64_t> count() const { return ends_.select(0, ends_.size() - 1); }

  void copy_to(const Handle& to) const {
    if (to.shape.size() == 0 || size_ == 0) return;
    const Storage& target = *Storage::of(to);
    const auto define = [&] {
      const std::string source = fmt::format(
          "(Index<2> i, View<{0}> to, View<const {0}> from, View<const bool> mask, View<const std::int64_t> ends) "
          "{{ maths::compact<{1}, {2}>(i, to, from, mask, ends, {3}); }}",
          bits_name(target.type), team_, batch_, chunk_);
      const Parameter read = view_parameter(1, Mode::read);
      return define_scan("select", source, 2, std::array{view_parameter(1, Mode::update), read, read, read});
    };
    const auto apart = [&](const Handle& input) {
      return input.storage.get() == &target ? clone(input, origin_.site) : input;
    };
    const Handle from = reshaped_or_copied(apart(values_), {size_}, origin_.site);
    const Handle mask = apart(mask_);
    const std::array<Argument, 4> arguments{{{&to}, {&from}, {&mask}, {&ends_.handle()}}};
    const Shape range{ends_.size(), team_};
    IndexCall(function_for(define, target.type, team_, batch_), {range, nullptr}, arguments.data(), origin_).queue();
  }

 private:
  const Handle& values_;
  const Origin& origin_;
  const std::int64_t size_;
  int team_ = 1;
  int batch_ = 1;
  std::int64_t chunk_ = 2048;
  Handle mask_;
  Array<std::int64_t> ends_;
};

}  // namespace

Handle select_masked(ElementType type, const Handle& values, const Handle& mask, CallSite site) {
  const Origin origin{"select", site};
  const Selection selection(values, mask, origin);
  Handle result = checked_array(device_of(values).engine(), type, {selection.count().item(site)}, origin);
  selection.copy_to(result);
  return result;
}

Handle select_into(const Handle& to, const Handle& values, const Handle& mask, CallSite site) {
  const Origin origin{"select_into", site};
  if (to.shape.rank() != 1 || to.shape[0] < values.shape.size()) {
    fail<ShapeError>(origin, "the target has shape {}, but it needs one axis with room for all of the shape {}",
                     describe(to.shape), describe(values.shape));
  }
  common_engine({&to, &values}, origin);
  const Selection selection(values, mask, origin);
  selection.copy_to(to);
  return clone(selection.count().handle(), site);
}

}  // namespace rill::detail
