#pragma once

#include <list>
#include <mutex>

#include "runtime/buffer.hpp"

namespace rill::detail {

/// What code that Rill cannot see into may reach on a device.
class Outside {
 public:
  explicit Outside(Ref<Buffer> token) : token_(std::move(token)) {}

  /// Stands for all memory that is not Rill's, such as a library's workspace.
  Buffer& token() const noexcept { return *token_; }

  /// The stream of library calls. Call with the issue mutex held.
  ForeignStream stream(Backend& backend) {
    if (stream_ == ForeignStream::none()) stream_ = backend.make_stream(Priority::normal);
    return stream_;
  }

  /// The buffer's address is known outside until the result is dropped, which may be under any lock.
  std::shared_ptr<void> expose(Buffer& buffer) {
    const std::lock_guard lock(mutex_);
    return {&buffer, [this, place = exposed_.emplace(exposed_.end(), &buffer)](void*) {
              const std::lock_guard erasing(mutex_);
              exposed_.erase(place);
            }};
  }

  std::vector<Ref<Buffer>> exposed() {
    const std::lock_guard lock(mutex_);
    return {exposed_.begin(), exposed_.end()};
  }

 private:
  const Ref<Buffer> token_;
  ForeignStream stream_ = ForeignStream::none();
  std::mutex mutex_;  ///< Guards `exposed_`.
  std::list<Ref<Buffer>> exposed_;
};

}  // namespace rill::detail
