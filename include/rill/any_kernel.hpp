#pragma once

// Kernels whose parameters the program learns at run time.

#include <array>
#include <cstddef>
#include <rill/native.hpp>
#include <rill/slice.hpp>
#include <span>

namespace rill {

/// What a pointer's elements are, as far as a kernel's signature tells. The default fits any pointer.
struct ElementKind {
  std::uint64_t code = rill_native::nothing;

  template <class T>
  static constexpr ElementKind of() noexcept {
    return {rill_native::Pointee<std::remove_cv_t<T>>::code};
  }
};

/// One argument of an AnyKernel. It refers to the array or struct that it was made from, which must outlive the call.
class AnyArgument {
 public:
  /// A null pointer.
  AnyArgument(std::nullptr_t = nullptr) noexcept {}

  /// A number is converted to the parameter's type. An integer 0 is also a null pointer.
  template <class T>
  AnyArgument(T number) noexcept
    requires(std::is_arithmetic_v<T> && sizeof(T) <= 8)
      : code_(rill_native::Parameter<T>::code) {
    __builtin_memcpy(&bits_, &number, sizeof(T));
  }

  template <detail::ArrayLike Source>
  AnyArgument(Source&& array) noexcept  // NOLINT(bugprone-forwarding-reference-overload)
      : code_(rill_native::Parameter<detail::ElementOf<Source>*>::code |
              (detail::ElementsOf<Source, detail::ElementOf<Source>> ? rill_native::Word{} : rill_native::to_const)),
        array_(&array.handle()) {}

  /// The device's own address, as NativeKernel takes it.
  static AnyArgument address(const void* address) noexcept {
    AnyArgument result;
    result.bits_ = reinterpret_cast<std::uintptr_t>(address);
    return result;
  }

  /// A struct, for a parameter of that size.
  static AnyArgument bytes(const void* first, std::uint32_t size_bytes) noexcept {
    AnyArgument result = address(first);
    result.code_ = rill_native::record | size_bytes;
    return result;
  }

  /// A pointer that many bytes into `whole`. The kernel may reach all of `whole`. The kind fits a pointer to any
  /// struct too, and an integer one has either sign.
  static AnyArgument inside(const Slice<std::byte>& whole, std::int64_t offset_bytes, ElementKind kind = {}) noexcept {
    AnyArgument result;
    result.code_ |= kind.code;
    result.is_loose_ = true;
    result.array_ = &whole.handle();
    result.bits_ = static_cast<std::uint64_t>(offset_bytes);
    return result;
  }

 private:
  friend class AnyKernel;

  std::uint64_t code_ = rill_native::pointer;
  const detail::Handle* array_ = nullptr;
  std::uint64_t bits_ = 0;  ///< A number, an address, or an offset into the array.
  bool is_loose_ = false;
};

/// Like NativeKernel, but a call throws Error, and queues nothing, unless its arguments fit the source's parameters.
/// Cheap to copy, and valid until the process ends.
class AnyKernel {
 public:
  explicit AnyKernel(const detail::NativeTarget& target) noexcept : target_(target) {}

  void call(const Launch& launch, std::span<const AnyArgument> arguments, CallSite site = CallSite::here()) const;

  /// Takes the place of the call along, which no parameter after a pack could.
  struct FirstArgument {
    template <class T>  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload)
    FirstArgument(T&& given, CallSite where = CallSite::here()) noexcept : value(given), site(where) {}

    AnyArgument value;
    CallSite site;
  };

  /// For a kernel in OKL, or a C++ function.
  template <class... Others>
  void operator()(const FirstArgument& first, Others&&... others) const {
    call({}, std::array<AnyArgument, 1 + sizeof...(Others)>{first.value, AnyArgument(others)...}, first.site);
  }
  void operator()() const { call({}, {}, {}); }

 private:
  detail::NativeTarget target_;
};

}  // namespace rill
