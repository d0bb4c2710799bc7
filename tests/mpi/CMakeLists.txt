# The same tests run twice: on the CPU and the GPU, and with the GPU emulated.
add_library(mpi_tests OBJECT main.cpp failure_test.cpp matrix_test.cpp)
target_link_libraries(mpi_tests PUBLIC tamis::mpi GTest::gmock)
add_executable(test_mpi)
target_link_libraries(test_mpi PRIVATE mpi_tests)
add_executable(test_mpi_emulated)
target_link_libraries(test_mpi_emulated PRIVATE mpi_tests emulator)
foreach(target mpi_tests test_mpi test_mpi_emulated)
  tamis_own_target(${target})
endforeach()

set(open_mpi_settings
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1 OMP_NUM_THREADS=1)

# Every rank runs every test, so each count of ranks is one test to CTest.
function(tamis_test_on_ranks name ranks target)
  add_test(NAME ${name}
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${target}> ${ARGN}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${open_mpi_settings}" PROCESSORS ${ranks} TIMEOUT 600)
endfunction()

foreach(ranks 1 2 3 4)
  tamis_test_on_ranks(Mpi.Ranks${ranks} ${ranks} test_mpi)
endforeach()
tamis_test_on_ranks(Emulated.Mpi.Ranks3 3 test_mpi_emulated --gtest_filter=-*.Real*:Loading.*)

tamis_add_tests(mpi_command SOURCES command_test.cpp)
string(JOIN " " launcher env ${open_mpi_settings} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG})
target_compile_definitions(test_mpi_command PRIVATE TAMIS_MPI_LAUNCHER="${launcher}")
add_dependencies(test_mpi_command tamis_mpi_cli tamis_cli mpi_poisson)
