#pragma once

#include <span>

#include "random/program.hpp"

namespace rill::test {

class Machine;

/// One kind of step. To add one, write its function and give it a row in a table.
struct Operation {
  enum class Role {
    device,   ///< Queues only what a graph can hold.
    host,     ///< Involves the host, or steers the runtime.
    wait,     ///< Ends a window.
    failure,  ///< Only in programs that have failures.
  };
  enum class Inputs {
    same_shape,  ///< As the target.
    broadcast,   ///< Some extents may be 1.
    sibling,     ///< Stands for a whole slot that began with the shape of the target's.
  };

  const char* name;
  /// Makes the calls, and only then changes the model, since a call that throws changes nothing.
  void (*run)(Machine&, const Step&);
  Role role;
  int weight;  ///< How often it is drawn, against the others.
  int input_count = 0;
  Inputs inputs = Inputs::same_shape;
  int max_rank = 3;
};

std::span<const Operation> device_operations();
std::span<const Operation> host_operations();
std::span<const Operation> maths_operations();

/// Calls `call.template operator()<Rank>()` with the region's rank.
template <class Call>
void with_rank(const Region& region, Call call) {
  switch (region.shape().rank()) {
    case 1:
      return call.template operator()<1>();
    case 2:
      return call.template operator()<2>();
    default:
      return call.template operator()<3>();
  }
}

}  // namespace rill::test
