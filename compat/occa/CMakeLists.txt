# <occa.hpp>: one library, and a target for each version of OCCA's interface.

set(trees "${CMAKE_INSTALL_LIBDIR}/rill")

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_library(rill_occa SHARED ${sources})
add_library(rill::occa ALIAS rill_occa)
rill_configure_target(rill_occa)
target_link_libraries(rill_occa PRIVATE rill::rill)
target_compile_features(rill_occa INTERFACE cxx_std_17)
target_include_directories(rill_occa PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${trees}/occa2/include>")
target_compile_options(rill_occa PRIVATE -fno-semantic-interposition)
target_link_options(rill_occa PRIVATE LINKER:-Bsymbolic-functions)

# It finds Rill beside itself, also when it is loaded by a link in one of the trees below.
get_target_property(soversion rill SOVERSION)
set_target_properties(rill_occa PROPERTIES
  EXPORT_NAME occa VERSION ${PROJECT_VERSION} SOVERSION ${soversion} INSTALL_RPATH "$ORIGIN;$ORIGIN/../../..")

add_library(rill_occa1 INTERFACE)
add_library(rill::occa1 ALIAS rill_occa1)
target_link_libraries(rill_occa1 INTERFACE rill_occa)
target_compile_definitions(rill_occa1 INTERFACE RILL_OCCA_API=1)
set_target_properties(rill_occa1 PROPERTIES EXPORT_NAME occa1)

install(TARGETS rill_occa rill_occa1 EXPORT Rill)

# An OCCA_DIR for each version, for builds that say -I$OCCA_DIR/include -L$OCCA_DIR/lib -locca.
set(soname "librill_occa.so.${soversion}")
foreach(version 1 2)
  set(tree "${CMAKE_CURRENT_BINARY_DIR}/occa${version}")
  file(CONFIGURE OUTPUT "${tree}/include/occa/version.hpp" CONTENT
       "#pragma once\n\n#ifndef RILL_OCCA_API\n#define RILL_OCCA_API ${version}\n#endif\n")
  file(MAKE_DIRECTORY "${tree}/lib")
  file(CREATE_LINK "../../../${soname}" "${tree}/lib/${soname}" SYMBOLIC)
  file(CREATE_LINK "${soname}" "${tree}/lib/libocca.so" SYMBOLIC)
  install(DIRECTORY include DESTINATION "${trees}/occa${version}" PATTERN version.hpp EXCLUDE)
  install(DIRECTORY "${tree}" DESTINATION "${trees}")
endforeach()

if(RILL_BUILD_TESTS)
  add_subdirectory(tests)
endif()
