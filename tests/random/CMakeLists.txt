file(GLOB sources CONFIGURE_DEPENDS *.cpp)
rill_add_test(random_tests ${sources})
target_link_libraries(random_tests PRIVATE rill_test_support)

add_test(NAME RandomPrograms.GiveTheSameInSequentialMode COMMAND random_tests)
set_tests_properties(RandomPrograms.GiveTheSameInSequentialMode PROPERTIES
  ENVIRONMENT "RILL_MODE=sequential;RILL_RANDOM_PROGRAMS=6;RILL_CACHE_DIR=${RILL_TEST_CACHE_DIR}")
