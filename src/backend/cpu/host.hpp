#pragma once

// The host as a place to run kernels: what `cpu` and `sim` share.

#include <cstdint>
#include <memory>

#include "backend/backend.hpp"
#include "base/bytes.hpp"
#include "base/host.hpp"

namespace rill::detail {

/// Runs a kernel for the work from `begin` to `end`.
using HostEntry = std::function<void(const std::byte* arguments, std::int64_t begin, std::int64_t end)>;

/// Compiles with the system's C++ compiler, for this processor. The code stays loaded until the process ends.
HostEntry compile_for_host(const KernelSource& source);

/// The same for a user's source. `make` turns an entry into the back end's Code.
NativeModule build_for_host(const NativeSource& source, const std::vector<std::string>& names,
                            std::unique_ptr<Code> (*make)(HostEntry));

/// Throws DeviceError if the machine has no CBLAS.
LibraryCall host_gemm();

/// What `cpu` and `sim` make their Code with.
template <class HostCode>
class HostBackend : public Backend {
 public:
  using Backend::Backend;

  std::shared_ptr<void> allocate(Space /*space*/, std::size_t size_bytes) override {
    return allocate_on_host(size_bytes);
  }
  std::unique_ptr<Code> compile(const KernelSource& source) override { return make(compile_for_host(source)); }
  NativeModule build(const NativeSource& source, const std::vector<std::string>& names) override {
    return build_for_host(source, names, &make);
  }
  LibraryCall gemm() override { return host_gemm(); }

  std::unique_ptr<Code> wrap(LibraryCall call) override {
    return make([call = std::move(call)](const std::byte* arguments, std::int64_t, std::int64_t) {
      call(ForeignStream::none(), arguments);
    });
  }

 private:
  static std::unique_ptr<Code> make(HostEntry entry) { return std::make_unique<HostCode>(std::move(entry)); }
};

/// For the exception that is being handled. Nothing is known of what the kernel left behind, so its device is lost.
inline std::string describe_native_throw() { return "a native kernel threw: " + describe(std::current_exception()); }

/// Runs a Transfer between memories that the host reaches.
inline void copy_on_host(const std::byte* arguments) {
  const auto [size_bytes, to, from] = load<Transfer>(arguments);
  std::memcpy(reinterpret_cast<void*>(to), reinterpret_cast<const void*>(from), size_bytes);
}

}  // namespace rill::detail
