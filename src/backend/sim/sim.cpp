#include "backend/sim/sim.hpp"

#include <rill/error.hpp>

#include "backend/providers.hpp"
#include "base/bytes.hpp"
#include "base/settings.hpp"

namespace rill::detail {
namespace {

constexpr int poison_lane = max_lanes - 1;
static_assert(poison_lane >= named_lanes.back());

struct SimGraph final : Executable {
  explicit SimGraph(GraphSpec baked) : spec(std::move(baked)) {}
  GraphSpec spec;
};

void execute(const Code* code, const std::byte* arguments) {
  if (code != nullptr) return static_cast<const SimCode*>(code)->entry(arguments, 0, load<std::int64_t>(arguments));
  copy_on_host(arguments);
}

}  // namespace

bool SimBackend::Refusals::refuses() {
  if (count == 0) return false;
  const bool refused = after == 0;
  --(refused ? count : after);
  return refused;
}

SimBackend::SimBackend()
    : HostBackend({"Simulated device", host_memory_bytes(), 1}, {.dialect = Dialect::host,
                                                                 .lanes = 4,
                                                                 .own_memory = true,
                                                                 .foreign_streams = true,
                                                                 .reaches_host_memory = true,
                                                                 .runs_by_itself = false,
                                                                 .baking = BackendTraits::Baking::at_once,
                                                                 .bytes_per_second = 1e10}),
      random_(settings().seed) {}

void SimBackend::seed(std::uint64_t value) {
  const std::lock_guard lock(mutex_);
  random_.seed(value);
}

void SimBackend::refuse_allocations(Refusals refusals) {
  const std::lock_guard lock(mutex_);
  allocations_ = refusals;
}

void SimBackend::refuse_launches(Refusals refusals) {
  const std::lock_guard lock(mutex_);
  launches_ = refusals;
}

void SimBackend::fault() {
  const std::lock_guard lock(mutex_);
  fault_ = "an injected fault";
}

void SimBackend::check_alive() const {
  if (!fault_.empty()) throw DeviceError(fault_);
}

std::shared_ptr<void> SimBackend::allocate(Space space, std::size_t size_bytes) {
  if (space == Space::device && allocated_bytes_ + size_bytes > capacity_bytes_) return nullptr;
  std::shared_ptr<void> memory = HostBackend::allocate(space, size_bytes);
  if (!memory || space == Space::host) return memory;
  allocated_bytes_ += size_bytes;
  return {memory.get(), [this, memory, size_bytes](void*) { allocated_bytes_ -= size_bytes; }};
}

bool SimBackend::on_acquire(Block& block) {
  const std::lock_guard lock(mutex_);
  if (allocations_.refuses()) return false;
  Lane& lane = lanes_[poison_lane];
  block.writes.add(block.reads);
  for (const Point use : block.writes) lane.items.push_back({position_of(use), nullptr});
  lane.items.push_back({{}, [address = block.address, size = block.size_bytes] { std::memset(address, 0xfb, size); }});
  push_mark(poison_lane);
  block.reads.clear();
  block.writes.clear();
  block.writes.add({poison_lane, lane.marks_passed + lane.marks.size()});
  return true;
}

void SimBackend::run(int lane, const Command& command, const std::byte* arguments) {
  const std::lock_guard lock(mutex_);
  if (launches_.refuses()) throw DeviceError("an injected failure to launch");
  const std::byte* first = arguments + command.first_byte;
  lanes_[lane].items.push_back(
      {{}, [code = command.code, bytes = Bytes(first, first + command.size_bytes)] { execute(code, bytes.data()); }});
}

void SimBackend::wait(int lane, Point point) {
  const std::lock_guard lock(mutex_);
  lanes_[lane].items.push_back({position_of(point), nullptr});
}

void SimBackend::mark(Point point) {
  const std::lock_guard lock(mutex_);
  push_mark(point.lane);
}

void SimBackend::push_mark(int lane) { lanes_[lane].marks.push_back(end_of(lane).items); }

/// A point that is not marked yet stands for all that its lane has now.
SimBackend::Position SimBackend::position_of(Point point) const {
  const Lane& lane = lanes_[point.lane];
  if (point.count <= lane.marks_passed) return {};
  const std::uint64_t at = point.count - lane.marks_passed - 1;
  return at < lane.marks.size() ? Position{point.lane, lane.marks[at]} : end_of(point.lane);
}

bool SimBackend::reached(Point point) {
  const std::lock_guard lock(mutex_);
  if (random_() % 2 == 0) advance(position_of(point));
  check_alive();
  return passed(position_of(point));
}

void SimBackend::synchronize(Point point) {
  const std::lock_guard lock(mutex_);
  advance(position_of(point));
  check_alive();
}

/// The default streams wait for each other, so they share a lane.
int SimBackend::lane_of(ForeignStream stream) {
  return max_lanes + (stream.number() <= 2 ? 0 : 1 + static_cast<int>(stream.number() % (streams - 1)));
}

ForeignStream SimBackend::make_stream(Priority /*priority*/) {
  const std::lock_guard lock(mutex_);
  return ForeignStream::from_number((1 << 20) + streams_made_++);
}

void SimBackend::enqueue(ForeignStream stream, std::function<void()> action) {
  const std::lock_guard lock(mutex_);
  lanes_[lane_of(stream)].items.push_back({{}, std::move(action)});
}

void SimBackend::synchronize(ForeignStream stream) {
  const std::lock_guard lock(mutex_);
  advance(end_of(lane_of(stream)));
}

void SimBackend::wait_for_stream(int lane, ForeignStream stream) {
  const std::lock_guard lock(mutex_);
  lanes_[lane].items.push_back({end_of(lane_of(stream)), nullptr});
}

void SimBackend::hold_stream(ForeignStream stream, Point point) {
  const std::lock_guard lock(mutex_);
  lanes_[lane_of(stream)].items.push_back({position_of(point), nullptr});
}

/// Does the lane's next item, or the next of the lane that it waits for.
void SimBackend::step(int lane) {
  while (!passed(lanes_[lane].items.front().after)) lane = lanes_[lane].items.front().after.lane;
  Lane& state = lanes_[lane];
  try {
    if (state.items.front().action && fault_.empty()) state.items.front().action();
  } catch (...) {
    fault_ = describe_native_throw();
  }
  state.items.pop_front();
  ++state.done;
  for (; !state.marks.empty() && state.marks.front() <= state.done; state.marks.pop_front()) ++state.marks_passed;
}

void SimBackend::advance(Position goal) {
  while (!passed(goal)) {
    const int other = static_cast<int>(random_() % max_lanes);
    step(lanes_[other].items.empty() ? goal.lane : other);
  }
}

/// It does nothing until it is waited for.
class SimBackend::LateChannel final : public Channel {
 public:
  explicit LateChannel(SimBackend& backend) : backend_(backend) {}

