// GMRES, preconditioned on the right. Step j extends the basis v[0..j] by w = A M v[j].
//
// Gram-Schmidt done twice would subtract V h with h = (2 I - V^H V) V^H w. V^H V is kept, and its
// new column is summed beside V^H w, so that h comes from one reading of the basis and one
// reduction. The subtraction is the only other reading.
//
// The flexible form keeps each M v[j], and combines those, so M needn't be the same each time.
#include <algorithm>
#include <string>

#include "kernels/backend/run_pass.hpp"
#include "kernels/solvers/iteration.hpp"
#include "src/runtime/hash.hpp"

namespace tamis::detail {
namespace passes {

template <class V>
struct GmresState {
  /// Of one basis vector.
  struct Dots {
    Wide<V> with_w;
    Wide<V> with_newest;
  };
  struct Rotation {
    Wide<V> cosine;
    double sine;
    Wide<V> reach;  ///< the sum of a column of the triangle's inverse, with random signs
  };
  struct Scalars {
    double newest_norm;     ///< of the last basis vector, before it is normalised
    double largest_column;  ///< of the Hessenberg matrix
  };

  Progress* progress;
  Scalars* scalars;
  V* basis;
  std::int64_t basis_stride;
  Dots* dots;
  V* weights;           ///< of the basis vectors, in the next combination of them
  Wide<V>* gram;        ///< V^H V, as an upper triangle
  Wide<V>* triangle;    ///< the Hessenberg matrix after the rotations
  Rotation* rotations;  ///< one for each column
  Wide<V>* rhs;         ///< |r| e1 after the rotations

  TAMIS_HOST_DEVICE V* vector(std::int64_t k) const { return basis + k * basis_stride; }
  /// Where a column starts in a packed upper triangle.
  TAMIS_HOST_DEVICE static std::int64_t column(std::int64_t j) { return j * (j + 1) / 2; }

  /// The first `count` basis vectors, times their weights.
  template <class At>
  TAMIS_HOST_DEVICE auto combination(At at, std::int64_t count) const {
    typename At::Values sum{};
    std::int64_t k = 0;
    TAMIS_NO_UNROLL
    for (; k + 4 <= count; k += 4) {
      const auto term = [&](int i) { return weights[k + i] * at.load(vector(k + i)); };
      sum = sum + sum_of<4>(term);
    }
    TAMIS_NO_UNROLL
    for (; k < count; ++k) sum = sum + weights[k] * at.load(vector(k));
    return sum;
  }
};

template <class V>
struct GmresOpen {
  GmresState<V> state;

  TAMIS_HOST_DEVICE void operator()(std::int64_t) const {
    *state.scalars = {state.progress->residual, 0};
    state.rhs[0] = as<Wide<V>>(state.progress->residual);
  }
};

/// v[j] /= |v[j]|, and z = M v[j] if the preconditioner is fused.
template <class V>
struct GmresNormalize : Pass<V> {
  GmresState<V> state;
  int j;
  Scaling<V> scaling;
  V* z;
  RealPart<V> factor = 0;

  TAMIS_HOST_DEVICE bool start() {
    factor = as<RealPart<V>>(1 / state.scalars->newest_norm);
    return state.progress->running();
  }
  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, NoSums&) const {
    const auto factors = scaling.load(at);
    const auto vs = factor * at.load(state.vector(j));
    if (scaling.exists()) at.store(z, factors * vs);
    at.store(state.vector(j), vs);
  }
};

/// The dots of as many basis vectors from `first` as fit a thread's registers.
template <class V>
struct GmresProject : Pass<V> {
  using Dots = GmresState<V>::Dots;
  static constexpr int group = max_sums * sizeof(double) / sizeof(Dots);
  struct Sums {
    Dots of[group];
  };
  GmresState<V> state;
  int j;
  int first;

  TAMIS_HOST_DEVICE bool start() const { return state.progress->running(); }
  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, Sums& sums) const {
    const auto ws = at.load(state.vector(j + 1));
    const auto newest = at.load(state.vector(j));
    typename At::Values vs[group];
    for (int k = 0; k < group; ++k) vs[k] = at.load(state.vector(first + k < j ? first + k : j));
    for (int k = 0; k < group; ++k) {
      sums.of[k].with_w += dot(vs[k], ws);
      sums.of[k].with_newest += dot(vs[k], newest);
    }
  }
  TAMIS_HOST_DEVICE void finish(const Sums& totals) const {
    for (int k = 0; k < group; ++k) {
      if (first + k <= j) state.dots[first + k] = totals.of[k];
    }
  }
};

