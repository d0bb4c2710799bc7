#include "kernels/sparse/gather_sum.hpp"

#include <utility>

#include "kernels/sparse/entries.hpp"

namespace tamis::detail {

/// The most terms that one thread adds.
inline constexpr unsigned longest_run = 64;

template <class U, class V>
struct Terms {
  SourceValues<V> values;
  const U* sources;

  TAMIS_HOST_DEVICE V sum(U begin, U end) const {
    if (begin == end) return {};
    V total = values[sources != nullptr ? sources[begin] : begin];  // not 0 + it, which loses -0
    for (U i = begin + 1; i < end; ++i) total += values[sources != nullptr ? sources[i] : i];
    return total;
  }
};

/// Has no parents if every segment of `level` is short.
template <class U, class Where, class Level>
Level level_above(const Level& level, Where where) {
  const U* offsets = level.offsets.data();
  Level above;
  above.parents =
      select_indices(static_cast<U>(level.offsets.size() - 1), where,
                     [=] TAMIS_LAMBDA(U s) { return offsets[s + 1] - offsets[s] > longest_run; });
  const auto count = static_cast<U>(above.parents.size());
  if (count == 0) return above;
  const U* parents = above.parents.data();
  const U* targets = level.targets.data();
  above.targets = tabulate<U>(count, where, [=] TAMIS_LAMBDA(U s) {
    return targets != nullptr ? targets[parents[s]] : parents[s];
  });
  above.offsets = tabulate<U>(count + 1, where, [=] TAMIS_LAMBDA(U s) {
    return s < count ? ceil_div(offsets[parents[s] + 1] - offsets[parents[s]], longest_run) : 0;
  });
  above.terms = {counts_to_offsets(above.offsets, where), where};
  return above;
}

template <class U, class Where>
GatherSum<U, Where>::GatherSum(Array<U, Where> offsets, Array<U, Where> of_terms, Where where)
    : sources(std::move(of_terms)) {
  Level level{std::move(offsets)};
  do {
    level = level_above<U>(levels_.emplace_back(std::move(level)), where);
  } while (!level.parents.empty());
}

template <class U, class Where>
template <class V>
void GatherSum<U, Where>::apply(SourceValues<V> values, V* sums, Where where) {
  for (std::size_t k = 0; k < levels_.size(); ++k) {
    const Terms<U, V> terms{values, k == 0 ? sources.data() : nullptr};
    const U* offsets = levels_[k].offsets.data();
    const U* targets = levels_[k].targets.data();
    for_each(static_cast<U>(levels_[k].offsets.size() - 1), where, [=] TAMIS_LAMBDA(U s) {
      if (offsets[s + 1] - offsets[s] > longest_run) return;
      sums[targets != nullptr ? targets[s] : s] = terms.sum(offsets[s], offsets[s + 1]);
    });
    if (k + 1 == levels_.size()) return;

    Level& above = levels_[k + 1];
    const CsrPattern<U> runs{static_cast<U>(above.parents.size()), 0,
                             static_cast<U>(above.terms.size()), above.offsets.data()};
    const U* parents = above.parents.data();
    V* of_run = reinterpret_cast<V*>(above.terms.data());
    for_each(runs.entries, where, [=] TAMIS_LAMBDA(U run) {
      const U s = runs.row_of(run);
      const U begin = offsets[parents[s]] + (run - runs.offsets[s]) * longest_run;
      const U left = offsets[parents[s] + 1] - begin;
      of_run[run] = terms.sum(begin, begin + (left < longest_run ? left : longest_run));
    });
    values = {of_run};
  }
}

template <class U, class Where>
KeyedSums<U, Where> sum_by_key(Array<u64, Where> keys, int bits, const U* sources, Where where) {
  const auto count = static_cast<U>(keys.size());
  auto origins = sort_keys<U>(keys, 0, bits, where);
  U* origin = origins.data();
  if (sources != nullptr) {
    generate_into(origin, count, where, [=] TAMIS_LAMBDA(U i) { return sources[origin[i]]; });
  }
  const u64* sorted = keys.data();
  auto offsets = select_indices(count + 1, where, [=] TAMIS_LAMBDA(U i) {
    return i == 0 || i == count || sorted[i] != sorted[i - 1];
  });
  const U* first = offsets.data();
  auto different = tabulate<u64>(static_cast<U>(offsets.size() - 1), where,
                                 [=] TAMIS_LAMBDA(U s) { return sorted[first[s]]; });
  return {std::move(different), {std::move(offsets), std::move(origins), where}};
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TAMIS_INSTANTIATE(U)         \
  template class GatherSum<U, Side>; \
  template KeyedSums<U, Side> sum_by_key(Array<u64, Side>, int, const U*, Side);
TAMIS_INSTANTIATE(u32)
TAMIS_INSTANTIATE(u64)
#undef TAMIS_INSTANTIATE
#define TAMIS_INSTANTIATE(V)                                            \
  template void GatherSum<u32, Side>::apply(SourceValues<V>, V*, Side); \
  template void GatherSum<u64, Side>::apply(SourceValues<V>, V*, Side);
TAMIS_FOR_EACH_DEVICE_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace tamis::detail
