#include "kernels/preconditioners/multigrid/near_null.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/sparse/reduce_rows.hpp"
#include "src/runtime/hash.hpp"
#include "tamis/multigrid.hpp"

namespace tamis::detail::amg {

/// Whether many of a sample of the rows are pulled by more than their diagonal, as no row of a
/// diffusion problem is.
template <class W, class Where>
bool looks_scaled(BlockCsr<const W, u32, Single> a, const W* scale, Where where) {
  constexpr u32 samples = 256;
  constexpr double excess = 0.02;
  const u32 votes = transform_reduce(samples, where, 0U, Sum{}, [=] TAMIS_LAMBDA(u32 k) -> u32 {
    const u32 row = hash(k) % a.rows();
    if (a.pattern.length(row) > Couplings::most_looked_at) return 0;
    W sum{};
    for (u32 i = a.pattern.offsets[row]; i < a.pattern.offsets[row + 1]; ++i) sum += a.values[i];
    return real_part(magnitude(scale[row]) * (scale[row] * sum)) < -excess ? 1 : 0;
  });
  return votes > samples / 8;
}

template <class W, class Where>
Array<W, Where> find_scaled_constant(BlockCsr<const W, u32, Single> a, const W* scale,
                                     Where where) {
  if (!looks_scaled(a, scale, where)) return {};
  // The smoother's scaling undoes the caller's, but for the diagonal's own variation, which is
  // rough and which smoothing removes.
  constexpr int steps = 40;
  constexpr double damping = 0.8;
  auto vector = tabulate<W>(a.rows(), where,
                            [=] TAMIS_LAMBDA(u32 row) { return as<W>(magnitude(scale[row])); });
  Array<W, Where> smoother(a.rows(), where);
  for (int step = 0; step < steps; ++step, std::swap(vector, smoother)) {
    const W* from = vector.data();
    W* to = smoother.data();
    reduce_rows(
        a.pattern, Single{}, where,
        [=] TAMIS_LAMBDA(u32, u32, u32 entry) -> W {
          return a.values[entry] * from[a.pattern.columns[entry]];
        },
        [=] TAMIS_LAMBDA(u32 row, W sum) {
          to[row] = from[row] - damping * magnitude(scale[row]) * (scale[row] * sum);
        });
  }
  return vector;
}

template <class W, class Where>
Array<W, Where> node_matrix(BlockCsr<const W> a, const double* weight,
                            NearNull<W, Where>& near_null, Where where) {
  W* b = near_null.values.data();
  const std::size_t vectors = near_null.vectors;
  const u32 translations = near_null.translations;
  for_each(near_null.values.size(), where, [=] TAMIS_LAMBDA(std::size_t i) {
    if (!(weight[i / vectors] > 0)) b[i] = W{};
  });
  Array<W, Where> energies(a.pattern.entries, where);
  W* energy = energies.data();
  for_each_block_row(a.pattern, Single{}, where, [=] TAMIS_LAMBDA(u32 node, u32, u32 entry) {
    const W* right = b + a.pattern.columns[entry] * vectors * a.width;
    W sum{};
    for (u32 r = 0; r < a.height; ++r) {
      const W* values = a.block_row(node, entry, r);
      for (u32 v = 0; v < translations; ++v) {
        const W left = conjugate(b[(node * a.height + r) * vectors + v]);
        if (left == W{}) continue;
        for (u32 k = 0; k < a.width; ++k) sum += left * values[k] * right[k * vectors + v];
      }
    }
    energy[entry] = sum;
  });
  return energies;
}

/// The Cholesky factor of a matrix whose lower triangle is zeros, in place.
template <class W>
TAMIS_HOST_DEVICE void factor_in_place(W* u, u32 size) {
  constexpr double dependent_below = 1e-11;
  for (u32 i = 0; i < size; ++i) {
    const double whole = real_part(u[i * size + i]);
    for (u32 j = i; j < size; ++j) {
      for (u32 k = 0; k < i; ++k)
        u[i * size + j] = u[i * size + j] - conjugate(u[k * size + i]) * u[k * size + j];
    }
    const double left = real_part(u[i * size + i]);
    const double factor = left > dependent_below * whole ? 1 / std::sqrt(left) : 0;
    for (u32 j = i; j < size; ++j) u[i * size + j] = factor * u[i * size + j];
  }
}

template <class W, class Where>
NearNull<W, Where> factor_aggregates(BlockCsr<const Share> members, u32 block, const double* weight,
                                     const NearNull<W, Where>& near_null, Where where) {
  const u32 vectors = near_null.vectors;
  const u32 area = vectors * vectors;
  const W* b = near_null.values.data();
  const CsrPattern<u32> pattern = members.pattern;
  Array<W, Where> factors(std::size_t{pattern.rows} * area, where);
  W* u = factors.data();
  generate_into(u, factors.size(), where, [=] TAMIS_LAMBDA(std::size_t place) {
    const auto aggregate = static_cast<u32>(place / area);
    const u32 i = place % area / vectors;
    const u32 j = place % vectors;
    W sum{};
    if (i > j) return sum;
    double total = 0;
    for (u32 entry = pattern.offsets[aggregate]; entry < pattern.offsets[aggregate + 1]; ++entry) {
      const double share = squared(members.values[entry].weight());
      for (std::size_t r = 0, row = std::size_t{pattern.columns[entry]} * block; r < block;
           ++r, ++row) {
        if (!(weight[row] > 0)) continue;
        total += share * weight[row];
        sum += share * weight[row] * conjugate(b[row * vectors + i]) * b[row * vectors + j];
      }
    }
    // P is stored in float, so it must not follow the size of A.
    const double unit = normalizer<double>(std::sqrt(total));
    return unit * (unit * sum);
  });
  for_each(std::size_t{pattern.rows}, where, [=] TAMIS_LAMBDA(std::size_t aggregate) {
    factor_in_place(u + aggregate * area, vectors);
  });
  return {std::move(factors), vectors, near_null.translations};
}

template <class W, class Where>
Array<Narrow<W>, Where> weighted_blocks(const Weights<Where>& weights, u32 block,
                                        const NearNull<W, Where>& fine,
                                        const NearNull<W, Where>& coarse, Where where) {
  BlockCsr<Narrow<W>> p{weights.pattern.view(), nullptr, block, fine.vectors};
  Array<Narrow<W>, Where> values(p.size(), where);
  p.values = values.data();
  const float* weight = weights.values.data();
  const W* b = fine.values.data();
  const W* factors = coarse.values.data();
  for_each_block_row(p.pattern, block, where, [=] TAMIS_LAMBDA(u32 node, u32 r, u32 entry) {
    const std::size_t size = p.width;
    const W* row = b + (node * block + r) * size;
    const W* u = factors + p.pattern.columns[entry] * size * size;
    W solved[max_multigrid_block];
    for (u32 j = 0; j < size; ++j) {
      W rest = double{weight[entry]} * row[j];
      for (u32 k = 0; k < j; ++k) rest = rest - solved[k] * u[k * size + j];
      const double pivot = real_part(u[j * size + j]);
      solved[j] = pivot > 0 ? 1 / pivot * rest : W{};
      p.block_row(node, entry, r)[j] = as<Narrow<W>>(solved[j]);
    }
  });
  return values;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TAMIS_INSTANTIATE(W)                                                                       \
  template Array<W, Side> find_scaled_constant(BlockCsr<const W, u32, Single>, const W*, Side);    \
  template Array<W, Side> node_matrix(BlockCsr<const W>, const double*, NearNull<W, Side>&, Side); \
  template NearNull<W, Side> factor_aggregates(BlockCsr<const Share>, u32, const double*,          \
                                               const NearNull<W, Side>&, Side);                    \
  template Array<Narrow<W>, Side> weighted_blocks(                                                 \
      const Weights<Side>&, u32, const NearNull<W, Side>&, const NearNull<W, Side>&, Side);
// NOLINTEND(bugprone-macro-parentheses)
TAMIS_FOR_EACH_WIDE_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail::amg
