file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(rill_mpi SHARED ${sources})
add_library(rill::mpi ALIAS rill_mpi)
rill_configure_target(rill_mpi)
target_include_directories(rill_mpi PRIVATE ..)
target_link_libraries(rill_mpi PUBLIC rill::rill MPI::MPI_CXX PRIVATE Boost::headers fmt::fmt Threads::Threads)
# In a unity build, GCC takes the frames of coroutines for types declared in a header.
target_compile_options(rill_mpi PRIVATE -fno-semantic-interposition $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
target_link_options(rill_mpi PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete)

get_target_property(soversion rill SOVERSION)
set_target_properties(rill_mpi PROPERTIES
  EXPORT_NAME mpi VERSION ${PROJECT_VERSION} SOVERSION ${soversion} INSTALL_RPATH "$ORIGIN")

# An export of its own, so that a program with no MPI can still find Rill.
install(TARGETS rill_mpi EXPORT RillMpi)
install(EXPORT RillMpi NAMESPACE rill:: FILE RillMpiTargets.cmake DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/Rill")
