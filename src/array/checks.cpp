#include "array/checks.hpp"

#include <fmt/ranges.h>

#include <rill/array.hpp>
#include <rill/host.hpp>

#include "array/index_call.hpp"
#include "array/raw_view.hpp"
#include "base/bytes.hpp"
#include "compile/builtins.hpp"
#include "compile/define.hpp"
#include "compile/prelude/view_check.hpp"

namespace rill::detail {

/// It holds only while every write passes through it. After any other, all elements count as written.
struct Shadow {
  Handle states;
  std::uint64_t writes = 0;  ///< What the storage's count should be. Guarded by the window's mutex.
  std::atomic<bool> is_void{false};
};

namespace {

constexpr std::string_view whole_array_check = "check";

/// Null if none is needed.
std::shared_ptr<Shadow> shadow_of(const Handle& array, const Origin& origin) {
  Storage& storage = *Storage::of(array);
  if (current_scope().recording != nullptr) return nullptr;
  std::unique_lock lock(storage.engine.window().mutex());
  std::shared_ptr<Shadow> old;
  if (storage.shadow && (storage.shadow->writes != storage.writes || storage.shadow->is_void || storage.foreign))
    old.swap(storage.shadow);
  if (storage.shadow || (!storage.is_unwritten() && array.part.partition == 0)) return storage.shadow;
  const std::uint64_t state = storage.is_unwritten() ? 0 : 1;
  const auto made =
      std::make_shared<Shadow>(new_array(storage.engine, element_of(int64_type), {storage.size}), storage.writes);
  lock.unlock();
  const ScopeGuard off_the_stream{Scope{}};
  fill(made->states, &state, origin.site);
  lock.lock();
  if (!storage.shadow) storage.shadow = made;
  return storage.shadow;
}

void expect_a_write(const Handle& array, Shadow& shadow) {
  const std::lock_guard lock(Storage::of(array)->engine.window().mutex());
  ++shadow.writes;
}

/// Takes each element through the checks. Returns null if there is no need.
std::shared_ptr<Shadow> visit(Handle array, bool writes, const Origin& origin) {
  if (writes && array.whole && array.part.partition == 0) return nullptr;
  auto shadow = array.shape.size() > 0 ? shadow_of(array, origin) : nullptr;
  if (!shadow) return nullptr;
  if (array.shape.rank() == 0) array.shape = {1};
  const ElementType type = Storage::of(array)->type;
  const int rank = array.shape.rank();
  const auto define = [&] {
    Function function = define_builtin(
        whole_array_check, fmt::format("(Index<{0}> i, View<{1}, {0}> all) {{ all[i]; }}", rank, bits_name(type)), rank,
        std::array{view_parameter(rank, writes ? Mode::update : Mode::read)});
    function.checked = true;
    return function;
  };
  const Argument argument{&array, nullptr};
  IndexCall(function_for(define, type, rank, writes), {array.shape, nullptr}, &argument, origin).queue();
  return shadow;
}

}  // namespace

void check_each_element(const Handle& array, Mode mode, const Origin& origin) {
  // Parts are a promise about index kernels alone.
  Handle plain = array;
  plain.part = {};
  const auto shadow = visit(plain, mode != Mode::read, origin);
  if (shadow && mode != Mode::read) expect_a_write(array, *shadow);
}

ViewChecks::ViewChecks(const Function& function, std::vector<CheckedView> views, const Origin& origin,
                       std::byte* arguments, Touches& touches)
    : origin_(origin) {
  std::size_t row_bytes = 0;
  const Storage* any = nullptr;
  for (const auto& [array, mode, parameter, offset] : views) {
    if (mode == Mode::overwrite) visit(array, true, origin);
    if (array.storage) any = Storage::of(array);
    if (array.storage) row_bytes = std::max<std::size_t>(row_bytes, any->type.size_bytes);
  }
  row_bytes = (divide_up(row_bytes, ViewCheck::stand_in_offset) + 1) * ViewCheck::stand_in_offset;
  // A kernel may divide by a stand-in.
  std::vector rows(views.size() * row_bytes + (any == nullptr ? max_argument_bytes : 0), std::byte{1});
  for (const auto& [array, mode, parameter, offset] : views) {
    const bool is_whole_write = mode == Mode::overwrite && array.whole && array.part.partition == 0;
    ViewCheck check{
        .claim = array.part.partition != 0 ? ViewCheck::claim_of(array.part.partition, array.part.index) : 0,
        .writes = mode != Mode::read ? 1U : 0U};
    for (int back = 0; back < std::min<int>(array.shape.rank(), array.margins.size()); ++back)
      check.margins[array.shape.rank() - 1 - back] = array.margins[back];
    store(&rows[seen_.size() * row_bytes], check);
    seen_.push_back({function.name == whole_array_check ? "an array" : describe_argument(function, parameter),
                     array.shape, array.shape.size() > 0 && !is_whole_write ? shadow_of(array, origin) : nullptr,
                     mode != Mode::read});
  }
  const Device device(any != nullptr ? any->engine : CommonDevice(origin).engine());
  const Handle all = make_array({1, 1}, {rows.size()}, rows.data(), rows.size(), device, origin.site);
  checks_ = reshape(slice(all, 0, 0, static_cast<std::int64_t>(views.size() * row_bytes), 1, origin.site),
                    {views.size(), row_bytes}, origin.site);
  for (std::size_t at = 0; at < views.size(); ++at) {
    const auto& [array, mode, parameter, offset] = views[at];
    store(arguments + offset, at * row_bytes);
    touches.push_back({Storage::of(all), {}, offset, Mode::update});
    Shadow* shadow = seen_[at].shadow.get();
    if (shadow == nullptr) continue;
    store(arguments + offset + sizeof(void*), array.offset * sizeof(std::uint64_t));
    const Region region = std::ranges::find(touches, offset + RawView::address_offset, &Touch::offset)->region;
    touches.push_back({Storage::of(shadow->states), region, offset + std::uint32_t{sizeof(void*)},
                       mode == Mode::read && array.part.partition == 0 ? Mode::read : Mode::update});
    if (mode != Mode::read) expect_a_write(array, *shadow);
  }
}

void ViewChecks::report() const {
  const auto has_fault = std::make_shared<std::atomic<bool>>(false);
  const auto read = [seen = seen_, origin = origin_, has_fault](View<const std::byte, 2> rows) {
    for (std::size_t at = 0; at < seen.size(); ++at) {
      const auto check = load<ViewCheck>(&rows(at, 0));
      const auto& [name, shape, shadow, writes] = seen[at];
      if (check.fault != 0) *has_fault = true;
      if (check.has_escaped != 0 && shadow) shadow->is_void = true;
      const std::string element =
          fmt::format("the index [{}] of {}", fmt::join(std::span(check.index, shape.rank()), ", "), name);
      if (check.fault == ViewCheck::out_of_bounds)
        fail<CheckError>(origin, "{} is outside its shape {}", element, describe(shape));
      if (check.fault == ViewCheck::unwritten)
        fail<CheckError>(origin, "it reads {}, which nothing has written", element);
      if (check.fault == ViewCheck::shared) {
        fail<CheckError>(origin, "it touches {} through part {}, but that element belongs to part {}", element,
                         ViewCheck::part_of(check.claim), ViewCheck::part_of(check.state_found));
      }
    }
  };
  const Future<> outcome = post_host(concurrent(read), origin_.site, Slice<const std::byte>(checks_));
  if (current_scope().recording != nullptr) return;
  if (outcome.ready()) return *has_fault ? outcome.get() : void();
  // A kernel that is held back may yet call data().
  for (const Seen& one : seen_) {
    if (one.shadow && one.writes) one.shadow->is_void = true;
  }
}

}  // namespace rill::detail
