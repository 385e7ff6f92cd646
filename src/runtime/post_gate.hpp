#pragma once

#include "runtime/future_task.hpp"
#include "runtime/recorder.hpp"

namespace rill::detail {

/// Queues a GateTask that `key` opens. `post` gives it its claims and its place.
template <class Post>
void post_gate(Engine& engine, const std::shared_ptr<FutureState>& key, const Origin& origin, const Scope& scope,
               Post post) {
  const auto task = std::make_shared<GateTask>(origin);
  Recorder recorder(engine, origin, scope);
  post(recorder, task);
  task->take_ticket(1);
  recorder.unlock();
  task->open_with(key);
  task->unblock();
  recorder.commit();
}

}  // namespace rill::detail
