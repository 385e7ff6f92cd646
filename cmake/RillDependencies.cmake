# Finds the system's libraries, and sets RILL_EIGEN, RILL_DLPACK and RILL_FIBER.

# Prints whether an optional part is on, with the detail that fits: what was found, or why it is off.
function(rill_report part enabled detail_on detail_off)
  if(enabled)
    message(STATUS "Rill: ${part}: on (${detail_on})")
  else()
    message(STATUS "Rill: ${part}: off (${detail_off})")
  endif()
endfunction()

find_package(Threads REQUIRED)
find_package(TBB 2021 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS wave)
find_package(xxHash 0.8 MODULE REQUIRED)

if(RILL_BUILD_TESTS)
  find_package(GTest CONFIG REQUIRED)
endif()
if(RILL_BUILD_BENCH)
  find_package(nlohmann_json 3 CONFIG REQUIRED)
  find_package(CLI11 CONFIG REQUIRED)
endif()

find_package(Eigen3 CONFIG QUIET)
find_package(dlpack CONFIG QUIET)
find_package(boost_fiber ${Boost_VERSION} EXACT CONFIG QUIET)
set(RILL_FIBER ${boost_fiber_FOUND})
set(RILL_EIGEN ${Eigen3_FOUND})
set(RILL_DLPACK ${dlpack_FOUND})

rill_report("examples" "${RILL_BUILD_EXAMPLES}" "RILL_BUILD_EXAMPLES" "RILL_BUILD_EXAMPLES is OFF")
rill_report("tests" "${RILL_BUILD_TESTS}" "RILL_BUILD_TESTS" "RILL_BUILD_TESTS is OFF")
rill_report("benchmarks" "${RILL_BUILD_BENCH}" "RILL_BUILD_BENCH" "RILL_BUILD_BENCH is OFF")
rill_report("sanitizers" "${RILL_SANITIZE}" "${RILL_SANITIZE}" "RILL_SANITIZE is empty")
rill_report("Eigen" "${RILL_EIGEN}" "${Eigen3_VERSION}" "not found; install libeigen3-dev")
rill_report("DLPack" "${RILL_DLPACK}" "${dlpack_DIR}" "not found; install libdlpack-dev")
rill_report("Boost.Fiber" "${RILL_FIBER}" "${Boost_VERSION}" "not found; install libboost-fiber-dev")
