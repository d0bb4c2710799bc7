find_package(PNG REQUIRED)

# The page's style and script are compiled in, so that the command needs no file beside it.
file(READ page.css PAGE_CSS)
file(READ page.js PAGE_JS)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.css page.js)
configure_file(assets.hpp.in assets.hpp @ONLY)

add_library(tamis_report STATIC
  axis.cpp chart.cpp comparison.cpp side_times.cpp csv.cpp markup.cpp page.cpp plots.cpp
  tables.cpp matrix_table.cpp)
target_include_directories(tamis_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tamis_report PUBLIC tamis::bench PRIVATE fmt::fmt PNG::PNG)
tamis_own_target(tamis_report)
