include("${CMAKE_CURRENT_LIST_DIR}/RillTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/RillFiber.cmake")
