#pragma once

// Sharing arrays with other libraries through DLPack, 0.6 or later, with no copy. rill.hpp does not include this.

#include <dlpack/dlpack.h>

#include <array>
#include <complex>
#include <cstdint>
#include <memory>
#include <rill/array.hpp>
#include <rill/detail/exchange.hpp>
#include <rill/foreign_stream.hpp>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace rill {
namespace detail::dlpack {

/// kDLBool, which headers before 0.8 do not name.
inline constexpr std::uint8_t bool_code = 6;

template <class T>
constexpr std::uint8_t code_of() {
  if constexpr (std::is_same_v<T, bool>) {
    return bool_code;
  } else if constexpr (std::is_integral_v<T>) {
    return std::is_signed_v<T> ? kDLInt : kDLUInt;
  } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    return kDLFloat;
  } else {
    static_assert(std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>,
                  "DLPack carries bool, integers, float, double and std::complex");
    return kDLComplex;
  }
}

template <class T>
inline constexpr DLDataType type_of{code_of<T>(), 8 * sizeof(T), 1};

inline std::string name_of(DLDataType type) {
  constexpr std::array names{"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  const std::string bits = std::to_string(type.bits);
  const std::string name = type.code < names.size() ? names.at(type.code) + bits
                                                    : "type " + std::to_string(type.code) + " of " + bits + " bits";
  return type.lanes == 1 ? name : name + " in " + std::to_string(type.lanes) + " lanes";
}

/// A kind of device is exported as the first type that it has here.
inline constexpr std::array<std::pair<DLDeviceType, std::string_view>, 4> device_kinds{
    {{kDLCPU, "cpu"}, {kDLCUDA, "cuda"}, {kDLCUDAManaged, "cuda"}, {kDLExtDev, "sim"}}};

inline DLDevice translate(Device device, CallSite site) {
  const std::size_t colon = device.name().find(':');
  for (const auto& [type, kind] : device_kinds) {
    if (kind == device.kind())
      return {type, colon == std::string::npos ? 0 : std::stoi(device.name().substr(colon + 1))};
  }
  refuse_exchange("an array on " + device.name() + " cannot be exported; copy it with to()", "to_dlpack", site);
}

inline Device translate(DLDevice device, CallSite site) {
  const std::string number = ':' + std::to_string(device.device_id);
  for (const auto& [type, kind] : device_kinds) {
    if (type == device.device_type) return device_for_exchange(std::string(kind) + number, "from_dlpack", site);
  }
  refuse_exchange("the tensor has the device type " + std::to_string(device.device_type) +
                      ", but Rill takes kDLCPU, kDLCUDA and kDLCUDAManaged",
                  "from_dlpack", site);
}

template <class Source>
inline constexpr bool is_writable = ElementsOf<Source, ElementOf<Source>>;

/// What an exported tensor points into.
template <class Managed>
struct Export {
  Managed managed{};
  Shape shape;
  std::array<std::int64_t, max_rank> strides{};
  std::shared_ptr<void> loan;
};

template <class Managed, class Source>
Managed* export_as(const Handle& array, ForeignStream consumer, CallSite site) {
  const DLDevice device = translate(device_of(array), site);
  auto owner = std::make_unique<Export<Managed>>(Export<Managed>{{}, array.shape, array.strides, nullptr});
  LentElements lent =
      lend_on_device(array, is_writable<Source> ? Mode::update : Mode::read, consumer, "to_dlpack", site);
  owner->loan = std::move(lent.loan);
  Managed& managed = owner->managed;
  // The offset goes into the pointer, as in the libraries whose tensors consumers are used to.
  managed.dl_tensor = {
      lent.first, device, array.shape.rank(), type_of<ElementOf<Source>>, &owner->shape[0], owner->strides.data(), 0};
  managed.deleter = [](Managed* self) { delete static_cast<Export<Managed>*>(self->manager_ctx); };
  managed.manager_ctx = owner.release();
  return &managed;
}

template <class T, class Managed>
Slice<T> import_as(Managed* managed, ForeignStream producer, CallSite site) {
  if (managed == nullptr) refuse_exchange("the tensor is null", "from_dlpack", site);
  const DLTensor& tensor = managed->dl_tensor;
  constexpr DLDataType wanted = type_of<std::remove_const_t<T>>;
  if (tensor.dtype.code != wanted.code || tensor.dtype.bits != wanted.bits || tensor.dtype.lanes != wanted.lanes) {
    refuse_exchange("the tensor holds " + name_of(tensor.dtype) + ", but the call asks for " + name_of(wanted),
                    "from_dlpack", site);
  }
  const ForeignElements elements{tensor.data,    tensor.byte_offset, tensor.ndim,        tensor.shape,
                                 tensor.strides, element_type<T>,    !std::is_const_v<T>};
  const auto give_back = [managed] {
    if (managed->deleter != nullptr) managed->deleter(managed);
  };
  return Slice<T>(adopt(elements, translate(tensor.device, site), producer, give_back, "from_dlpack", site));
}

}  // namespace detail::dlpack

