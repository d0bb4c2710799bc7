add_library(tamis_mpi
  agreement.cpp communicator.cpp distributed.cpp halo.cpp load.cpp partition.cpp
  preconditioners.cpp split_columns.cpp)
add_library(tamis::mpi ALIAS tamis_mpi)
target_link_libraries(tamis_mpi PUBLIC tamis::tamis MPI::MPI_CXX PRIVATE fmt::fmt)
tamis_own_target(tamis_mpi)
