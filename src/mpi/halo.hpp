#pragma once

// What a Grid's exchange and one by index lists share.

#include <deque>
#include <rill/stream.hpp>

#include "mpi/messages.hpp"

namespace rill::detail::net {

/// Some elements of an array of four axes: those at the indices of the first that are in `list`, an array of int64.
struct Listed {
  Handle array;
  Handle list{};  ///< Without a storage, all of them.

  Shape shape() const {
    return {list.storage ? list.shape[0] : array.shape[0], array.shape[1], array.shape[2], array.shape[3]};
  }
};

void copy_listed(const Listed& from, const Listed& to, const Origin& origin);

/// Exchanges with neighbours, on the arrays of one device.
class Halos {
 public:
  /// One message.
  struct Part {
    int peer;
    std::vector<Listed> pieces;
  };

  /// What is on its way, and where it goes.
  using Arrivals = std::vector<std::pair<Handle, const Part*>>;

  Halos(NetworkPtr network, Device device);

  /// Call it before queueing a step. It keeps the caller from running far ahead of the messages.
  void keep_pace();
  /// Posts the messages. `receives` must last until finish(). What is queued between this and finish() overlaps them.
  Arrivals start(Element element, std::span<const Part> sends, std::span<const Part> receives, const Origin& origin);
  void finish(const Arrivals& arrivals, const Origin& origin);

  const Stream urgent;

 private:
  NetworkPtr network_;
  std::deque<std::vector<State>> in_flight_;
};

}  // namespace rill::detail::net
