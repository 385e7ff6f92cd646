#pragma once

// The passes, and their result. Each is a function on plain data; none knows a device or an address.

#include <cstdint>
#include <span>
#include <vector>

#include "base/batch.hpp"
#include "base/kernel_spec.hpp"

namespace rill::detail {

struct PlanOptions {
  bool fuse = false;
  int lanes = 1;         ///< For kernels. With more than one, heavy transfers get two more.
  int vector_bytes = 0;  ///< What a GPU thread should load at once; 0 where the compiler vectorises loops.
};

/// A kernel or a transfer, as a back end runs it.
struct Launch {
  static constexpr std::uint32_t no_kernel = ~0U;

  std::uint32_t kernel;  ///< Among the Plan's kernels.
  std::uint32_t first_byte;
  std::uint32_t size_bytes;
  std::uint32_t first_access;
  std::uint32_t access_count;
  std::uint32_t first_op;  ///< Among the Plan's `ops`.
  std::uint32_t op_count;
  std::uint32_t first_edge = 0;
  std::uint32_t edge_count = 0;
  OpKind kind;
  bool heavy;
  std::uint8_t lane = 0;  ///< Below PlanOptions::lanes it counts within the Plan; from there on it is the device's.
  bool signals = false;   ///< Another lane waits for it.
};

/// Takes argument bytes from the batch to the launches.
struct Move {
  std::uint32_t from;
  std::uint32_t to;
  std::uint32_t size_bytes;
};

/// How to run a batch. It serves any batch of the same structure, and, if `assumes_geometry`, the same geometry.
struct Plan {
  std::vector<Launch> launches;  ///< In an order that respects the edges.
  std::vector<KernelSpec> kernels;
  std::vector<Access> accesses;
  std::vector<std::uint32_t> ops;    ///< The Ops of each launch, in program order.
  std::vector<std::uint32_t> edges;  ///< The launches that each launch follows, less those that others imply.
  std::vector<Move> moves;
  Bytes arguments;  ///< What the geometry decides; the moves fill in the rest.
  bool assumes_geometry = false;

  std::span<const Access> accesses_of(const Launch& launch) const {
    return {accesses.data() + launch.first_access, launch.access_count};
  }
  std::span<const std::uint32_t> ops_of(const Launch& launch) const {
    return {ops.data() + launch.first_op, launch.op_count};
  }
  std::span<const std::uint32_t> edges_of(const Launch& launch) const {
    return {edges.data() + launch.first_edge, launch.edge_count};
  }
};

/// The Ops that become one launch each, in the order of the launches.
struct Groups {
  std::vector<std::uint32_t> ops;
  std::vector<std::uint32_t> ends;  ///< Where each group ends in `ops`.
};

/// Each Op in a group of its own.
Groups keep_apart(const Batch& batch);

/// Puts maps that one kernel can run, and a reduction with them, in one group.
Groups fuse(const Batch& batch);

/// Makes a launch of each group: its kernel, arguments and accesses. A value that nothing can read is not stored.
Plan lower(const Batch& batch, Groups groups, const PlanOptions& options);

/// Finds the edges between the launches.
void link(Plan& plan, const Batch& batch);

/// Puts unrelated launches on different lanes, and related ones too if they are heavy and can overlap.
void assign_lanes(Plan& plan, int lanes);

/// All the passes.
Plan make_plan(const Batch& batch, const PlanOptions& options);

/// Whether they differ in nothing but argument values, so that a graph baked from one can be patched into the other.
bool same_graph(const Plan& a, const Plan& b);

/// The operations in it, such as "add + mul + sum".
std::string name_of(const Plan& plan, const Launch& launch, const Batch& batch);

/// The launches' arguments for this batch, with byte offsets in place of addresses.
void fill_arguments(const Plan& plan, const Batch& batch, Bytes& arguments);

}  // namespace rill::detail
