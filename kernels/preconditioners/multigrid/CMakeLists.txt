tamis_add_for_both_sides(multigrid_coarsening aggregate.cpp coarsen.cpp input.cpp members.cpp
  near_null.cpp weights.cpp)
tamis_add_for_both_sides(multigrid_levels coarsest.cpp cycle.cpp galerkin.cpp multigrid.cpp scaling.cpp)
