#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <rill/array.hpp>
#include <rill/atomic.hpp>
#include <rill/detail/kernel_call.hpp>
#include <rill/view.hpp>
#include <type_traits>

namespace rill {

template <class Type>
class MapKernel;

/// What RILL_MAP defines.
template <class... P>
class MapKernel<void(P...)> {
 public:
  constexpr MapKernel(const detail::KernelText* text, const char* (*spelling)()) noexcept : instance_(text, spelling) {}

  /// The same kernel with other options. Throws SettingError for a bad one.
  MapKernel with(KernelOptions options, CallSite site = CallSite::here()) const {
    return MapKernel(instance_.with(options, site));
  }

  /// The same kernel on a stream. A call with arrays on another device throws DeviceError.
  MapKernel on(const Stream& stream) const { return MapKernel(instance_.on(stream)); }

  /// Queues the body for each element. Arrays that are only read broadcast to the shape of those that are written,
  /// and are read before anything is written.
  void operator()(typename detail::MapArgumentFor<P>::type... arguments, CallSite site = CallSite::here()) const {
    const std::array<detail::Argument, sizeof...(P)> erased{arguments.get()...};
    instance_.call_map(parameters, erased.data(), site);
  }

 private:
  static constexpr std::array<detail::Parameter, sizeof...(P)> parameters{
      detail::MapArgumentFor<P>::type::parameter...};
  static_assert(((detail::MapArgumentFor<P>::type::parameter.mode != detail::Mode::read) || ...),
                "a map kernel needs a parameter that it writes: T& or rill::Out<T>");

  explicit MapKernel(const detail::KernelInstance& instance) noexcept : instance_(instance) {}

  detail::KernelInstance instance_;
};

template <class Type>
class IndexKernel;

/// What RILL_KERNEL defines.
template <class R, class I, class... P>
class IndexKernel<R(I, P...)> {
 public:
  static constexpr int rank = detail::index_rank<std::remove_cvref_t<I>>;
  static_assert(rank > 0, "an index kernel's first parameter is a std::int64_t or a rill::Index<Rank>");

  constexpr IndexKernel(const detail::KernelText* text, const char* (*spelling)()) noexcept
      : instance_(text, spelling) {}

  /// The same kernel with other options. Throws SettingError for a bad one.
  IndexKernel with(KernelOptions options, CallSite site = CallSite::here()) const {
    return IndexKernel(instance_.with(options, site));
  }

  /// The same kernel on a stream. A call with arrays on another device throws DeviceError.
  IndexKernel on(const Stream& stream) const { return IndexKernel(instance_.on(stream)); }

  /// Queues the body for each index, in no order. A parameter that is not a view takes a value, or an array of one
  /// element, which is read on the device. Throws ShapeError if a written view partly overlaps another argument.
  void operator()(detail::RangeOf<rank> range, typename detail::IndexArgumentFor<P>::type... arguments,
                  CallSite site = CallSite::here()) const {
    const std::array<detail::Argument, sizeof...(P)> erased{arguments.get()...};
    instance_.call_index(range, parameters, erased.data(), site);
  }

  /// For a body that returns a number: the same call, which also reduces what the body returns, as rill::sum does.
  /// The result has rank 0 and the body's type. The least and the greatest of a count of 0 on the device are the
  /// type's highest and lowest values.
  auto sum(detail::RangeOf<rank> range, typename detail::IndexArgumentFor<P>::type... arguments,
           CallSite site = CallSite::here()) const {
    static_assert(!std::is_same_v<R, bool>, "return an integer to count");
    return reduce(detail::Reducer::sum, range, {arguments.get()...}, site);
  }
  auto min(detail::RangeOf<rank> range, typename detail::IndexArgumentFor<P>::type... arguments,
           CallSite site = CallSite::here()) const
    requires(!detail::Complex<R>)
  {
    return reduce(detail::Reducer::min, range, {arguments.get()...}, site);
  }
  auto max(detail::RangeOf<rank> range, typename detail::IndexArgumentFor<P>::type... arguments,
           CallSite site = CallSite::here()) const
    requires(!detail::Complex<R>)
  {
    return reduce(detail::Reducer::max, range, {arguments.get()...}, site);
  }

 private:
  auto reduce(detail::Reducer reducer, detail::RangeArgument range,
              const std::array<detail::Argument, sizeof...(P)>& arguments, CallSite site) const {
    static_assert(detail::Number<R>, "to be reduced, a kernel's body returns a number");
    return Array<R>(instance_.reduce_index(reducer, detail::number_type<R>, range, parameters, arguments.data(), site));
  }

