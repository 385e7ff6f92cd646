#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>

#include "base/message.hpp"

namespace rill::detail {

class FutureState;

/// Something that went wrong after its call had returned. Marks on arrays and futures share it.
class Failure {
 public:
  // NOLINTNEXTLINE(bugprone-throw-keyword-missing): raise() throws it.
  Failure(std::exception_ptr error, const Origin& origin) : error_(std::move(error)), origin_(origin) {}

  /// Throws it, which counts as reading it.
  [[noreturn]] void raise();
  bool read() const noexcept { return read_at_ != unread; }

  const std::exception_ptr& error() const noexcept { return error_; }
  const Origin& origin() const noexcept { return origin_; }

  /// False for a promise's failure, which is the program's own until it fails something of Rill's.
  std::atomic<bool> reported{false};

  /// Makes it unread again if it was read before the ticket was given.
  void forget_reads_before(std::uint64_t ticket) noexcept;

 private:
  static constexpr std::uint64_t unread = ~std::uint64_t{0};

  std::exception_ptr error_;
  Origin origin_;
  std::atomic<std::uint64_t> read_at_{unread};
};

using FailurePtr = std::shared_ptr<Failure>;

/// A new failure, kept until somebody reads it.
FailurePtr report_failure(std::exception_ptr error, const Origin& origin);

/// The failure, or null, of a future that an Op ended with.
FailurePtr inherit_failure(const FailurePtr& failure, const Origin& origin);

/// The Op with this ticket has failed and marks no array, so only its future can tell of it.
void report_unmarked(const FailurePtr& failure, std::weak_ptr<FutureState> future, std::uint64_t ticket);

/// Throws the oldest failure that nobody has read.
void throw_unread_failure();
/// Throws the oldest of those that nobody can read any more: it marks no array, and its future was dropped.
void throw_orphaned_failure();
void print_unread_failures();

}  // namespace rill::detail