/// h = (2 I - V^H V) V^H w, an index for each of its j + 1 elements.
template <class V>
struct GmresWeights {
  GmresState<V> state;
  int j;

  TAMIS_HOST_DEVICE void operator()(std::int64_t i) const {
    if (!state.progress->running()) return;
    const auto upper = [&](std::int64_t row, std::int64_t col) {
      return col == j ? state.dots[row].with_newest : state.gram[state.column(col) + row];
    };
    Wide<V> h = 2.0 * state.dots[i].with_w;
    for (int k = 0; k <= j; ++k) {
      h = h - (i <= k ? upper(i, k) : conjugate(upper(k, i))) * state.dots[k].with_w;
    }
    state.weights[i] = as<V>(h);
    state.gram[state.column(j) + i] = state.dots[i].with_newest;
  }
};

/// w -= V h. Then (h, |w|) is a new column, which rotations bring into the triangle.
template <class V>
struct GmresSubtract : Pass<V> {
  using Sums = double;
  static constexpr bool backwards = true;
  GmresState<V> state;
  int j;

  TAMIS_HOST_DEVICE bool start() const { return state.progress->running(); }
  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, Sums& ww) const {
    const auto ws = at.load(state.vector(j + 1)) - state.combination(at, j + 1);
    at.store(state.vector(j + 1), ws);
    ww += squared_norm(ws);
  }

  TAMIS_HOST_DEVICE void finish(Sums ww) const {
    Wide<V>* const column = state.triangle + state.column(j);
    Wide<V> last = widen(state.weights[0]);
    double column_squares = ww + squared(last);
    Wide<V> reach = as<Wide<V>>((hash(j) & 1) != 0 ? 1.0 : -1.0);
    for (int k = 0; k < j; ++k) {
      const auto [cosine, sine, reach_before] = state.rotations[k];
      const Wide<V> below = widen(state.weights[k + 1]);
      column_squares += squared(below);
      const Wide<V> entry = conjugate(cosine) * last + sine * below;
      column[k] = entry;
      reach = reach - entry * reach_before;
      last = cosine * below - sine * last;
    }
    if (!is_finite(column_squares)) return stop(Halt::non_finite);

    const double largest = greater_of(state.scalars->largest_column, std::sqrt(column_squares));
    const double noise = 4 * epsilon<V> * largest;
    const double w_norm = std::sqrt(ww);
    const double pivot = std::sqrt(squared(last) + ww);
    // The step would hold more rounding than the residual that it is to remove.
    if (pivot <= noise * greater_of(magnitude(reach), 1)) return stop(Halt::singular);

    const typename GmresState<V>::Rotation rotation{(1 / pivot) * last, w_norm / pivot,
                                                    (1 / pivot) * reach};
    const Wide<V> rest = state.rhs[j];
    *state.scalars = {w_norm, largest};
    state.rotations[j] = rotation;
    column[j] = as<Wide<V>>(pivot);
    state.rhs[j] = conjugate(rotation.cosine) * rest;
    state.rhs[j + 1] = -rotation.sine * rest;
    // If nothing is left of w, the basis holds the solution: the lucky breakdown.
    if (state.progress->count_iteration(rotation.sine * magnitude(rest)) && w_norm <= noise) {
      stop(Halt::cycle_over);
    }
  }

  TAMIS_HOST_DEVICE void stop(Halt why) const { state.progress->halt = why; }
};

/// The weights that minimise the residual, by back substitution on one thread.
template <class V>
struct GmresSolveTriangle {
  GmresState<V> state;

  TAMIS_HOST_DEVICE void operator()(std::int64_t) const {
    const std::int64_t columns = state.progress->iterations;
    for (std::int64_t i = columns - 1; i >= 0; --i) {
      Wide<V> rest = state.rhs[i];
      for (std::int64_t k = i + 1; k < columns; ++k) {
        rest = rest - state.triangle[state.column(k) + i] * state.rhs[k];
      }
      state.rhs[i] = (1 / real_part(state.triangle[state.column(i) + i])) * rest;
      state.weights[i] = as<V>(state.rhs[i]);
    }
  }
};

