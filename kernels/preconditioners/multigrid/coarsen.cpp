// The part of set-up that `update` keeps: aggregates, P and R, and the patterns of their products.
#include <cmath>
#include <utility>

#include "kernels/preconditioners/multigrid/near_null.hpp"
#include "kernels/sparse/product/product.hpp"
#include "kernels/sparse/reduce_rows.hpp"

namespace tamis::detail::amg {

struct PullSums {
  double total;
  double sizes;
  float strongest;
  float strongest_push;

  friend TAMIS_HOST_DEVICE PullSums operator+(PullSums a, PullSums b) {
    return {a.total + b.total, a.sizes + b.sizes,
            a.strongest > b.strongest ? a.strongest : b.strongest,
            a.strongest_push > b.strongest_push ? a.strongest_push : b.strongest_push};
  }
};

template <class Where>
struct OwnedCouplings {
  CsrPattern<u32> graph;
  Array<float, Where> pulls;
  Array<NodeCoupling, Where> nodes;
  Array<double, Where> root_strongest;

  Couplings view() const { return {graph, pulls.data(), nodes.data(), root_strongest.data()}; }
};

/// Those of `a`, or with `adjoint` of as much of its adjoint as lies on its pattern. A node whose
/// `scale` is 0 has none.
template <class W, class Where>
OwnedCouplings<Where> find_couplings(BlockCsr<const W, u32, Single> a, const W* scale, bool adjoint,
                                     Where where) {
  constexpr float dominated_below = 0.2F;
  const CsrPattern<u32> graph = a.pattern;
  Array<float, Where> pulls(graph.entries, where);
  Array<NodeCoupling, Where> nodes(graph.rows, where);
  Array<double, Where> roots(graph.rows, where);
  const auto factors = tabulate<W>(graph.rows, where, [=] TAMIS_LAMBDA(u32 node) {
    const W diagonal = value_at(a, node, node);
    const bool exists = !(diagonal == W{}) && (scale == nullptr || !(scale[node] == W{}));
    return exists ? as<W>(-1.0) / diagonal : W{};
  });
  const W* factor = factors.data();
  float* pull = pulls.data();
  NodeCoupling* coupling = nodes.data();
  double* root = roots.data();
  reduce_rows(
      graph, Single{}, where,
      [=] TAMIS_LAMBDA(u32 node, u32, u32 entry) -> PullSums {
        const u32 other = graph.columns[entry];
        const W value = adjoint ? value_at(a, other, node) : a.values[entry];
        const double exact = other == node ? 0 : real_part(factor[node] * value);
        const auto rounded = pull[entry] = static_cast<float>(exact);
        return {exact, std::fabs(exact), rounded, -rounded};
      },
      [=] TAMIS_LAMBDA(u32 node, PullSums sums) {
        const float strongest = sums.sizes > dominated_below ? sums.strongest : 0;
        // A long, thin brick pushes half as hard as it pulls, and pulls a quarter across diagonals.
        const float negligible = sums.strongest_push > 0.4F * strongest ? 0.35F * strongest : 0;
        coupling[node] = {strongest, negligible, static_cast<float>(sums.total)};
        root[node] = strongest > 0 ? std::sqrt(strongest / magnitude(factor[node])) : 0;
      });
  return {graph, std::move(pulls), std::move(nodes), std::move(roots)};
}

template <class F, class Where>
Array<F, Where> as_values(const Members<Where>& members, Where where) {
  const Share* share = members.shares.data();
  return tabulate<F>(members.shares.size(), where,
                     [=] TAMIS_LAMBDA(std::size_t i) { return as<F>(share[i].weight()); });
}

template <class F, class Where>
Array<F, Where> as_values(Array<float, Where> weights, Where where) {
  const float* weight = weights.data();
  return tabulate<F>(weights.size(), where,
                     [=] TAMIS_LAMBDA(std::size_t i) { return as<F>(weight[i]); });
}

struct Settings {
  float threshold;  ///< of a strong coupling
  Smoothing smoothing;
};

inline Settings settings_for(CsrPattern<u32> graph, bool is_finest, bool has_vectors,
                             bool hermitian) {
  // An aggregate with several unknowns costs more, so it had better be larger. Coarse matrices have
  // many more couplings, and smaller aggregates cost little there.
  const float fine = has_vectors ? 0.2F : 0.25F;
  const float coarse = hermitian ? 0.45F : 0.35F;
  // Where nodes have few neighbours, four weights would make A P larger than A.
  if (is_finest && hermitian && !has_vectors && graph.entries < u64{8} * graph.rows) {
    return {fine, {0.8F, 3, 4}};
  }
  // In a flow, a long step would move P upstream and R downstream until R A P lost its diagonal.
  return {is_finest ? fine : coarse, {hermitian ? 0.9F : 0.6F, most_weights, 10}};
}

/// The weights of P, and of R's adjoint if those differ.
template <class Where>
struct Transfers {
  Weights<Where> prolongation;
  Weights<Where> restriction;
};

/// A matrix that isn't Hermitian restricts with the weights of its adjoint, on the same aggregates:
/// Sala and Tuminaro, A new Petrov-Galerkin smoothed aggregation preconditioner, 2008.
template <class W, class Where>
Transfers<Where> choose_weights(BlockCsr<const W, u32, Single> nodes, const W* scale,
                                Settings settings, bool hermitian, Where where) {
  auto couplings = find_couplings(nodes, scale, false, where);
  auto aggregates = aggregate(couplings.view(), settings.threshold, where);
  if (aggregates.count > nodes.pattern.rows - nodes.pattern.rows / 4) {
    aggregates = {filled(nodes.pattern.rows, no_aggregate, where), 0};
  }
  Transfers<Where> transfers{weigh(couplings.view(), aggregates, settings.smoothing, where), {}};
  if (hermitian || settings.smoothing.step == 0) return transfers;
  couplings = {};
  couplings = find_couplings(nodes, scale, true, where);
  transfers.restriction = weigh(couplings.view(), aggregates, settings.smoothing, where);
  return transfers;
}

template <class W, class Where>
OwnedPattern<u32, Where> coarsen(Level<W, Where>& level, bool is_finest, const W* values,
                                 const RowScaling<W, Where>& scaling, NearNull<W, Where>& near_null,
                                 MatrixFacts facts, Where where) {
  if (is_finest && near_null.values.empty()) {
    near_null.values =
        find_scaled_constant<W>({level.a.view(), values}, scaling.scale.data(), where);
  }
  const bool has_vectors = !near_null.values.empty();
  const Settings usual = settings_for(level.a.view(), is_finest, has_vectors, facts.hermitian);
  const double* weight = scaling.weight.data();
  Array<W, Where> energies;
  if (has_vectors) energies = node_matrix(level.as_a(values), weight, near_null, where);
  const BlockCsr<const W, u32, Single> nodes{level.a.view(),
                                             has_vectors ? energies.data() : values};

  Transfers<Where> transfers;
  Members<Where> members;
  OwnedPattern<u32, Where> coarse;
  // In a graph where all nodes are near one another, smoothed weights make the next level dense.
  for (const Settings settings : {usual, Settings{usual.threshold, {0, 1, 10}}}) {
    transfers = choose_weights(nodes, has_vectors ? nullptr : scaling.scale.data(), settings,
                               facts.hermitian, where);
    const bool differ = !transfers.restriction.values.empty();
    members = members_of(differ ? transfers.restriction : transfers.prolongation, where);
    level.ap = product_pattern(nodes.pattern, transfers.prolongation.pattern.view(), where);
    coarse = product_pattern(members.pattern.view(), level.ap.view(), where);
    if (coarse.columns.size() <= 2 * level.a.columns.size()) break;
  }

  const bool differ = !transfers.restriction.values.empty();
  level.coarse_block = near_null.vectors;
  if (has_vectors) {
    auto factors = factor_aggregates({members.pattern.view(), members.shares.data(), 1, 1},
                                     level.block, weight, near_null, where);
    level.p_values =
        weighted_blocks(transfers.prolongation, level.block, near_null, factors, where);
    if (differ) {
      const auto q = weighted_blocks(transfers.restriction, level.block, near_null, factors, where);
      level.r_values = {q.size(), where};
      fill_adjoint<Narrow<W>>(
          {transfers.restriction.pattern.view(), q.data(), level.block, level.coarse_block},
          {members.pattern.view(), level.r_values.data(), level.coarse_block, level.block}, where);
    }
    near_null = std::move(factors);
  } else if (differ) {
    level.p_values = as_values<Narrow<W>>(std::move(transfers.prolongation.values), where);
    level.r_values = as_values<Narrow<W>>(members, where);
  } else {
    level.shares = std::move(members.shares);
    transfers.prolongation.pattern.columns = {};
  }
  level.p = std::move(transfers.prolongation.pattern);
  level.r = std::move(members.pattern);
  return coarse;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TAMIS_INSTANTIATE(W)                                                               \
  template OwnedPattern<u32, Side> coarsen(Level<W, Side>&, bool, const W*,                \
                                           const RowScaling<W, Side>&, NearNull<W, Side>&, \
                                           MatrixFacts, Side);
// NOLINTEND(bugprone-macro-parentheses)
TAMIS_FOR_EACH_WIDE_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail::amg
