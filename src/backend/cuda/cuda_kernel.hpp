#pragma once

#include <boost/container/small_vector.hpp>
#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "backend/cuda/driver.hpp"

namespace rill::detail::cuda {

/// Its module stays loaded until the process ends.
struct Kernel final : Code {
  /// What the driver takes for one launch. It points into the argument bytes.
  struct Dispatch {
    NativeGrid shape;
    boost::container::small_vector<void*, 16> parameters;
  };

  CUfunction function = nullptr;
  bool waits_first = false;  ///< For the kernel before it, by itself.
  // A generated kernel takes its argument bytes as one parameter.
  bool generated = false;
  unsigned block_size = 0;
  std::int64_t work_per_block = 0;
  /// Of a native kernel's parameters, among the argument bytes.
  std::vector<std::uint32_t> offsets;

  /// Null for a copy or a library's call.
  static const Kernel* of(const Command& command) { return dynamic_cast<const Kernel*>(command.code); }

  /// `begin` is the work that a generated kernel leaves out.
  Dispatch dispatch(const std::byte* arguments, std::int64_t begin = 0) const;
  /// If `early`, it may start while the kernel before it still runs.
  void launch(CUstream stream, Dispatch dispatch, bool early) const;
};

struct Call final : Code {
  explicit Call(LibraryCall call) : queue(std::move(call)) {}

  void operator()(CUstream stream, const std::byte* arguments) const { queue(stream, arguments); }

  LibraryCall queue;
};

/// The context must be current for both.
NativeCode load_native(CUdevice device, CUfunction function, std::string name, std::span<const std::uint64_t> signature,
                       bool waits_first = false);
NativeModule load_native(CUdevice device, const std::string& binary, const std::vector<std::string>& symbols,
                         const std::vector<std::string>& names, bool waits_first);

/// The context must be current.
std::unique_ptr<Channel> make_channel(CUcontext context);

/// Throws DeviceError if there is no cuBLAS. Its handle is made for the context that is current.
LibraryCall make_gemm(int toolkit_version);

}  // namespace rill::detail::cuda
