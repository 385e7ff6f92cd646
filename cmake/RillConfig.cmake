include("${CMAKE_CURRENT_LIST_DIR}/RillTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/RillFiber.cmake")

# find_package(Rill COMPONENTS mpi) adds rill::mpi.
if("mpi" IN_LIST Rill_FIND_COMPONENTS)
  include(CMakeFindDependencyMacro)
  find_dependency(MPI 3 COMPONENTS CXX)
  include("${CMAKE_CURRENT_LIST_DIR}/RillMpiTargets.cmake")
endif()
