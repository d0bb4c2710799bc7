// The passes around a cycle of any method. It works on r scaled to a norm near 1, so the size of b
// never matters.
#include "kernels/solvers/iteration.hpp"

#include "kernels/backend/run_pass.hpp"

namespace tamis::detail {
namespace passes {

/// r = scale r; d = 0
template <class V>
struct OpenCycle : Pass<V> {
  RealPart<V> scale;
  V* r;
  V* d;

  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, NoSums&) const {
    at.store(r, scale * at.load(r));
    at.store(d, {});
  }
};

template <class V>
struct CloseCycle : Pass<V> {
  RealPart<V> scale;
  const V* d;
  V* x;
  V* backup;
  V* kept;

  TAMIS_HOST_DEVICE bool aligned() const { return all_aligned(x); }
  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, NoSums&) const {
    const auto xs = at.load(x);
    const auto ds = at.load(d);
    if (kept != nullptr) at.store(kept, xs + scale * at.load(kept));
    if (backup != nullptr) at.store(backup, xs);
    at.store(x, xs + scale * ds);
  }
};

/// d = x + scale d
template <class V>
struct AddGuess : Pass<V> {
  RealPart<V> scale;
  const V* x;
  V* d;

  TAMIS_HOST_DEVICE bool aligned() const { return all_aligned(x); }
  template <class At>
  TAMIS_HOST_DEVICE void operator()(At at, NoSums&) const {
    at.store(d, at.load(x) + scale * at.load(d));
  }
};

struct SetProgress {
  Progress* progress;
  Progress value;

  TAMIS_HOST_DEVICE void operator()(std::int64_t) const { *progress = value; }
};

/// A word for each index.
struct CopyProgress {
  struct alignas(std::int64_t) Word {
    unsigned char bytes[sizeof(std::int64_t)];
  };
  const Progress* from;
  Progress* to;

  TAMIS_HOST_DEVICE void operator()(std::int64_t word) const {
    reinterpret_cast<Word*>(to)[word] = reinterpret_cast<const Word*>(from)[word];
  }
};

}  // namespace passes

template <Scalar T, class Where>
void Iteration<T, Where>::begin_cycle(double scale, const Progress& start) {
  space.run_task(passes::SetProgress{progress, start});
  space.run(passes::OpenCycle<V>{{}, RealOf<T>(scale), r, d});
  open();
}

template <Scalar T, class Where>
void Iteration<T, Where>::publish(Progress* mailbox) {
  space.run_task(passes::CopyProgress{progress, mailbox},
                 sizeof(Progress) / sizeof(passes::CopyProgress::Word));
}

template <Scalar T, class Where>
void Iteration<T, Where>::write_iterate(double scale, const V* x, V* out) {
  space.copy(d, out);
  close(out);
  space.run(passes::AddGuess<V>{{}, RealOf<T>(1 / scale), x, out});
}

template <Scalar T, class Where>
void Iteration<T, Where>::end_cycle(double scale, bool has_kept, V* x, V* backup) {
  close(d);
  space.run(
      passes::CloseCycle<V>{{}, RealOf<T>(1 / scale), d, x, backup, has_kept ? kept : nullptr});
}

#define TAMIS_INSTANTIATE(T) template class Iteration<T, Side>;
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail
