#include <memory>

#include "backend/cuda/driver.hpp"
#include "backend/providers.hpp"

namespace rill::detail {

Probe probe_cuda(void* handle, bool is_event) {
  using cuda::CurrentContext, cuda::driver;
  CUcontext context = nullptr;
  std::shared_ptr<CUevent_st> event(static_cast<CUevent>(handle), [](CUevent) {});
  CUresult status =
      is_event ? driver().cuCtxGetCurrent(&context) : driver().cuStreamGetCtx(static_cast<CUstream>(handle), &context);
  if (status == CUDA_SUCCESS && !is_event) {
    const CurrentContext current(context);
    CUevent made = nullptr;
    status = driver().cuEventCreate(&made, CU_EVENT_DISABLE_TIMING);
    if (status == CUDA_SUCCESS) event.reset(made, driver().cuEventDestroy);
    if (status == CUDA_SUCCESS) status = driver().cuEventRecord(made, static_cast<CUstream>(handle));
  }
  if (status != CUDA_SUCCESS) return [status] { return std::optional<int>(status); };
  return [context, event = std::move(event)] {
    const CurrentContext current(context);
    const CUresult result = driver().cuEventQuery(event.get());
    return result == CUDA_ERROR_NOT_READY ? std::nullopt : std::optional<int>(result);
  };
}

}  // namespace rill::detail
