#pragma once

#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <rill/device.hpp>
#include <rill/foreign_stream.hpp>
#include <string_view>
#include <vector>

#include "base/batch.hpp"
#include "base/host.hpp"
#include "compile/generate.hpp"
#include "compile/native_source.hpp"

namespace rill::detail {

inline constexpr int max_lanes = 32;
/// These lanes run nothing and only wait for foreign streams, so that those hold up no work but what needs them.
inline constexpr int first_foreign_lane = 11;
inline constexpr int foreign_lanes = 4;
/// By Priority: where the lanes of named streams begin, and after those where they end. Streams share them in turn.
inline constexpr std::array<int, 4> named_lanes{16, 24, 28, 31};

constexpr Priority priority_of(int lane) {
  return lane >= named_lanes[2] ? Priority::highest : lane >= named_lanes[1] ? Priority::high : Priority::normal;
}

/// The moment at which a lane passes its `count`-th mark.
struct Point {
  int lane;
  std::uint64_t count;

  friend bool operator==(Point, Point) = default;
};

/// The latest point of each of some lanes.
class Points {
 public:
  void add(Point point) {
    for (Point& known : points_) {
      if (known.lane != point.lane) continue;
      known.count = std::max(known.count, point.count);
      return;
    }
    points_.push_back(point);
  }
  void add(const Points& others) {
    for (const Point point : others) add(point);
  }

  void clear() noexcept { points_.clear(); }
  bool empty() const noexcept { return points_.empty(); }
  const Point* begin() const noexcept { return points_.data(); }
  const Point* end() const noexcept { return begin() + points_.size(); }

 private:
  boost::container::small_vector<Point, 2> points_;
};

/// `host` memory is what the device's transfers reach quickly: pinned memory, for a GPU.
enum class Space : std::uint8_t { device, host };

/// A piece of memory, and its last uses, which it takes to its next owner.
struct Block {
  std::byte* address;
  std::size_t size_bytes;
  std::shared_ptr<void> allocation;
  Points writes;
  Points reads;
  Counted* owner = nullptr;  ///< For the pool, if the block may be taken from it.
  std::size_t place = 0;
};

inline Points all_uses(const Block& block) {
  Points uses = block.writes;
  uses.add(block.reads);
  return uses;
}

/// A compiled kernel.
class Code {
 public:
  virtual ~Code() = default;
};

/// A kernel, or without code a Transfer, and where its arguments are among others.
struct Command {
  const Code* code;
  std::uint32_t first_byte;
  std::uint32_t size_bytes;
  Priority priority = Priority::normal;  ///< In a graph.
  bool brief = false;  ///< It ends within microseconds, so the lane's earlier marks may be reached only after it.
};

/// Queues a library's work on the stream or, on a device that has no streams, does it. Its first argument is a 1 in
/// 64 bits, as the amount of work.
using LibraryCall = std::function<void(ForeignStream stream, const std::byte* arguments)>;

/// For a device that tells only the host when a command ran.
struct Clock {
  /// Takes a 1 and an address, in 64 bits each, and writes a ticket of 64 bits there.
  std::shared_ptr<const Code> stamp;
  std::int64_t (*take_nanoseconds)(std::int64_t ticket);
};

/// A native kernel, loaded on one device. Its arguments are a NativeGrid, and then its parameters, each padded.
struct NativeCode {
  std::shared_ptr<const Code> code;  ///< Null if the name is not a kernel's.
  std::string name;
  std::vector<std::uint64_t> signature;  ///< As native_type.hpp spells it.
  NativeLimits limits;
};

struct NativeModule {
  std::vector<NativeCode> kernels;  ///< Those that were asked for.
  std::vector<std::string> listed;  ///< All that the source has, less templates.
};

struct GraphSpec {
  struct Edge {
    std::uint32_t from;
    std::uint32_t to;
  };

  std::vector<Command> commands;
  std::vector<Edge> edges;
  Bytes arguments;
};

/// Commands that a back end has prepared to run as one. It may be destroyed while it runs.
class Executable {
 public:
  virtual ~Executable() = default;
};

/// A queue apart from the lanes, for one thread at a time. It is ordered with nothing: its user waits first, and after.
class Channel {
 public:
  virtual ~Channel() = default;
  virtual void copy(void* to, const void* from, std::size_t size_bytes) = 0;
  /// A map, from where its arguments say that it begins. They must stay until the next synchronize().
  virtual void run(const Code& code, const std::byte* arguments) = 0;
  virtual void synchronize() = 0;
};

struct BackendTraits {
  enum class Baking : std::uint8_t { never, at_once, in_background };

