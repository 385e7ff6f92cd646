// The CUDA back end: a lane is a stream of the device's primary context, so Rill shares memory with runtime-API code.

#include <array>
#include <chrono>
#include <mutex>
#include <thread>

#include "backend/cuda/cuda_events.hpp"
#include "backend/cuda/cuda_graph.hpp"
#include "backend/cuda/cuda_kernel.hpp"
#include "backend/cuda/nvrtc.hpp"
#include "backend/providers.hpp"
#include "base/bytes.hpp"
#include "base/settings.hpp"
#include "compile/elf.hpp"

namespace rill::detail {
namespace cuda {
namespace {

/// CUDA 13's libraries serve no GPU before compute capability 7.5.
int toolkit_version_for(int architecture) { return architecture < 75 ? 12 : driver_major_version(); }

const Nvrtc& nvrtc(int architecture = 75) {
  if (toolkit_version_for(architecture) == 12) {
    static const auto* const older = new Nvrtc(12);
    return *older;
  }
  static const auto* const loaded = new Nvrtc(driver_major_version());
  return *loaded;
}

DeviceInfo describe_device(CUdevice device) {
  const auto attribute = [&](CUdevice_attribute which) { return device_attribute(device, which); };
  std::array<char, 256> name{};
  std::size_t memory_bytes = 0;
  check(driver().cuDeviceGetName(name.data(), name.size(), device), "asking for a device's name");
  check(driver().cuDeviceTotalMem(&memory_bytes, device), "asking for a device's memory");
  return {name.data(), memory_bytes, attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
          attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
          attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)};
}

/// The numbers of the default streams, 1 and 2, are CU_STREAM_LEGACY and CU_STREAM_PER_THREAD.
CUstream handle_of(ForeignStream stream) { return reinterpret_cast<CUstream>(stream.number()); }

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(CUdevice device)
      : Backend(describe_device(device), {.dialect = Dialect::cuda,
                                          .lanes = 8,
                                          .vector_bytes = 16,
                                          .own_memory = true,
                                          .foreign_streams = true,
                                          .reaches_host_memory = true,
                                          .captures = true,
                                          .baking = BackendTraits::Baking::in_background,
                                          .bytes_per_second = 1e12}),
        device_(device),
        dependent_launch_(settings().dependent_launch && info().capability_major >= 9) {}

  std::shared_ptr<void> allocate(Space space, std::size_t size_bytes) override {
    const CurrentContext current(context());
    CUdeviceptr device_address = 0;
    void* host_address = nullptr;
    const CUresult result = space == Space::device ? driver().cuMemAlloc(&device_address, size_bytes)
                                                   : driver().cuMemHostAlloc(&host_address, size_bytes, 0);
    if (result == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
    check(result, "allocating memory");
    return {space == Space::device ? reinterpret_cast<void*>(device_address) : host_address,
            [this, space](void* address) {
              const CurrentContext for_free(context());
              // A free fails only if the context is gone, and the memory with it.
              space == Space::device ? driver().cuMemFree(reinterpret_cast<CUdeviceptr>(address))
                                     : driver().cuMemFreeHost(address);
            }};
  }

  std::unique_ptr<Code> compile(const KernelSource& source) override {
    const std::string binary = nvrtc(architecture()).compile(source, architecture());
    const CurrentContext current(context());
    auto kernel = std::make_unique<Kernel>();
    CUmodule module = nullptr;
    check(driver().cuModuleLoadData(&module, binary.data()), "loading a kernel");
    check(driver().cuModuleGetFunction(&kernel->function, module, source.entry.c_str()), "loading a kernel");
    kernel->generated = kernel->waits_first = true;
    kernel->block_size = source.block_size;
    kernel->work_per_block = source.work_per_block;
    return kernel;
  }

  NativeModule build(const NativeSource& source, const std::vector<std::string>& names) override {
    const Nvrtc::Built built = nvrtc(architecture()).build(source, names, architecture());
    const CurrentContext current(context());
    return load_native(device_, built.binary, built.symbols, names, source.waits_first);
  }

  NativeCode adopt(const std::function<void*()>& find, std::span<const std::uint64_t> signature) override {
    const CurrentContext current(context());
    auto* function = static_cast<CUfunction>(find());
    const char* symbol = nullptr;
    check(driver().cuFuncGetName(&symbol, function), "asking for a kernel's name");
    return load_native(device_, function, function_name(symbol), signature);
  }

  std::unique_ptr<Code> wrap(LibraryCall call) override { return std::make_unique<Call>(std::move(call)); }

  LibraryCall gemm() override {
    const CurrentContext current(context());
    return make_gemm(toolkit_version_for(architecture()));
  }

  void run(int lane, const Command& command, const std::byte* arguments) override {
    const CurrentContext current(context());
    arguments += command.first_byte;
    const bool follows_kernel = std::exchange(ends_in_kernel_[lane], false);
    if (command.code == nullptr) {
      const auto transfer = load<Transfer>(arguments);
      return check(driver().cuMemcpyAsync(transfer.to, transfer.from, transfer.size_bytes, stream(lane)), "a copy");
    }
    const Kernel* kernel = Kernel::of(command);
    if (kernel == nullptr) return static_cast<const Call&>(*command.code)(stream(lane), arguments);
    kernel->launch(stream(lane, command.brief), kernel->dispatch(arguments),
                   dependent_launch_ && follows_kernel && kernel->waits_first);
    ends_in_kernel_[lane] = true;
  }

  void wait(int lane, Point point) override {
    const CurrentContext current(context());
    events_.make_wait(stream(lane), point);
    ends_in_kernel_[lane] = false;
  }

  void mark(Point point) override {
    const CurrentContext current(context());
    events_.mark(point, stream_of(point.lane));
  }

  bool reached(Point point) override {
    const CurrentContext current(context());
    return events_.reached(point);
  }

  /// Spins at first, and then sleeps for a small share of the time that it has waited.
  void synchronize(Point point) override {
    using namespace std::chrono_literals;
    const CurrentContext current(context());
    const auto start = std::chrono::steady_clock::now();
    while (!events_.reached(point)) {
      const auto waited = std::chrono::steady_clock::now() - start;
      if (waited > 10ms) std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(waited / 256, 1ms));
    }
  }

