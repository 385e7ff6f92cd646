#pragma once

// For programs that use the CUDA runtime themselves, and so link to it. rill.hpp does not include this.

#include <cuda_runtime_api.h>

#include <rill/detail/exchange.hpp>
#include <rill/library_call.hpp>
#include <rill/native.hpp>
#include <rill/when.hpp>
#include <tuple>
#include <vector>

namespace rill::cuda {

/// A `__global__` function that nvcc built, as a kernel on whichever GPU its arrays are.
template <class... P>
NativeKernel<P...> kernel(void (*function)(P...)) {
  const auto find = [](const void* symbol) -> void* {
    cudaFunction_t found = nullptr;
    const cudaError_t status = cudaGetFuncBySymbol(&found, symbol);
    if (status == cudaSuccess) return found;
    cudaGetLastError();
    throw DeviceError(std::string("this is not a __global__ function with code for the GPU: ") +
                      cudaGetErrorString(status));
  };
  return NativeKernel<P...>({nullptr, nullptr, reinterpret_cast<const void*>(function), find});
}

/// library_call(), for a function that takes a cudaStream_t first. Its GPU is the current device while it runs.
template <class F, class A1 = detail::NoArgument, class A2 = detail::NoArgument, class A3 = detail::NoArgument,
          class A4 = detail::NoArgument, class A5 = detail::NoArgument, class A6 = detail::NoArgument,
          class A7 = detail::NoArgument, class A8 = detail::NoArgument>
void task(F function, A1&& a1 = {}, A2&& a2 = {}, A3&& a3 = {}, A4&& a4 = {}, A5&& a5 = {}, A6&& a6 = {}, A7&& a7 = {},
          A8&& a8 = {}, CallSite site = CallSite::here()) {
  library_call(std::move(function), std::forward<A1>(a1), std::forward<A2>(a2), std::forward<A3>(a3),
               std::forward<A4>(a4), std::forward<A5>(a5), std::forward<A6>(a6), std::forward<A7>(a7),
               std::forward<A8>(a8), site);
}

/// A stream or an event, and how its work ended.
template <class Handle>
using Status = std::tuple<Handle, cudaError_t>;

/// Ends when all that is on the streams now has, or the events have, and gives each one's status in their order. It
/// never fails: a fault is a status. The handles must be valid, and an event must not be recorded again or destroyed
/// until then.
template <class Handle>
Future<std::vector<Status<Handle>>> when_done(std::vector<Handle> handles) {
  static_assert(std::is_same_v<Handle, cudaStream_t> || std::is_same_v<Handle, cudaEvent_t>);
  // The default streams are those of the thread's context. If it has none yet, this gives it that of its device.
  std::size_t unused = 0;
  cudaDeviceGetLimit(&unused, cudaLimitStackSize);
  std::vector<void*> erased(handles.begin(), handles.end());
  auto make = [handles = std::move(handles)](const std::vector<int>& codes) -> std::shared_ptr<void> {
    auto statuses = std::make_shared<std::vector<Status<Handle>>>();
    for (const int code : codes) statuses->emplace_back(handles[statuses->size()], static_cast<cudaError_t>(code));
    return statuses;
  };
  return Future<std::vector<Status<Handle>>>(
      detail::when_cuda_done(erased, std::is_same_v<Handle, cudaEvent_t>, std::move(make)));
}

template <class Pointee, std::same_as<Pointee*>... More>
auto when_done(Pointee* first, More... more) {
  return when_done(std::vector<Pointee*>{first, more...});
}

/// A stream of the runtime's that keeps in step with one of Rill's; see Stream::share().
inline cudaStream_t stream(const Stream& shared, CallSite site = CallSite::here()) {
  if (shared.device().kind() != "cuda")
    detail::refuse_exchange("the stream is on " + shared.device().name(), "cuda::stream", site);
  return detail::stream_as<cudaStream_t>(shared.share(site));
}

}  // namespace rill::cuda
