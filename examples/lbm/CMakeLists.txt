add_executable(lbm main.cpp output.cpp)
rill_configure_target(lbm)
rill_build_as_a_user(lbm)
target_link_libraries(lbm PRIVATE rill::mpi PNG::PNG)

if(RILL_BUILD_TESTS)
  add_test(NAME Examples.lbm
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check.sh" "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} $<TARGET_FILE:lbm>)
  set_tests_properties(Examples.lbm PROPERTIES
    LABELS mpi_tests ENVIRONMENT "RILL_CACHE_DIR=${RILL_TEST_CACHE_DIR};${RILL_MPI_TEST_ENVIRONMENT}")
endif()
