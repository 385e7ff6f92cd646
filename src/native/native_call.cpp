#include <rill/native.hpp>

#include "array/arrays.hpp"
#include "array/calls.hpp"
#include "base/bytes.hpp"
#include "compile/builtins.hpp"
#include "native/signature.hpp"

namespace rill::detail {
namespace {

const Function& adopted(const NativeCall& call, Engine& engine, CallSite site) {
  const auto define = [&] {
    try {
      return define_native(engine.backend().adopt([&] { return call.target.find(call.target.symbol); }, call.signature),
                           call.signature);
    } catch (const Error&) {
      std::rethrow_exception(with_origin(std::current_exception(), {"cuda::kernel", site}));
    }
  };
  return function_for(define, call.target.symbol, &engine);
}

std::string spell_extents(const std::array<std::int64_t, 3>& extents) {
  return fmt::format("{} x {} x {}", extents[0], extents[1], extents[2]);
}

/// Null if there are no blocks.
std::optional<NativeGrid> checked_grid(const rill::Launch& launch, const NativeLimits& limits, const Origin& origin) {
  const std::array grid{launch.grid.x, launch.grid.y, launch.grid.z};
  const std::array block{launch.block.x, launch.block.y, launch.block.z};
  const auto refuse = [&](const std::string& what, const std::string& allowed) {
    fail<ShapeError>(origin, "{}, but {}", what,
                     limits.on_host ? "a C++ function is called once; pass rill::Launch{}" : allowed);
  };
  NativeGrid result{.shared_bytes = launch.shared_bytes};
  for (int axis = 0; axis < 3; ++axis) {
    if (grid[axis] < 0 || grid[axis] > limits.grid[axis])
      refuse("the grid is " + spell_extents(grid), "it takes from 0 to " + spell_extents(limits.grid));
    if (block[axis] < 1 || block[axis] > limits.block[axis])
      refuse("the block is " + spell_extents(block), "it takes from 1 to " + spell_extents(limits.block));
    result.grid[axis] = static_cast<std::uint32_t>(grid[axis]);
    result.block[axis] = static_cast<std::uint32_t>(block[axis]);
  }
  if (block[0] * block[1] * block[2] > limits.threads) {
    refuse("the block is " + spell_extents(block), fmt::format("this kernel takes at most {} threads", limits.threads));
  }
  if (launch.shared_bytes > limits.shared_bytes) {
    refuse(fmt::format("shared_bytes is {}", launch.shared_bytes),
           fmt::format("this kernel has room for {}", limits.shared_bytes));
  }
  return std::ranges::find(grid, 0) == grid.end() ? std::optional(result) : std::nullopt;
}

bool is_heavy(const NativeGrid& shape) {
  double threads = 1;
  for (int axis = 0; axis < 3; ++axis) threads *= static_cast<double>(shape.grid[axis]) * shape.block[axis];
  return threads >= heavy_count;
}

Engine& engine_of(const NativeCall& call, const rill::Launch& launch, const Argument* arguments, const Origin& origin) {
  CommonDevice device(origin);
  bool any = false;
  const auto add = [&](const Handle* array) {
    if (array == nullptr || !array->storage) return;
    device.add(Storage::of(*array));
    any = true;
  };
  for (std::size_t at = 0; at < call.signature.size(); ++at) add(arguments[at].array);
  for (const Touched& touched : launch.touches.arrays) add(&touched.array);
  if (call.target.engine == nullptr) return device.engine();
  if (any && &device.engine() != call.target.engine) {
    fail<DeviceError>(origin, "the kernel was built for {}, but the arrays are on {}", call.target.engine->name(),
                      device.engine().name());
  }
  return *call.target.engine;
}

}  // namespace

Ref<Counted> handle_of(const Stream& stream) { return Ref<Counted>(&stream.state()); }

void call_native(const NativeCall& call, const rill::Launch& launch, const Argument* arguments, CallSite site) {
  const StreamChoice choice(call.stream);
  const Function* built = call.target.function;
  Engine& engine = engine_of(call, launch, arguments, {built != nullptr ? built->name.c_str() : "cuda::kernel", site});
  const Function& function = built != nullptr ? *built : adopted(call, engine, site);
  const Origin origin{function.name.c_str(), site};
  const std::optional<NativeGrid> shape = checked_grid(launch, function.limits, origin);

  boost::container::small_vector<std::byte, 256> bytes(function.size_bytes);
  boost::container::small_vector<Touch, 8> touches;
  bool opaque = call.may_hide_pointers;
  for (std::size_t at = 0; at < function.parameters.size(); ++at) {
    const Function::Slot& parameter = function.parameters[at];
    const Handle* array = arguments[at].array;
    if (array == nullptr) {
      put_value(bytes.data(), parameter, arguments[at].value);
      opaque |= parameter.kind == Parameter::Kind::view && load<void*>(&bytes[parameter.offset]) != nullptr;
    } else if (array->shape.size() > 0) {
      touches.push_back(touch_of(*array, parameter.offset, parameter.mode));
      if (!touches.back().region.contiguous()) {
        fail<ShapeError>(origin,
                         "argument {} is a pointer, but the slice of shape {} has gaps or is transposed; pass a copy",
                         at + 1, describe(array->shape));
      }
      store(&bytes[parameter.offset], array->offset * Storage::of(*array)->type.size_bytes);
    }
  }
  for (const Touched& touched : launch.touches.arrays) {
    if (touched.array.shape.size() > 0) touches.push_back(touch_of(touched.array, Access::no_pointer, touched.mode));
  }

  Recorder recorder(engine, origin);
  for (const Touch& touch : touches) recorder.check(*touch.storage, touch.mode);
  if (!shape) return;
  store(bytes.data(), *shape);
  recorder.kernel(function, {OpKind::native, is_heavy(*shape)}, {bytes.data(), bytes.size()}, nullptr,
                  {touches.data(), touches.size()},
                  opaque && !launch.touches.listed ? Reach::everything : Reach::nothing);
  recorder.commit();
}

}  // namespace rill::detail
