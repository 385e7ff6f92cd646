add_executable(rill-bench-mpi main.cpp halo.cpp remote.cpp weak.cpp)
rill_configure_target(rill-bench-mpi)
target_include_directories(rill-bench-mpi PRIVATE "${PROJECT_SOURCE_DIR}/examples")
target_link_libraries(rill-bench-mpi PRIVATE rill::mpi)
# The baseline rounds as Rill's kernels do, so that the results can be compared.
target_compile_options(rill-bench-mpi PRIVATE -ffp-contract=off)

if(RILL_BUILD_TESTS)
  rill_add_mpi_test(bench.smoke.mpi 2 cpu rill-bench-mpi weak 12 4)
endif()
