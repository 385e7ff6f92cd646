// An OpenCL driver whose one platform fails when it is asked for its devices.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <cstring>
#include <string_view>

namespace {

cl_int platform_info(cl_platform_id /*platform*/, cl_platform_info what, std::size_t room, void* to,
                     std::size_t* size) {
  const std::string_view text = what == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd" : "OpenCL 1.2 broken";
  if (size != nullptr) *size = text.size() + 1;
  if (to != nullptr && room > text.size()) std::memcpy(to, text.begin(), text.size() + 1);
  return CL_SUCCESS;
}

cl_int platform_ids(cl_uint room, cl_platform_id* to, cl_uint* count) {
  static cl_icd_dispatch table{};
  static cl_icd_dispatch* platform = &table;
  table.clGetPlatformInfo = platform_info;
  table.clGetDeviceIDs = [](cl_platform_id, cl_device_type, cl_uint, cl_device_id*, cl_uint*) {
    return CL_OUT_OF_RESOURCES;
  };
  if (count != nullptr) *count = 1;
  if (to != nullptr && room > 0) *to = reinterpret_cast<cl_platform_id>(&platform);
  return CL_SUCCESS;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-declaration-parameter-name): the loader's name.
extern "C" __attribute__((visibility("default"))) void* clGetExtensionFunctionAddress(const char* name) {
  if (std::string_view(name) == "clGetPlatformInfo") return reinterpret_cast<void*>(platform_info);
  return std::string_view(name) == "clIcdGetPlatformIDsKHR" ? reinterpret_cast<void*>(platform_ids) : nullptr;
}
