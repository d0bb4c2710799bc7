target_sources(tamis PRIVATE least_squares.cpp messages.cpp solver.cpp stopping_criterion.cpp)

find_package(Eigen3 QUIET NO_MODULE) # No request for a version matches both 3.4 and 5.
if(Eigen3_FOUND AND Eigen3_VERSION VERSION_GREATER_EQUAL 3.4)
  add_library(tamis_eigen INTERFACE)
  add_library(tamis::eigen ALIAS tamis_eigen)
  target_link_libraries(tamis_eigen INTERFACE tamis::tamis Eigen3::Eigen)
endif()
