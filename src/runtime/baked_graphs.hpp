#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <vector>

#include "backend/backend.hpp"

namespace rill::detail {

/// The graphs baked from one Plan. Any of them can be patched to serve any run. But patching costs as much as a small
/// kernel, and launches of one graph run in turn, so each set of addresses that keeps coming back gets its own.
class BakedGraphs {
 public:
  struct Instance {
    std::unique_ptr<Executable> graph;  ///< Set before `ready`.
    std::atomic<bool> ready{false};
    std::uint64_t key = 0;
    std::uint64_t last_used = 0;
    std::vector<const std::byte*> addresses;  ///< By slot, at its last run.
  };

  /// The best graph for the addresses that `key` is the hash of, or null if none is ready.
  Instance* choose(std::uint64_t key);

  /// Whether this run, with the key last given to choose(), should be baked.
  bool wants_another() const noexcept { return wanted_; }
  void bake(Backend& backend, GraphSpec spec, std::uint64_t key, bool at_once);

 private:
  static constexpr std::size_t most_instances = 4;

  std::vector<std::shared_ptr<Instance>> instances_;
  std::array<std::uint64_t, 2 * most_instances> recent_keys_{};
  std::uint64_t runs_ = 0;
  bool wanted_ = false;
};

}  // namespace rill::detail
