file(GLOB sources CONFIGURE_DEPENDS *.cpp)
rill_add_test(unit_tests ${sources})
target_compile_definitions(unit_tests PRIVATE $<$<BOOL:${RILL_CUDA}>:RILL_CUDA>)
