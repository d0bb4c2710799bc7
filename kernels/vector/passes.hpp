// The public vector operations, as passes.
#pragma once

#include "kernels/backend/pass.hpp"

namespace tamis::detail::passes {

/// One of a complex or a real number in memory, or neither, which counts as 1.
template <class V>
struct Stored {
  const V* value = nullptr;
  const RealPart<V>* real = nullptr;

  TAMIS_HOST_DEVICE bool exists() const { return value != nullptr || real != nullptr; }
  TAMIS_HOST_DEVICE Wide<V> read() const {
    return value != nullptr ? widen(*value) : as<Wide<V>>(*real);
  }
};

template <class V>
struct Ratio {
  V factor;
  Stored<V> numerator{};
  Stored<V> denominator{};

  TAMIS_HOST_DEVICE void evaluate() {
    if (!numerator.exists() && !denominator.exists()) return;
    Wide<V> ratio = numerator.exists() ? numerator.read() : as<Wide<V>>(1.0);
    if (denominator.exists()) ratio = ratio / denominator.read();
    factor = as<V>(widen(factor) * ratio);
  }
};

/// y = a x + b y
template <class V>
struct Axpby : Pass<V> {
  Ratio<V> a;
  const V* x;
  Ratio<V> b;
  V* y;

  TAMIS_HOST_DEVICE bool aligned() const { return all_aligned(x, y); }
  TAMIS_HOST_DEVICE bool start() {
    a.evaluate();
    b.evaluate();
    return true;
  }
  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, NoSums&) const {
    const auto xs = load_if(a.factor != V{}, at, x);
    const auto ys = load_if(b.factor != V{}, at, y);
    at.store(y, a.factor * xs + b.factor * ys);
  }
};

template <class V>
struct MultiplyElements : Pass<V> {
  const V* x;
  const V* y;
  V* out;

  TAMIS_HOST_DEVICE bool aligned() const { return all_aligned(x, y, out); }
  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, NoSums&) const {
    at.store(out, at.load(x) * at.load(y));
  }
};

template <class V>
struct Dot : Pass<V> {
  using Sums = Wide<V>;
  const V* x;
  const V* y;
  V* result;

  TAMIS_HOST_DEVICE bool aligned() const { return all_aligned(x, y); }
  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, Sums& sum) const {
    sum += dot(at.load(x), at.load(y));
  }
  TAMIS_HOST_DEVICE void finish(Sums total) const { *result = as<V>(total); }
};

template <class V>
struct TwoNorm : Pass<V> {
  using Sums = SafeSquares;
  const V* x;
  RealPart<V>* result;

  TAMIS_HOST_DEVICE bool aligned() const { return all_aligned(x); }
  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, Sums& sums) const {
    sums.add(at.load(x));
  }
  TAMIS_HOST_DEVICE void finish(Sums totals) const { *result = as<RealPart<V>>(totals.root()); }
};

/// The sum or the greatest of the elements' magnitudes.
template <class V>
struct Magnitudes : Pass<V> {
  using Sums = double;
  const V* x;
  bool greatest;
  RealPart<V>* result;

  TAMIS_HOST_DEVICE bool aligned() const { return all_aligned(x); }
  TAMIS_HOST_DEVICE double combine(double a, double b) const {
    return greatest ? greater_of(a, b) : a + b;
  }
  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, Sums& sum) const {
    const auto xs = at.load(x);
    double local = 0;
    for (const V value : xs.values) local = combine(local, magnitude(widen(value)));
    sum = combine(sum, local);
  }
  TAMIS_HOST_DEVICE void finish(Sums total) const { *result = as<RealPart<V>>(total); }
};

}  // namespace tamis::detail::passes
