// Interpolation weights: a damped Jacobi step on the aggregates' indicator functions, as in
// smoothed aggregation, cut to the few largest in each row so that coarse matrices stay sparse.
#include <cmath>

#include "kernels/backend/loops.hpp"
#include "kernels/preconditioners/multigrid/couplings.hpp"

namespace tamis::detail::amg {

inline constexpr int most_weights = 4;

/// Vacant places are last, and have `no_aggregate`. Every index into these arrays is a constant
/// once the loops are unrolled, which keeps them in a GPU's registers.
template <int N>
struct alignas(16) Shares {
  u32 aggregates[N];
  float weights[N];

  TAMIS_HOST_DEVICE static Shares none() {
    Shares shares{};
    for (u32& aggregate : shares.aggregates) aggregate = no_aggregate;
    return shares;
  }

  /// When there is no room, the last place goes to the larger weight.
  TAMIS_HOST_DEVICE void add(u32 aggregate, float weight) {
    for (int k = 0; k < N; ++k) {
      if (aggregates[k] == aggregate || aggregates[k] == no_aggregate) {
        aggregates[k] = aggregate;
        weights[k] += weight;
        return;
      }
    }
    if (weight > weights[N - 1]) {
      aggregates[N - 1] = aggregate;
      weights[N - 1] = weight;
    }
  }

  TAMIS_HOST_DEVICE void exchange_if(bool wanted, int k) {
    const u32 aggregate = aggregates[k];
    const float weight = weights[k];
    aggregates[k] = wanted ? aggregates[k - 1] : aggregate;
    weights[k] = wanted ? weights[k - 1] : weight;
    aggregates[k - 1] = wanted ? aggregate : aggregates[k - 1];
    weights[k - 1] = wanted ? weight : weights[k - 1];
  }
};

/// The `most` largest, scaled to add up to `total`, in the order of their aggregates.
template <int N>
TAMIS_HOST_DEVICE Shares<most_weights> keep_largest(Shares<N> all, int most, float total) {
  constexpr float least_share = 0.1F;
  auto kept = Shares<most_weights>::none();
  float sum = 0;
  for (int i = 0; i < most_weights; ++i) {
    for (int k = N - 1; k > 0; --k) {
      if (k > i) all.exchange_if(all.weights[k] > all.weights[k - 1], k);
    }
    if (i < most && all.weights[i] > least_share * all.weights[0]) {
      kept.aggregates[i] = all.aggregates[i];
      sum += kept.weights[i] = all.weights[i];
    }
  }
  // In whole steps, so that the sum is exact, and a constant is interpolated with no error at all.
  constexpr float steps = 1 << 18;
  float left = std::rint(total * steps);
  if (!(left > 0 && sum > 0)) return Shares<most_weights>::none();
  for (int i = most_weights - 1; i > 0; --i) {
    const float own = std::rint(kept.weights[i] / sum * total * steps);
    kept.weights[i] = own / steps;
    left -= own;
  }
  kept.weights[0] = left / steps;
  for (int i = 1; i < most_weights; ++i) {
    for (int k = most_weights - 1; k > 0; --k)
      kept.exchange_if(kept.aggregates[k] < kept.aggregates[k - 1], k);
  }
  return kept;
}

TAMIS_HOST_DEVICE inline Shares<most_weights> shares_of(Couplings c, const u32* aggregates,
                                                        u32 node, float step) {
  const u32 own = aggregates[node];
  const float damping = own == no_aggregate ? 1 : step;
  auto shares = Shares<2 * most_weights>::none();
  shares.aggregates[0] = own;
  float pulled = 0;
  float lost = 0;  // to neighbours that act as a boundary
  for (u32 entry = c.graph.offsets[node], end = c.end_of(node); entry < end; ++entry) {
    const float pull = c.pulls[entry];
    const u32 other = aggregates[c.graph.columns[entry]];
    if (!(pull > c.nodes[node].negligible)) continue;
    pulled += pull;
    if (other == no_aggregate) {
      lost += pull;
    } else {
      shares.add(other, pull);
    }
  }
  // The pulls that count make up the row's total.
  const float total = c.nodes[node].total;
  const float moved = pulled > 0 ? damping * (total < 0 ? 0 : total < 1 ? total : 1) : 0;
  const float for_each_pull = pulled > 0 ? moved / pulled : 0;
  for (float& weight : shares.weights) weight *= for_each_pull;
  shares.weights[0] += 1 - damping;
  return keep_largest(shares, step > 0 ? most_weights : 1,
                      1 - damping + moved - lost * for_each_pull);
}

template <class Where>
Weights<Where> weigh(Couplings couplings, const Aggregates<Where>& aggregates, float step,
                     Where where) {
  const u32 nodes = couplings.graph.rows;
  Array<Shares<most_weights>, Where> rows(nodes, where);
  Weights<Where> weights{{aggregates.count, {nodes + std::size_t{1}, where}}, {}};
  Shares<most_weights>* row = rows.data();
  u32* offsets = weights.pattern.offsets.data();
  const u32* of_node = aggregates.of_node.data();
  generate_into(offsets, nodes, where, [=] TAMIS_LAMBDA(u32 node) {
    const auto shares = row[node] = shares_of(couplings, of_node, node, step);
    u32 count = 0;
    for (const u32 aggregate : shares.aggregates) count += aggregate != no_aggregate ? 1 : 0;
    return count;
  });
  const u32 entries = counts_to_offsets(weights.pattern.offsets, where);
  weights.pattern.columns = {entries, where};
  weights.values = {entries, where};
  u32* columns = weights.pattern.columns.data();
  float* values = weights.values.data();
  for_each(nodes, where, [=] TAMIS_LAMBDA(u32 node) {
    const auto shares = row[node];
    for (int k = 0; k < most_weights; ++k) {
      if (shares.aggregates[k] == no_aggregate) break;
      columns[offsets[node] + k] = shares.aggregates[k];
      values[offsets[node] + k] = shares.weights[k];
    }
  });
  return weights;
}

template Weights<Side> weigh(Couplings, const Aggregates<Side>&, float, Side);

}  // namespace tamis::detail::amg
