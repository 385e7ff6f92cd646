rill_add_test(okl_tests call_test.cpp file_test.cpp fuzz_test.cpp language_test.cpp rule_test.cpp tool_test.cpp
              fuzz_target.cpp thread_model.cpp)
target_link_libraries(okl_tests PRIVATE rill_test_support)
target_compile_definitions(okl_tests PRIVATE "RILL_OKL_SAMPLES=\"${CMAKE_CURRENT_SOURCE_DIR}/samples\""
                           RILL_CUDA=$<BOOL:${RILL_CUDA}> RILL_TOOL=$<BOOL:${RILL_BUILD_TOOL}>)
if(RILL_BUILD_TOOL)
  add_dependencies(okl_tests rill_tool)
endif()
