include(GoogleTest)

set(RILL_TEST_CACHE_DIR "${PROJECT_BINARY_DIR}/kernel-cache" CACHE PATH "Where the tests keep compiled kernels")

add_library(rill_sanitizer_defaults OBJECT support/sanitizer_defaults.cpp)
rill_configure_target(rill_sanitizer_defaults)

# Builds the GoogleTest program `name`, which may include from src/ and tests/. CTest runs each case in a process of its
# own, so that a skip, a crash or a hang is reported against that case alone.
function(rill_add_test name)
  add_executable(${name} ${ARGN})
  rill_configure_target(${name})
  rill_precompile_headers(${name} <gmock/gmock.h> <gtest/gtest.h>)
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/tests")
  # The library's internal headers include those of its private dependencies.
  target_link_libraries(${name} PRIVATE
    rill::rill rill_sanitizer_defaults GTest::gmock_main Boost::headers fmt::fmt Threads::Threads)
  # Optimising GoogleTest's macros takes longer than running them, and so does checking each of their pointers.
  target_compile_options(${name} PRIVATE -O0 -fno-sanitize=alignment,null,pointer-overflow,vptr)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES LABELS ${name} ENVIRONMENT "RILL_CACHE_DIR=${RILL_TEST_CACHE_DIR}")
endfunction()

add_library(rill_test_support STATIC support/checks.cpp support/device_test.cpp)
rill_configure_target(rill_test_support)
target_include_directories(rill_test_support PUBLIC "${PROJECT_SOURCE_DIR}/tests")
string(COMPARE NOTEQUAL "${RILL_SANITIZE}" "" sanitized)
target_compile_definitions(rill_test_support PUBLIC RILL_SANITIZED=${sanitized})
target_compile_options(rill_test_support PRIVATE -O0)
target_link_libraries(rill_test_support PUBLIC rill::rill GTest::gtest)

add_subdirectory(unit)
add_subdirectory(conformance)
add_subdirectory(random)
add_subdirectory(okl)
add_subdirectory(watching)
if(NOT RILL_SANITIZE)
  add_subdirectory(docs)
endif()
if(RILL_MPI)
  add_subdirectory(mpi)
endif()
if(RILL_OPENCL)
  add_subdirectory(opencl)
endif()

# The package test is a project of its own. This target only gives clang-tidy a compile command for its source.
add_library(rill_package_consumer OBJECT EXCLUDE_FROM_ALL package/consumer.cpp)
rill_configure_target(rill_package_consumer)
rill_build_as_a_user(rill_package_consumer)
target_link_libraries(rill_package_consumer PRIVATE rill::rill)
