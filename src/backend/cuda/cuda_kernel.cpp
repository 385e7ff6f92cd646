#include "backend/cuda/cuda_kernel.hpp"

#include <limits>

#include "backend/cuda/nvrtc.hpp"
#include "base/bytes.hpp"
#include "compile/elf.hpp"

namespace rill::detail::cuda {

Kernel::Dispatch Kernel::dispatch(const std::byte* arguments, std::int64_t begin) const {
  auto* bytes = const_cast<std::byte*>(arguments);
  Dispatch result;
  if (!generated) {
    result.shape = load<NativeGrid>(arguments);
    for (const std::uint32_t offset : offsets) result.parameters.push_back(bytes + offset);
    return result;
  }
  const std::int64_t blocks = divide_up(load<std::int64_t>(arguments) - begin, work_per_block);
  if (blocks > std::numeric_limits<int>::max()) throw DeviceError("the range needs more than 2^31 blocks; split it");
  result.shape = {.grid = {static_cast<unsigned>(blocks), 1, 1}, .block = {block_size, 1, 1}};
  result.parameters.push_back(bytes);
  return result;
}

void Kernel::launch(CUstream stream, Dispatch dispatch, bool early) const {
  CUlaunchAttribute attribute{.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION};
  attribute.value.programmaticStreamSerializationAllowed = 1;
  const NativeGrid& shape = dispatch.shape;
  const CUlaunchConfig config{shape.grid[0],
                              shape.grid[1],
                              shape.grid[2],
                              shape.block[0],
                              shape.block[1],
                              shape.block[2],
                              static_cast<unsigned>(shape.shared_bytes),
                              stream,
                              &attribute,
                              early ? 1U : 0U};
  check(driver().cuLaunchKernelEx(&config, function, dispatch.parameters.data(), nullptr), "launching the kernel");
}

NativeCode load_native(CUdevice device, CUfunction function, std::string name, std::span<const std::uint64_t> signature,
                       bool waits_first) {
  const auto of_kernel = [&](CUfunction_attribute which) {
    int value = 0;
    check(driver().cuFuncGetAttribute(&value, which, function), "asking for a kernel's attribute");
    return value;
  };
  const auto of_device = [&](CUdevice_attribute which) { return device_attribute(device, which); };
  // Beyond 48 KiB a kernel has to ask.
  const int shared_bytes =
      of_device(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) - of_kernel(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  check(driver().cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes),
        "allowing a kernel its shared memory");
  auto kernel = std::make_shared<Kernel>();
  kernel->function = function;
  kernel->waits_first = waits_first;
  for_each_parameter(signature, [&](std::uint64_t, std::uint32_t offset) { kernel->offsets.push_back(offset); });
  const NativeLimits limits{
      {of_device(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X), of_device(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
       of_device(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
      {of_device(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X), of_device(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
       of_device(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
      of_kernel(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
      static_cast<std::uint64_t>(shared_bytes),
      false};
  return {std::move(kernel), std::move(name), {signature.begin(), signature.end()}, limits};
}

NativeModule load_native(CUdevice device, const std::string& binary, const std::vector<std::string>& symbols,
                         const std::vector<std::string>& names, bool waits_first) {
  const Elf elf(binary);
  NativeModule result{.listed = elf.function_names(entry_flag)};
  CUmodule module = nullptr;
  if (!names.empty()) check(driver().cuModuleLoadData(&module, binary.data()), "loading a kernel");
  for (std::size_t at = 0; at < names.size(); ++at) {
    NativeCode& kernel = result.kernels.emplace_back(NativeCode{.name = names[at]});
    if (!elf.has_function(symbols[at], entry_flag)) continue;
    CUfunction function = nullptr;
    check(driver().cuModuleGetFunction(&function, module, symbols[at].c_str()), "loading a kernel");
    kernel = load_native(device, function, names[at], elf.signature(at), waits_first);
  }
  return result;
}

}  // namespace rill::detail::cuda
