#pragma once

#include <array>
#include <cstddef>
#include <occa/core.hpp>

namespace occa {
namespace detail {
struct KernelState;
}

/// A memory, a number, a raw pointer or a struct. It refers to a memory or struct, which must outlive the call.
class kernelArg {
 public:
  enum class Kind : std::uint8_t { memory, address, record, integer, natural, single, real };

  kernelArg(std::nullptr_t = nullptr) {}
  kernelArg(const detail::MemoryCore& entries) : kind(Kind::memory), pointer(entries.state().get()) {}
  template <class T>
  kernelArg(T* address) : pointer(address) {}
  kernelArg(const void* record, std::uint32_t record_bytes)
      : kind(Kind::record), size_bytes(record_bytes), pointer(record) {}

  template <class T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>, int> = 0>
  kernelArg(T number) {
    if constexpr (std::is_floating_point_v<T>) {
      kind = std::is_same_v<T, float> ? Kind::single : Kind::real;
      real = static_cast<double>(number);
    } else {
      kind = std::is_unsigned_v<T> ? Kind::natural : Kind::integer;
      integer = static_cast<std::int64_t>(number);  // NOLINT(bugprone-signed-char-misuse): it is a number.
    }
  }

  template <class T>
  static kernelArg of(const T& value) {
    if constexpr (std::is_convertible_v<const T&, kernelArg>) {
      return value;
    } else {
      static_assert(std::is_trivially_copyable_v<T>, "a kernel takes memory, numbers, pointers and plain structs");
      return {&value, sizeof(T)};
    }
  }

  Kind kind = Kind::address;
  std::uint32_t size_bytes = 0;  ///< Of a record.
  union {
    const void* pointer = nullptr;
    std::int64_t integer;
    double real;
  };
};

class kernel : public detail::Handle<detail::KernelState> {
 public:
  using Handle::Handle;

  /// Takes the place of the call along, for errors and traces. No parameter after a pack could.
  struct FirstArgument {
    template <class T>
    FirstArgument(const T& given, const char* in = __builtin_FILE(), int at = __builtin_LINE())
        : value(kernelArg::of(given)), file(in), line(at) {}

    kernelArg value;
    const char* file;
    int line;
  };

  bool isInitialized() const;
  void free();
  const std::string& name() const;
  const std::string& mode() const { return getDevice().mode(); }
  /// Empty for a kernel that was built from a string.
  const std::string& sourceFilename() const;
  const json& properties() const;
  const detail::DeviceCore& getDevice() const;

  /// The grid and the block of a native CUDA or OpenCL kernel. Other kernels have their own loops.
  void setRunDims(dim outer, dim inner);

  /// Runs on the device's current stream. Numbers are converted to the parameters' types. Throws for a wrong count, or
  /// for a memory whose dtype is not what the parameter points to.
  template <class... Others>
  void operator()(const FirstArgument& first, const Others&... others) const {
    const std::array<kernelArg, 1 + sizeof...(Others)> all{first.value, kernelArg::of(others)...};
    launch(all.data(), all.size(), first.file, first.line);
  }
  void operator()() const { launch(nullptr, 0, nullptr, 0); }

  /// Arguments for run(), which the kernel keeps until clearArgs().
  template <class T>
  void pushArg(const T& argument) {
    keep(kernelArg::of(argument));
  }
  void clearArgs();
  void run(const char* file = __builtin_FILE(), int line = __builtin_LINE()) const;

 private:
  void launch(const kernelArg* arguments, std::size_t count, const char* file, int line) const;
  void keep(kernelArg argument);
};

}  // namespace occa
