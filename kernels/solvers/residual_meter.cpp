#include "kernels/solvers/residual_meter.hpp"

#include <cmath>

#include "kernels/backend/run_pass.hpp"
#include "kernels/vector/noise.hpp"
#include "src/runtime/instantiate.hpp"

namespace tamis::detail {
namespace passes {

/// 0 for an empty row, so that only the plain norm speaks of it.
template <class V, int N>
TAMIS_HOST_DEVICE Pack<double, N> row_weights(const Pack<V, N>& sizes) {
  return Pack<double, N>::generate([&](int i) {
    const double size = real_part(sizes[i]);
    return size > 0x1p-1022 ? 1 / size : 0;
  });
}

/// sizes = the greater of |sizes| and |response|
template <class V>
struct MergeRowSizes : Pass<V> {
  using Sums = SafeSquares;
  const V* response;
  V* sizes;

  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, Sums& sums) const {
    const auto first = at.load(sizes);
    const auto second = at.load(response);
    const auto greater = At::Values::generate([&](int i) {
      return as<V>(greater_of(magnitude(widen(first[i])), magnitude(widen(second[i]))));
    });
    at.store(sizes, greater);
    sums.add(greater);
  }
};

/// r holds A x, and becomes b - A x.
template <class V>
struct TrueResidual : Pass<V> {
  struct Sums {
    NormSums b;
    NormSums r;
    SafeSquares x;
  };
  const V* sizes;
  const V* b;
  const V* x;
  V* r;

  TAMIS_HOST_DEVICE bool aligned() const { return all_aligned(b, x); }
  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, Sums& sums) const {
    const auto bs = at.load(b);
    const auto xs = at.load(x);
    const auto rs = bs - at.load(r);
    const auto weights = row_weights(at.load(sizes));
    at.store(r, rs);
    sums.b.add(bs, weights);
    sums.r.add(rs, weights);
    sums.x.add(xs);
  }
};

template <class V>
struct MeasureBothWays : Pass<V> {
  using Sums = NormSums;
  const V* sizes;
  const V* vector;

  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, Sums& sums) const {
    sums.add(at.load(vector), row_weights(at.load(sizes)));
  }
};

template <class V>
struct DropSolvedRows : Pass<V> {
  using Sums = SafeSquares;
  double negligible;
  const V* sizes;
  const V* b;
  V* r;

  TAMIS_HOST_DEVICE bool aligned() const { return all_aligned(b); }
  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, Sums& sums) const {
    const auto bs = at.load(b);
    const auto rs = at.load(r);
    const auto row_sizes = at.load(sizes);
    const auto left = At::Values::generate([&](int i) {
      const double solved_below = greater_of(negligible * real_part(row_sizes[i]),
                                             4 * epsilon<V> * magnitude(widen(bs[i])));
      return magnitude(widen(rs[i])) <= solved_below ? V{} : rs[i];
    });
    at.store(r, left);
    sums.add(left);
  }
};

}  // namespace passes

template <Scalar T, class Where>
void ResidualMeter<T, Where>::size_rows() {
  u64 first = space_.first_row();
  for (V* response : {row_sizes_, response_}) {
    space_.run_task(passes::FillWithNoise<V>{first, nullptr, probe_}, space_.size());
    space_.apply(probe_, response);
    first += space_.total_size();
  }
  matrix_size_ = space_.measure(passes::MergeRowSizes<V>{{}, response_, row_sizes_}).root();
}

template <Scalar T, class Where>
auto ResidualMeter<T, Where>::read(const V* b, const V* x, V* r) -> Reading {
  space_.apply(x, r);
  const auto sums = space_.measure(passes::TrueResidual<V>{{}, row_sizes_, b, x, r});
  const double x_norm = sums.x.root();  // A doesn't see Inf or NaN in its empty columns.
  return {sums.b.root(),
          std::isfinite(x_norm) ? sums.r.root() : Norms{NAN, NAN},
          {matrix_size_ * x_norm, std::sqrt(static_cast<double>(space_.total_size())) * x_norm}};
}

template <Scalar T, class Where>
Norms ResidualMeter<T, Where>::terms(const V* x) {
  space_.run_task(passes::FillWithNoise<V>{u64(space_.first_row()), x, probe_}, space_.size());
  space_.apply(probe_, response_);
  return space_.measure(passes::MeasureBothWays<V>{{}, row_sizes_, response_}).root();
}

template <Scalar T, class Where>
double ResidualMeter<T, Where>::drop_solved_rows(const V* b, double negligible, V* r) {
  return space_.measure(passes::DropSolvedRows<V>{{}, negligible, row_sizes_, b, r}).root();
}

#define TAMIS_INSTANTIATE(T) template class ResidualMeter<T, Side>;
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail
