target_sources(tamis PRIVATE
  attempts.cpp automatic_solver.cpp home.cpp iterate.cpp matrix.cpp open_matrix.cpp plan.cpp
  preconditioner.cpp settings.cpp solver.cpp strategy.cpp)
