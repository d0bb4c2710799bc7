// Parallel loops on either side, for set-up work whose mapping to threads needs no thought.
//
//   for_each(count, where, body)
//       enqueues `body(i)` for each i below `count`; i has the type of `count`
//   transform_reduce(count, where, neutral, combine, term)
//       combines each `term(i)`, in a fixed order, and gives the host the result
//
// A body is a lambda that captures by value and is marked TAMIS_LAMBDA.
#pragma once

#include <algorithm>
#include <bit>

#include "kernels/backend/algorithms.hpp"
#include "kernels/backend/cpu/loops.hpp"
#include "kernels/backend/side.hpp"

#if defined(TAMIS_GPU_SIDE) && TAMIS_HAS_CUDA
#include "kernels/backend/gpu/loops.cuh"
#elif defined(TAMIS_GPU_SIDE)
#include "kernels/backend/no_cuda.hpp"
#endif

namespace tamis::detail {

struct Sum {
  template <class T>
  TAMIS_HOST_DEVICE T operator()(T a, T b) const {
    return a + b;
  }
};
struct Least {
  template <class T>
  TAMIS_HOST_DEVICE T operator()(T a, T b) const {
    return b < a ? b : a;
  }
};
struct Largest {
  template <class T>
  TAMIS_HOST_DEVICE T operator()(T a, T b) const {
    return a < b ? b : a;
  }
};

template <class T, class Element>
struct StoreElement {
  T* elements;
  Element element;

  template <class I>
  TAMIS_LAMBDA void operator()(I i) const {
    elements[i] = element(i);
  }
};

/// Enqueues setting `elements[i]` to `element(i)` for each i below `count`.
template <class T, class I, class Where, class Element>
void generate_into(T* elements, I count, Where where, Element element) {
  for_each(count, where, StoreElement<T, Element>{elements, element});
}

/// The same in a new array.
template <class T, class I, class Where, class Element>
Array<T, Where> tabulate(I count, Where where, Element element) {
  Array<T, Where> array(count, where);
  generate_into(array.data(), count, where, element);
  return array;
}

template <class T, class Where>
Array<T, Where> filled(std::size_t count, T value, Where where) {
  return tabulate<T>(count, where, [=] TAMIS_LAMBDA(std::size_t) { return value; });
}

template <class T, class Combine, class First, class Second>
struct TermOfTwo {
  std::size_t firsts, seconds;
  First first;
  Second second;
  T neutral;
  Combine combine;

  TAMIS_LAMBDA T operator()(std::size_t i) const {
    return combine(i < firsts ? static_cast<T>(first(i)) : neutral,
                   i < seconds ? static_cast<T>(second(i)) : neutral);
  }
};

/// `transform_reduce` over two ranges. A GPU takes them in one launch, and a CPU in two sweeps that
/// the compiler can vectorise.
template <class First, class Second, class Where, class T, class Combine>
T reduce_two(std::size_t firsts, First first, std::size_t seconds, Second second, Where where,
             T neutral, Combine combine) {
  if constexpr (is_gpu<Where>) {
    return transform_reduce(
        std::max(firsts, seconds), where, neutral, combine,
        TermOfTwo<T, Combine, First, Second>{firsts, seconds, first, second, neutral, combine});
  } else {
    return combine(transform_reduce(firsts, where, neutral, combine, first),
                   transform_reduce(seconds, where, neutral, combine, second));
  }
}

template <class I, class Holds>
struct IndexIf {
  I otherwise;
  Holds holds;

  TAMIS_LAMBDA I operator()(I i) const { return holds(i) ? i : otherwise; }
};

/// The first i below `count` for which `holds(i)`, or `count`. Synchronises.
template <class I, class Where, class Holds>
I find_first(I count, Where where, Holds holds) {
  return transform_reduce(count, where, count, Least{}, IndexIf<I, Holds>{count, holds});
}

/// Of eight consecutive indices, those for which a predicate holds.
template <class U, class Holds>
struct MarkEight {
  U count;
  Holds holds;
  u8* marks;

  TAMIS_LAMBDA U operator()(U group) const {
    unsigned marked = 0;
    U found = 0;
    for (unsigned k = 0; k < 8; ++k) {
      const bool wanted = 8 * u64{group} + k < count && holds(8 * group + k);
      marked |= (wanted ? 1U : 0U) << k;
      found += wanted ? 1 : 0;
    }
    marks[group] = marked;
    return found;
  }
};

template <class U, class Where>
Array<U, Where> list_marked(const u8* marks, Array<U, Where>& counts, Where where) {
  Array<U, Where> chosen(counts_to_offsets(counts, where), where);
  const U* first = counts.data();
  U* list = chosen.data();
  for_each(static_cast<U>(counts.size() - 1), where, [=] TAMIS_LAMBDA(U group) {
    U next = first[group];
    for (unsigned k = 0, marked = marks[group]; marked != 0; ++k, marked >>= 1) {
      if ((marked & 1) != 0) list[next++] = 8 * group + k;
    }
  });
  return chosen;
}

/// Each i below `count` for which `holds(i)`, in rising order. U is unsigned. Synchronises.
template <class U, class Where, class Holds>
Array<U, Where> select_indices(U count, Where where, Holds holds) {
  const U groups = ceil_div(count, 8);
  Array<u8, Where> marks(groups, where);
  Array<U, Where> counts(groups + 1, where);
  generate_into(counts.data(), groups, where, MarkEight<U, Holds>{count, holds, marks.data()});
  return list_marked<U>(marks.data(), counts, where);
}

/// How many bits the numbers below `count` have.
inline int bits_below(u64 count) {
  return count > 0 ? static_cast<int>(std::bit_width(count - 1)) : 0;
}

}  // namespace tamis::detail