  static constexpr std::array<detail::Parameter, sizeof...(P)> parameters{
      detail::IndexArgumentFor<P>::type::parameter...};

  explicit IndexKernel(const detail::KernelInstance& instance) noexcept : instance_(instance) {}

  detail::KernelInstance instance_;
};

}  // namespace rill

// Each macro has the host compiler check the code, and keeps its text, macros expanded, for the device's compiler.
// They stand at namespace scope.

/// Declarations that both the host and the later kernels of this translation unit can use.
#define RILL_SHARED(...) RILL_DETAIL_SHARED(RILL_DETAIL_JOIN(rill_shared_, __COUNTER__), __VA_ARGS__)

/// `RILL_MAP(name, (parameters), { body });` sees one element of each argument. `T&` is read and written,
/// `rill::Out<T>` only written; `T` or `const T&` is only read, and takes an array or a scalar.
#define RILL_MAP(name, parameters, ...) RILL_DETAIL_KERNEL(MapKernel, name, parameters, __VA_ARGS__)

/// `RILL_KERNEL(name, (index, parameters), { body });` runs once for each index, and may touch any element of its
/// views.
#define RILL_KERNEL(name, parameters, ...) RILL_DETAIL_KERNEL(IndexKernel, name, parameters, __VA_ARGS__)

/// Kernels with compile-time types and constants. `RILL_MAP_TEMPLATE(power, (class T, int N), (T, N), (T& x), {...});`
/// is called as `power<float, 3>(a)`.
#define RILL_MAP_TEMPLATE(name, template_parameters, template_names, parameters, ...) \
  RILL_DETAIL_TEMPLATE(MapKernel, name, template_parameters, template_names, parameters, __VA_ARGS__)
#define RILL_KERNEL_TEMPLATE(name, template_parameters, template_names, parameters, ...) \
  RILL_DETAIL_TEMPLATE(IndexKernel, name, template_parameters, template_names, parameters, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, parameter lists and bodies.
#define RILL_DETAIL_PASTE(a, b) a##b
#define RILL_DETAIL_JOIN(a, b) RILL_DETAIL_PASTE(a, b)
#define RILL_DETAIL_UNWRAP(...) __VA_ARGS__

#define RILL_DETAIL_SOURCE(scope, ...) \
  {#__VA_ARGS__, {__FILE__, __LINE__}, &::rill::detail::spell<scope>, ::rill::detail::last_shared}

#define RILL_DETAIL_SHARED(unique, ...)                                                                              \
  __VA_ARGS__;                                                                                                       \
  struct RILL_DETAIL_JOIN(unique, _scope);                                                                           \
  static const ::rill::detail::SharedBlock unique(RILL_DETAIL_SOURCE(RILL_DETAIL_JOIN(unique, _scope), __VA_ARGS__), \
                                                  ::rill::detail::last_shared)

#define RILL_DETAIL_KERNEL(Kind, name, parameters, ...)                                                          \
  struct rill_kernel_##name;                                                                                     \
  [[maybe_unused]] static auto rill_body_##name parameters __VA_ARGS__;                                          \
  static const ::rill::detail::KernelText rill_text_##name{#name, nullptr, #parameters,                          \
                                                           RILL_DETAIL_SOURCE(rill_kernel_##name, __VA_ARGS__)}; \
  [[maybe_unused]] static const ::rill::Kind<decltype(rill_body_##name)> name(&rill_text_##name, nullptr)

#define RILL_DETAIL_TEMPLATE(Kind, name, template_parameters, template_names, parameters, ...)                        \
  struct rill_kernel_##name;                                                                                          \
  template <RILL_DETAIL_UNWRAP template_parameters>                                                                   \
  struct rill_instance_##name {                                                                                       \
    static auto body parameters __VA_ARGS__                                                                           \
  };                                                                                                                  \
  static const ::rill::detail::KernelText rill_text_##name{#name, #template_parameters, #parameters,                  \
                                                           RILL_DETAIL_SOURCE(rill_kernel_##name, __VA_ARGS__)};      \
  template <RILL_DETAIL_UNWRAP template_parameters>                                                                   \
  [[maybe_unused]] static const ::rill::Kind<decltype(rill_instance_##name<RILL_DETAIL_UNWRAP template_names>::body)> \
      name(&rill_text_##name, &::rill::detail::spell<rill_instance_##name<RILL_DETAIL_UNWRAP template_names>>)
// NOLINTEND(bugprone-macro-parentheses)
