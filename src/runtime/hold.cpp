#include "runtime/hold.hpp"

#include <algorithm>
#include <optional>

#include "runtime/activity.hpp"
#include "runtime/movers.hpp"
#include "runtime/process.hpp"

namespace rill::detail {
namespace {

/// Finishes when its Ops are on their lanes; from then on, their buffers' points order what follows.
class HeldWork final : public Task {
 public:
  explicit HeldWork(Engine& engine) : engine_(engine) {}

  void take(Work work) {
    work_ = std::move(work);
    ticket_.emplace(std::ssize(work_.batch.ops));
  }

 private:
  void start() override {
    engine_.with_issue_lock([this] {
      const std::vector<Task*> compiles = engine_.executor().run(work_, true);
      if (compiles.empty()) {
        work_ = {};
        finish();
        ticket_.reset();
        return;
      }
      block();
      for (Task* compile : compiles) follow(*compile);
      unblock();
    });
    engine_.backend().start();
    wake_background();
  }

  Engine& engine_;
  Work work_;
  std::optional<Ticket> ticket_;
};

/// Ops that wait for the same things, so that holding them together delays none.
struct Piece {
  std::shared_ptr<HeldWork> task;
  std::vector<Task*> after;  ///< Sorted.
  std::vector<std::shared_ptr<Task>> keep_alive;
  std::vector<std::uint32_t> ops;

  bool takes(std::vector<Task*> blockers) const {
    const bool follows_this = std::erase(blockers, task.get()) > 0;
    return follows_this ? std::ranges::includes(after, blockers) : after == blockers;
  }
};

void claim(const Work& work, const Op& op, const std::shared_ptr<HeldWork>& task, bool ordered) {
  for (const Access& access : work.batch.accesses_of(op)) {
    work.buffer_of(access).claim(work.region_of(access), access.mode, task, ordered);
  }
}

std::vector<Task*> blockers_of(const Work& work, const Op& op) {
  std::vector<Task*> blockers;
  for (const Access& access : work.batch.accesses_of(op)) {
    work.buffer_of(access).conflicts(work.region_of(access), access.mode,
                                     [&](Task& task) { blockers.push_back(&task); });
  }
  std::ranges::sort(blockers);
  blockers.erase(std::unique(blockers.begin(), blockers.end()), blockers.end());
  return blockers;
}

/// Moves the Ops that must wait out of `work`. The pieces keep their first blocker.
std::vector<Piece> split(Engine& engine, Work& work) {
  std::vector<Piece> pieces;
  std::vector<std::uint32_t> free;
  for (std::uint32_t at = 0; at < work.batch.ops.size(); ++at) {
    const std::vector<Task*> blockers = blockers_of(work, work.batch.ops[at]);
    if (blockers.empty()) {
      free.push_back(at);
      continue;
    }
    auto piece = std::ranges::find_if(pieces, [&](const Piece& candidate) { return candidate.takes(blockers); });
    if (piece == pieces.end()) {
      piece = pieces.insert(piece, {std::make_shared<HeldWork>(engine), blockers});
      for (Task* blocker : blockers) {
        piece->task->follow(*blocker);
        piece->keep_alive.push_back(blocker->shared_from_this());
      }
    }
    piece->ops.push_back(at);
    claim(work, work.batch.ops[at], piece->task, true);
  }
  if (pieces.empty()) return pieces;

  const Work all = std::exchange(work, {});
  work.append(all, free);
  for (const Piece& piece : pieces) {
    Work part;
    part.append(all, piece.ops);
    piece.task->take(std::move(part));
  }
  return pieces;
}

}  // namespace

void run_or_hold(Engine& engine, Work& work) {
  const bool claimed = std::ranges::any_of(work.buffers, [](const Ref<Buffer>& buffer) { return buffer->claimed(); });
  const std::vector<Piece> pieces = claimed ? split(engine, work) : std::vector<Piece>();

  // A mover has no claims of its own, so its Ops are held from the start.
  const bool moves = may_need_movers(work);
  if (const auto compiles = moves ? std::vector<Task*>() : engine.executor().run(work, false);
      moves || !compiles.empty()) {
    const auto held = std::make_shared<HeldWork>(engine);
    for (Task* compile : compiles) held->follow(*compile);
    for (const Op& op : work.batch.ops) claim(work, op, held, pieces.empty());
    held->take(std::exchange(work, {}));
    // The pieces were made on the understanding that these Ops would go first.
    for (const Piece& piece : pieces) piece.task->follow(*held);
    held->unblock();
  }
  for (const Piece& piece : pieces) piece.task->unblock();
}

}  // namespace rill::detail
