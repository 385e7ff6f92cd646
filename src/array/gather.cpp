// A kernel that follows an index list also reads a token, which a host function writes after it has seen the list's
// least and greatest index. If one is out of range the function throws, which marks the token, and so the kernel never
// runs and its results carry the failure. The token is kept until the list is next written.

#include <rill/host.hpp>
#include <rill/indexing.hpp>
#include <rill/reductions.hpp>

#include "array/arrays.hpp"
#include "array/index_call.hpp"
#include "compile/builtins.hpp"

namespace rill::detail {

struct IndexCheck {
  Region region;
  std::int64_t extent;
  Handle token;
};

namespace {

template <class I>
Handle check_bounds(const Handle& indices, std::int64_t extent, const Origin& origin) {
  const Slice<const I> list(indices);
  Array<bool> token = empty<bool>({}, list.device(), origin.site);
  const auto check = [extent, origin](OutView<bool, 0> passed, View<const I, 0> least, View<const I, 0> greatest) {
    if (std::cmp_less(least(), 0) || std::cmp_greater_equal(greatest(), extent)) {
      fail<ShapeError>(origin, "the index {} is outside the first axis, whose extent is {}",
                       std::cmp_less(least(), 0) ? least() : greatest(), extent);
    }
    passed() = true;
  };
  post_host(concurrent(check), origin.site, token, min(list, {}, origin.site), max(list, {}, origin.site));
  return token.handle();
}

template <class Signed>
Handle check_either(const Handle& indices, bool is_signed, std::int64_t extent, const Origin& origin) {
  return (is_signed ? check_bounds<Signed> : check_bounds<std::make_unsigned_t<Signed>>)(indices, extent, origin);
}

Handle check_any(const Handle& indices, NumberType type, std::int64_t extent, const Origin& origin) {
  return type.size_bytes == 1   ? check_either<std::int8_t>(indices, type.is_signed, extent, origin)
         : type.size_bytes == 2 ? check_either<std::int16_t>(indices, type.is_signed, extent, origin)
         : type.size_bytes == 4 ? check_either<std::int32_t>(indices, type.is_signed, extent, origin)
                                : check_either<std::int64_t>(indices, type.is_signed, extent, origin);
}

Handle token_for(const Handle& indices, NumberType type, std::int64_t extent, const Origin& origin) {
  // The list may be another at each launch of a graph.
  if (current_scope().recording != nullptr) return check_any(indices, type, extent, origin);
  Storage& storage = *Storage::of(indices);
  const Region region = region_of(indices);
  std::unique_lock lock(storage.engine.window().mutex());
  const std::shared_ptr<const IndexCheck> known = storage.index_check;
  lock.unlock();
  if (known && known->token.storage && known->extent == extent && same_elements(known->region, region)) {
    // A check can fail for a passing cause, such as a lack of memory.
    const Buffer& token = *Storage::of(known->token)->device;
    if (!storage.engine.with_issue_lock([&] { return token.marked(); })) return known->token;
  }
  // Stands in for the check while that is being queued, so that a write meanwhile is noticed.
  const auto pending = std::make_shared<const IndexCheck>(IndexCheck{region, -1});
  lock.lock();
  storage.index_check = pending;
  lock.unlock();
  Handle check = check_any(indices, type, extent, origin);
  lock.lock();
  if (storage.index_check == pending && !storage.foreign) {
    storage.index_check = std::make_shared<const IndexCheck>(IndexCheck{region, extent, check});
  }
  return check;
}

/// The shape of `array[indices]`.
Shape picked_shape(const Handle& array, const Handle& indices, const Origin& origin) {
  check_axis(array.shape, 0, origin);
  std::vector<std::int64_t> extents(indices.shape.begin(), indices.shape.end());
  extents.insert(extents.end(), array.shape.begin() + 1, array.shape.end());
  if (extents.size() > max_rank) {
    fail<ShapeError>(origin, "the shapes {} and {} would give more than {} axes", describe(array.shape),
                     describe(indices.shape), max_rank);
  }
  return Shape(extents);
}

/// Runs `statement` for each element `picked[i]`, with `array[j]` the element that its index names. The bound is tested
/// here too, so that not even a race on the list can cause a stray access.
Function define_follower(const char* name, const std::string& element, int rank, NumberType index_type, bool gathers,
                         const char* statement) {
  const std::string source = fmt::format(
      "(Index<{1}> i, View<{3}{0}, {1}> array, View<{4}{0}, {1}> picked, View<const {2}> indices, bool token) {{ "
      "auto j = i; j[0] = indices[i[0]]; if (std::uint64_t(j[0]) < std::uint64_t(array.extent(0))) {5}; }}",
      element, rank, type_name(index_type), gathers ? "const " : "", gathers ? "" : "const ", statement);
  return define_maths(name, source, rank,
                      std::array{view_parameter(rank, gathers ? Mode::read : Mode::update),
                                 view_parameter(rank, gathers ? Mode::overwrite : Mode::read),
                                 view_parameter(1, Mode::read), value_parameter(element_of(bool_type))});
}

void follow(const Function& function, const Handle& array, const Handle& picked, const Handle& indices,
            NumberType index_type, const Origin& origin) {
  Shape range = array.shape;
  range[0] = indices.shape.size();
  const Handle token = token_for(indices, index_type, array.shape[0], origin);
  const auto apart = [&](const Handle& input) {
    return input.storage.get() == array.storage.get() && function.parameters[0].mode != Mode::read
               ? clone(input, origin.site)
               : input;
  };
  const Handle rows = reshaped_or_copied(apart(picked), range, origin.site);
  const Handle list = reshaped_or_copied(apart(indices), {range[0]}, origin.site);
  const std::array<Argument, 4> arguments{{{&array}, {&rows}, {&list}, {&token}}};
  IndexCall(function, {range, nullptr}, arguments.data(), origin).queue();
}

}  // namespace

Handle gather(ElementType type, const Handle& from, const Handle& indices, NumberType index_type, CallSite site) {
  const Origin origin{"gather", site};
  Handle result =
      checked_array(common_engine({&from, &indices}, origin), type, picked_shape(from, indices, origin), origin);
  if (result.shape.size() == 0) return result;
  const int rank = from.shape.rank();
  const auto define = [&] {
    return define_follower("gather", bits_name(type), rank, index_type, true, "picked[i] = array[j]");
  };
  follow(function_for(define, type, rank, index_type), from, result, indices, index_type, origin);
  return result;
}

void scatter_add(NumberType type, const Handle& to, const Handle& indices, NumberType index_type, const Handle& values,
                 CallSite site) {
  const Origin origin{"scatter_add", site};
  common_engine({&to, &indices, &values}, origin);
  const Shape shape = picked_shape(to, indices, origin);
  check_broadcast(values.shape, shape, origin);
  if (checked_size(shape, 1, origin) == 0) return;
  const int rank = to.shape.rank();
  const auto define = [&] {
    return define_follower("scatter_add", type_name(type), rank, index_type, false,
                           "maths::accumulate(array[j], picked[i])");
  };
  follow(function_for(define, type, rank, index_type), to, broadcast_to(values, shape), indices, index_type, origin);
}

}  // namespace rill::detail
