#pragma once

// A run of Ops on one device, as flat data. Buffers appear as slots, numbered in order of first use, so two turns of
// a loop give the same bytes. There are three layers:
//   structure  ops, accesses, dead    what a Plan is looked up by
//   geometry   regions, domains       what a Plan may have assumed
//   values     arguments, origins     what every run takes afresh

#include <boost/container/vector.hpp>
#include <cstdint>
#include <span>
#include <vector>

#include "base/function.hpp"
#include "base/message.hpp"
#include "base/region.hpp"

namespace rill::detail {

enum class OpKind : std::uint8_t { index, map, native, upload, download };

constexpr bool is_transfer(OpKind kind) { return kind == OpKind::upload || kind == OpKind::download; }

/// The arguments of an upload or download.
struct Transfer {
  std::uint64_t size_bytes;
  std::uintptr_t to;
  std::uintptr_t from;
};

/// An Op's use of a buffer.
struct Access {
  /// The offset of an access that only orders the Op: its arguments do not hold the buffer's address.
  static constexpr std::uint32_t no_pointer = (1 << 24) - 1;

  std::uint32_t slot;
  std::uint32_t region;  ///< 0 is the whole buffer.
  /// Of the pointer among the argument bytes. Until the buffer has an address, the pointer holds a byte offset.
  std::uint32_t offset : 24;
  Mode mode : 8;

  bool writes() const noexcept { return mode != Mode::read; }
  bool reads() const noexcept { return mode != Mode::overwrite; }
};

struct OpTraits {
  OpKind kind;
  bool heavy = false;         ///< Long enough to be worth a lane of its own.
  bool unit_strides = false;  ///< Every view of an index kernel is contiguous along its last axis.
  bool wide = false;          ///< Its indices need 64 bits.
  bool mirrors = false;       ///< It only moves a storage between buffers, and so moves failures' marks as they are.
  std::uint8_t lane = 0;      ///< That of its named stream, or 0.
};

/// Fewer indices or elements than this do not fill a GPU.
inline constexpr std::int64_t heavy_count = 1 << 16;

struct Op {
  const Function* function;  ///< Null for a transfer.
  std::uint32_t first_access;
  std::uint32_t access_count;
  std::uint32_t first_byte;
  std::uint32_t size_bytes;
  std::uint16_t domain;  ///< Of a map or a reduction.
  OpTraits traits;
};

/// What a map or a reduction runs over. A reduction sees the indices as (outer, length, inner), and leaves
/// (outer, chunks, inner). If `inner` is 1, each result covers `chunk` neighbours; otherwise every chunks-th row.
struct Domain {
  std::int64_t count = 0;
  std::int64_t length = 0;
  std::int64_t inner = 0;
  std::int64_t chunk = 0;
  std::int64_t chunks = 0;
};

using Bytes = boost::container::vector<std::byte>;

struct Batch {
  std::vector<Op> ops;
  std::vector<Access> accesses;
  std::vector<std::uint8_t> dead;  ///< By slot: nothing can use the buffer after this batch.

  std::vector<Region> regions{Region{}};
  std::vector<Domain> domains;

  Bytes arguments;
  std::vector<Origin> origins;  ///< By Op.

  std::span<const Access> accesses_of(const Op& op) const {
    return {accesses.data() + op.first_access, op.access_count};
  }

  /// Starts an Op, whose accesses follow.
  void add_op(const Function* function, OpTraits traits, std::span<const std::byte> bytes, const Domain* domain,
              const Origin& origin) {
    ops.push_back({function, static_cast<std::uint32_t>(accesses.size()), 0,
                   static_cast<std::uint32_t>(arguments.size()), static_cast<std::uint32_t>(bytes.size()),
                   static_cast<std::uint16_t>(domains.size()), traits});
    arguments.insert(arguments.end(), bytes.data(), bytes.data() + bytes.size());
    origins.push_back(origin);
    if (domain != nullptr) domains.push_back(*domain);
  }

  void add_access(std::uint32_t slot, const Region& region, std::uint32_t offset, Mode mode) {
    accesses.push_back({slot, region.whole() ? 0 : static_cast<std::uint32_t>(regions.size()), offset, mode});
    if (!region.whole()) regions.push_back(region);
    ++ops.back().access_count;
  }

  const Domain* domain_of(const Op& op) const {
    const bool has_one = op.traits.kind == OpKind::map || (op.function != nullptr && op.function->reduces());
    return has_one ? &domains[op.domain] : nullptr;
  }

  /// Keeps the capacity.
  void clear() {
    ops.clear();
    accesses.clear();
    dead.clear();
    regions.resize(1);
    domains.clear();
    arguments.clear();
    origins.clear();
  }
};

}  // namespace rill::detail
