// The graph that coarsening sees, whatever the matrix's type and blocks are.
#pragma once

#include "kernels/preconditioners/multigrid/hierarchy.hpp"

namespace tamis::detail::amg {

inline constexpr u32 no_aggregate = ~u32{0};

struct NodeCoupling {
  float strongest;  ///< the greatest pull; 0 for a node that smoothing alone solves for
  /// Pulls up to this don't count. A stretched element pushes along its long side, and that cancels
  /// the pulls across its diagonals.
  float negligible;
  float total;  ///< of all pulls, which is 1 away from boundaries
};

/// Node j *pulls* node i by -a(i, j) / a(i, i), which for a Laplacian is j's share in the mean that
/// i takes of its neighbours. A node doesn't pull itself.
struct Couplings {
  /// One thread looks through a row, so the first entries of a very long one stand for it.
  static constexpr u32 most_looked_at = 512;

  CsrPattern<u32> graph;
  const float* pulls;
  const NodeCoupling* nodes;
  const double* root_strongest;  ///< the square root of `strongest` times the diagonal's size

  TAMIS_HOST_DEVICE u32 end_of(u32 node) const {
    return graph.length(node) < most_looked_at ? graph.offsets[node + 1]
                                               : graph.offsets[node] + most_looked_at;
  }
};

template <class Where>
struct Aggregates {
  Array<u32, Where> of_node;  ///< or `no_aggregate`
  u32 count = 0;
};

/// Groups nodes that are joined by strong couplings: those of at least `threshold` times the
/// geometric mean of the strongest at their two ends. Allocates and synchronises.
template <class Where>
Aggregates<Where> aggregate(Couplings couplings, float threshold, Where where);

/// How much each node takes from each aggregate.
template <class Where>
struct Weights {
  OwnedPattern<u32, Where> pattern;
  Array<float, Where> values;
};

/// A node takes the share `step` from the aggregates that pull it, and the rest from its own.
struct Smoothing {
  float step;
  int most;    ///< how many weights stay
  u32 spread;  ///< the largest of those is less than this many times any other
};

/// Allocates and synchronises.
template <class Where>
Weights<Where> weigh(Couplings couplings, const Aggregates<Where>& aggregates, Smoothing smoothing,
                     Where where);

/// The same weights, by aggregate.
template <class Where>
struct Members {
  OwnedPattern<u32, Where> pattern;
  Array<Share, Where> shares;
};

Members<Cpu> members_of(const Weights<Cpu>& weights, Cpu cpu);
Members<Gpu> members_of(const Weights<Gpu>& weights, Gpu gpu);

}  // namespace tamis::detail::amg
