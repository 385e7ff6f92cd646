cmake_minimum_required(VERSION 3.22)
project(Rill VERSION 0.1.0 DESCRIPTION "A C++20 runtime for GPUs and CPUs" LANGUAGES CXX)

option(RILL_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(RILL_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(RILL_BUILD_BENCH "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(RILL_WERROR "Treat compiler warnings as errors" OFF)
set(RILL_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

# Programs find the library relative to themselves, so bin/ and lib/ can be copied together to another machine.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

list(PREPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(GNUInstallDirs)
include(RillTarget)
include(RillDependencies)
include(RillCuda)

add_subdirectory(src)
rill_precompile_headers(rill <fmt/format.h>)
include(RillPackage)

if(RILL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(RILL_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(RILL_BUILD_BENCH)
  add_subdirectory(bench)
endif()