  void wait_for_stream(int lane, ForeignStream foreign) override {
    const CurrentContext current(context());
    events_.make_wait(stream(lane), handle_of(foreign));
    ends_in_kernel_[lane] = false;
  }

  void hold_stream(ForeignStream foreign, Point point) override {
    const CurrentContext current(context());
    events_.make_wait(handle_of(foreign), point);
  }

  ForeignStream make_stream(Priority priority) override {
    const CurrentContext current(context());
    return create_stream(priority);
  }

  void as_current(const std::function<void()>& action) override {
    const CurrentContext current(context());
    action();
  }

  std::unique_ptr<Channel> open_channel() override {
    const CurrentContext current(context());
    return make_channel(context());
  }

  void write(int lane, void* to, std::span<const std::byte> bytes) override {
    // From ordinary memory, the driver puts the bytes in the stream itself. Pinned memory it would read later.
    const std::vector<std::byte> ordinary(bytes.begin(), bytes.end());
    const Transfer transfer{bytes.size(), reinterpret_cast<std::uintptr_t>(to),
                            reinterpret_cast<std::uintptr_t>(ordinary.data())};
    run(lane, {}, reinterpret_cast<const std::byte*>(&transfer));
  }

  bool is_pinned(const void* address) override {
    const CurrentContext current(context());
    // Unlike the call for one attribute, this does not fail on ordinary memory.
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned type = 0;
    void* result = &type;
    driver().cuPointerGetAttributes(1, &attribute, &result, reinterpret_cast<CUdeviceptr>(address));
    return type == CU_MEMORYTYPE_HOST;
  }

  bool reaches(Backend& other) override {
    auto* peer = dynamic_cast<CudaBackend*>(&other);
    int possible = 0;
    if (peer != nullptr) driver().cuDeviceCanAccessPeer(&possible, device_, peer->device_);
    if (possible == 0) return false;
    const CurrentContext current(context());
    const CUresult result = driver().cuCtxEnablePeerAccess(peer->context(), 0);
    return result == CUDA_SUCCESS || result == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
  }

  std::unique_ptr<Executable> bake(const GraphSpec& spec) override {
    const CurrentContext current(context());
    return std::make_unique<BakedGraph>(context(), spec, dependent_launch_);
  }

  void replay(int lane, Executable& graph, const Bytes& arguments) override {
    const CurrentContext current(context());
    ends_in_kernel_[lane] = false;
    static_cast<BakedGraph&>(graph).launch(stream(lane), arguments);
  }

 private:
  /// A context takes time and memory, so listing a device does not make one.
  CUcontext context() {
    if (CUcontext made = context_.load(std::memory_order_acquire)) return made;
    CUcontext primary = nullptr;
    check(driver().cuDevicePrimaryCtxRetain(&primary, device_), "opening the GPU");
    context_.store(primary, std::memory_order_release);
    return primary;
  }

  int architecture() const { return 10 * info().capability_major + info().capability_minor; }

  /// For a new command.
  CUstream stream(int lane, bool brief = false) {
    CUstream stream = stream_of(lane);
    events_.before_command(lane, brief);
    return stream;
  }

  CUstream stream_of(int lane) {
    if (streams_[lane] == nullptr) streams_[lane] = create_stream(priority_of(lane));
    return streams_[lane];
  }

  CUdevice device_;
  bool dependent_launch_;
  std::atomic<CUcontext> context_{nullptr};
  std::array<CUstream, max_lanes> streams_{};
  std::array<bool, max_lanes> ends_in_kernel_{};
  Events events_;
};

}  // namespace
}  // namespace cuda

Discovery discover_cuda() {
  using cuda::check, cuda::driver;
  bool present = has_nvidia_gpu();
  try {
    const CUresult result = driver().cuInit(0);
    if (result == CUDA_ERROR_NO_DEVICE) return {0, "the NVIDIA driver sees no GPU"};
    check(result, "starting the NVIDIA driver");
    int count = 0;
    check(driver().cuDeviceGetCount(&count), "counting GPUs");
    present = true;
    cuda::nvrtc();
    return {count};
  } catch (const Error& error) {
    return {0, error.what(), present};
  }
}

std::unique_ptr<Backend> open_cuda(int index) {
  CUdevice device = 0;
  cuda::check(cuda::driver().cuDeviceGet(&device, index), "finding the GPU");
  return std::make_unique<cuda::CudaBackend>(device);
}

}  // namespace rill::detail
