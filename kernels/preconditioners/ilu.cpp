// ILU(0) as (D + L) D^-1 (D + U), on the pattern of A + A^T with its rows sorted by colour. For a
// Hermitian matrix U is L^H, which makes it incomplete Cholesky.
//
// The entries (i, j) and (j, i) are one link. A link, like a pivot, is the matrix's entry less a
// sum over the rows that come before both of its ends, so those of one colour are computed side by
// side: a team for each. Weak for a row that holds much of the matrix, whose pivot one team sums.
#include <cmath>
#include <string>
#include <utility>

#include "kernels/backend/arithmetic.hpp"
#include "kernels/backend/teams.hpp"
#include "kernels/preconditioners/factorisation.hpp"
#include "kernels/sparse/diagonal.hpp"
#include "kernels/sparse/entries.hpp"
#include "kernels/sparse/narrow_pattern.hpp"
#include "kernels/sparse/reorder.hpp"
#include "kernels/sparse/row_groups.hpp"
#include "kernels/sparse/sweep.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/instantiate.hpp"
#include "tamis/factorisations.hpp"

namespace tamis::detail {

template <class V>
struct Link {
  V lower;
  V upper;

  TAMIS_HOST_DEVICE Link operator+(Link other) const {
    return {lower + other.lower, upper + other.upper};
  }
};

/// All that doesn't depend on the values. The links are in the order of L's entries.
template <class Where>
struct IluPattern {
  RowGroups<Where> colours{};
  Reordered<u32, Where> lower{};
  Reordered<u32, Where> upper{};     ///< its origins are links
  GatherSum<u32, Where> links{};     ///< two sums for each
  GatherSum<u32, Where> diagonal{};  ///< in the matrix's order
  Sweep<Where> forwards{};
  Sweep<Where> backwards{};
};

/// Fills `lower` and `links`, by sorting the entries by their later end, their earlier end, and
/// their side of the diagonal.
template <class Where>
void find_links(CsrPattern<u32> matrix, IluPattern<Where>& ilu, Where where) {
  const int bits = bits_below(matrix.rows + 1);
  const u64 past_all = u64{matrix.rows} << (bits + 1);
  const u32* place = ilu.colours.place.data();
  Array<u64, Where> keys(matrix.entries, where);
  u64* unsorted = keys.data();
  for_each_entry(matrix, where, [=] TAMIS_LAMBDA(u32 entry, u32 row) {
    const u64 i = place[row];
    const u64 j = place[matrix.columns[entry]];
    unsorted[entry] = i == j ? past_all : i > j ? (i << bits | j) * 2 : (j << bits | i) * 2 + 1;
  });
  auto sources = sort_keys(keys, 0, 2 * bits + 1, where);
  const u64* key = keys.data();
  // The last of these is the end of the last link.
  const auto firsts = select_indices(matrix.entries + 1, where, [=] TAMIS_LAMBDA(u32 i) {
    return i == 0 || key[i - 1] / 2 != (i < matrix.entries ? key[i] : past_all) / 2;
  });
  const u32* first = firsts.data();
  const auto count = static_cast<u32>(firsts.size() - 1);
  auto sides = tabulate<u32>(2 * count + 1, where, [=] TAMIS_LAMBDA(u32 side) {
    const u32 begin = first[side / 2];
    if (side % 2 == 0) return begin;
    return first_where(begin, first[side / 2 + 1], [&](u32 i) { return key[i] % 2 == 1; });
  });
  ilu.links = {std::move(sides), std::move(sources), where};
  ilu.lower.offsets = tabulate<u32>(matrix.rows + 1, where, [=] TAMIS_LAMBDA(u32 row) {
    return first_where(0U, count, [&](u32 link) { return key[first[link]] >> (bits + 1) >= row; });
  });
  ilu.lower.columns = tabulate<u32>(count, where, [=] TAMIS_LAMBDA(u32 link) {
    return static_cast<u32>(key[first[link]] / 2 % (1ULL << bits));
  });
  ilu.lower.pattern = {matrix.rows, matrix.rows, count, ilu.lower.offsets.data(),
                       ilu.lower.columns.data()};
}

template <class Where>
IluPattern<Where> analyse_for_ilu(CsrPattern<u32> matrix, IluOptions options, Where where) {
  IluPattern<Where> ilu;
  ilu.colours = group_rows(options.keep_order ? level_rows(matrix, Waiting::in_order, where)
                                              : colour_rows(matrix, where),
                           where);
  find_links(matrix, ilu, where);
  ilu.upper = transposed(ilu.lower.pattern, where);
  ilu.diagonal = find_diagonal(matrix, 0U, where);
  ilu.forwards = {ilu.lower.pattern, ilu.colours.starts, Direction::forwards, where};
  ilu.backwards = {ilu.upper.pattern, ilu.colours.starts, Direction::backwards, where};
  return ilu;
}

template <class V>
struct Elimination {
  CsrPattern<u32> lower;
  Link<V>* links;
  V* inverse_pivots;

