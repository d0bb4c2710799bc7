target_sources(tamis PRIVATE backend/cpu/algorithms.cpp)
if(TAMIS_HAS_CUDA)
  target_sources(tamis PRIVATE backend/gpu/algorithms.cu)
endif()

tamis_add_for_both_sides(sparse sparse/assemble.cpp sparse/cluster.cpp sparse/diagonal.cpp sparse/gather_sum.cpp
  sparse/index_base.cpp sparse/reorder.cpp sparse/traits.cpp sparse/validate.cpp)
tamis_add_for_both_sides(preconditioners preconditioners/block_jacobi.cpp
  preconditioners/chebyshev.cpp preconditioners/jacobi.cpp)
tamis_add_for_both_sides(triangular sparse/colour.cpp sparse/levels.cpp sparse/sweep.cpp
  sparse/triangular.cpp preconditioners/factorisation.cpp preconditioners/ilu.cpp)
tamis_add_for_both_sides(sparse_algebra sparse/add.cpp sparse/canonical.cpp sparse/multiply.cpp)
target_sources(tamis PRIVATE sparse/product/cpu_pattern.cpp)
tamis_add_kernels(sparse_product sparse/product/gpu_pattern.cu)
tamis_add_for_both_sides(solvers solvers/bicgstab.cpp solvers/cg.cpp solvers/gmres.cpp
  solvers/iteration.cpp solvers/residual_meter.cpp)
tamis_add_with_cuda(solvers/persistent/subdomains.cu)
tamis_add_for_both_sides(least_residual solvers/least_squares_meter.cpp solvers/lsmr.cpp
  solvers/minres.cpp)

foreach(family vector preconditioners/multigrid spmv/plan spmv/classic modules)
  add_subdirectory(${family})
endforeach()