/// out = V weights, and times M if the preconditioner is fused.
template <class V>
struct GmresCombine : Pass<V> {
  GmresState<V> state;
  Scaling<V> scaling;
  V* out;
  std::int64_t columns = 0;

  TAMIS_HOST_DEVICE bool start() {
    columns = state.progress->iterations;
    return true;
  }
  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, NoSums&) const {
    at.store(out, scaling.load(at) * state.combination(at, columns));
  }
};

}  // namespace passes

template <Scalar T, class Where>
class GmresIteration final : public Iteration<T, Where> {
  using Base = Iteration<T, Where>;
  using Base::d, Base::m, Base::progress, Base::r, Base::space, Base::spare;
  using V = DeviceScalar<T>;
  using State = passes::GmresState<V>;

 public:
  GmresIteration(Gmres settings, VectorSpace<T, Where>& vectors,
                 const BoundPreconditioner<T, Where>& preconditioner)
      : Base(vectors, preconditioner),
        restart_(std::min<std::int64_t>(settings.restart,
                                        std::max<std::int64_t>(space.total_size(), 1))) {
    if (restart_ < 1) {
      throw ArgumentError("GMRES can't restart every " + std::to_string(restart_) + " steps");
    }
    constexpr std::int64_t aligned_elements = 256 / sizeof(V);
    const auto allocate = [&]<class Element>(Element*& array, std::int64_t count) {
      array = space.template allocate<Element>(count);
    };
    const std::int64_t columns = restart_;
    s_.progress = progress;
    s_.basis_stride =
        ceil_div(std::max<std::int64_t>(space.size(), 1), aligned_elements) * aligned_elements;
    allocate(s_.gram, State::column(columns));
    allocate(s_.triangle, State::column(columns));
    allocate(s_.basis, (columns + 1) * s_.basis_stride);
    if (settings.flexible && !m.is_fused()) allocate(kept_z_, columns * s_.basis_stride);
    z_ = m.is_identity() || kept_z_ != nullptr ? nullptr : space.new_vector();
    allocate(s_.scalars, 1);
    allocate(s_.dots, columns);
    allocate(s_.weights, columns);
    allocate(s_.rotations, columns);
    allocate(s_.rhs, columns + 1);
    r = s_.vector(0);
    spare = s_.vector(1);
  }

  std::optional<int> cycle_length() const override { return restart_; }

  void open() override { space.run_task(passes::GmresOpen<V>{s_}); }

  void step(int j) override {
    // v[j] /= |v[j]|; w = A M v[j]
    V* z = kept_z_ != nullptr ? kept_z_ + j * s_.basis_stride : z_;
    space.run(passes::GmresNormalize<V>{{}, s_, j, m.scaling, z});
    this->precondition(s_.vector(j), z);
    space.apply(m.is_identity() ? s_.vector(j) : z, s_.vector(j + 1));
    // h = V^H w, corrected for what V lacks of being orthonormal
    for (int first = 0; first <= j; first += passes::GmresProject<V>::group) {
      space.run_locally(passes::GmresProject<V>{{}, s_, j, first});
    }
    space.all_reduce(reinterpret_cast<double*>(s_.dots),
                     (j + 1) * sizeof *s_.dots / sizeof(double));
    space.run_task(passes::GmresWeights<V>{s_, j}, j + 1);
    // v[j + 1] = w - V h
    space.run(passes::GmresSubtract<V>{{}, s_, j});
  }

  void close(V* /*correction*/) override {
    // d = M V y, for the y that minimises the residual
    space.run_task(passes::GmresSolveTriangle<V>{s_});
    if (kept_z_ != nullptr) {
      State of_z = s_;
      of_z.basis = kept_z_;
      return space.run(passes::GmresCombine<V>{{}, of_z, {}, d});
    }
    space.run(passes::GmresCombine<V>{{}, s_, m.scaling, m.is_fused() ? d : z_});
    m.apply_in(space, z_, d);
  }

 private:
  int restart_;
  State s_{};
  V* z_ = nullptr;
  V* kept_z_ = nullptr;  ///< in the flexible form, M v[j] for each j
};

TAMIS_DEFINE_ITERATION(Gmres, GmresIteration)

}  // namespace tamis::detail
