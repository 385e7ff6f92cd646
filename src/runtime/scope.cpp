#include <rill/detail/scope.hpp>

#include "runtime/fibers.hpp"

namespace rill::detail {
namespace {

constexpr Scope no_scope;
[[gnu::tls_model("initial-exec")]] thread_local const Scope* thread_scope = nullptr;

const Scope* get_scope(const FiberHooks* hooks) {
  return hooks != nullptr ? static_cast<const Scope*>(hooks->local()) : thread_scope;
}

void set_scope(const FiberHooks* hooks, const Scope* scope) {
  if (hooks != nullptr) return hooks->set_local(scope);
  thread_scope = scope;
}

}  // namespace

const Scope& current_scope() noexcept {
  const Scope* scope = get_scope(fiber_hooks());
  return scope != nullptr ? *scope : no_scope;
}

ScopeGuard::ScopeGuard(const Scope& scope) noexcept : scope_(scope), hooks_(fiber_hooks()), outer_(get_scope(hooks_)) {
  set_scope(hooks_, &scope_);
}

ScopeGuard::ScopeGuard(StreamState* stream, bool strict) noexcept
    : ScopeGuard(stream == nullptr ? current_scope() : Scope{stream, strict, current_scope().recording}) {}

ScopeGuard::~ScopeGuard() { set_scope(hooks_, outer_); }

}  // namespace rill::detail
