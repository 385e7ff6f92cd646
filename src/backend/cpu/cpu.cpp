// The CPU is one lane: a queue that one thread at a time runs. That is the issuing thread while the work is brief,
// a thread that is waiting for the queue anyway, or else the back end's own.

#include <atomic>
#include <condition_variable>
#include <deque>
#include <fstream>
#include <limits>
#include <mutex>
#include <thread>

#include "backend/cpu/cpu_kernel.hpp"
#include "backend/cpu/team.hpp"
#include "backend/providers.hpp"
#include "base/bytes.hpp"

namespace rill::detail {
namespace {

std::string processor_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(": ") + 2);
  }
  return "CPU";
}

/// Copies and channels serve the CPU as another rank's device.
class DirectChannel final : public Channel {
 public:
  void copy(void* to, const void* from, std::size_t size_bytes) override { std::memcpy(to, from, size_bytes); }
  void run(const Code& code, const std::byte* arguments) override {
    static_cast<const CpuKernel&>(code).run_part(arguments, load<std::int64_t>(arguments + sizeof(std::int64_t)),
                                                 load<std::int64_t>(arguments));
  }
  void synchronize() override {}
};

class CpuBackend final : public HostBackend<CpuKernel> {
 public:
  CpuBackend()
      : HostBackend({processor_name(), host_memory_bytes(), cpu_thread_count()},
                    {.dialect = Dialect::host, .bytes_per_second = 2e10}) {
    std::thread([this] { serve(); }).detach();
  }

  void run(int /*lane*/, const Command& command, const std::byte* arguments) override {
    open_.commands.push_back({command.code, static_cast<std::uint32_t>(open_.arguments.size()), command.size_bytes});
    const std::byte* first = arguments + command.first_byte;
    open_.arguments.insert(open_.arguments.end(), first, first + command.size_bytes);
  }

  void wait(int /*lane*/, Point /*point*/) override {}

  void mark(Point point) override {
    const std::lock_guard lock(mutex_);
    open_.count = point.count;
    queue_.push_back(std::exchange(open_, std::move(spare_)));
    open_.commands.clear();
    open_.arguments.clear();
    open_.next = 0;
  }

  std::unique_ptr<Channel> open_channel() override { return std::make_unique<DirectChannel>(); }

  void start() override {
    std::unique_lock lock(mutex_);
    if (!running_ && !queue_.empty()) run_queue(lock, queue_.back().count, brief_ns);
  }

  bool reached(Point point) override {
    const bool passed = reached_.load(std::memory_order_acquire) >= point.count;
    if (faulted_) throw DeviceError(fault_);
    return passed;
  }

  void synchronize(Point point) override {
    std::unique_lock lock(mutex_);
    while (!reached(point)) {
      if (running_) {
        progress_.wait(lock);
      } else {
        run_queue(lock, point.count);
      }
    }
  }

 private:
  /// A hand-over to another thread and back costs a tenth of this.
  static constexpr double brief_ns = 120'000;

  /// The commands before a mark.
  struct Stretch {
    std::vector<Command> commands;
    Bytes arguments;
    std::size_t next = 0;
    std::uint64_t count = 0;
  };

  /// Stops before the kernel that would take more than is left of the time. Tiny ones do not count.
  bool run_stretch(Stretch& stretch, double& left_ns) try {
    for (; !faulted_ && stretch.next < stretch.commands.size(); ++stretch.next) {
      const Command& command = stretch.commands[stretch.next];
      const std::byte* arguments = &stretch.arguments[command.first_byte];
      if (command.code == nullptr) {
        copy_on_host(arguments);
        continue;
      }
      const auto& kernel = *static_cast<const CpuKernel*>(command.code);
      const auto work = load<std::int64_t>(arguments);
      if (!kernel.is_tiny(work))
        left_ns -= kernel.expected_ns(work) / static_cast<double>(std::min<std::int64_t>(work, info().processors));
      if (left_ns < 0) return false;
      kernel.run(arguments, work);
    }
    return true;
  } catch (...) {
    fault_ = describe_native_throw();
    faulted_ = true;
    return true;
  }

  void run_queue(std::unique_lock<std::mutex>& lock, std::uint64_t until,
                 double left_ns = std::numeric_limits<double>::max()) {
    running_ = true;
    while (!queue_.empty() && queue_.front().count <= until) {
      Stretch& stretch = queue_.front();
      lock.unlock();
      const bool ended = run_stretch(stretch, left_ns);
      lock.lock();
      if (!ended) break;
      reached_.store(stretch.count, std::memory_order_release);
      spare_ = std::move(stretch);
      queue_.pop_front();
      progress_.notify_all();
    }
    running_ = false;
    if (!queue_.empty()) {
      work_.notify_one();
      progress_.notify_all();
    }
  }

  [[noreturn]] void serve() {
    std::unique_lock lock(mutex_);
    for (;;) {
      work_.wait(lock, [this] { return !running_ && !queue_.empty(); });
      run_queue(lock, ~std::uint64_t{0});
    }
  }

  Stretch open_;
  std::atomic<std::uint64_t> reached_{0};
  std::atomic<bool> faulted_{false};
  std::string fault_;  ///< Set before `faulted_`.

  std::mutex mutex_;  ///< Guards what follows.
  std::deque<Stretch> queue_;
  Stretch spare_;
  bool running_ = false;
  std::condition_variable work_;
  std::condition_variable progress_;
};

}  // namespace

std::unique_ptr<Backend> open_cpu(int /*index*/) { return std::make_unique<CpuBackend>(); }

}  // namespace rill::detail
