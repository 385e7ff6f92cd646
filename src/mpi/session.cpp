// Joining MPI and leaving it. A communicator's Network is an attribute of it, and MPI_Finalize deletes those of
// MPI_COMM_SELF first, while MPI still works.

#include "mpi/session.hpp"

#include <sched.h>

#include <ranges>

#include "base/host.hpp"
#include "mpi/network.hpp"
#include "runtime/activity.hpp"
#include "runtime/future_state.hpp"
#include "runtime/process.hpp"

namespace rill {
namespace detail::net {
namespace {

struct Registry {
  std::mutex mutex;  ///< Guards the rest.
  int key = MPI_KEYVAL_INVALID;
  std::map<const void*, NetworkPtr> networks;
  std::vector<std::function<void()>> actions;
};

Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

/// It cannot throw through MPI.
void close_all(const std::vector<NetworkPtr>& networks) noexcept {
  std::vector<Future<>> closed;
  closed.reserve(networks.size());
  for (const NetworkPtr& network : networks) closed.push_back(network->close());
  flush_all();
  for (const Future<>& one : closed) wait_until([&] { return one.state()->done(); });
}

int on_free(MPI_Comm /*ranks*/, int /*key*/, void* network, void* /*extra*/) {
  std::unique_lock lock(registry().mutex);
  const auto entry = registry().networks.extract(network);
  lock.unlock();
  if (entry) close_all({entry.mapped()});
  return MPI_SUCCESS;
}

int on_finalize(MPI_Comm /*ranks*/, int /*key*/, void* /*value*/, void* /*extra*/) {
  std::unique_lock lock(registry().mutex);
  const auto networks = std::exchange(registry().networks, {}) | std::views::values | std::ranges::to<std::vector>();
  const auto actions = std::exchange(registry().actions, {});
  lock.unlock();
  close_all(networks);
  settle();
  write_out_the_trace();
  for (const auto& action : actions) action();
  return MPI_SUCCESS;
}

/// Of each CPU that several ranks may use, each gets its part.
void take_share(MPI_Comm ranks) {
  MPI_Comm node = MPI_COMM_NULL;
  check(MPI_Comm_split_type(ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node), "finding the ranks of this machine");
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof(allowed), &allowed);
  std::array<int, CPU_SETSIZE> users{};
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) users[cpu] = CPU_ISSET(cpu, &allowed) ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, users.data(), CPU_SETSIZE, MPI_INT, MPI_SUM, node);
  double cpus = 0.001;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) cpus += CPU_ISSET(cpu, &allowed) ? 1.0 / users[cpu] : 0;
  Share share{.cpus = static_cast<int>(cpus)};
  MPI_Comm_rank(node, &share.place);
  MPI_Comm_size(node, &share.processes);
  MPI_Comm_free(&node);
  set_share(share);
}

NetworkPtr network_of(MPI_Comm ranks, const Origin& origin) {
  int started = 0;
  int ended = 0;
  int level = 0;
  int is_inter = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started == 0 || ended != 0)
    fail<SettingError>(origin, "MPI is not running; make a rill::mpi::Session, or call MPI_Init_thread");
  MPI_Query_thread(&level);
  if (level < MPI_THREAD_MULTIPLE)
    fail<SettingError>(
        origin, "MPI runs at thread level {}, but Rill needs MPI_THREAD_MULTIPLE; ask MPI_Init_thread for it", level);
  if (ranks == MPI_COMM_NULL || (MPI_Comm_test_inter(ranks, &is_inter), is_inter != 0))
    fail<Error>(origin, "the communicator is null, or an intercommunicator");

  Registry& all = registry();
  std::unique_lock lock(all.mutex);
  const bool is_first = all.key == MPI_KEYVAL_INVALID;
  if (is_first) {
    int last_key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_free, &all.key, nullptr);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &last_key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, last_key, nullptr);
  }
  void* known = nullptr;
  int found = 0;
  MPI_Comm_get_attr(ranks, all.key, static_cast<void*>(&known), &found);
  if (found != 0 && !all.networks.contains(known)) fail<Error>(origin, "rill::mpi::finish() has been called");
  if (found != 0) return all.networks.at(known);
  lock.unlock();
  take_share(ranks);
  const auto network = std::make_shared<Network>(ranks);
  MPI_Comm_set_attr(ranks, all.key, network.get());
  lock.lock();
  return all.networks[network.get()] = network;
}

}  // namespace

void at_finalize(std::function<void()> action) {
  const std::lock_guard lock(registry().mutex);
  registry().actions.push_back(std::move(action));
}

}  // namespace detail::net

mpi::Session::Session(int& argc, char**& argv) {
  int level = 0;
  detail::net::check(MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level), "starting MPI");
  [[maybe_unused]] const Communicator world;
}

void mpi::finish() { detail::net::on_finalize(MPI_COMM_SELF, 0, nullptr, nullptr); }

mpi::Session::~Session() {
  finish();
  MPI_Finalize();
}

mpi::Communicator::Communicator(MPI_Comm ranks, CallSite site)
    : network_(detail::net::network_of(ranks, {"Communicator", site})) {}

int mpi::Communicator::rank() const noexcept { return network_->rank(); }
int mpi::Communicator::size() const noexcept { return network_->size(); }

}  // namespace rill
