file(GLOB sources CONFIGURE_DEPENDS
  array/*.cpp backend/*.cpp backend/cpu/*.cpp backend/sim/*.cpp base/*.cpp clc/*.cpp compile/*.cpp control/*.cpp
  native/*.cpp okl/*.cpp plan/*.cpp runtime/*.cpp syntax/*.cpp trace/*.cpp)
add_library(rill SHARED ${sources})
add_library(rill::rill ALIAS rill)
rill_configure_target(rill)
target_include_directories(rill PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" PRIVATE .)
target_link_libraries(rill PRIVATE
  Boost::headers Boost::wave fmt::fmt nlohmann_json::nlohmann_json TBB::tbb Threads::Threads xxHash::xxhash ${CMAKE_DL_LIBS})

# GCC misreads how Wave's strings share their empty value, and Wave's macros mix two enums.
set_source_files_properties(okl/wave.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS
  "-Wno-free-nonheap-object;$<IF:$<CXX_COMPILER_ID:GNU>,-Wno-maybe-uninitialized,-Wno-deprecated-enum-enum-conversion>")

# Calls inside the library are direct and can be inlined. Its threads outlive a dlclose, so it is never unloaded.
target_compile_options(rill PRIVATE -fno-semantic-interposition)
target_link_options(rill PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete)

if(RILL_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS backend/cuda/*.cpp)
  list(FILTER cuda_sources EXCLUDE REGEX "(absent|nvtx)[.]cpp$")
  target_sources(rill PRIVATE ${cuda_sources})
  target_link_libraries(rill PRIVATE rill_cuda_headers)
  target_compile_definitions(rill PRIVATE "RILL_CUDA_LIBRARY_DIR=\"${RILL_CUDA_LIBRARY_DIR}\"")
else()
  target_sources(rill PRIVATE backend/cuda/absent.cpp)
endif()

target_sources(rill PRIVATE backend/cuda/nvtx$<$<NOT:$<BOOL:${RILL_NVTX}>>:_absent>.cpp)

if(RILL_OPENCL)
  file(GLOB opencl_sources CONFIGURE_DEPENDS backend/opencl/*.cpp)
  list(FILTER opencl_sources EXCLUDE REGEX "absent[.]cpp$")
  target_sources(rill PRIVATE ${opencl_sources})
  target_link_libraries(rill PRIVATE OpenCL::Headers)
else()
  target_sources(rill PRIVATE backend/opencl/absent.cpp)
endif()

# Sets `variable` to the text of the files, less their comments, includes and include guards.
function(rill_read_prelude variable)
  set(all "")
  foreach(path IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
    file(READ "${path}" text)
    string(REGEX REPLACE "(#pragma once|#include |//)[^\n]*" "" text "${text}")
    cmake_path(GET path FILENAME name)
    string(APPEND all "#line 1 \"rill/${name}\"\n${text}")
  endforeach()
  set(${variable} "${all}" PARENT_SCOPE)
endfunction()

set(public "${PROJECT_SOURCE_DIR}/include/rill")
rill_read_prelude(standard compile/prelude/std.hpp compile/prelude/cmath.hpp compile/prelude/complex.hpp "${public}/atomic.hpp")
rill_read_prelude(checks compile/prelude/view_check.hpp)
rill_read_prelude(common "${public}/view.hpp" compile/prelude/arguments.hpp compile/prelude/reducers.hpp)
set(common "${standard}#ifdef RILL_CHECKED\n${checks}#endif\n${common}")
rill_read_prelude(maths compile/prelude/maths.hpp)
rill_read_prelude(scan compile/prelude/scan.hpp)
rill_read_prelude(products compile/prelude/products.hpp)
rill_read_prelude(cpu compile/prelude/rows.hpp compile/prelude/cpu.hpp)
rill_read_prelude(strips compile/prelude/rows.hpp compile/prelude/strips.hpp)
rill_read_prelude(cuda compile/prelude/early_launch.hpp compile/prelude/cuda.hpp)
rill_read_prelude(opencl compile/prelude/opencl.hpp)
rill_read_prelude(opencl_builtins compile/prelude/opencl_builtins.hpp)
rill_read_prelude(gpu compile/prelude/gpu.hpp compile/prelude/gpu_reduce.hpp)
rill_read_prelude(native_type "${public}/detail/native_type.hpp")
rill_read_prelude(native_cpu compile/prelude/native_cpu.hpp)
rill_read_prelude(native_std compile/prelude/native_cuda.hpp compile/prelude/std.hpp compile/prelude/cmath.hpp
                  compile/prelude/complex.hpp)
rill_read_prelude(okl "${public}/atomic.hpp" compile/prelude/early_launch.hpp compile/prelude/okl.hpp)
file(GLOB translator_files clc/* syntax/*)
rill_read_prelude(translator ${translator_files})
string(SHA256 translator "${translator}")
configure_file(compile/prelude.cpp.in prelude.cpp @ONLY)
target_sources(rill PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/prelude.cpp")
