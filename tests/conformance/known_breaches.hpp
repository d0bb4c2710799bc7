// The contracts that peers are known to break. docs/reference/kernels.md has the same table for
// users. A breach listed here is printed when seen; any other fails the test. Our own kernels have
// none.
#pragma once

#include <string_view>

namespace tamis::test {

struct KnownBreach {
  std::string_view kernel_prefix;
  std::string_view contract;
  std::string_view cause;
};

inline constexpr KnownBreach known_breaches[] = {
    {"cusparse-csr-alg1", "repeatability", "cuSPARSE doesn't promise it for this algorithm"},
    {"cusparse-coo-alg1", "repeatability", "cuSPARSE doesn't promise it for this algorithm"},
    {"cusparse-csr-alg1", "exact_values", "subnormal floats are flushed to zero"},
    {"cusparse-coo-alg1", "exact_values", "subnormal floats are flushed to zero"},
    {"cusparse-bsr", "padding", "the zeros that fill a block are multiplied by x"},
    {"cusparse-", "alignment", "a complex vector must be aligned to its whole size"},
};

}  // namespace tamis::test
