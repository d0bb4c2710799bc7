#include "src/spmv/cpu/symmetry.hpp"

#include <algorithm>
#include <unordered_set>

#include "kernels/sparse/pattern.hpp"
#include "src/runtime/hash.hpp"
#include "src/runtime/instantiate.hpp"

namespace tamis::detail::cpu {
namespace {

/// As `CsrPattern::find`, but a short row may be in any order.
template <class U>
U find_entry(CsrPattern<U> pattern, U row, U column) {
  if (pattern.length(row) > 256) return pattern.find(row, column);
  const U* end = pattern.columns + pattern.offsets[row + 1];
  const U* found = std::find(pattern.columns + pattern.offsets[row], end, column);
  return found == end ? pattern.entries : static_cast<U>(found - pattern.columns);
}

}  // namespace

template <Scalar T, Index I>
std::vector<SampledPair> sample_pairs(CsrView<T, I> matrix) {
  using U = Unsigned<I>;
  const CsrPattern<U> pattern = pattern_of(matrix);
  std::vector<SampledPair> pairs;
  std::unordered_set<double> values;
  for (std::int64_t sample = 0; sample < sampled_entries; ++sample) {
    const auto entry = static_cast<U>(hash(sample) % pattern.entries);
    const U row = pattern.row_of(entry);
    const U column = pattern.columns[entry];
    const U twin = find_entry(pattern, column, row);
    if (row == column || twin == pattern.entries) continue;
    const auto pairs_as = [&](Twins kind) {
      return are_a_pair(kind, matrix.values[entry], matrix.values[twin]);
    };
    if (!pairs_as(Twins::equal) && !pairs_as(Twins::conjugate)) continue;
    const auto goes_on = [&](U steps) {
      return row + steps < pattern.rows &&
             find_entry<U>(pattern, row + steps, column + steps) != pattern.entries;
    };
    pairs.push_back({static_cast<std::uint32_t>(row), static_cast<std::uint32_t>(column),
                     goes_on(5) && goes_on(11) && goes_on(22)});
    values.insert(std::real(matrix.values[entry]));
  }
  if (!ComplexScalar<T> && values.size() <= max_dictionary_values) pairs.clear();
  return pairs;
}

#define TAMIS_INSTANTIATE(T, I) template std::vector<SampledPair> sample_pairs(CsrView<T, I>);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

}  // namespace tamis::detail::cpu
