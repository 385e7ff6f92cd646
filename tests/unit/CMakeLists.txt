file(GLOB sources CONFIGURE_DEPENDS *.cpp)
rill_add_test(unit_tests ${sources})
target_link_libraries(unit_tests PRIVATE TBB::tbb)
# These loop over much data themselves.
target_compile_options(unit_tests PRIVATE -Og)
target_compile_definitions(unit_tests PRIVATE $<$<BOOL:${RILL_CUDA}>:RILL_CUDA>)
