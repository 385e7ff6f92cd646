#pragma once

#include <rill/detail/exchange.hpp>

#include "runtime/engine.hpp"

namespace rill::detail {

/// Whether the device's work and the stream have to be ordered. Throws Error for a number that no stream has.
bool needs_handshake(Engine& engine, ForeignStream stream, const Origin& origin);

/// Calls `action` with the device's lanes and the issue mutex held, and gives its errors their origin.
template <class Action>
void handshake(Engine& engine, const Origin& origin, Action action) {
  try {
    engine.with_issue_lock([&] { action(engine.lanes()); });
  } catch (const Error&) {
    std::rethrow_exception(with_origin(std::current_exception(), origin));
  }
}

}  // namespace rill::detail