/// Lends an array or slice to a consumer that works on the stream `consumer`, until the tensor's deleter is called.
///
/// That stream waits for Rill's earlier work on the elements. The call itself waits for host functions and compiles
/// that come first, and on `cpu` for kernels too; it throws the failure that marks the elements. While the tensor
/// exists it keeps the memory alive, and a call that would conflict throws Error: any use of the array if `source` is
/// mutable, a write if it is const. The consumer must not write to a const one.
///
/// Any thread may call the deleter, while the stream still exists. Rill's later work waits for what is on the stream
/// then.
template <detail::ArrayLike Source>
[[nodiscard]] DLManagedTensor* to_dlpack(Source&& source, ForeignStream consumer = {},
                                         CallSite site = CallSite::here()) {
  return detail::dlpack::export_as<DLManagedTensor, Source>(source.handle(), consumer, site);
}

/// Takes over a tensor, and gives its elements in place. Rill's work on them waits for what is on the stream `producer`
/// now. A const T only reads.
///
/// The tensor's deleter is called once, on one of Rill's threads, when the last slice is gone and the work on the
/// elements has ended; sync() waits for that. That of an empty tensor is called at once. If the call throws, the tensor
/// stays the caller's: for another element type, a missing device, a layout that Rill cannot hold, or elements that
/// another import has while either may write.
template <class T>
Slice<T> from_dlpack(DLManagedTensor* tensor, ForeignStream producer = {}, CallSite site = CallSite::here()) {
  return detail::dlpack::import_as<T>(tensor, producer, site);
}

#ifdef DLPACK_MAJOR_VERSION

/// As to_dlpack(). The tensor of a const source has the read-only flag.
template <detail::ArrayLike Source>
[[nodiscard]] DLManagedTensorVersioned* to_dlpack_versioned(Source&& source, ForeignStream consumer = {},
                                                            CallSite site = CallSite::here()) {
  auto* tensor = detail::dlpack::export_as<DLManagedTensorVersioned, Source>(source.handle(), consumer, site);
  tensor->version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
  tensor->flags = detail::dlpack::is_writable<Source> ? 0 : DLPACK_FLAG_BITMASK_READ_ONLY;
  return tensor;
}

/// As above. It also refuses another major version, and a read-only tensor unless T is const.
template <class T>
Slice<T> from_dlpack(DLManagedTensorVersioned* tensor, ForeignStream producer = {}, CallSite site = CallSite::here()) {
  if (tensor != nullptr && tensor->version.major != DLPACK_MAJOR_VERSION) {
    detail::refuse_exchange("the tensor has DLPack's major version " + std::to_string(tensor->version.major) +
                                ", but this program was built with " + std::to_string(DLPACK_MAJOR_VERSION),
                            "from_dlpack", site);
  }
  if (tensor != nullptr && !std::is_const_v<T> && (tensor->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0) {
    detail::refuse_exchange("the tensor is read-only; ask for const elements", "from_dlpack", site);
  }
  return detail::dlpack::import_as<T>(tensor, producer, site);
}

#endif

}  // namespace rill
