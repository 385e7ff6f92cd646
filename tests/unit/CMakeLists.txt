file(GLOB sources CONFIGURE_DEPENDS *.cpp)
rill_add_test(unit_tests ${sources})