  /// Those of the row's links are final.
  template <class Team>
  TAMIS_LAMBDA void find_pivot(u32 row, V entry, Team team) const {
    V sum{};
    for (u32 link = lower.offsets[row] + team.rank; link < lower.offsets[row + 1];
         link += team.size)
      sum += links[link].lower * inverse_pivots[lower.columns[link]] * links[link].upper;
    sum = team.sum(sum);
    if (team.rank == 0) inverse_pivots[row] = reciprocal(entry - sum);
  }

  /// The most that a link's sum may have.
  TAMIS_LAMBDA u32 terms_of(u32 link, u32 later) const {
    return Least{}(link - lower.offsets[later], lower.length(lower.columns[link]));
  }

  /// Goes through the shorter of the two ends' rows, and searches the other.
  template <class Team>
  TAMIS_LAMBDA void find_link(u32 link, u32 later, Team team) const {
    const u32 earlier = lower.columns[link];
    const bool later_is_shorter = link - lower.offsets[later] < lower.length(earlier);
    const u32 begin = lower.offsets[later_is_shorter ? later : earlier];
    const u32 end = begin + terms_of(link, later);
    u32 found = lower.offsets[later_is_shorter ? earlier : later];
    const u32 other_end = later_is_shorter ? lower.offsets[earlier + 1] : link;
    // A few steps are quicker than a search.
    const bool steps = team.size == 1 && (other_end - found) / 8 <= end - begin;
    const Link<V> own = links[link];
    Link<V> sum{};
    for (u32 at = begin + team.rank; at < end; at += team.size) {
      const auto is_reached = [&](u32 i) { return lower.columns[i] >= lower.columns[at]; };
      if (!steps) found = first_where(found, other_end, is_reached);
      while (found < other_end && !is_reached(found)) ++found;
      if (found == other_end) break;
      if (lower.columns[found] != lower.columns[at]) continue;
      const Link<V> of_later = links[later_is_shorter ? at : found];
      const Link<V> of_earlier = links[later_is_shorter ? found : at];
      const V inverse = inverse_pivots[lower.columns[at]];
      sum.lower += of_later.lower * inverse * of_earlier.upper;
      sum.upper += of_earlier.lower * inverse * of_later.upper;
    }
    sum = team.sum(sum);
    if (team.rank == 0) links[link] = {own.lower - sum.lower, own.upper - sum.upper};
  }
};

/// Factors the links in place, with the diagonal multiplied by 1 + `shift`. Returns the place of
/// the first pivot that is of no use, or the number of rows.
template <class V, class Where>
u32 eliminate(const IluPattern<Where>& ilu, Elimination<V> step, const V* diagonal, double shift,
              bool keeps_signs, Where where) {
  const u32* order = ilu.colours.order.data();
  const u32* link_of = ilu.upper.origins.data();
  const u32* later_of = ilu.upper.columns.data();
  const auto growth = static_cast<RealPart<V>>(1 + shift);
  const std::vector<u32>& starts = ilu.colours.starts;
  const std::vector<u32>& first_uppers = ilu.backwards.first_entries();
  const u32 length = step.lower.entries / std::max(step.lower.rows, 1U);
  for (std::size_t colour = 0; colour + 1 < starts.size(); ++colour) {
    const u32 row = starts[colour];
    for_each_in_teams(
        starts[colour + 1] - row, length, where,
        [=] TAMIS_LAMBDA(u32 i) { return step.lower.length(row + i); },
        [=] TAMIS_LAMBDA(u32 i, Team<Where> team) {
          step.find_pivot(row + i, growth * diagonal[order[row + i]], team);
        });
    const u32 entry = first_uppers[colour];
    for_each_in_teams(
        first_uppers[colour + 1] - entry, length, where,
        [=] TAMIS_LAMBDA(u32 i) { return step.terms_of(link_of[entry + i], later_of[entry + i]); },
        [=] TAMIS_LAMBDA(u32 i, Team<Where> team) {
          step.find_link(link_of[entry + i], later_of[entry + i], team);
        });
  }
  // A shift that only just lets the elimination through would leave it unstable.
  const double most_shrinkage = 1 / greater_of(shift / 2, std::sqrt(epsilon<V>));
  return find_first(step.lower.rows, where, [=] TAMIS_LAMBDA(u32 row) {
    const Wide<V> shrinkage = widen(diagonal[order[row]]) * widen(step.inverse_pivots[row]);
    return step.inverse_pivots[row] == V{} || !(magnitude(shrinkage) < most_shrinkage) ||
           (keeps_signs && real_part(shrinkage) < 0);
  });
}

/// Whether the matrix is Hermitian with a diagonal of one sign, and so may be definite.
template <class V, class Where>
bool may_be_definite(const IluPattern<Where>& ilu, const Link<V>* links, const V* diagonal,
                     Where where) {
  const CsrPattern<u32> lower = ilu.lower.pattern;
  const u32* order = ilu.colours.order.data();
  const double rounding = std::sqrt(epsilon<V>);
  const u32 other_sign = find_first(lower.rows, where, [=] TAMIS_LAMBDA(u32 row) {
    const Wide<V> entry = widen(diagonal[row]);
    const double along = real_part(diagonal[0]) > 0 ? real_part(entry) : -real_part(entry);
    return along <= (1 - rounding) * magnitude(entry);
  });
  const u32 lopsided = find_first(lower.entries, where, [=] TAMIS_LAMBDA(u32 link) {
    return magnitude(widen(links[link].lower - conjugate(links[link].upper))) >
           rounding * magnitude(widen(diagonal[order[lower.columns[link]]]));
  });
  return other_sign == lower.rows && lopsided == lower.entries;
}

template <class V, class Where>
bool are_finite(const V* values, std::size_t count, Where where) {
  return find_first(count, where,
                    [=] TAMIS_LAMBDA(std::size_t i) { return !is_finite(values[i]); }) == count;
}

/// Raises the diagonal until every pivot is of use (Manteuffel, 1980). Inf and NaN pass, for a
/// solve to report. Throws ArgumentError, and then writes nothing.
template <class V, class Where>
void factor_ilu(IluPattern<Where>& ilu, const V* values, u32 entries, V* lower, V* upper,
                V* inverse_pivots, Where where) {
  constexpr double first_shift = 0x1p-10;
  constexpr double last_shift = 0x1p10;
  const CsrPattern<u32> pattern = ilu.lower.pattern;
  Array<V, Where> diagonal(pattern.rows, where);
  Array<V, Where> inverses(pattern.rows, where);
  Array<V, Where> sides(ilu.links.size(), where);
  const Elimination<V> step{pattern, reinterpret_cast<Link<V>*>(sides.data()), inverses.data()};
  ilu.diagonal.template apply<V>({values}, diagonal.data(), where);
  ilu.links.template apply<V>({values}, sides.data(), where);
  const bool definite = may_be_definite(ilu, step.links, diagonal.data(), where);
  for (double shift = 0;; shift = std::max(4 * shift, first_shift)) {
    const u32 place = eliminate(ilu, step, diagonal.data(), shift, definite, where);
    if (place == pattern.rows || !are_finite(values, entries, where)) break;
    const u32 row = read_back(ilu.colours.order.data() + place, where);
    if (shift >= last_shift || read_back(diagonal.data() + row, where) == V{}) {
      throw ArgumentError("ILU(0) has no pivot in row " + std::to_string(row) +
                          " (counting from 0), whose diagonal entry is zero or too small; ilut "
                          "takes such a matrix");
    }
    ilu.links.template apply<V>({values}, sides.data(), where);
  }
  const u32* link_of = ilu.upper.origins.data();
  for_each(pattern.entries, where, [=] TAMIS_LAMBDA(u32 i) {
    lower[i] = step.links[i].lower * step.inverse_pivots[pattern.columns[i]];
    upper[i] = step.links[link_of[i]].upper;
  });
  copy_elements(inverses.data(), inverses.size(), inverse_pivots, where);
  synchronize(where);
}

template <Scalar T, class Where>
class Ilu final : public Factorisation<T, Where> {
  using V = DeviceScalar<T>;

