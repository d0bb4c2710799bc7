// Interpolation weights: a damped Jacobi step on the aggregates' indicator functions, as in
// smoothed aggregation, cut to the few largest in each row so that coarse matrices stay sparse.
#include "kernels/backend/arithmetic.hpp"
#include "kernels/preconditioners/multigrid/couplings.hpp"
#include "kernels/sparse/reduce_rows.hpp"

namespace tamis::detail::amg {

/// Two numbers that are sorted together, by the first.
TAMIS_HOST_DEVICE inline u64 pair_of(u32 first, u32 second) { return u64{first} << 32 | second; }
TAMIS_HOST_DEVICE inline u32 first_of(u64 pair) { return pair >> 32; }
TAMIS_HOST_DEVICE inline u32 second_of(u64 pair) { return static_cast<u32>(pair); }

/// Brings the least `most_weights` to the front, in order, without a branch.
template <int N>
TAMIS_HOST_DEVICE void sort_least(u64 (&pairs)[N]) {
  for (int i = 0; i < most_weights; ++i) {
    for (int k = N - 1; k > i; --k) {
      const u64 least = pairs[k] < pairs[k - 1] ? pairs[k] : pairs[k - 1];
      pairs[k] ^= pairs[k - 1] ^ least;
      pairs[k - 1] = least;
    }
  }
}

TAMIS_HOST_DEVICE inline u32 in_steps(float weight) {
  return static_cast<u32>(2 * whole_weight * weight + 1) / 2;
}

/// Pairs of an aggregate and its weight in steps, in order. Vacant ones have `no_aggregate`.
struct alignas(16) RowWeights {
  u64 pairs[most_weights];
};

/// The pulls on a node, by aggregate. Vacant places are last.
struct Tally {
  static constexpr int places = 2 * most_weights;
  u32 aggregates[places];
  float weights[places]{};

  TAMIS_HOST_DEVICE explicit Tally(u32 own) {
    for (u32& aggregate : aggregates) aggregate = no_aggregate;
    aggregates[0] = own;
  }

  /// When there is no room, the last place goes to the larger weight.
  TAMIS_HOST_DEVICE void add(u32 aggregate, float weight) {
    for (int k = 0; k < places; ++k) {
      if (aggregates[k] == aggregate || aggregates[k] == no_aggregate) {
        aggregates[k] = aggregate;
        weights[k] += weight;
        return;
      }
    }
    if (weight > weights[places - 1]) {
      aggregates[places - 1] = aggregate;
      weights[places - 1] = weight;
    }
  }

  /// The largest, scaled to add up to `total` steps.
  TAMIS_HOST_DEVICE RowWeights largest(Smoothing smoothing, u32 total) const {
    u64 ranked[places];
    for (int k = 0; k < places; ++k) ranked[k] = pair_of(~in_steps(weights[k]), aggregates[k]);
    sort_least(ranked);
    u32 steps[most_weights];
    u32 sum = 0;
    for (int k = 0; k < most_weights; ++k) {
      const u32 own = ~first_of(ranked[k]);
      sum += steps[k] =
          own * ((k < smoothing.most) & (smoothing.spread * own > ~first_of(ranked[0])));
    }
    const float factor = sum > 0 ? static_cast<float>(total) / static_cast<float>(sum) : 0;
    steps[0] = sum > 0 ? total : 0;
    for (int k = 1; k < most_weights; ++k) {
      steps[0] -= steps[k] = static_cast<u32>(factor * static_cast<float>(steps[k]));
    }
    RowWeights chosen{};
    for (int k = 0; k < most_weights; ++k) {
      chosen.pairs[k] = pair_of(second_of(ranked[k]) | -static_cast<u32>(steps[k] == 0), steps[k]);
    }
    sort_least(chosen.pairs);
    return chosen;
  }
};

TAMIS_HOST_DEVICE inline RowWeights weights_of(Couplings c, const u32* aggregates, u32 node,
                                               Smoothing smoothing) {
  const u32 own = aggregates[node];
  const NodeCoupling coupling = c.nodes[node];
  Tally tally(own);
  float pulled = 0;
  float lost = 0;  // to neighbours that act as a boundary
  for (u32 entry = c.graph.offsets[node], end = c.end_of(node); entry < end; ++entry) {
    const float pull = c.pulls[entry];
    const u32 other = aggregates[c.graph.columns[entry]];
    if (!(pull > coupling.negligible)) continue;
    pulled += pull;
    if (other == no_aggregate) {
      lost += pull;
    } else {
      tally.add(other, pull);
    }
  }
  // The pulls that count make up the row's total.
  const float damping = own == no_aggregate ? 1 : smoothing.step;
  const bool is_pulled = pulled > 0 && is_finite(pulled) && coupling.total > 0;
  const float moved = is_pulled ? damping * Least{}(coupling.total, 1.0F) : 0;
  for (float& weight : tally.weights) weight = is_pulled ? weight / pulled * moved : 0;
  tally.weights[0] += 1 - damping;
  return tally.largest(smoothing,
                       in_steps(1 - damping + (is_pulled ? moved * (1 - lost / pulled) : 0)));
}

template <class Where>
Weights<Where> weigh(Couplings couplings, const Aggregates<Where>& aggregates, Smoothing smoothing,
                     Where where) {
  const u32 nodes = couplings.graph.rows;
  Array<RowWeights, Where> rows(nodes, where);
  Weights<Where> weights{{aggregates.count, {nodes + std::size_t{1}, where}}, {}};
  RowWeights* row = rows.data();
  u32* offsets = weights.pattern.offsets.data();
  const u32* of_node = aggregates.of_node.data();
  for_each_row(couplings.graph, where, [=] TAMIS_LAMBDA(u32 node) {
    const RowWeights chosen = row[node] = weights_of(couplings, of_node, node, smoothing);
    u32 count = 0;
    for (const u64 pair : chosen.pairs) count += first_of(pair) != no_aggregate ? 1 : 0;
    offsets[node] = count;
  });
  const u32 entries = counts_to_offsets(weights.pattern.offsets, where);
  weights.pattern.columns = {entries, where};
  weights.values = {entries, where};
  u32* columns = weights.pattern.columns.data();
  float* values = weights.values.data();
  for_each(nodes, where, [=] TAMIS_LAMBDA(u32 node) {
    for (u32 k = 0, entry = offsets[node]; entry < offsets[node + 1]; ++k, ++entry) {
      columns[entry] = first_of(row[node].pairs[k]);
      values[entry] = static_cast<float>(second_of(row[node].pairs[k])) / whole_weight;
    }
  });
  return weights;
}

template Weights<Side> weigh(Couplings, const Aggregates<Side>&, Smoothing, Side);

}  // namespace tamis::detail::amg
