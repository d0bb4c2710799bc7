// A vector's 2-norm as it is, and with each element multiplied by a weight.
#pragma once

#include "kernels/backend/arithmetic.hpp"

namespace tamis::detail {

struct Norms {
  double plain = 0;
  double scaled = 0;
};

/// The sums of a pass that measures both.
struct NormSums {
  SafeSquares plain;
  SafeSquares scaled;

  template <class V, int N>
  TAMIS_HOST_DEVICE void add(const Pack<V, N>& values, const Pack<double, N>& weights) {
    plain.add(values);
    scaled.add(Pack<Wide<V>, N>::generate([&](int i) { return weights[i] * widen(values[i]); }));
  }
  Norms root() const { return {plain.root(), scaled.root()}; }
};

}  // namespace tamis::detail
