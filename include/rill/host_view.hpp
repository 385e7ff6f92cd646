#pragma once

#include <memory>
#include <rill/detail/signature.hpp>
#include <rill/view.hpp>

namespace rill {
namespace detail {

/// Waits for `array`, points the view at its elements on the host, and returns what holds them there.
std::shared_ptr<void> open_on_host(const Handle& array, const FoundView& view, CallSite site);

}  // namespace detail

/// A View of an array's elements on the host, valid until it is destroyed.
/// While it exists, a call that would conflict with it throws Error: any use of the array if T is mutable, a write
/// if T is const.
template <class T, int Rank = 1>
class HostView : public View<T, Rank> {
 public:
  HostView(const detail::Handle& array, CallSite site)
      : loan_(detail::open_on_host(array, {static_cast<Base*>(this), Rank, detail::ViewTraits<Base>::mode}, site)) {}
  HostView(const HostView&) = delete;
  HostView& operator=(const HostView&) = delete;
  ~HostView() = default;

 private:
  using Base = View<T, Rank>;

  std::shared_ptr<void> loan_;
};

}  // namespace rill
