// A V-cycle with one smoothing step each way, as three products on each level. In the scaled
// unknowns, smoothing from 0 gives x = b, and so:
//
//   r = (I - A) b        coarse b = R r        x = b + r + (I - A) P coarse x
//
// Set-up has multiplied out (I - A) P, which has fewer entries than A and P together.
#include "kernels/preconditioners/multigrid/cycle.hpp"

#include "kernels/backend/run_pass.hpp"
#include "kernels/sparse/reduce_rows.hpp"
#include "src/runtime/no_cuda.hpp"

#if defined(TAMIS_GPU_SIDE) && TAMIS_HAS_CUDA
#include "kernels/preconditioners/multigrid/stream_nodes.cuh"
#include "kernels/preconditioners/multigrid/stream_rows.cuh"
#elif !defined(TAMIS_GPU_SIDE)
#include "kernels/preconditioners/multigrid/stream_nodes.hpp"
#include "kernels/preconditioners/multigrid/stream_rows.hpp"
#endif

namespace tamis::detail::amg {

/// b = scale r, and its largest element. Seldom, that shows that b is outside the range where float
/// serves. Only then does a second run do anything: it repeats the first with a power of two.
template <class V>
struct EnterCycle : passes::Pass<V> {
  using Sums = double;
  const std::int64_t* stop;
  bool is_second;
  double* range;
  const Wide<V>* scale;
  const V* r;
  Narrow<V>* b;
  double factor = 1;

  TAMIS_HOST_DEVICE bool aligned() const { return all_aligned(r); }
  TAMIS_HOST_DEVICE bool start() {
    if (is_second) factor = *range;
    return (stop == nullptr || *stop == 0) && (!is_second || factor != 1);
  }
  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, Sums& largest) const {
    const auto rs = at.load(r);
    constexpr int count = sizeof rs / sizeof(V);
    const auto bs =
        Pack<Wide<V>, count>::generate([&](int i) { return scale[at.index(i)] * widen(rs[i]); });
    for (int i = 0; i < count; ++i) {
      b[at.index(i)] = as<Narrow<V>>(factor * bs[i]);
      largest = combine(largest, magnitude(bs[i]));
    }
  }
  TAMIS_HOST_DEVICE static double combine(double a, double b) { return a > b ? a : b; }
  TAMIS_HOST_DEVICE void finish(Sums largest) const {
    const bool fits = largest > 0x1p-60 && largest < 0x1p40;
    if (!is_second) *range = fits || !is_finite(largest) ? 1 : normalizer<double>(largest);
  }
};

// What becomes of a row's sum. `load` may be called long before `store`.

template <class F>
struct Store {
  F* y;

  TAMIS_HOST_DEVICE int load(u32) const { return 0; }
  TAMIS_HOST_DEVICE void store(u32 row, int, F sum) const { y[row] = sum; }
};

template <class F>
struct Correct {
  const F* b;
  F* x;

  TAMIS_HOST_DEVICE F load(u32 row) const { return b[row] + x[row]; }
  TAMIS_HOST_DEVICE void store(u32 row, F smoothed, F sum) const { x[row] = smoothed + sum; }
};

/// The finest level's correction, in the caller's unknowns. With no `b` it has no smoothed part.
template <class V>
struct LeaveCycle {
  using F = Narrow<V>;
  Correct<F> correct;
  const Wide<V>* scale;
  const double* range;
  V* z;

  struct Loaded {
    F smoothed;
    Wide<V> scale;
    double range;
  };
  TAMIS_HOST_DEVICE Loaded load(u32 row) const {
    return {correct.b != nullptr ? correct.load(row) : F{}, scale[row], *range};
  }
  TAMIS_HOST_DEVICE void store(u32 row, Loaded loaded, F sum) const {
    const Wide<V> x = magnitude(loaded.scale) * widen(loaded.smoothed + sum);
    z[row] = as<V>(loaded.range == 1 ? x : 1 / loaded.range * x);
  }
};

template <class Outcome>
struct FinishRow {
  Outcome outcome;

  template <class Sum>
  TAMIS_HOST_DEVICE void operator()(u32 row, Sum sum) const {
    outcome.store(row, outcome.load(row), as<Narrow<Sum>>(sum));
  }
};

template <class F>
struct EntryTimesVector {
  BlockCsr<const F, u32, Single> a;
  const F* x;

  TAMIS_HOST_DEVICE F operator()(u32, u32, u32 entry) const {
    return a.values[entry] * x[a.pattern.columns[entry]];
  }
};

