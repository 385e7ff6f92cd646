# Finds the CUDA toolkit. FindCUDAToolkit would insist on nvcc and the CUDA runtime, and the library needs neither.
#
#   RILL_CUDA               AUTO, ON or OFF in the cache; ON or OFF from here on
#   rill_cuda_headers       the include path alone, if any: the driver and NVRTC are loaded at run time
#   RILL_CUDA_LIBRARY_DIR   the folder that holds NVRTC; empty if there is none
#   RILL_NVTX               whether NVTX's headers are among those
#   RILL_NVCC               whether the CUDA language is enabled, for tests, examples and baselines that use the runtime

set(RILL_CUDA AUTO CACHE STRING "Build the CUDA back end: AUTO (if the toolkit's headers are found), ON or OFF")
set_property(CACHE RILL_CUDA PROPERTY STRINGS AUTO ON OFF)
set(RILL_CUDA_LIBRARY_DIR "")
add_library(rill_cuda_headers INTERFACE)

set(cuda_remedy "Install version 12.4 or later of NVIDIA's CUDA toolkit (the packages cuda-cudart-dev-<version> and \
cuda-nvrtc-dev-<version> of NVIDIA's apt repository are enough). If it is in an unusual place, set \
CUDAToolkit_ROOT to its folder.")

if(RILL_CUDA)
  find_program(RILL_NVCC_PROGRAM nvcc)
  cmake_path(GET RILL_NVCC_PROGRAM PARENT_PATH nvcc_folder)
  cmake_path(GET nvcc_folder PARENT_PATH nvcc_root)
  set(cuda_roots ${CUDAToolkit_ROOT} $ENV{CUDAToolkit_ROOT} $ENV{CUDA_PATH} $ENV{CUDA_HOME} ${nvcc_root})
  find_path(RILL_CUDA_INCLUDE_DIR nvrtc.h HINTS ${cuda_roots} PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES include)
  mark_as_advanced(RILL_NVCC_PROGRAM RILL_CUDA_INCLUDE_DIR)

  if(EXISTS "${RILL_CUDA_INCLUDE_DIR}/cuda.h")
    file(STRINGS "${RILL_CUDA_INCLUDE_DIR}/cuda.h" cuda_version REGEX "^#define CUDA_VERSION ")
    string(REGEX MATCH "[0-9]+" cuda_version "${cuda_version}")
  endif()
  if(cuda_version GREATER_EQUAL 12040)
    set(RILL_CUDA ON)
    target_include_directories(rill_cuda_headers SYSTEM INTERFACE "${RILL_CUDA_INCLUDE_DIR}")
    find_library(RILL_NVRTC_LIBRARY NAMES nvrtc libnvrtc.so.13 libnvrtc.so.12 NAMES_PER_DIR
                 HINTS "${RILL_CUDA_INCLUDE_DIR}/.." PATH_SUFFIXES lib64 lib)
    mark_as_advanced(RILL_NVRTC_LIBRARY)
    cmake_path(GET RILL_NVRTC_LIBRARY PARENT_PATH RILL_CUDA_LIBRARY_DIR)
    set(cuda_gap "the NVRTC library was not found")
  elseif(RILL_CUDA STREQUAL "AUTO")
    set(RILL_CUDA OFF)
    set(cuda_gap "cuda.h and nvrtc.h of CUDA 12.4 or later were not found")
  else()
    message(FATAL_ERROR "RILL_CUDA is ${RILL_CUDA}, but cuda.h and nvrtc.h of CUDA 12.4 or later were not found. ${cuda_remedy}")
  endif()

  # The second path is the driver under WSL, which has no /dev/nvidiactl.
  if(NOT RILL_CUDA_LIBRARY_DIR AND (EXISTS /dev/nvidiactl OR EXISTS /usr/lib/wsl/lib/libcuda.so.1))
    message(WARNING "This machine has an NVIDIA GPU, but Rill cannot use it: ${cuda_gap}. ${cuda_remedy}")
  endif()
else()
  set(cuda_gap "RILL_CUDA is OFF")
endif()

rill_report("CUDA back end" "${RILL_CUDA}" "headers in ${RILL_CUDA_INCLUDE_DIR}" "${cuda_gap}")
rill_report("NVRTC" "${RILL_CUDA_LIBRARY_DIR}" "in ${RILL_CUDA_LIBRARY_DIR}" "${cuda_gap}")

set(RILL_NVTX OFF)
if(RILL_CUDA AND EXISTS "${RILL_CUDA_INCLUDE_DIR}/nvtx3/nvToolsExt.h")
  set(RILL_NVTX ON)
endif()
rill_report("NVTX ranges" "${RILL_NVTX}" "with the toolkit" "the CUDA toolkit's nvtx3 headers were not found")

set(RILL_NVCC OFF)
if(RILL_BUILD_BENCH OR (RILL_BUILD_TESTS AND NOT RILL_SANITIZE))
  if(RILL_CUDA)
    include(CheckLanguage)
    check_language(CUDA)
    set(cuda_gap "no working nvcc; put it on PATH or set CUDACXX")
  endif()
  if(RILL_CUDA AND CMAKE_CUDA_COMPILER)
    set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "GPU architectures of what nvcc builds")
    enable_language(CUDA)
    set(CMAKE_CUDA_STANDARD 20)
    # The static runtime loads the driver on demand, so programs also start where there is none.
    find_package(CUDAToolkit REQUIRED)
    set(RILL_NVCC ON)
  endif()
  rill_report("nvcc's part of tests and benchmarks" "${RILL_NVCC}" "CMAKE_CUDA_ARCHITECTURES is ${CMAKE_CUDA_ARCHITECTURES}" "${cuda_gap}")
endif()