  void copy(void* to, const void* from, std::size_t size_bytes) override {
    actions_.emplace_back([=] { std::memcpy(to, from, size_bytes); });
  }

  void run(const Code& code, const std::byte* arguments) override {
    const std::lock_guard lock(backend_.mutex_);
    if (backend_.launches_.refuses()) throw DeviceError("an injected failure to launch");
    // The caller keeps the arguments until it has waited.
    actions_.emplace_back([&code, arguments] {
      static_cast<const SimCode&>(code).entry(arguments, load<std::int64_t>(arguments + sizeof(std::int64_t)),
                                              load<std::int64_t>(arguments));
    });
  }

  void synchronize() override {
    const std::lock_guard lock(backend_.mutex_);
    const auto actions = std::exchange(actions_, {});
    backend_.check_alive();
    for (const auto& action : actions) action();
  }

 private:
  SimBackend& backend_;
  std::vector<std::function<void()>> actions_;
};

std::unique_ptr<Channel> SimBackend::open_channel() { return std::make_unique<LateChannel>(*this); }

void SimBackend::write(int lane, void* to, std::span<const std::byte> bytes) {
  const std::lock_guard lock(mutex_);
  lanes_[lane].items.push_back(
      {{}, [to, taken = std::vector(bytes.begin(), bytes.end())] { std::memcpy(to, taken.data(), taken.size()); }});
}

bool SimBackend::is_pinned(const void* /*address*/) {
  const std::lock_guard lock(mutex_);
  return random_() % 2 == 0;
}

std::unique_ptr<Executable> SimBackend::bake(const GraphSpec& spec) { return std::make_unique<SimGraph>(spec); }

void SimBackend::replay(int lane, Executable& graph, const Bytes& arguments) {
  const std::lock_guard lock(mutex_);
  // The launches are then issued one by one, so the refusal meets the one that it was meant for.
  if (launches_.count > 0) throw DeviceError("an injected failure to launch");
  GraphSpec& spec = static_cast<SimGraph&>(graph).spec;
  spec.arguments = arguments;
  lanes_[lane].items.push_back({{}, [this, spec] { run_shuffled(spec); }});
}

void SimBackend::run_shuffled(const GraphSpec& graph) {
  std::vector<std::vector<std::uint32_t>> children(graph.commands.size());
  std::vector<std::uint32_t> parents_left(graph.commands.size());
  for (const auto [from, to] : graph.edges) {
    children[from].push_back(to);
    ++parents_left[to];
  }
  std::vector<std::uint32_t> ready;
  for (std::uint32_t node = 0; node < parents_left.size(); ++node) {
    if (parents_left[node] == 0) ready.push_back(node);
  }
  while (!ready.empty()) {
    std::swap(ready[random_() % ready.size()], ready.back());
    const std::uint32_t node = ready.back();
    ready.pop_back();
    execute(graph.commands[node].code, &graph.arguments[graph.commands[node].first_byte]);
    for (const std::uint32_t child : children[node]) {
      if (--parents_left[child] == 0) ready.push_back(child);
    }
  }
}

std::unique_ptr<Backend> open_sim(int /*index*/) { return std::make_unique<SimBackend>(); }

}  // namespace rill::detail
