#include "runtime/failure.hpp"

#include <algorithm>
#include <cstdio>
#include <mutex>
#include <vector>

#include "runtime/activity.hpp"

namespace rill::detail {
namespace {

/// A loop that fails in every turn must not fill the memory.
constexpr std::size_t most_kept = 1000;

struct Entry {
  FailurePtr failure;
  bool unmarked = false;
  std::weak_ptr<FutureState> future;
};

std::atomic<bool> any_entries{false};

struct Registry {
  std::mutex mutex;  ///< Guards the rest.
  std::vector<Entry> entries;
  std::uint64_t not_kept = 0;

  void prune() {
    std::erase_if(entries, [](const Entry& entry) { return entry.failure->read(); });
    any_entries = !entries.empty();
  }

  void add(Entry entry) {
    entry.failure->reported = true;
    const std::lock_guard lock(mutex);
    prune();
    const auto known = std::ranges::find(entries, entry.failure, &Entry::failure);
    if (known != entries.end()) {
      if (!known->unmarked || !known->future.expired()) *known = std::move(entry);
    } else if (entries.size() < most_kept) {
      entries.push_back(std::move(entry));
    } else {
      ++not_kept;
    }
    any_entries = true;
  }

  template <class Predicate>
  void throw_first(Predicate wanted) {
    if (!any_entries) return;
    std::unique_lock lock(mutex);
    prune();
    const auto found = std::ranges::find_if(entries, wanted);
    if (found == entries.end()) return;
    const FailurePtr failure = found->failure;
    entries.erase(found);
    lock.unlock();
    failure->raise();
  }
};

Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

}  // namespace

void Failure::raise() {
  read_at_ = ticket_clock();
  std::rethrow_exception(error_);
}

void Failure::forget_reads_before(std::uint64_t ticket) noexcept {
  if (read_at_ < ticket) read_at_ = unread;
}

FailurePtr report_failure(std::exception_ptr error, const Origin& origin) {
  auto failure = std::make_shared<Failure>(std::move(error), origin);
  registry().add({failure});
  return failure;
}

FailurePtr inherit_failure(const FailurePtr& failure, const Origin& origin) {
  return !failure || failure->reported ? failure : report_failure(failure->error(), origin);
}

void report_unmarked(const FailurePtr& failure, std::weak_ptr<FutureState> future, std::uint64_t ticket) {
  // A checkpoint that is skipped for a failure that the program had already seen is news all the same.
  failure->forget_reads_before(ticket);
  registry().add({failure, true, std::move(future)});
}

void throw_unread_failure() {
  registry().throw_first([](const Entry&) { return true; });
}

void throw_orphaned_failure() {
  registry().throw_first([](const Entry& entry) { return entry.unmarked && entry.future.expired(); });
}

void print_unread_failures() {
  Registry& all = registry();
  const std::lock_guard lock(all.mutex);
  all.prune();
  for (const Entry& entry : all.entries) {
    const std::string place = describe(entry.failure->origin()) + ": ";
    const std::string message = describe(entry.failure->error());
    std::fprintf(stderr, "rill: a failure was never read: %s%s\n", message.starts_with(place) ? "" : place.c_str(),
                 message.c_str());
  }
  if (all.not_kept > 0)
    std::fprintf(stderr, "rill: %s more failures were not kept\n", std::to_string(all.not_kept).c_str());
}

}  // namespace rill::detail
