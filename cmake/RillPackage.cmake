# Makes the target `rill` a product: its version, and the packages for find_package(Rill), pkg-config and CPack.
# The library is shared and all of its dependencies are private. Only rill::fiber and rill::mpi have one to find.

include(CMakePackageConfigHelpers)

# Before 1.0, each minor version may break the interface.
set_target_properties(rill PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
write_basic_package_version_file("${PROJECT_BINARY_DIR}/RillConfigVersion.cmake" COMPATIBILITY SameMinorVersion)
# The public headers keep to C++20, the latest that nvcc takes.
target_compile_features(rill PUBLIC cxx_std_20)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Rill")
install(TARGETS rill EXPORT Rill INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/rill" TYPE INCLUDE)
install(EXPORT Rill NAMESPACE rill:: FILE RillTargets.cmake DESTINATION "${package_dir}")
install(FILES "${CMAKE_CURRENT_LIST_DIR}/RillConfig.cmake" "${CMAKE_CURRENT_LIST_DIR}/RillFiber.cmake"
              "${PROJECT_BINARY_DIR}/RillConfigVersion.cmake" DESTINATION "${package_dir}")
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" TYPE DOC)
include(RillFiber)

cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" OUTPUT_VARIABLE prefix_from_pc)
configure_file("${CMAKE_CURRENT_LIST_DIR}/rill.pc.in" rill.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/rill.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME "rill-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
