# The suite is three programs, so that each can be built and run without the others.
set(maths_tests eigen indexing layout maths_function operator promotion reduction reduction_layout sequence)
set(thread_tests future host_function thread)
list(TRANSFORM maths_tests APPEND _test.cpp)
list(TRANSFORM thread_tests APPEND _test.cpp)
file(GLOB conformance_tests CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
list(REMOVE_ITEM conformance_tests ${maths_tests} ${thread_tests})
foreach(program IN ITEMS conformance_tests maths_tests thread_tests)
  rill_add_test(${program} ${${program}})
  target_link_libraries(${program} PRIVATE rill_test_support)
  target_precompile_headers(${program} PRIVATE <future> <rill/rill.hpp>)
  rill_build_as_a_user(${program})
endforeach()
target_compile_definitions(maths_tests PRIVATE RILL_EIGEN=$<BOOL:${RILL_EIGEN}>)
target_link_libraries(maths_tests PRIVATE $<TARGET_NAME_IF_EXISTS:Eigen3::Eigen>)

# A kernel sees the RILL_SHARED blocks of its own translation unit.
set_source_files_properties(shared_code_test.cpp twin.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The tests of an optional library are skipped without it. The peer of the DLPack tests calls the CUDA driver itself.
target_compile_definitions(conformance_tests PRIVATE
  RILL_DLPACK=$<BOOL:${RILL_DLPACK}> RILL_CUDA=$<BOOL:${RILL_CUDA}>
  RILL_FIBER=$<BOOL:${RILL_FIBER}> RILL_NVCC=$<BOOL:${RILL_NVCC}>)
target_link_libraries(conformance_tests PRIVATE
  $<TARGET_NAME_IF_EXISTS:dlpack::dlpack> $<TARGET_NAME_IF_EXISTS:rill::fiber>
  rill_cuda_headers ${CMAKE_DL_LIBS})
if(RILL_NVCC)
  add_library(conformance_kernels STATIC nvcc_kernels.cu)
  set_target_properties(conformance_kernels conformance_tests PROPERTIES CUDA_RUNTIME_LIBRARY None)
  set_target_properties(conformance_kernels PROPERTIES UNITY_BUILD OFF)
  target_link_libraries(conformance_tests PRIVATE conformance_kernels CUDA::cudart_static)
endif()

# The suite starts these, and looks for them in its own folder.
foreach(child first_program scenarios)
  add_executable(conformance_${child} child/${child}.cpp)
  rill_configure_target(conformance_${child})
  rill_build_as_a_user(conformance_${child})
  target_include_directories(conformance_${child} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(conformance_${child} PRIVATE rill::rill rill_sanitizer_defaults Threads::Threads)
  target_compile_options(conformance_${child} PRIVATE -O0)
  add_dependencies(conformance_tests conformance_${child})
endforeach()
