file(GLOB sources CONFIGURE_DEPENDS *.cpp)
rill_add_test(random_tests ${sources})
target_link_libraries(random_tests PRIVATE rill_test_support)

# The suite starts this, and looks for it in its own folder.
add_executable(random_float_programs child/float_programs.cpp)
rill_configure_target(random_float_programs)
rill_build_as_a_user(random_float_programs)
target_link_libraries(random_float_programs PRIVATE rill::rill rill_sanitizer_defaults)
target_compile_options(random_float_programs PRIVATE -O0)
add_dependencies(random_tests random_float_programs)

add_test(NAME RandomPrograms.GiveTheSameInSequentialMode COMMAND random_tests --gtest_filter=-*opencl)
set_tests_properties(RandomPrograms.GiveTheSameInSequentialMode PROPERTIES
  ENVIRONMENT "RILL_MODE=sequential;RILL_RANDOM_PROGRAMS=6;RILL_CACHE_DIR=${RILL_TEST_CACHE_DIR}")
