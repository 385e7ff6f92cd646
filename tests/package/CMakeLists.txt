# A user's project. scripts/test-package.sh builds it once for each value of WAY.
cmake_minimum_required(VERSION 4.4)
project(Consumer LANGUAGES CXX)

set(rill_source "${CMAKE_CURRENT_SOURCE_DIR}/../..")
cmake_path(NORMAL_PATH rill_source)
set(rill_binary "${CMAKE_CURRENT_BINARY_DIR}/rill")

if(WAY STREQUAL "find_package")
  find_package(Rill 0.1 REQUIRED)
elseif(WAY STREQUAL "add_subdirectory")
  add_subdirectory("${rill_source}" "${rill_binary}")
elseif(WAY STREQUAL "FetchContent")
  include(FetchContent)
  FetchContent_Declare(Rill SOURCE_DIR "${rill_source}" BINARY_DIR "${rill_binary}")
  FetchContent_MakeAvailable(Rill)
else()
  message(FATAL_ERROR "WAY is '${WAY}'; set it to find_package, add_subdirectory or FetchContent")
endif()

if(TARGET heat OR TARGET unit_tests OR TARGET rill-bench)
  message(FATAL_ERROR "Rill added its examples, tests or benchmarks to a user's project")
endif()

add_library(consumer_code OBJECT consumer.cpp)
target_link_libraries(consumer_code PUBLIC "$<COMPILE_ONLY:rill::rill>")
add_executable(consumer)
target_link_libraries(consumer PRIVATE consumer_code rill::rill)
