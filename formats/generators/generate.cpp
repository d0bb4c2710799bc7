// From a spec to CSR: count each row of the pattern, then list it and give it values.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "formats/generators/applications/applications.hpp"
#include "formats/index_range.hpp"
#include "formats/narrow_value.hpp"
#include "formats/row_blocks.hpp"
#include "src/runtime/host_memory.hpp"
#include "src/runtime/instantiate.hpp"

namespace tamis {
namespace detail {
namespace {

using Values = std::vector<std::complex<double>>;

/// Each value is a function of its row, its column and the seed.
class ValueSource {
 public:
  ValueSource(const GeneratorSpec& spec, bool complex)
      : spec_(spec), random_(spec.seed, Purpose::values), complex_(complex) {}

  void row(Node row, const Nodes& columns, Values& values) const {
    values.resize(columns.size());
    const auto fill = [&](auto value_at) {
      std::ranges::transform(columns, values.begin(), value_at);
    };
    const Random random = random_[row];

    if (spec_.values == GeneratedValues::spd) return fill_dominant(row, columns, values);
    if (spec_.values == GeneratedValues::natural) {
      switch (spec_.recipe) {
        case Recipe::stencil7:
          return fill([&](Node column) { return column == row ? 6.0 : -1.0; });
        case Recipe::stencil27:
          return fill([&](Node column) { return column == row ? 26.0 : -1.0; });
        case Recipe::road:
        case Recipe::rmat:
          return fill([](Node) { return 1.0; });
        case Recipe::wide:
          return fill([&](Node column) { return 1.0 + random[column].below(9); });
        default:
          break;
      }
    }
    fill([&](Node column) {
      const Random draw = random[column];
      return std::complex(draw.signed_unit(), complex_ ? draw[0].signed_unit() : 0.0);
    });
  }

 private:
  // A Laplacian with random weights. The diagonal exceeds the rest of its row by a margin that
  // survives rounding to float, and that varies so that the vector of ones is nothing special.
  void fill_dominant(Node row, const Nodes& columns, Values& values) const {
    double sum = 0;
    std::size_t diagonal = 0;
    for (std::size_t k = 0; k < columns.size(); ++k) {
      if (columns[k] == row) {
        diagonal = k;
        continue;
      }
      const Random draw = random_[std::min(row, columns[k])][std::max(row, columns[k])];
      const double weight = 0.1 + 0.9 * draw.unit();
      const double twist = complex_ ? 0.1 * draw[0].unit() : 0.0;
      values[k] = {-weight, columns[k] < row ? -twist : twist};
      sum += weight + twist;
    }
    values[diagonal] = sum + (1 + sum) * (0x1p-16 + 0x1p-8 * random_[row][row].unit());
  }