  Dialect dialect = Dialect::host;
  int lanes = 1;  ///< For kernels. With more than one, the next two are for uploads and downloads.
  int vector_bytes = 0;
  std::uint64_t most_block_bytes = ~std::uint64_t{0};
  bool real_addresses = true;        ///< Otherwise they mean something only to the back end, and cannot be handed out.
  bool own_memory = false;           ///< Otherwise the host can use device memory.
  bool foreign_streams = false;      ///< Whether other libraries queue work for this device on streams of their own.
  bool reaches_host_memory = false;  ///< Its kernels can use the host space in place.
  bool kernels_read_time = true;     ///< Otherwise timing needs clock().
  bool emulates_threads = false;     ///< It runs a GPU's kernels on a processor.
  bool runs_by_itself = true;        ///< Otherwise work may stand until somebody waits or polls.
  bool captures = false;             ///< A LibraryCall only queues work, and may fail without harm to the device.
  Baking baking = Baking::never;
  double bytes_per_second = 0;  ///< Roughly, to weigh a compile against the traffic that it saves.
};

/// One device. A lane runs its commands in order.
///
/// run, wait, mark, replay, on_acquire, wait_for_stream and hold_stream are called by one thread at a time; the others
/// by any thread at any time.
/// wait, mark, reached and synchronize throw only if the device is lost. A call that throws has queued nothing.
class Backend {
 public:
  Backend(DeviceInfo info, BackendTraits traits) : info_(std::move(info)), traits_(traits) {}
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  const DeviceInfo& info() const noexcept { return info_; }
  const BackendTraits& traits() const noexcept { return traits_; }

  /// Null if there is no room. Dropping the result frees it.
  virtual std::shared_ptr<void> allocate(Space space, std::size_t size_bytes) = 0;
  /// A block is about to get a new owner. May add to its uses, or refuse as if there were no room.
  virtual bool on_acquire(Block& /*block*/) { return true; }

  /// Throws CompileError.
  virtual std::unique_ptr<Code> compile(const KernelSource& source) = 0;

  /// Throws CompileError, also if one of the names is not declared.
  virtual NativeModule build(const NativeSource& /*source*/, const std::vector<std::string>& /*names*/) {
    throw CompileError("this device takes no native kernels");
  }
  /// A kernel that is compiled into the program. `find` gives the driver's handle of it.
  virtual NativeCode adopt(const std::function<void*()>& /*find*/, std::span<const std::uint64_t> /*signature*/) {
    throw DeviceError("a kernel that nvcc built needs its arrays on a cuda device");
  }
  virtual std::unique_ptr<Code> wrap(LibraryCall /*call*/) { throw DeviceError("this device calls no libraries"); }
  /// Takes a Gemm. Null if no library serves this kind of device; throws DeviceError if the machine lacks it.
  /// Where the call only queues work, all that it queues shares one workspace, and must not overlap.
  virtual LibraryCall gemm() { return nullptr; }
  /// Only if the traits say that kernels cannot read the time. Null if the host cannot either.
  virtual std::optional<Clock> clock() { return std::nullopt; }

  virtual void run(int lane, const Command& command, const std::byte* arguments) = 0;
  /// Holds the lane until a point that has been marked.
  virtual void wait(int lane, Point point) = 0;
  /// Marks of a lane count up from 1. Commands need not start before the next mark.
  virtual void mark(Point point) = 0;
  /// Called with no lock held after some marks. It may run commands that are not worth a hand-over.
  virtual void start() {}
  virtual bool reached(Point point) = 0;
  virtual void synchronize(Point point) = 0;

  /// Only if the traits say that there are foreign streams. Holds the lane until what is on the stream now has ended.
  virtual void wait_for_stream(int /*lane*/, ForeignStream /*stream*/) {}
  /// Holds the stream until a point that has been marked.
  virtual void hold_stream(ForeignStream /*stream*/, Point /*point*/) {}

  /// A stream for other libraries, which lasts until the process ends.
  virtual ForeignStream make_stream(Priority /*priority*/) { return ForeignStream::none(); }
  /// Calls `action` with this device as the thread's current one, for other libraries.
  virtual void as_current(const std::function<void()>& action) { action(); }

  /// Traces and other ranks need channels. A device with its own memory needs them too, and write().
  virtual std::unique_ptr<Channel> open_channel() { return nullptr; }
  /// Queues a copy from the host, of at most 64 KiB, which it has taken when it returns.
  virtual void write(int /*lane*/, void* /*to*/, std::span<const std::byte> /*bytes*/) {}
  /// Whether a channel copies this host memory at the link's speed.
  virtual bool is_pinned(const void* /*address*/) { return false; }
  /// Whether a channel copies to and from the other's memory directly.
  virtual bool reaches(Backend& /*other*/) { return false; }

  /// Only if the traits say that it bakes.
  virtual std::unique_ptr<Executable> bake(const GraphSpec& /*spec*/) { return nullptr; }
  /// Runs the graph with these arguments, which are laid out as those it was baked with.
  virtual void replay(int /*lane*/, Executable& /*graph*/, const Bytes& /*arguments*/) {}

 private:
  DeviceInfo info_;
  BackendTraits traits_;
};

}  // namespace rill::detail
