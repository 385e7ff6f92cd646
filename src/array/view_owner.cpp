#include "array/raw_view.hpp"
#include "base/message.hpp"

namespace rill::detail {
namespace {

thread_local ViewListener* current_listener = nullptr;

}  // namespace

ViewListener::ViewListener() noexcept : outer_(std::exchange(current_listener, this)) {}

ViewListener::~ViewListener() { current_listener = outer_; }

void ViewListener::announce(const FoundView& view) {
  if (current_listener != nullptr) current_listener->found_.push_back(view);
}

void attach_view(void* address, int rank, const Handle& array, CallSite site) {
  if (array.shape.rank() != rank) {
    fail<ShapeError>({"View", site}, "the view has rank {}, but the array has shape {}; reshape it", rank,
                     describe(array.shape));
  }
  const RawView view(address, rank);
  view.owner() = {array.storage, array.part};
  view.describe(array, array.offset);
}

}  // namespace rill::detail