/// Enqueues `outcome` for each row of A x.
template <class F, class Height, class Width, class Outcome, class Where>
void multiply(BlockCsr<const F, u32, Height, Width> a, const F* x, Outcome outcome,
              const std::int64_t* stop, Where on) {
  if constexpr (is_gpu<Where> && !TAMIS_HAS_CUDA) {
    throw_no_cuda();
  } else if constexpr (!decltype(a)::is_scalar) {
    stream_nodes(a, x, outcome, stop, on);
  } else if constexpr (is_gpu<Where> || is_real<F>) {
    stream_rows(a, x, outcome, stop, on);
  } else {
    reduce_rows(a.pattern, Single{}, on, EntryTimesVector<F>{a, x}, FinishRow<Outcome>{outcome},
                stop);
  }
}

template <class W, class Where>
void go_down(Level<W, Where>& level, Narrow<W>* coarse_b, const std::int64_t* stop, Where on) {
  using F = Narrow<W>;
  const auto smoothing = level.template as_a<const F>(level.smoothing.data());
  const auto restriction = level.template as_r<const F>(level.restriction.data());
  with_extents<W>(level.block, level.coarse_block, [&](auto fine, auto coarse) {
    multiply<F>(smoothing.with_extents(fine, fine), level.b.data(), Store<F>{level.x.data()}, stop,
                on);
    multiply<F>(restriction.with_extents(coarse, fine), level.x.data(), Store<F>{coarse_b}, stop,
                on);
  });
}

template <class W, class Outcome, class Where>
void go_up(const Level<W, Where>& level, const Narrow<W>* coarse_x, Outcome outcome,
           const std::int64_t* stop, Where on) {
  const auto prolongation = level.as_ap(level.prolongation.data());
  with_extents<W>(level.block, level.coarse_block, [&](auto fine, auto coarse) {
    multiply(prolongation.with_extents(fine, coarse), coarse_x, outcome, stop, on);
  });
}

/// In double, because the inverse's entries are large, and nearly cancel.
template <class W>
struct InverseTimesVector {
  const W* inverse;
  u32 size;
  const Narrow<W>* b;

  TAMIS_HOST_DEVICE W operator()(u32 row, u32, u32 entry) const {
    return inverse[entry] * widen(b[entry - row * size]);
  }
};

template <class W, class Outcome, class Where>
void solve_coarsest(const Hierarchy<W, Where>& hierarchy, Outcome outcome, const std::int64_t* stop,
                    Where on) {
  const Level<W, Where>& level = hierarchy.levels.back();
  const u32 size = level.rows();
  reduce_rows({size, size, size * size, hierarchy.inverse_offsets.data()}, Single{}, on,
              InverseTimesVector<W>{hierarchy.inverse.data(), size, level.b.data()},
              FinishRow<Outcome>{outcome}, stop);
}

template <class V, class Where>
void run_cycle(Hierarchy<Wide<V>, Where>& hierarchy, const V* r, V* z, const std::int64_t* stop,
               Where on) {
  using F = Narrow<V>;
  auto& levels = hierarchy.levels;
  double* const range = hierarchy.range.data();
  const Wide<V>* const scale = hierarchy.scale.data();
  for (const bool is_second : {false, true}) {
    hierarchy.runner.run(EnterCycle<V>{{}, stop, is_second, range, scale, r, levels[0].b.data()},
                         levels[0].rows(), on);
  }
  if (levels.size() == 1) {
    return solve_coarsest(hierarchy, LeaveCycle<V>{{}, scale, range, z}, stop, on);
  }

  const std::size_t coarsest = levels.size() - 1;
  for (std::size_t k = 0; k < coarsest; ++k) go_down(levels[k], levels[k + 1].b.data(), stop, on);
  solve_coarsest(hierarchy, Store<F>{levels[coarsest].x.data()}, stop, on);
  for (std::size_t k = coarsest; k-- > 0;) {
    auto& level = levels[k];
    const Correct<F> correct{level.b.data(), level.x.data()};
    const F* const coarse = levels[k + 1].x.data();
    if (k > 0) {
      go_up(level, coarse, correct, stop, on);
    } else {
      go_up(level, coarse, LeaveCycle<V>{correct, scale, range, z}, stop, on);
    }
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TAMIS_INSTANTIATE(V) \
  template void run_cycle(Hierarchy<Wide<V>, Side>&, const V*, V*, const std::int64_t*, Side);
// NOLINTEND(bugprone-macro-parentheses)
TAMIS_FOR_EACH_DEVICE_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail::amg
