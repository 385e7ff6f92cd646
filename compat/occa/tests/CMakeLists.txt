# A program of the older version and the older language, in the same process as the tests of the newer.
add_library(rill_occa1_client OBJECT version_1.cpp)
rill_configure_target(rill_occa1_client)
target_link_libraries(rill_occa1_client PRIVATE rill::occa1)
target_compile_options(rill_occa1_client PRIVATE -O0 -Wshadow)
set_target_properties(rill_occa1_client PROPERTIES CXX_STANDARD 17)

rill_add_test(rill_occa_tests json_test.cpp kernel_test.cpp memory_test.cpp)
target_link_libraries(rill_occa_tests PRIVATE rill::occa rill_occa1_client)
