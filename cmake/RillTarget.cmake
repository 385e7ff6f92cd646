# Gives one of Rill's own targets the project's warnings and sanitizers. Nothing here reaches the target's users.
function(rill_configure_target target)
  # Options are structs filled by designated initialisers, which leave most fields out on purpose.
  set(flags -Wall -Wextra -Wpedantic -Wcast-qual -Wformat=2 -Wimplicit-fallthrough -Wnon-virtual-dtor
            -Wold-style-cast -Woverloaded-virtual -Wundef -Wno-missing-field-initializers)

  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    list(APPEND flags -Wshadow=local -Wduplicated-cond -Wlogical-op)
    list(APPEND flags -Wno-stringop-overread -Wno-stringop-overflow)  # Fire inside Boost's small_vector, on a path that is never taken.
    if(RILL_SANITIZE)
      list(APPEND flags -Wno-maybe-uninitialized)  # Instrumentation defeats this analysis.
    endif()
  else()
    list(APPEND flags -Wshadow)
  endif()

  if(RILL_WERROR)
    list(APPEND flags -Werror)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--Werror=all-warnings>")
  endif()

  if(RILL_SANITIZE)
    list(APPEND flags -fsanitize=${RILL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PRIVATE -fsanitize=${RILL_SANITIZE})
  endif()

  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${flags}>")
endfunction()

# Precompiles the common standard headers, and any others given, for a target of many files. Parsing them is most of
# the time that a small file takes.
function(rill_precompile_headers target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <atomic> <chrono> <condition_variable> <filesystem> <functional> <memory> <mutex> <optional> <span>
    <string> <thread> <unordered_map> <variant> <vector> ${ARGN})
endfunction()

# Builds a target in C++20, which shows that the public headers need no more.
function(rill_build_as_a_user target)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20)
endfunction()

# Adds a test that runs `program`, with the arguments that follow, on that many ranks of one device.
function(rill_add_mpi_test name ranks device program)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${program}> ${ARGN})
  set(environment RILL_DEVICE=${device} "RILL_CACHE_DIR=${RILL_TEST_CACHE_DIR}" ${RILL_MPI_TEST_ENVIRONMENT})
  set_tests_properties(${name} PROPERTIES
    LABELS mpi_tests ENVIRONMENT "${environment}" SKIP_REGULAR_EXPRESSION "RILL_DEVICE is '[a-z]+', which is not there")
endfunction()

# Open MPI otherwise refuses root and more ranks than cores, and spends seconds on looking for networks.
set(RILL_MPI_TEST_ENVIRONMENT
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader HWLOC_COMPONENTS=-opencl)
