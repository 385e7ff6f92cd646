# rill::fiber is only a header, so it serves with whichever Boost the program has.
if(NOT TARGET Boost::fiber)
  find_package(boost_fiber CONFIG QUIET)
endif()
if(TARGET Boost::fiber AND NOT TARGET rill::fiber)
  add_library(rill_fiber INTERFACE)
  add_library(rill::fiber ALIAS rill_fiber)
  target_link_libraries(rill_fiber INTERFACE rill::rill Boost::fiber)
endif()
