#include "backend/opencl/kernel.hpp"

#include <fmt/format.h>

#include <limits>
#include <rill/error.hpp>

#include "base/bytes.hpp"

namespace rill::detail::opencl {

std::vector<Kernel::Slot> slots_of(std::span<const std::uint64_t> signature) {
  std::vector<Kernel::Slot> slots;
  for_each_parameter(signature, [&](std::uint64_t code, std::uint32_t offset) {
    const bool is_pointer = (code & rill_native::pointer) != 0;
    slots.push_back(
        {is_pointer ? Kernel::Slot::Kind::pointer : Kernel::Slot::Kind::value, offset, native_size_bytes(code)});
  });
  return slots;
}

void check_parameters(const Hardware& hardware, std::span<const Kernel::Slot> slots) {
  std::size_t size_bytes = 0;
  for (const Kernel::Slot& slot : slots)
    size_bytes += slot.kind == Kernel::Slot::Kind::value ? padded(slot.size_bytes) : 16;
  if (size_bytes > hardware.parameter_bytes) {
    throw CompileError(
        fmt::format("the kernel's parameters take {} bytes, with 16 for each array, but the limit of {} is {}",
                    size_bytes, hardware.info.name, hardware.parameter_bytes));
  }
}

Kernel::Kernel(Context& context, Memory& memory, Owned<cl_kernel> kernel, std::vector<Slot> slots,
               std::uint32_t block_size, std::int64_t work_per_block)
    : context_(context),
      memory_(memory),
      kernel_(std::move(kernel)),
      slots_(std::move(slots)),
      block_size_(block_size),
      work_per_block_(work_per_block) {
  const Hardware& hardware = context.hardware;
  if (const std::size_t local_bytes = asks(CL_KERNEL_LOCAL_MEM_SIZE); local_bytes > hardware.local_bytes) {
    throw CompileError(fmt::format("the kernel needs {} bytes of local memory, but the limit of {} is {}", local_bytes,
                                   hardware.info.name, hardware.local_bytes));
  }
}

std::size_t Kernel::asks(cl_kernel_work_group_info what) const {
  return query<std::size_t>(api().clGetKernelWorkGroupInfo, kernel_.get(), context_.hardware.id, what);
}

/// NVIDIA's driver gives 256 as every kernel's largest work-group, and runs larger ones. So a launch finds that limit.
NativeLimits Kernel::limits() const {
  const Hardware& hardware = context_.hardware;
  constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();
  const auto block = [&](int axis) { return static_cast<std::int64_t>(hardware.most_block[axis]); };
  const auto locals = static_cast<std::uint64_t>(std::ranges::count(slots_, Slot::Kind::local, &Slot::kind));
  std::uint64_t constants = 0;
  std::uint64_t bit = 1;
  for (const Slot& slot : slots_) {
    if (slot.kind == Slot::Kind::constant) constants |= bit;
    if (slot.kind != Slot::Kind::local) bit <<= 1;
  }
  return {.grid = {most, most, most},
          .block = {block(0), block(1), block(2)},
          .threads = static_cast<std::int64_t>(hardware.most_threads),
          .shared_bytes = locals > 0 ? (hardware.local_bytes - asks(CL_KERNEL_LOCAL_MEM_SIZE)) / locals : 0,
          .on_host = false,
          .constant_parameters = constants,
          .constant_bytes = hardware.constant_bytes,
          .sure_threads = static_cast<std::int64_t>(asks(CL_KERNEL_WORK_GROUP_SIZE))};
}

/// The limit on constant memory holds for the whole buffer. So what is at a place in a larger one is copied out.
Owned<cl_mem> Kernel::window_for(cl_command_queue queue, Memory::Place place) const {
  const std::size_t most = context_.hardware.constant_bytes;
  const std::size_t whole =
      place.buffer != nullptr ? query<std::size_t>(api().clGetMemObjectInfo, place.buffer, CL_MEM_SIZE) : 0;
  if (whole <= most) return nullptr;
  const std::size_t size_bytes = std::min<std::size_t>(most, whole - place.offset_bytes);
  Owned<cl_mem> window(
      make_checked("passing an argument", api().clCreateBuffer, context_.get(), CL_MEM_READ_ONLY, size_bytes, nullptr));
  check(api().clEnqueueCopyBuffer(queue, place.buffer, window.get(), place.offset_bytes, 0, size_bytes, 0, nullptr,
                                  nullptr),
        "passing an argument");
  return window;
}

void Kernel::enqueue(cl_command_queue queue, const std::byte* arguments, std::int64_t begin) const {
  const NativeGrid shape =
      block_size_ == 0 ? load<NativeGrid>(arguments) : NativeGrid{.grid = {1, 1, 1}, .block = {block_size_, 1, 1}};
  const std::array<std::size_t, 3> local{shape.block[0], shape.block[1], shape.block[2]};
  std::array<std::size_t, 3> global{local[0] * shape.grid[0], local[1] * shape.grid[1], local[2] * shape.grid[2]};
  if (block_size_ > 0) global[0] *= divide_up(load<std::int64_t>(arguments) - begin, work_per_block_);

  std::vector<Owned<cl_mem>> made;  // The queue keeps them.
  cl_uint index = 0;
  const auto set = [&](std::size_t size_bytes, const void* value) {
    check(api().clSetKernelArg(kernel_.get(), index++, size_bytes, value), "passing an argument");
  };
  const auto set_place = [&](Memory::Place place) {
    set(sizeof(cl_mem), &place.buffer);  // NOLINT(bugprone-sizeof-expression): the handle is the argument.
    set(sizeof(place.offset_bytes), &place.offset_bytes);
  };
  const std::lock_guard lock(mutex_);
  for (const Slot& slot : slots_) {
    const std::byte* bytes = arguments + slot.offset;
    if (slot.kind == Slot::Kind::value) set(slot.size_bytes, bytes);
    if (slot.kind == Slot::Kind::pointer) set_place(memory_.find(load<std::uintptr_t>(bytes)));
    if (slot.kind == Slot::Kind::local) set(std::max<std::size_t>(shape.shared_bytes, 1), nullptr);
    if (slot.kind == Slot::Kind::constant) {
      const Memory::Place place = memory_.find(load<std::uintptr_t>(bytes));
      const auto& window = made.emplace_back(window_for(queue, place));
      set_place(window ? Memory::Place{window.get(), 0} : place);
    }
    if (slot.kind != Slot::Kind::spilled) continue;
    made.emplace_back(make_checked("passing an argument", api().clCreateBuffer, context_.get(),
                                   CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, slot.size_bytes,
                                   const_cast<std::byte*>(bytes)));
    set_place({made.back().get(), 0});
  }
  const cl_uint axes = global[2] > 1 ? 3 : global[1] > 1 ? 2 : 1;
  const cl_int status = api().clEnqueueNDRangeKernel(queue, kernel_.get(), axes, nullptr, global.data(), local.data(),
                                                     0, nullptr, nullptr);
  if (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_OUT_OF_RESOURCES) {
    throw DeviceError(fmt::format(
        "launching the kernel with a work-group of {} x {} x {} failed: {}; its limit on this device is {} threads",
        local[0], local[1], local[2], describe_status(status), asks(CL_KERNEL_WORK_GROUP_SIZE)));
  }
  check(status, "launching the kernel");
}

}  // namespace rill::detail::opencl
