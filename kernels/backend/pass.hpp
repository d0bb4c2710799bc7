// A pass is one sweep over some vectors, written once for the GPU and the CPU. It has:
//
//   bool start()                    reads its scalars, in every thread; false skips the pass
//   void operator()(at, sums)       loads the elements `at` some place, stores, and adds to `sums`
//   void finish(totals)             if it has `Sums`: runs once, after all else, on their totals
//
// So the scalars of an iteration are computed where its sums end, and never visit the host. Only
// `finish` may write them. A pass should load all it needs before it stores.
//
// A task is simpler: `operator()(i)`, for each i below some count.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/backend/arithmetic.hpp"
#include "kernels/backend/packet.hpp"

#ifdef __CUDA_ARCH__
#define TAMIS_NO_UNROLL _Pragma("unroll 1")
#else
#define TAMIS_NO_UNROLL
#endif

namespace tamis::detail::passes {

inline constexpr int max_sums = 16;

struct NoSums {};

/// What a pass has unless it says otherwise.
template <class V>
struct Pass {
  using Value = V;
  using Sums = NoSums;  ///< or a struct of doubles

  /// Sweeps a GPU's vectors from their end, which the kernel before has just left in the cache.
  static constexpr bool backwards = false;

  TAMIS_HOST_DEVICE static bool start() { return true; }
  TAMIS_HOST_DEVICE static double combine(double a, double b) { return a + b; }
  template <class Totals>
  TAMIS_HOST_DEVICE static void finish(const Totals&) {}
};

template <class P>
using SumsOf = P::Sums;

template <class P>
inline constexpr int sum_count =  // NOLINTNEXTLINE(bugprone-sizeof-expression)
    std::is_empty_v<SumsOf<P>> ? 0 : sizeof(SumsOf<P>) / sizeof(double);

/// The solvers' own vectors start on a packet. A pass that takes others says whether they do.
template <class P>
concept TakesAnyAlignment = requires(const P& pass) { pass.aligned(); };

/// N consecutive elements.
template <class V, int N>
struct Consecutive {
  using Values = Pack<V, N>;
  std::int64_t first;

  /// Where element i of `Values` is, for a vector of another type.
  TAMIS_HOST_DEVICE std::int64_t index(int i) const { return first + i; }
  TAMIS_HOST_DEVICE Values load(const V* vector) const {
    return Values::generate([&](int i) { return vector[first + i]; });
  }
  TAMIS_HOST_DEVICE void store(V* vector, const Values& pack) const {
    for (int i = 0; i < N; ++i) vector[first + i] = pack[i];
  }
};

/// Zeros if it isn't wanted. Unlike a branch around the arithmetic, this leaves a thread's loads
/// together, and so all in flight at once.
template <class At, class V>
TAMIS_HOST_DEVICE auto load_if(bool wanted, At at, const V* vector) {
  return wanted ? at.load(vector) : typename At::Values{};
}

/// With `write`, a pass leaves its sums there, for the host or other processes, and stops short of
/// `finish`. It may then run again, on no elements, with `read`.
struct Handover {
  double* write = nullptr;
  const double* read = nullptr;
};

/// A pass's sums, as the plain numbers that are combined.
template <class P>
struct Totals {
  static constexpr int count = sum_count<P>;
  static_assert(count <= max_sums);
  double values[count];

  TAMIS_HOST_DEVICE static Totals of(const SumsOf<P>& sums) {
    return __builtin_bit_cast(Totals, sums);
  }

  TAMIS_HOST_DEVICE void conclude(const P& pass, Handover handover) {
    for (int k = 0; k < count; ++k) {
      if (handover.write != nullptr) handover.write[k] = values[k];
      if (handover.read != nullptr) values[k] = handover.read[k];
    }
    if (handover.write == nullptr) pass.finish(__builtin_bit_cast(SumsOf<P>, *this));
  }
};

}  // namespace tamis::detail::passes
