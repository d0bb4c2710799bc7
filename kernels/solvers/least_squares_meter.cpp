#include "kernels/solvers/least_squares_meter.hpp"

#include "kernels/backend/run_pass.hpp"
#include "kernels/vector/noise.hpp"
#include "kernels/vector/passes.hpp"
#include "src/runtime/instantiate.hpp"

namespace tamis::detail {
namespace passes {

/// Gathers the root mean square of the responses, and turns that into its inverse at the last.
template <class V>
struct GatherWeights {
  static constexpr int samples = 8;
  int sample;
  const V* response;
  V* weights;

  TAMIS_HOST_DEVICE void operator()(std::int64_t i) const {
    const double before = sample > 0 ? real_part(weights[i]) : 0;
    const double size =
        std::hypot(before, magnitude(widen(response[i])) / std::sqrt(1.0 * samples));
    weights[i] = as<V>(sample + 1 < samples ? size : size > 0 ? 1 / size : 0);
  }
};

/// Of a vector as it is, and multiplied or divided by weights.
template <class V>
struct WeighedNorms : Pass<V> {
  using Sums = NormSums;
  const V* vector;
  const V* weights;
  bool divides;

  TAMIS_HOST_DEVICE bool aligned() const { return all_aligned(vector); }
  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, Sums& sums) const {
    add(at.load(vector), at.load(weights), sums);
  }
  template <int N>
  TAMIS_HOST_DEVICE void add(const Pack<V, N>& values, const Pack<V, N>& by, Sums& sums) const {
    const auto factors = Pack<double, N>::generate([&](int i) {
      const double weight = real_part(by[i]);
      return divides && weight != 0 ? 1 / weight : weight;
    });
    sums.add(values, factors);
  }
};

}  // namespace passes

template <Scalar T, class Where>
void LeastSquaresMeter<T, Where>::weigh_rows_and_columns() {
  using Gather = passes::GatherWeights<V>;
  auto& rows = a_.rows;
  auto& columns = a_.columns;
  for (int sample = 0; sample < Gather::samples; ++sample) {
    const u64 first = sample * (rows.size() + columns.size());
    columns.run_task(passes::FillWithNoise<V>{first, nullptr, a_.in_columns}, columns.size());
    a_.apply(a_.in_columns, a_.in_rows);
    rows.run_task(Gather{sample, a_.in_rows, row_weights_}, rows.size());
    if (sample + 1 == Gather::samples) {
      const Norms response = norm_in_rows(a_.in_rows);
      average_row_ = response.plain / response.scaled;
    }
    rows.run_task(passes::FillWithNoise<V>{first, nullptr, a_.in_rows}, rows.size());
    a_.apply_adjoint(a_.in_rows, a_.in_columns);
    columns.run_task(Gather{sample, a_.in_columns, a_.column_weights}, columns.size());
  }
}

template <Scalar T, class Where, class V>
Norms weighed_norms(VectorSpace<T, Where>& space, const V* vector, const V* weights, bool divides) {
  return space.measure(passes::WeighedNorms<V>{{}, vector, weights, divides}).root();
}

template <Scalar T, class Where>
Norms LeastSquaresMeter<T, Where>::norm_in_rows(const V* vector) {
  return weighed_norms(a_.rows, vector, row_weights_, false);
}

template <Scalar T, class Where>
auto LeastSquaresMeter<T, Where>::read(const V* b, const V* x) -> Reading {
  V* r = a_.in_rows;
  a_.apply(x, r);
  a_.rows.run(passes::Axpby<V>{{}, {as<V>(1.0)}, b, {as<V>(-1.0)}, r});
  const Norms of_x = weighed_norms(a_.columns, x, a_.column_weights, true);
  const Norms of_r = norm_in_rows(r);
  const double scale = normalizer<V>(of_r.plain);
  a_.rows.run(passes::Axpby<V>{{}, {V{}}, r, {as<V>(scale)}, r});
  a_.apply_adjoint(r, a_.in_columns);
  const double along = weighed_norms(a_.columns, a_.in_columns, a_.column_weights, false).scaled;
  return {std::isfinite(of_x.plain) ? of_r : Norms{NAN, NAN},
          of_r.plain > 0 ? along / (scale * of_r.plain) : 0, of_x.scaled, scale,
          average_row_ * (of_r.scaled / of_r.plain)};
}

#define TAMIS_INSTANTIATE(T) template class LeastSquaresMeter<T, Side>;
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail
