// The OpenCL back end: a lane is an in-order queue, and a point is a marker's event.

#include <deque>

#include "backend/opencl/compiler.hpp"
#include "backend/providers.hpp"
#include "base/bytes.hpp"
#include "base/settings.hpp"

namespace rill::detail {
namespace opencl {
namespace {

class QueueChannel final : public Channel {
 public:
  QueueChannel(Context& context, Memory& memory) : memory_(memory), queue_(context.new_queue()) {}

  void copy(void* to, const void* from, std::size_t size_bytes) override {
    memory_.copy(queue_, {size_bytes, reinterpret_cast<std::uintptr_t>(to), reinterpret_cast<std::uintptr_t>(from)});
    check(api().clFlush(queue_), "a copy");
  }

  void run(const Code& code, const std::byte* arguments) override {
    static_cast<const Runnable&>(code).enqueue(queue_, arguments, load<std::int64_t>(arguments + sizeof(std::int64_t)));
    check(api().clFlush(queue_), "launching the kernel");
  }

  void synchronize() override { check(api().clFinish(queue_), "running a kernel or copy"); }

 private:
  Memory& memory_;
  cl_command_queue queue_;
};

/// Its ticket is the event of a command, whose profile has the time.
class Stamp final : public Runnable {
 public:
  explicit Stamp(Memory& memory) : memory_(memory) {}

  void enqueue(cl_command_queue queue, const std::byte* arguments, std::int64_t /*begin*/) const override {
    const Memory::Place place = memory_.find(load<std::uintptr_t>(arguments + sizeof(std::int64_t)));
    const auto fill = [&](std::int64_t value, cl_event* event) {
      check(api().clEnqueueFillBuffer(queue, place.buffer, &value, sizeof(value), place.offset_bytes, sizeof(value), 0,
                                      nullptr, event),
            "reading the clock");
    };
    cl_event event = nullptr;
    fill(0, &event);
    fill(reinterpret_cast<std::int64_t>(event), nullptr);
  }

  static std::int64_t take_nanoseconds(std::int64_t ticket) {
    const Owned<cl_event> event(reinterpret_cast<cl_event>(ticket));
    return static_cast<std::int64_t>(
        query<cl_ulong>(api().clGetEventProfilingInfo, event.get(), CL_PROFILING_COMMAND_END));
  }

 private:
  Memory& memory_;
};

class OpenclBackend final : public Backend {
 public:
  explicit OpenclBackend(const Hardware& hardware)
      : Backend(hardware.info,
                {.dialect = Dialect::opencl,
                 .lanes = 4,
                 .vector_bytes = 16,
                 .most_block_bytes = hardware.most_block_bytes / block_alignment_bytes * block_alignment_bytes,
                 .real_addresses = false,
                 .own_memory = true,
                 .kernels_read_time = false,
                 .emulates_threads = hardware.is_processor,
                 .bytes_per_second = hardware.is_processor ? 2e10 : 5e11}),
        context_(hardware) {}

  std::shared_ptr<void> allocate(Space space, std::size_t size_bytes) override {
    return memory_.allocate(space, size_bytes);
  }

  std::unique_ptr<Code> compile(const KernelSource& source) override { return compiler_.generated(source); }

  NativeModule build(const NativeSource& source, const std::vector<std::string>& names) override {
    return source.is_okl ? compiler_.okl(source, names) : compiler_.opencl_c(source, names);
  }

  std::optional<Clock> clock() override { return Clock{std::make_shared<Stamp>(memory_), &Stamp::take_nanoseconds}; }

  void run(int lane, const Command& command, const std::byte* arguments) override {
    arguments += command.first_byte;
    if (command.code == nullptr) return memory_.copy(queue(lane), load<Transfer>(arguments));
    static_cast<const Runnable&>(*command.code).enqueue(queue(lane), arguments, 0);
  }

  void wait(int lane, Point point) override {
    const Owned<cl_event> held = event_of(point);
    cl_event event = held.get();
    if (held) check(api().clEnqueueBarrierWithWaitList(queue(lane), 1, &event, nullptr), "ordering two queues");
  }

  /// Only a flushed queue is sure to run, and only its events may be waited for by another.
  void mark(Point point) override {
    cl_event event = nullptr;
    check(api().clEnqueueMarkerWithWaitList(queue(point.lane), 0, nullptr, &event), "recording an event");
    std::unique_lock lock(mutex_);
    lanes_[point.lane].events.emplace_back(event);
    lock.unlock();
    check(api().clFlush(queue(point.lane)), "starting a queue");
  }

  bool reached(Point point) override {
    const Owned<cl_event> event = event_of(point);
    if (!event) return true;
    const auto status = query<cl_int>(api().clGetEventInfo, event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (status > CL_COMPLETE) return false;
    check(status, "running a kernel or copy");
    pass(point);
    return true;
  }

  /// clFinish would spare the marker, but may also wait for all that other threads queue meanwhile.
  void synchronize(Point point) override {
    const Owned<cl_event> held = event_of(point);
    cl_event event = held.get();
    if (held) check(api().clWaitForEvents(1, &event), "running a kernel or copy");
    pass(point);
  }

  std::unique_ptr<Channel> open_channel() override { return std::make_unique<QueueChannel>(context_, memory_); }

  void write(int lane, void* to, std::span<const std::byte> bytes) override {
    memory_.copy(queue(lane),
                 {bytes.size(), reinterpret_cast<std::uintptr_t>(to), reinterpret_cast<std::uintptr_t>(bytes.data())},
                 true);
  }

  bool is_pinned(const void* address) override { return memory_.is_pinned(address); }

 private:
  struct Lane {
    std::deque<Owned<cl_event>> events;  ///< Of the marks after those passed.
    std::uint64_t passed = 0;
  };

  /// Only named streams and a trace take the time.
  cl_command_queue queue(int lane) {
    if (queues_[lane] != nullptr) return queues_[lane];
    const bool is_timed = lane >= named_lanes[0] || !settings().lanes || !settings().trace_path.empty();
    queues_[lane] = context_.new_queue(is_timed ? CL_QUEUE_PROFILING_ENABLE : 0);
    return queues_[lane];
  }

  /// Null if the point is known to be passed.
  Owned<cl_event> event_of(Point point) {
    const std::lock_guard lock(mutex_);
    const Lane& lane = lanes_[point.lane];
    if (point.count <= lane.passed) return nullptr;
    cl_event event = lane.events[point.count - lane.passed - 1].get();
    api().clRetainEvent(event);
    return Owned<cl_event>(event);
  }

  void pass(Point point) {
    const std::lock_guard lock(mutex_);
    for (Lane& lane = lanes_[point.lane]; lane.passed < point.count; ++lane.passed) lane.events.pop_front();
  }

  Context context_;
  Memory memory_{context_};
  Compiler compiler_{context_, memory_};
  std::array<cl_command_queue, max_lanes> queues_{};  ///< The issuing thread's.
  std::mutex mutex_;                                  ///< Guards `lanes_`.
  std::array<Lane, max_lanes> lanes_;
};

}  // namespace
}  // namespace opencl

Discovery discover_opencl() {
  const auto& [devices, troubles] = opencl::survey();
  return {.count = static_cast<int>(devices.size()),
          .why_none = troubles.empty() ? "no OpenCL driver has a device" : troubles,
          .processors = static_cast<int>(std::ranges::count_if(devices, &opencl::Hardware::is_processor))};
}

std::unique_ptr<Backend> open_opencl(int index) {
  return std::make_unique<opencl::OpenclBackend>(opencl::survey().devices[index]);
}

}  // namespace rill::detail
