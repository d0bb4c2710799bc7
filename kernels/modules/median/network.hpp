// Selection networks that find the medians of four neighbouring windows together.
//
// A window is K lines of K values, and each line is sorted once for all the windows that hold it.
// The lines that a group of windows has in common are merged once, and the values that then rank
// too low or too high to be a median are dropped. Each half of the group merges in what it alone
// shares, and so on down to single windows. The compiler removes every comparison that no median
// needs.
//
// V is any type with `min` and `max`: on both sides it holds several pixels.
#pragma once

#include "src/runtime/host_device.hpp"

namespace tamis::detail::network {

inline constexpr int windows = 4;

/// N values in rising order.
template <class V, int N>
struct Run {
  V at[N > 0 ? N : 1];
};

template <int First, int Count, int Step = 1, class V, int N>
TAMIS_HOST_DEVICE constexpr Run<V, Count> pick(const Run<V, N>& run) {
  Run<V, Count> picked{};
  for (int i = 0; i != Count; ++i) picked.at[i] = run.at[First + i * Step];
  return picked;
}

/// Batcher's odd-even merge, for any two lengths.
template <class V, int N, int M>
TAMIS_HOST_DEVICE constexpr Run<V, N + M> merge(const Run<V, N>& a, const Run<V, M>& b) {
  if constexpr (N == 0) {
    return b;
  } else if constexpr (M == 0) {
    return a;
  } else if constexpr (N == 1 && M == 1) {
    return {{min(a.at[0], b.at[0]), max(a.at[0], b.at[0])}};
  } else {
    constexpr int evens = (N + 1) / 2 + (M + 1) / 2;
    constexpr int odds = N / 2 + M / 2;
    const auto even = merge(pick<0, (N + 1) / 2, 2>(a), pick<0, (M + 1) / 2, 2>(b));
    const auto odd = merge(pick<1, N / 2, 2>(a), pick<1, M / 2, 2>(b));
    Run<V, N + M> merged{};
    merged.at[0] = even.at[0];
    for (int i = 0; i < (N + M - 1) / 2; ++i) {
      merged.at[2 * i + 1] = min(odd.at[i], even.at[i + 1]);
      merged.at[2 * i + 2] = max(odd.at[i], even.at[i + 1]);
    }
    if constexpr (evens == odds) merged.at[N + M - 1] = odd.at[odds - 1];
    if constexpr (evens == odds + 2) merged.at[N + M - 1] = even.at[evens - 1];
    return merged;
  }
}

/// With runs of one value, a sort.
template <int Count, class V, int N>
TAMIS_HOST_DEVICE constexpr Run<V, Count * N> merge_all(const Run<V, N>* runs) {
  if constexpr (Count == 0) {
    return {};
  } else if constexpr (Count == 1) {
    return runs[0];
  } else {
    return merge(merge_all<Count / 2>(runs), merge_all<Count - Count / 2>(runs + Count / 2));
  }
}

/// The middle of a run: what can still be the median once `Unseen` more values join it.
template <int Unseen, class V, int N>
TAMIS_HOST_DEVICE constexpr auto candidates(const Run<V, N>& run) {
  constexpr int kept = N < Unseen + 1 ? N : Unseen + 1;
  return pick<(N - kept) / 2, kept>(run);
}

/// Window w is `lines[w]` to `lines[w + K - 1]`. `common` stands for the lines that all `Count`
/// have.
template <int Count, class V, int N, int K>
TAMIS_HOST_DEVICE constexpr void split_group(const Run<V, N>& common, const Run<V, K>* lines,
                                             V* medians) {
  const auto middle = candidates<(Count - 1) * K>(common);
  if constexpr (Count == 1) {
    *medians = middle.at[0];
  } else {
    constexpr int half = Count / 2;
    split_group<half>(merge(middle, merge_all<half>(lines + half - 1)), lines, medians);
    split_group<half>(merge(middle, merge_all<half>(lines + K)), lines + half, medians + half);
  }
}

template <class V, int K>
TAMIS_HOST_DEVICE constexpr void find_medians(const Run<V, K> (&lines)[K + windows - 1],
                                              V (&medians)[windows]) {
  split_group<windows>(merge_all<K - windows + 1>(lines + windows - 1), lines, medians);
}

}  // namespace tamis::detail::network
