// A Chebyshev polynomial in D^-1 A: Saad, Iterative Methods for Sparse Linear Systems, 12.3.2.
#include <algorithm>
#include <cmath>
#include <memory>
#include <sstream>

#include "kernels/backend/run_pass.hpp"
#include "kernels/preconditioners/preconditioner.hpp"
#include "kernels/vector/noise.hpp"
#include "src/runtime/instantiate.hpp"

namespace tamis::detail {
namespace passes {

/// step = keep step + gain D^-1 (r - A z); z += step. The first has no `az`, and starts from z = 0.
template <class V>
struct ChebyshevStep : Pass<V> {
  RealPart<V> keep;
  RealPart<V> gain;
  Scaling<V> scaling;
  const V* r;
  const V* az;
  V* step;
  V* z;

  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, NoSums&) const {
    const bool started = az != nullptr;
    const auto zs = load_if(started, at, z);
    const auto steps = keep * load_if(started, at, step) +
                       gain * (scaling.load(at) * (at.load(r) - load_if(started, at, az)));
    at.store(step, steps);
    at.store(z, zs + steps);
  }
};

/// v = factor D^-1 w, and its norm.
template <class V>
struct PowerStep : Pass<V> {
  using Sums = SafeSquares;
  RealPart<V> factor;
  Scaling<V> scaling;
  const V* w;
  V* v;

  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, Sums& sums) const {
    const auto vs = factor * (scaling.load(at) * at.load(w));
    at.store(v, vs);
    sums.add(vs);
  }
};

}  // namespace passes

template <Scalar T, class Where>
struct ChebyshevPolynomial {
  using V = DeviceScalar<T>;
  using Real = RealOf<T>;

  VectorSpace<T, Where>& space;
  Chebyshev settings;
  BoundPreconditioner<T, Where> jacobi = bind_to(space, Jacobi{});
  V* step = space.new_vector();
  V* product = space.new_vector();
  double largest = 0;
  double smallest = 0;

  void update() {
    if (jacobi.update) jacobi.update({});
    largest = settings.largest > 0 ? settings.largest : 1.1 * estimate_largest_eigenvalue();
    smallest = settings.smallest > 0 ? std::min(settings.smallest, largest) : largest / 30;
  }

  /// The power method. It approaches from below, so its caller adds a margin.
  double estimate_largest_eigenvalue() {
    constexpr int steps = 20;
    space.run_task(passes::FillWithNoise<V>{u64(space.first_row()), nullptr, step}, space.size());
    double norm = std::sqrt(static_cast<double>(space.total_size()));
    for (int i = 0; i < steps && norm > 0; ++i) {
      space.apply(step, product);
      norm = space.measure(passes::PowerStep<V>{{}, Real(1 / norm), jacobi.scaling, product, step})
                 .root();
    }
    return norm;
  }

  void apply(const V* r, V* z) {
    const double centre = (largest + smallest) / 2;
    const double radius = (largest - smallest) / 2;
    const auto advance = [&](double keep, double gain, const V* az) {
      space.run(
          passes::ChebyshevStep<V>{{}, Real(keep), Real(gain), jacobi.scaling, r, az, step, z});
    };
    advance(0, 1 / centre, nullptr);
    double rho = radius / centre;
    for (int k = 0; k < settings.degree; ++k) {
      const double divisor = 2 * centre - radius * rho;
      space.apply(z, product);
      advance(rho * radius / divisor, 2 / divisor, product);
      rho = radius / divisor;
    }
  }
};

template <Scalar T, class Where>
BoundPreconditioner<T, Where> bind_to(VectorSpace<T, Where>& space, Chebyshev settings) {
  const auto [degree, largest, smallest] = settings;
  if (degree < 0 || !std::isfinite(largest + smallest) || largest < 0 || smallest < 0 ||
      (largest > 0 && smallest > largest)) {
    std::ostringstream message;
    message << "Chebyshev can't have degree " << degree << " and eigenvalues from " << smallest
            << " to " << largest;
    throw ArgumentError(message.str());
  }
  const std::shared_ptr<ChebyshevPolynomial<T, Where>> polynomial(
      new ChebyshevPolynomial<T, Where>{space, settings});
  BoundPreconditioner<T, Where> chebyshev;
  chebyshev.apply = OwnLaunches<T, Where>{[=](SpanOn<const T, Where> r, SpanOn<T, Where> z, Where) {
    polynomial->apply(device_pointer(r.data()), device_pointer(z.data()));
  }};
  chebyshev.update = [=](SpanOn<const T, Where>) { polynomial->update(); };
  chebyshev.capturable = chebyshev.reads_matrix = true;
  return chebyshev;
}

#define TAMIS_INSTANTIATE(T) \
  template BoundPreconditioner<T, Side> bind_to(VectorSpace<T, Side>&, Chebyshev);
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail
