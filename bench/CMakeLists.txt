# Benchmarks run in the order of these files. Those on the CPU are last, as OpenMP's threads spin on after their work.
set(benchmarks
  launch/chains.cpp
  launch/dag.cpp
  launch/drift.cpp
  launch/irregular.cpp
  await/await.cpp
  between/between.cpp
  multigrid/multigrid.cpp
  launch/memory.cpp
  sweep/bandwidth.cpp
  sweep/layouts.cpp
  movement/movement.cpp
  cg/cg.cpp
  okl/okl_cpu.cpp
  launch/untuned.cpp
  launch/shapes.cpp
  branch_join/branch_join.cpp
  launch/cpu_chain.cpp)

add_executable(rill-bench
  ${benchmarks}
  main.cpp
  await/rill_sides.cpp
  branch_join/openmp_sides.cpp
  branch_join/rill_sides.cpp
  cg/rill_side.cpp
  harness/comparison.cpp
  harness/json_report.cpp
  harness/registry.cpp
  harness/row.cpp
  harness/table.cpp
  harness/trial.cpp
  harness/values.cpp
  movement/rill_sides.cpp
  multigrid/rill_side.cpp
  program/contest.cpp
  program/host_sides.cpp
  program/occa_side.cpp
  program/rill_sides.cpp
  sweep/host_array_side.cpp
  sweep/pattern.cpp
  sweep/sweep.cpp)
rill_configure_target(rill-bench)
rill_precompile_headers(rill-bench)
target_include_directories(rill-bench PRIVATE .)
target_link_libraries(rill-bench PRIVATE
  rill::rill rill::occa $<TARGET_NAME_IF_EXISTS:rill::fiber> CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)

if(RILL_EIGEN AND RILL_DLPACK)
  target_sources(rill-bench PRIVATE interop/interop.cpp)
  target_link_libraries(rill-bench PRIVATE Eigen3::Eigen dlpack::dlpack)
  # Eigen would include <omp.h>, which a linter beside the compiler cannot find. Nothing that is timed uses its threads.
  target_compile_definitions(rill-bench PRIVATE EIGEN_DONT_PARALLELIZE)
endif()

add_executable(rill-bench-build occa/first_result.cpp)
rill_configure_target(rill-bench-build)
target_link_libraries(rill-bench-build PRIVATE rill::occa)

set(with_openmp OFF)
if(RILL_SANITIZE MATCHES "thread")
  set(openmp_gap "ThreadSanitizer cannot see its barriers")
else()
  find_package(OpenMP QUIET COMPONENTS CXX)
  set(with_openmp ${OpenMP_CXX_FOUND})
  set(openmp_gap "the compiler has no OpenMP")
endif()
if(with_openmp)
  target_link_libraries(rill-bench PRIVATE OpenMP::OpenMP_CXX)
endif()
rill_report("OpenMP baseline" "${with_openmp}" "${OpenMP_CXX_FLAGS}" "${openmp_gap}")

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  target_sources(rill-bench PRIVATE opencl/sides.cpp)
  target_link_libraries(rill-bench PRIVATE OpenCL::OpenCL)
  target_compile_definitions(rill-bench PRIVATE
    CL_HPP_ENABLE_EXCEPTIONS CL_HPP_TARGET_OPENCL_VERSION=120 CL_HPP_MINIMUM_OPENCL_VERSION=120)
  find_library(RILL_CLBLAST clblast)
  if(RILL_CLBLAST)
    target_link_libraries(rill-bench PRIVATE "${RILL_CLBLAST}")
  endif()
  target_compile_definitions(rill-bench PRIVATE RILL_BENCH_CLBLAST=$<BOOL:${RILL_CLBLAST}>)
  rill_report("CLBlast baseline" "${RILL_CLBLAST}" "${RILL_CLBLAST}" "not found; install libclblast-dev")
else()
  target_sources(rill-bench PRIVATE opencl/absent.cpp)
endif()
rill_report("OpenCL baseline" "${OpenCL_FOUND}" "${OpenCL_LIBRARY}" "not found; install ocl-icd-opencl-dev")

set(with_cudastf OFF)
if(RILL_NVCC)
  add_library(rill_bench_cuda STATIC
    branch_join/cuda_sides.cu
    cg/cublas_side.cu
    gpu/select.cu
    movement/cuda_sides.cu
    multigrid/cuda_sides.cu
    program/cuda_kernels.cu
    program/cuda_sides.cu
    sweep/cuda_array_sides.cu
    sweep/cuda_sides.cu)
  rill_configure_target(rill_bench_cuda)
  set_target_properties(rill_bench_cuda rill-bench PROPERTIES CUDA_RUNTIME_LIBRARY None)
  set_target_properties(rill_bench_cuda PROPERTIES UNITY_BUILD OFF CUDA_STANDARD 17)
  target_include_directories(rill_bench_cuda PRIVATE .)
  target_compile_definitions(rill_bench_cuda PRIVATE RILL_BENCH_CUDA=1)
  target_compile_options(rill_bench_cuda PRIVATE --extended-lambda --expt-relaxed-constexpr)
  target_link_libraries(rill_bench_cuda PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
  target_sources(rill-bench PRIVATE await/cuda_sides.cpp between/cuda_side.cpp program/native_side.cpp)
  target_link_libraries(rill-bench PRIVATE rill_bench_cuda CUDA::cudart_static)

  find_path(RILL_CUDASTF_INCLUDE_DIR cuda/experimental/stf.cuh PATH_SUFFIXES cccl DOC "CCCL's headers, with CUDASTF")
  if(RILL_CUDASTF_INCLUDE_DIR)
    set(with_cudastf ON)
    target_sources(rill_bench_cuda PRIVATE program/cudastf_side.cu gpu/driver_forwarding.cu)
    # Not a system folder, so that it comes before the toolkit's own CCCL, whose version differs.
    set_source_files_properties(program/cudastf_side.cu PROPERTIES INCLUDE_DIRECTORIES "${RILL_CUDASTF_INCLUDE_DIR}")
  endif()
  rill_report("CUDASTF baseline" "${with_cudastf}" "headers in ${RILL_CUDASTF_INCLUDE_DIR}"
              "not found; set RILL_CUDASTF_INCLUDE_DIR to the folder that holds cuda/experimental/stf.cuh")
endif()
target_compile_definitions(rill-bench PRIVATE
  RILL_BENCH_FIBER=$<BOOL:${RILL_FIBER}> RILL_BENCH_CUDA=$<BOOL:${RILL_NVCC}> RILL_BENCH_CUDASTF=$<BOOL:${with_cudastf}>)

if(RILL_MPI)
  add_subdirectory(mpi)
endif()

if(RILL_BUILD_TESTS)
  foreach(device IN ITEMS cpu sim)
    add_test(NAME bench.smoke.${device}
      COMMAND rill-bench --device ${device} --elements 100 --kernels 64 --launches 1280 --warmup 2 --repeats 3
              --quiet 0.02 --json smoke-${device}.json
              --case bool/any,i8/axpy,f32/argmin,c64/dot,f32/transposed-copy,f32/sum0-Nx3,f32/scatter-add)
    set_tests_properties(bench.smoke.${device} PROPERTIES
      TIMEOUT 120
      ENVIRONMENT "RILL_CACHE_DIR=${RILL_TEST_CACHE_DIR};OMP_NUM_THREADS=2")
  endforeach()
endif()
