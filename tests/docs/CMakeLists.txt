# Compiles the C++ in the manual. given.hpp declares what its fragments leave out.
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/docs/*.md")
add_custom_command(OUTPUT manual.cpp DEPENDS extract.py ${pages}
  COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/extract.py" manual.cpp ${pages} VERBATIM)

add_library(manual_code OBJECT manual.cpp)
rill_configure_target(manual_code)
rill_build_as_a_user(manual_code)
set_target_properties(manual_code PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(manual_code PRIVATE .)
target_compile_options(manual_code PRIVATE -O0 -UNDEBUG -Wno-shadow -Wno-unused -Wno-conversion)
foreach(part IN ITEMS DLPACK EIGEN MPI NVCC)
  target_compile_definitions(manual_code PRIVATE RILL_${part}=$<BOOL:${RILL_${part}}>)
endforeach()
foreach(library IN ITEMS rill::occa rill::mpi dlpack::dlpack Eigen3::Eigen CUDA::toolkit)
  target_link_libraries(manual_code PRIVATE $<TARGET_NAME_IF_EXISTS:${library}>)
endforeach()
