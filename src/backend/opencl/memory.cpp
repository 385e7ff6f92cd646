#include "backend/opencl/memory.hpp"

#include <rill/error.hpp>

namespace rill::detail::opencl {
namespace {

constexpr std::uintptr_t device_bit = std::uintptr_t{1} << 63;
constexpr int range_bits = 42;
constexpr std::uintptr_t half_range = std::uintptr_t{1} << (range_bits - 1);

bool is_full(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY;
}

}  // namespace

std::shared_ptr<void> Memory::allocate(Space space, std::size_t size_bytes) {
  cl_int status = CL_SUCCESS;
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (space == Space::host ? CL_MEM_ALLOC_HOST_PTR : 0);
  Owned<cl_mem> buffer(api().clCreateBuffer(context_.get(), flags, size_bytes, nullptr, &status));
  if (is_full(status)) return nullptr;
  check(status, "allocating memory");
  return space == Space::device ? on_device(std::move(buffer)) : on_host(std::move(buffer), size_bytes);
}

std::shared_ptr<void> Memory::on_device(Owned<cl_mem> buffer) {
  // A driver may find out only at a buffer's first use that it has no room.
  cl_mem handle = buffer.get();
  cl_event event = nullptr;
  cl_int status = api().clEnqueueMigrateMemObjects(context_.service(), 1, &handle,
                                                   CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, nullptr, &event);
  const Owned<cl_event> migration(event);
  if (status == CL_SUCCESS && api().clWaitForEvents(1, &event) != CL_SUCCESS)
    status = query<cl_int>(api().clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
  if (is_full(status)) return nullptr;
  check(status, "allocating memory");

  std::unique_lock lock(mutex_);
  if (free_places_.empty()) {
    if (buffers_.size() == device_bit >> range_bits) return nullptr;
    free_places_.push_back(buffers_.size());
    buffers_.push_back(nullptr);
  }
  const std::size_t place = free_places_.back();
  free_places_.pop_back();
  buffers_[place] = buffer.release();
  lock.unlock();
  return {reinterpret_cast<void*>(device_bit | place << range_bits | half_range), [this, place](void*) {
            std::unique_lock freeing(mutex_);
            const Owned<cl_mem> freed(std::exchange(buffers_[place], nullptr));
            free_places_.push_back(place);
            freeing.unlock();
          }};
}

/// The buffer stays mapped, and no command names it. Drivers pin such memory, and copy it at the link's speed.
std::shared_ptr<void> Memory::on_host(Owned<cl_mem> buffer, std::size_t size_bytes) {
  cl_int status = CL_SUCCESS;
  void* first = api().clEnqueueMapBuffer(context_.service(), buffer.get(), CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
                                         size_bytes, 0, nullptr, nullptr, &status);
  if (is_full(status) || status == CL_MAP_FAILURE) return nullptr;
  check(status, "allocating pinned memory");
  std::unique_lock lock(mutex_);
  pinned_[reinterpret_cast<std::uintptr_t>(first)] = size_bytes;
  lock.unlock();
  return {first, [this, handle = buffer.release()](void* address) {
            std::unique_lock freeing(mutex_);
            pinned_.erase(reinterpret_cast<std::uintptr_t>(address));
            freeing.unlock();
            // These fail only if the device is gone, and the memory with it.
            api().clEnqueueUnmapMemObject(context_.service(), handle, address, 0, nullptr, nullptr);
            api().clFinish(context_.service());
            api().clReleaseMemObject(handle);
          }};
}

Memory::Place Memory::find(std::uintptr_t address) {
  if (address == 0) return {nullptr, 0};
  const std::size_t place = (address - device_bit) >> range_bits;
  const std::shared_lock lock(mutex_);
  if (place >= buffers_.size() || buffers_[place] == nullptr)
    throw DeviceError("a pointer does not lead to an array on this OpenCL device");
  return {buffers_[place], static_cast<std::int64_t>(address % (2 * half_range) - half_range)};
}

bool Memory::is_pinned(const void* address) {
  const auto wanted = reinterpret_cast<std::uintptr_t>(address);
  const std::shared_lock lock(mutex_);
  const auto below = pinned_.lower_bound(wanted);
  return below != pinned_.end() && wanted - below->first < below->second;
}

void Memory::copy(cl_command_queue queue, const Transfer& transfer, bool blocks) {
  const cl_bool blocking = blocks ? CL_TRUE : CL_FALSE;
  if (transfer.to < device_bit) {
    const Place from = find(transfer.from);
    return check(api().clEnqueueReadBuffer(queue, from.buffer, blocking, from.offset_bytes, transfer.size_bytes,
                                           reinterpret_cast<void*>(transfer.to), 0, nullptr, nullptr),
                 "a copy");
  }
  const Place to = find(transfer.to);
  if (transfer.from < device_bit)
    return check(api().clEnqueueWriteBuffer(queue, to.buffer, blocking, to.offset_bytes, transfer.size_bytes,
                                            reinterpret_cast<const void*>(transfer.from), 0, nullptr, nullptr),
                 "a copy");
  const Place from = find(transfer.from);
  check(api().clEnqueueCopyBuffer(queue, from.buffer, to.buffer, from.offset_bytes, to.offset_bytes,
                                  transfer.size_bytes, 0, nullptr, nullptr),
        "a copy");
}

}  // namespace rill::detail::opencl
