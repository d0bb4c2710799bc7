// Aggregation around a maximal set of roots, no two of which are within two strong couplings: Bell,
// Dalton and Olson, Exposing fine-grained parallelism in algebraic multigrid methods, 2012. Every
// round reads only what the round before wrote, so the result depends on no order.
#include <utility>

#include "kernels/backend/atomic.hpp"
#include "kernels/preconditioners/multigrid/couplings.hpp"
#include "kernels/sparse/reduce_rows.hpp"

namespace tamis::detail::amg {

// A node's state is one of these, or until then its priority, which lies between them.
inline constexpr u32 not_root = 0;
inline constexpr u32 is_root = ~u32{0};

/// Different for each node, and in no order that a numbering could follow.
TAMIS_HOST_DEVICE inline u32 priority_of(u32 node) {
  constexpr u32 mask = ~u32{0} >> 1;
  u32 x = node * 0x7feb352dU & mask;
  x = (x ^ x >> 15) * 0x846ca68bU & mask;
  return (x ^ x >> 16) + 1;
}

/// A node's strong neighbours are listed where its row starts.
struct StrongGraph {
  const u32* offsets;
  u32* neighbours;
  u16* counts;

  /// The greatest of `values` at a node and its neighbours.
  TAMIS_HOST_DEVICE u32 greatest_near(u32 node, const u32* values) const {
    const u32* const own = neighbours + offsets[node];
    const u32 count = counts[node];
    u32 greatest = values[node];
    for (u32 first = 0; first < count; first += 4) {
      for (u32 k = first; k < first + 4; ++k) {
        const u32 value = values[own[k < count ? k : first]];
        greatest = value > greatest ? value : greatest;
      }
    }
    return greatest;
  }
};

/// Also gives each node its first state.
template <class Where>
void list_strong(Couplings c, float threshold, StrongGraph strong, u32* state, Where where) {
  for_each_row(c.graph, where, [=] TAMIS_LAMBDA(u32 node) {
    const u32 first = c.graph.offsets[node];
    const double root = c.root_strongest[node];
    const u32 end = root > 0 ? c.end_of(node) : first;
    const double least = threshold * c.nodes[node].strongest / root;
    const float negligible = c.nodes[node].negligible;
    u32 count = 0;
    // A batch is loaded before any of it is stored, so that its loads are in flight together.
    constexpr u32 batch = 8;
    for (u32 base = first; base < end; base += batch) {
      u32 others[batch];
      bool is_strong[batch];
      for (u32 k = 0; k < batch; ++k) {
        const u32 entry = base + k < end ? base + k : base;
        others[k] = c.graph.columns[entry];
        const double other_root = c.root_strongest[others[k]];
        const float pull = c.pulls[entry];
        is_strong[k] = (base + k < end) & (other_root > 0) & (pull > negligible) &
                       (pull >= least * other_root);
      }
      for (u32 k = 0; k < batch; ++k) {
        // A CPU would rather store in vain than guess. The diagonal's place is spare.
        if (is_strong[k] || !is_gpu<Where>) strong.neighbours[first + count] = others[k];
        count += is_strong[k] ? 1 : 0;
      }
    }
    strong.counts[node] = static_cast<u16>(count);
    state[node] = count > 0 ? priority_of(node) : not_root;
  });
}

/// A node becomes a root once it has the highest priority within two steps.
template <class Where>
void choose_roots(StrongGraph strong, u32 nodes, u32* state, Where where) {
  auto nearest = filled<u32>(nodes, 1, where);
  auto last_undecided = filled<u32>(1, ~u32{0}, where);  // the complement of a round
  u32* near = nearest.data();
  u32* last = last_undecided.data();
  constexpr u32 rounds_a_look = is_gpu<Where> ? 4 : 1;
  for (u32 round = 1;; ++round) {
    for_each(nodes, where, [=] TAMIS_LAMBDA(u32 node) {
      if (near[node] != not_root && near[node] != is_root)
        near[node] = strong.greatest_near(node, state);
    });
    const bool looks = round % rounds_a_look == 0 && round > rounds_a_look;
    for_each(nodes, where, [=] TAMIS_LAMBDA(u32 node) {
      const u32 own = state[node];
      if (own == not_root || own == is_root) return;
      const u32 greatest = near[node] == is_root ? is_root : strong.greatest_near(node, near);
      if (greatest == own || greatest == is_root) {
        state[node] = greatest == own ? is_root : not_root;
      } else if (looks && relaxed_load(last) != ~round) {
        atomic_min(last, ~round);
      }
    });
    if (looks && read_back(last, where) != ~round) return;
  }
}

/// Each node that has no aggregate takes that of the neighbour which pulls it most, if that is at
/// least `share` of its strongest pull.
template <class Where>
void join_neighbours(Couplings c, float share, const u32* before, u32* after, Where where) {
  for_each_row(c.graph, where, [=] TAMIS_LAMBDA(u32 node) {
    u32 chosen = before[node];
    if (chosen == no_aggregate && c.nodes[node].strongest > 0) {
      float most = share * c.nodes[node].strongest;
      for (u32 entry = c.graph.offsets[node], end = c.end_of(node); entry < end; ++entry) {
        const u32 other = before[c.graph.columns[entry]];
        if ((other != no_aggregate) & (c.pulls[entry] > most)) {
          most = c.pulls[entry];
          chosen = other;
        }
      }
    }
    after[node] = chosen;
  });
}

template <class Where>
Aggregates<Where> aggregate(Couplings couplings, float threshold, Where where) {
  const u32 nodes = couplings.graph.rows;
  Array<u32, Where> neighbours(couplings.graph.entries, where);
  Array<u16, Where> counts(nodes, where);
  Array<u32, Where> states(nodes, where);
  const StrongGraph strong{couplings.graph.offsets, neighbours.data(), counts.data()};
  u32* state = states.data();
  list_strong(couplings, threshold, strong, state, where);
  choose_roots(strong, nodes, state, where);

  Array<u32, Where> numbers(nodes + 1, where);
  u32* number = numbers.data();
  generate_into(number, nodes, where,
                [=] TAMIS_LAMBDA(u32 node) { return state[node] == is_root ? 1U : 0U; });
  const u32 count = counts_to_offsets(numbers, where);
  // One more than a root's number, so that taking one from no root gives `no_aggregate`.
  generate_into(number, nodes, where, [=] TAMIS_LAMBDA(u32 node) {
    return state[node] == is_root ? number[node] + 1 : 0;
  });
  generate_into(state, nodes, where, [=] TAMIS_LAMBDA(u32 node) {
    return (number[node] != 0 ? number[node] : strong.greatest_near(node, number)) - 1;
  });
  // No strong coupling is weaker than this, so the first sweep reaches all that have one.
  const float share = 0.99F * threshold * threshold;
  join_neighbours(couplings, share, state, number, where);
  join_neighbours(couplings, share, number, state, where);
  return {std::move(states), count};
}

template Aggregates<Side> aggregate(Couplings, float, Side);

}  // namespace tamis::detail::amg
