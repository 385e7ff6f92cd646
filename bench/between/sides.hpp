// A chain of tiny kernels, with a step after each that leaves the array's values as they are.
#pragma once

#include "gpu/select.hpp"
#include "program/program.hpp"

namespace bench::between {

enum class Step {
  reader,             ///< A host function that reads the array.
  concurrent_reader,  ///< The same, marked concurrent.
  writer,             ///< One that may write it.
  host_view,          ///< The caller reads it.
  event,              ///< The next kernel goes on another stream, after an event.
  library_call,       ///< One that queues nothing.
  capturable_call,    ///< The same, marked capturable.
};

std::unique_ptr<Side> make_cuda_side(Gpu gpu, const Program& program, Step step);

}  // namespace bench::between
