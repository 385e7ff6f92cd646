#pragma once

namespace rill::detail {

class Recording;
class StreamState;
struct FiberHooks;

/// Where the calls of a thread, or of a fiber, go.
struct Scope {
  StreamState* stream = nullptr;
  bool strict = false;  ///< A call on another device than the stream's throws.
  Recording* recording = nullptr;
};

const Scope& current_scope() noexcept;

class ScopeGuard {
 public:
  explicit ScopeGuard(const Scope& scope) noexcept;
  /// The current scope with another stream, unless that is null.
  ScopeGuard(StreamState* stream, bool strict) noexcept;
  ScopeGuard(const ScopeGuard&) = delete;
  ScopeGuard& operator=(const ScopeGuard&) = delete;
  ~ScopeGuard();

 private:
  Scope scope_;
  const FiberHooks* hooks_;
  const Scope* outer_;
};

}  // namespace rill::detail
