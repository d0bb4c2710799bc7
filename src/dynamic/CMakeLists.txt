target_sources(tamis PRIVATE
  attempts.cpp automatic_solver.cpp open_matrix.cpp plan.cpp settings.cpp solver.cpp strategy.cpp)
