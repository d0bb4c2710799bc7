target_sources(tamis PRIVATE ilut.cpp matching.cpp minimum_degree.cpp threshold_factors.cpp)
