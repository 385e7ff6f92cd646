# A user's project. scripts/test-package.sh builds it once for each value of WAY.
cmake_minimum_required(VERSION 4.4)
project(Consumer LANGUAGES CXX)

if(WAY STREQUAL "find_package")
  find_package(Rill 0.1 REQUIRED)
elseif(WAY STREQUAL "add_subdirectory")
  add_subdirectory("${RILL_SOURCE}" rill)
elseif(WAY STREQUAL "FetchContent")
  include(FetchContent)
  FetchContent_Declare(Rill GIT_REPOSITORY "file://${RILL_SOURCE}" GIT_TAG HEAD)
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
