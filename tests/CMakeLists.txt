find_package(GTest REQUIRED)
include(GoogleTest)

# tamis_add_tests(NAME [PREFIX text] SOURCES files... [LIBRARIES targets...]) builds bin/test_NAME.
function(tamis_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PREFIX" "SOURCES;LIBRARIES")
  add_executable(test_${name} ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE
    tamis::tamis GTest::gmock GTest::gtest_main ${arg_LIBRARIES})
  tamis_own_target(test_${name})
  gtest_discover_tests(test_${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 TEST_PREFIX "${arg_PREFIX}"
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

foreach(area emulator runtime formats sparse vector cpu plan conformance solvers multigrid dynamic c modules bench cli fuzz)
  add_subdirectory(${area})
endforeach()
if(TAMIS_MPI)
  add_subdirectory(mpi)
endif()

if(TAMIS_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  file(GLOB files CONFIGURE_DEPENDS python/test_*.py)
  foreach(file IN LISTS files)
    cmake_path(GET file STEM name)
    add_test(NAME Python.${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      COMMAND Python::Interpreter -B -m pytest -q -rfEs -p no:cacheprovider ${file})
    # That is pytest's status when a whole file is skipped.
    set_tests_properties(Python.${name} PROPERTIES SKIP_RETURN_CODE 5
      ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  endforeach()
endif()
