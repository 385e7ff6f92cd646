rill_add_test(opencl_tests corners_test.cpp device_test.cpp file_test.cpp language_test.cpp refusal_test.cpp)
target_link_libraries(opencl_tests PRIVATE rill_test_support)

add_library(broken_icd MODULE broken_icd.cpp)
rill_configure_target(broken_icd)
target_link_libraries(broken_icd PRIVATE OpenCL::Headers)
target_compile_definitions(opencl_tests PRIVATE "RILL_BROKEN_ICD=\"$<TARGET_FILE_NAME:broken_icd>\"")
add_dependencies(opencl_tests broken_icd)
