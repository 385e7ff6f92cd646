#include <algorithm>

#include "array/arrays.hpp"
#include "array/calls.hpp"
#include "array/checks.hpp"

namespace rill::detail {
namespace {

Region region_in(const Handle& array, const Shape& shape) {
  return array.whole && array.shape == shape ? Region{} : region_of(array, shape, Storage::of(array)->size);
}

bool writes(const Function& function, std::size_t at) { return function.parameters[at].mode != Mode::read; }

/// The first written argument, other than `at`, whose elements overlap those of `at` in a way that matters.
std::optional<std::size_t> clashing_writer(const Function& function, const Shape& shape, const Argument* arguments,
                                           std::size_t at) {
  const Handle& array = *arguments[at].array;
  for (std::size_t other = 0; other < function.parameters.size(); ++other) {
    if (other == at || !writes(function, other) || arguments[other].array->storage.get() != array.storage.get())
      continue;
    const Region mine = region_in(array, shape);
    const Region theirs = region_in(*arguments[other].array, shape);
    if ((writes(function, at) || !same_elements(mine, theirs)) && may_overlap(mine, theirs)) return other;
  }
  return std::nullopt;
}

/// An upper bound on what the launch of this one Op takes.
std::size_t launch_bytes(const Function& function, const Shape& shape, const Argument* arguments) {
  std::size_t total = walk_bytes;
  for (std::size_t at = 0; at < function.parameters.size(); ++at) {
    total +=
        arguments[at].array != nullptr ? operand_bytes(shape.rank()) : padded(function.parameters[at].type.size_bytes);
  }
  return total;
}

void queue_map(Engine& engine, const Function& function, const Shape& shape, const Argument* arguments,
               const Reduction* reduction, const Origin& origin) {
  for (const bool written : {false, true}) {
    for (std::size_t at = 0; checks_uses() && at < function.parameters.size(); ++at) {
      if (arguments[at].array != nullptr && writes(function, at) == written)
        check_use(*arguments[at].array, function.parameters[at].mode, origin);
    }
  }
  Recorder recorder(engine, origin);
  for (std::size_t at = 0; at < function.parameters.size(); ++at) {
    if (arguments[at].array != nullptr)
      recorder.check(*Storage::of(*arguments[at].array), function.parameters[at].mode);
  }
  record_map(recorder, function, shape, arguments, reduction);
  recorder.commit();
}

}  // namespace

void record_map(Recorder& recorder, const Function& function, const Shape& shape, const Argument* arguments,
                const Reduction* reduction) {
  boost::container::small_vector<std::byte, 256> bytes(function.size_bytes);
  boost::container::small_vector<Touch, 4> touches;
  boost::container::small_vector<Handle, 1> copies;
  for (std::size_t at = 0; at < function.parameters.size(); ++at) {
    const Function::Slot& parameter = function.parameters[at];
    const Handle* array = arguments[at].array;
    if (array == nullptr) {
      put_value(bytes.data(), parameter, arguments[at].value);
      continue;
    }
    if (parameter.mode == Mode::read && clashing_writer(function, shape, arguments, at)) {
      copies.push_back(new_array(recorder.engine(), parameter.type, array->shape));
      record_copy(recorder, *array, copies.back());
      array = &copies.back();
    }
    touches.push_back({Storage::of(*array), region_in(*array, shape), parameter.offset, parameter.mode});
  }
  if (reduction != nullptr) touches.push_back(reduction->touch(function));
  const Domain domain = reduction != nullptr ? reduction->domain : Domain{shape.size()};
  recorder.kernel(function, {OpKind::map, domain.count >= heavy_count}, {bytes.data(), bytes.size()}, &domain,
                  {touches.data(), touches.size()});
}

void call_map(const Function& function, const Argument* arguments, const Origin& origin) {
  std::size_t first_written = 0;
  while (!writes(function, first_written)) ++first_written;
  const Shape& shape = arguments[first_written].array->shape;
  const bool empty = shape.size() == 0;
  CommonDevice device(origin);
  for (std::size_t at = 0; at < function.parameters.size(); ++at) {
    const Handle* array = arguments[at].array;
    if (array == nullptr) continue;
    device.add(Storage::of(*array));
    if (array->shape != shape && (writes(function, at) || !broadcasts_to(array->shape, shape))) {
      fail<ShapeError>(origin, "{} has shape {}, which does not {} the shape {} of {}", describe_argument(function, at),
                       describe(array->shape), writes(function, at) ? "match" : "broadcast to", describe(shape),
                       describe_argument(function, first_written));
    }
    if (empty || !writes(function, at)) continue;
    if (const auto other = clashing_writer(function, shape, arguments, at)) {
      fail<ShapeError>(origin, "{} overlaps {}, and both are written", describe_argument(function, at),
                       describe_argument(function, *other));
    }
  }
  if (const std::size_t size_bytes = launch_bytes(function, shape, arguments); size_bytes > max_argument_bytes) {
    refuse_argument_size(origin, size_bytes);
  }
  if (!empty) queue_map(device.engine(), function, shape, arguments, nullptr, origin);
}

void reduce_map(const Function& function, const Shape& shape, const Argument* arguments, const Reduction& reduction,
                const Origin& origin) {
  queue_map(Storage::of(reduction.results)->engine, function, shape, arguments, &reduction, origin);
}

}  // namespace rill::detail
