// Owning wrappers of the CUDA runtime's handles. Every failure throws.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace bench {

inline void check(cudaError_t status, const char* call) {
  if (status != cudaSuccess) throw std::runtime_error(std::string(call) + ": " + cudaGetErrorString(status));
}

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;

using Stream = Owned<cudaStream_t>;
using Event = Owned<cudaEvent_t>;
using Graph = Owned<cudaGraph_t>;
using Executable = Owned<cudaGraphExec_t>;

/// A lower number is more urgent.
inline Stream make_stream(int priority = 0) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority), "cudaStreamCreateWithPriority");
  return {stream, cudaStreamDestroy};
}

inline Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "cudaEventCreateWithFlags");
  return {event, cudaEventDestroy};
}

/// Also reports any failed launch since the last wait, which spares the baselines a check per launch.
inline void wait_for(cudaStream_t stream) {
  check(cudaGetLastError(), "kernel launch");
  check(cudaStreamSynchronize(stream), "cudaStreamSynchronize");
}

inline Executable instantiate(const Graph& graph) {
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiateWithFlags(&executable, graph.get(), 0), "cudaGraphInstantiateWithFlags");
  return {executable, cudaGraphExecDestroy};
}

/// Work that is captured in its first pass, and replayed in all.
class CapturedGraph {
 public:
  /// `issue` must queue the same work on `stream` whenever it is called.
  template <class Issue>
  void run(cudaStream_t stream, const Issue& issue) {
    if (!executable_) {
      // Relaxed, so that the capture does not restrict what Rill's threads may call meanwhile.
      check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "cudaStreamBeginCapture");
      issue();
      cudaGraph_t graph = nullptr;
      check(cudaStreamEndCapture(stream, &graph), "cudaStreamEndCapture");
      executable_ = instantiate(Graph(graph, cudaGraphDestroy));
    }
    check(cudaGraphLaunch(executable_.get(), stream), "cudaGraphLaunch");
    wait_for(stream);
  }

 private:
  Executable executable_{nullptr, cudaGraphExecDestroy};
};

inline Owned<void*> allocate(std::size_t size_bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, size_bytes), "cudaMalloc");
  return {memory, cudaFree};
}

/// Host memory that kernels and asynchronous copies can reach.
template <class T>
class PinnedBuffer {
 public:
  explicit PinnedBuffer(std::size_t size) {
    void* memory = nullptr;
    check(cudaMallocHost(&memory, size * sizeof(T)), "cudaMallocHost");
    memory_.reset(memory);
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }

 private:
  Owned<void*> memory_{nullptr, cudaFreeHost};
};

inline void copy_async(void* to, const void* from, std::size_t size_bytes, cudaStream_t stream) {
  check(cudaMemcpyAsync(to, from, size_bytes, cudaMemcpyDefault, stream), "cudaMemcpyAsync");
}

/// A copy of a host vector in device memory.
template <class T>
class DeviceBuffer {
 public:
  explicit DeviceBuffer(const std::vector<T>& values) : size_(values.size()), memory_(allocate(size_ * sizeof(T))) {
    check(cudaMemcpy(data(), values.data(), size_ * sizeof(T), cudaMemcpyHostToDevice), "cudaMemcpy");
    // A copy from pageable memory may still be in flight, and non-blocking streams would not wait for it.
    wait_for(cudaStreamLegacy);
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }

  [[nodiscard]] std::vector<T> to_vector() const {
    std::vector<T> values(size_);
    check(cudaMemcpy(values.data(), data(), size_ * sizeof(T), cudaMemcpyDeviceToHost), "cudaMemcpy");
    return values;
  }

 private:
  std::size_t size_;
  Owned<void*> memory_;
};

}  // namespace bench
