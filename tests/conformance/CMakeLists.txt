# Array maths is a program of its own, since it takes as long to compile as the rest.
set(maths eigen indexing layout maths_function operator promotion reduction reduction_layout sequence)
list(TRANSFORM maths APPEND _test.cpp)
rill_add_test(maths_tests ${maths})
target_compile_definitions(maths_tests PRIVATE RILL_EIGEN=$<BOOL:${RILL_EIGEN}>)
target_link_libraries(maths_tests PRIVATE rill_test_support $<TARGET_NAME_IF_EXISTS:Eigen3::Eigen>)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
list(REMOVE_ITEM sources ${maths})
rill_add_test(conformance_tests ${sources})
target_link_libraries(conformance_tests PRIVATE rill_test_support)
foreach(program conformance_tests maths_tests)
  target_precompile_headers(${program} PRIVATE <future> <rill/rill.hpp>)
endforeach()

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
  target_include_directories(conformance_${child} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(conformance_${child} PRIVATE rill::rill rill_sanitizer_defaults Threads::Threads)
  target_compile_options(conformance_${child} PRIVATE -O0)
  add_dependencies(conformance_tests conformance_${child})
endforeach()