  GeneratorSpec spec_;
  Random random_;
  bool complex_;
};

/// The recipe's rows that become `rows`.
Wanted wanted_rows(const GeneratorSpec& spec, RowRange rows, Node all_rows) {
  if (rows.size() == all_rows) return {};
  const Nodes old_row =
      random_permutation(spec.shuffled ? all_rows : 0, {spec.seed, Purpose::row_shuffle});
  Wanted wanted(all_rows);
  for (auto row = rows.begin; row < rows.end; ++row)
    wanted[spec.shuffled ? old_row[row] : row] = true;
  return wanted;
}

PatternPtr checked_pattern(const GeneratorSpec& spec, RowRange rows, std::size_t value_bytes,
                           std::size_t index_bytes) {
  const Extent extent = checked_extent(spec);
  const auto all_rows = static_cast<Node>(extent.rows);
  rows = rows.within(all_rows);
  if (index_bytes < sizeof(std::int64_t) && needs_64_bit_indices(spec)) {
    throw ArgumentError(
        fmt::format("{} has about {:.3g} entries, too many for 32-bit indices; use std::int64_t as "
                    "the index type",
                    to_string(spec), extent.entries));
  }
  const double whole_bytes = extent.entries * (value_bytes + index_bytes) +
                             extent.rows * index_bytes + extent.scratch_bytes;
  const double share = static_cast<double>(rows.size()) / all_rows;
  const bool application = is_application(spec.recipe);  // Its whole model is held, for any rows.
  require_host_memory(share * whole_bytes + (application ? (1 - share) * extent.scratch_bytes : 0),
                      to_string(spec));
  PatternPtr pattern = blueprint_of(spec).make(wanted_rows(spec, rows, all_rows));
  if (spec.dense > 0) pattern = with_dense_border(std::move(pattern), spec.dense);
  if (spec.shuffled) pattern = shuffled(std::move(pattern), spec.seed);
  return pattern;
}

std::int64_t rows_per_task(const GeneratorSpec& spec) {
  const Extent extent = checked_extent(spec);
  return 1 + static_cast<std::int64_t>(cheap_items_per_task * extent.rows / extent.entries);
}

template <Index I>
std::vector<I> row_offsets_of(const RowPattern& pattern, const GeneratorSpec& spec, RowRange rows) {
  auto offsets = host_array<I>(rows.size() + 1);
  parallel_for(rows.size(), rows_per_task(spec), [&](std::int64_t begin, std::int64_t end) {
    Nodes scratch;
    for (auto i = begin; i < end; ++i) offsets[i + 1] = pattern.length(rows.begin + i, scratch);
  });
  std::int64_t entries = 0;
  for (I& offset : offsets) offset = static_cast<I>(entries += offset);
  require_indexable(to_string(spec), entries, "entries", max_index<I>);
  return offsets;
}

using RowSink = std::function<void(std::int64_t row, const Nodes&, const Values&)>;

void for_each_row(const RowPattern& pattern, const GeneratorSpec& spec, RowRange rows, bool complex,
                  const RowSink& sink) {
  const ValueSource source(spec, complex);
  const bool own_values = is_application(spec.recipe) && spec.values == GeneratedValues::natural;
  parallel_for(rows.size(), rows_per_task(spec), [&](std::int64_t begin, std::int64_t end) {
    Nodes columns;
    Values values;
    RowEntries entries;
    for (auto row = begin; row < end; ++row) {
      if (own_values) {
        entries.clear();
        pattern.list_entries(rows.begin + row, entries);
        std::ranges::sort(entries, {}, &RowEntry::column);
        columns.resize(entries.size());
        values.resize(entries.size());
        std::ranges::transform(entries, columns.begin(), &RowEntry::column);
        std::ranges::transform(entries, values.begin(), &RowEntry::value);
      } else {
        pattern.row(rows.begin + row, columns);
        source.row(rows.begin + row, columns, values);
      }
      sink(row, columns, values);
    }
  });
}

}  // namespace

void count_generated_entries(const GeneratorSpec& spec, RowRange rows, const EntryCounter& count) {
  const PatternPtr pattern = checked_pattern(spec, rows, 0, sizeof(std::int64_t));
  const auto offsets = row_offsets_of<std::int64_t>(*pattern, spec, rows);
  for (std::int64_t i = 0; i < rows.size(); ++i) count(rows.begin + i, offsets[i + 1] - offsets[i]);
}

template <Scalar T, Index I>
Csr<T, I> generate_rows(const GeneratorSpec& spec, RowRange rows) {
  const PatternPtr pattern = checked_pattern(spec, rows, sizeof(T), sizeof(I));
  rows = rows.within(pattern->rows());
  Csr<T, I> matrix{rows.size(), pattern->cols(), row_offsets_of<I>(*pattern, spec, rows)};
  matrix.columns = host_array<I>(matrix.row_offsets.back());
  matrix.values = host_array<T>(matrix.row_offsets.back());
  for_each_row(*pattern, spec, rows, ComplexScalar<T>,
               [&](std::int64_t row, const Nodes& columns, const Values& values) {
                 const std::size_t first = matrix.row_offsets[row];
                 for (std::size_t k = 0; k < columns.size(); ++k) {
                   matrix.columns[first + k] = static_cast<I>(columns[k]);
                   matrix.values[first + k] = narrow_value<T>(values[k]);
                 }
               });
  return matrix;
}

}  // namespace detail

template <Scalar T, Index I>
Csr<T, I> generate(const GeneratorSpec& spec) {
  return detail::generate_rows<T, I>(spec, {});
}

#define TAMIS_INSTANTIATE(T, I)                      \
  template Csr<T, I> generate(const GeneratorSpec&); \
  template Csr<T, I> detail::generate_rows(const GeneratorSpec&, detail::RowRange);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

}  // namespace tamis