 public:
  Ilu(CsrPattern<u32> matrix, IluOptions options, Where where)
      : where_(where), ilu_(analyse_for_ilu(matrix, options, where)) {}

  const u32* row_places() const override { return ilu_.colours.place.data(); }
  const u32* column_places() const override { return row_places(); }

  void solve(SpanOn<T, Where> x, Where on) const override {
    V* own = device_pointer(x.data());
    ilu_.forwards.template run<V>(
        {ilu_.lower.pattern, nullptr, lower_.data(), nullptr, own, own, spare_.data()}, on);
    ilu_.backwards.template run<V>({ilu_.upper.pattern, nullptr, upper_.data(),
                                    inverse_pivots_.data(), own, own, spare_.data()},
                                   on);
  }

  void update(SpanOn<const T, Where> values) override {
    factor_ilu(ilu_, device_pointer(values.data()), values.size(), lower_.data(), upper_.data(),
               inverse_pivots_.data(), where_);
  }

 private:
  Where where_;
  IluPattern<Where> ilu_;
  Array<V, Where> lower_{ilu_.lower.pattern.entries, where_};  ///< L D^-1
  Array<V, Where> upper_{ilu_.lower.pattern.entries, where_};
  Array<V, Where> inverse_pivots_{ilu_.lower.pattern.rows, where_};
  mutable Array<V, Where> spare_{ilu_.forwards.spare_size(), where_};
};

template <Scalar T, Index I, class Where>
Operator<T, Where> make_ilu(CsrView<T, I, Where> matrix, Where where, IluOptions options) {
  const auto narrow = narrow_pattern("ILU", matrix, where);
  require_square(matrix.rows, matrix.cols);
  auto factors = std::make_unique<Ilu<T, Where>>(narrow.pattern, options, where);
  factors->update(matrix.values);
  return preconditioner_from<T, Where>(std::move(factors), matrix.rows, matrix.nnz(),
                                       hash_pattern(matrix, where), where);
}

#define TAMIS_INSTANTIATE(T, I) \
  template Operator<T, Side> make_ilu(CsrView<T, I, Side>, Side, IluOptions);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail
