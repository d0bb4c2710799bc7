// A x by the textbook loop, which the library's products are checked against.
#pragma once

#include <vector>

#include "tamis/csr.hpp"

namespace tamis::test {

template <class T>
std::vector<T> plain_product(const Csr<T>& a, const std::vector<T>& x) {
  std::vector<T> y(a.rows);
  for (int row = 0; row < a.rows; ++row) {
    for (int e = a.row_offsets[row]; e < a.row_offsets[row + 1]; ++e) {
      y[row] += a.values[e] * x[a.columns[e]];
    }
  }
  return y;
}

}  // namespace tamis::test
