// Gaussian elimination row by row, which drops small fill and exchanges columns where a pivot is
// weak: ILUTP (Saad, Iterative Methods for Sparse Linear Systems, 10.4). The matrix's own entries
// are never dropped, so that the pattern also serves new values.
//
// Rows are taken a batch at a time, each in a lane of a vector. Neighbours in the order mostly need
// the same rows of U, which are then read once for all of them. A row's sums are the same as alone,
// as long as all are finite.
#include "src/preconditioners/threshold_factors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "kernels/backend/arithmetic.hpp"
#include "src/preconditioners/minimum_degree.hpp"
#include "src/runtime/interruption.hpp"
#include "src/runtime/widest_vectors.hpp"

namespace tamis::detail {
namespace {

constexpr u32 unplaced = ~0U;

/// A pivot may be this much smaller than the rest of its row. Any exchange adds fill.
constexpr double weakest_pivot = 0.01;

/// Within a factor of two of the magnitude, and much cheaper.
double size_of(double value) { return std::fabs(value); }
double size_of(Complex<double> value) { return std::fabs(value.re) + std::fabs(value.im); }

/// Entries are scaled to about 1, so a pivot below this is rounding, and its row depends on others.
template <class W>
bool is_null(W pivot) {
  return !(size_of(pivot) > 16 * epsilon<W>);
}
template <class W>
W mended(W pivot) {
  return is_null(pivot) ? as<W>(1.0) : pivot;
}

std::vector<u32> inverse_order(const std::vector<u32>& order) {
  auto places = host_array<u32>(order.size());
  for (u32 place = 0; place < order.size(); ++place) places[order[place]] = place;
  return places;
}

/// Of the matrix with its matched entries on the diagonal.
std::vector<u32> order_for_little_fill(CsrPattern<u32> matrix, const Matching& matching) {
  require_host_memory(16.0 * matrix.entries + 128.0 * matrix.rows, "an order of elimination");
  std::vector<std::vector<u32>> neighbours(matrix.rows);
  for (u32 row = 0; row < matrix.rows; ++row)
    neighbours[row].reserve(std::size_t{2} * matrix.length(row));
  for (u32 row = 0; row < matrix.rows; ++row) {
    for (u32 entry = matrix.offsets[row]; entry < matrix.offsets[row + 1]; ++entry) {
      const u32 other = matching.row_of_column[matrix.columns[entry]];
      neighbours[row].push_back(other);
      neighbours[other].push_back(row);
    }
  }
  return minimum_degree_order(std::move(neighbours));
}

template <class W>
Matching match_largest(CsrPattern<u32> matrix, std::span<const W> values) {
  auto sizes = host_array<double>(values.size());
  std::ranges::transform(values, sizes.begin(), [](W value) { return magnitude(value); });
  return match_rows(matrix, sizes);
}

}  // namespace

template <class W>
ThresholdFactors<W>::ThresholdFactors(CsrPattern<u32> matrix, std::span<const W> values,
                                      IlutOptions options)
    : matrix_(matrix),
      matching_(match_largest(matrix, values)),
      batch_(host_array<Lanes>(matrix.rows)),
      slots_(host_array<Slot>(matrix.rows)),
      upper_sizes_(host_array<double>(matrix.rows)) {
  const double most_entries = std::min<double>(
      options.max_fill * (1.0 * matrix.entries + matrix.rows), max_index<std::int32_t>);
  const std::vector<u32> order = order_for_little_fill(matrix, matching_);
  for (double tolerance = options.drop_tolerance;
       !factor(order, values, tolerance, most_entries);) {
    if (std::isinf(tolerance) || !options.may_raise_tolerance) {
      throw ArgumentError(
          fmt::format("ILUT's factors would have more than {:.0f} entries", most_entries));
    }
    tolerance = tolerance < 0.1 ? std::max(10 * tolerance, 1e-8) : INFINITY;
  }
  for (u32& column : columns_) column = place_of_[column];
  batch_ = std::vector<Lanes>{};
}

template <class W>
bool ThresholdFactors<W>::factor(std::vector<u32> rows, std::span<const W> values, double tolerance,
                                 double most_entries) {
  owner_of_ = matching_.row_of_column;
  own_column_ = inverse_order(owner_of_);
  place_of_.assign(matrix_.rows, unplaced);
  offsets_ = {0};
  for (auto* list : {&row_at_, &column_at_, &pivots_, &columns_}) list->clear();
  values_.clear();
  for (std::size_t turn = 0; turn < rows.size();) {
    allow_interruption();
    const auto lanes = static_cast<int>(std::min<std::size_t>(batch_rows, rows.size() - turn));
    for (int lane = 0; lane < lanes; ++lane) load_row(lane, rows[turn + lane], values);
    eliminate(0, tolerance);
    for (int lane = 0; lane < lanes; ++lane, ++turn) {
      const u32 largest = largest_in_upper(lane);
      if (is_null(batch_[largest][lane]) && turn < matrix_.rows) {
        // It waits until the end, so that it takes no column that another row needs.
        rows.push_back(u32{rows[turn]});
      } else {
        keep_row(lane, rows[turn], largest, tolerance);
        eliminate(lane + 1, tolerance);
      }
    }
    for (auto* columns : {&lower_, &upper_}) {
      for (const u32 column : *columns) slots_[column] = {};
      columns->clear();
    }
    if (static_cast<double>(columns_.size()) > most_entries) return false;
  }
  return true;
}

template <class W>
W ThresholdFactors<W>::scaled(u32 row, u32 entry, std::span<const W> values) const {
  return matching_.column_scales[matrix_.columns[entry]] *
         (matching_.row_scales[row] * values[entry]);
}

template <class W>
[[gnu::noinline]] void ThresholdFactors<W>::open_slot(u32 column) {
  slots_[column].is_open = true;
  batch_[column] = {};
  if (place_of_[column] == unplaced) return upper_.push_back(column);
  pending_.push_back(place_of_[column]);
  std::ranges::push_heap(pending_, std::greater{});
}

template <class W>
void ThresholdFactors<W>::keep(u32 column, W value) {
  if (values_.size() == values_.capacity())
    require_host_memory(2.0 * values_.size() * (sizeof(W) + sizeof(u32)), "ILUT's factors");
  columns_.push_back(column);
  values_.push_back(value);
}

template <class W>
void ThresholdFactors<W>::load_row(int lane, u32 row, std::span<const W> values) {
  for (u32 entry = matrix_.offsets[row]; entry < matrix_.offsets[row + 1]; ++entry) {
    const u32 column = matrix_.columns[entry];
    if (!slots_[column].is_open) open_slot(column);
    slots_[column].kept |= 1 << lane;
    batch_[column][lane] = scaled(row, entry, values);
  }
  if (!slots_[own_column_[row]].is_open) open_slot(own_column_[row]);
}

template <class W>
void ThresholdFactors<W>::eliminate(int first_lane, double tolerance) {
  in_widest_vectors([&](auto /*bytes*/) {
    while (!pending_.empty()) {
      std::ranges::pop_heap(pending_, std::greater{});
      const u32 above = pending_.back();
      pending_.pop_back();
      const u32 column = column_at_[above];
      if (find_multipliers(above, tolerance) >> first_lane == 0) {
        slots_[column] = {};
      } else {
        lower_.push_back(column);
        subtract_upper_row(above, batch_[column]);
      }
    }
  });
}

template <class W>
unsigned ThresholdFactors<W>::find_multipliers(u32 above, double tolerance) {
  const W pivot = values_[pivots_[above]];
  const double weight = std::max(upper_sizes_[above], 1.0);
  Lanes& lanes = batch_[column_at_[above]];
  for (W& value : lanes) value = value / pivot;
  unsigned kept = slots_[column_at_[above]].kept;
  for (int lane = 0; lane < batch_rows; ++lane)
    kept |= unsigned{size_of(lanes[lane]) * weight > tolerance} << lane;
  for (int lane = 0; lane < batch_rows; ++lane)
    lanes[lane] = (kept >> lane & 1) != 0 ? lanes[lane] : W{};
  return slots_[column_at_[above]].kept = kept;
}

template <class W>
void ThresholdFactors<W>::subtract_upper_row(u32 above, const Lanes& lanes) {
  // Copies, which the compiler can keep in registers.
  const Lanes multipliers = lanes;
  const u32* const columns = columns_.data();
  const W* const values = values_.data();
  const Slot* const slots = slots_.data();
  Lanes* const batch = batch_.data();
  for (u32 entry = pivots_[above] + 1, end = offsets_[above + 1]; entry < end; ++entry) {
    const u32 column = columns[entry];
    if (!slots[column].is_open) [[unlikely]]
      open_slot(column);
    const W value = values[entry];
    for (int lane = 0; lane < batch_rows; ++lane)
      batch[column][lane] = batch[column][lane] - multipliers[lane] * value;
  }
}

template <class W>
u32 ThresholdFactors<W>::largest_in_upper(int lane) const {
  u32 largest = upper_[0];
  for (double size = 0; const u32 column : upper_) {
    if (!(size_of(batch_[column][lane]) > size)) continue;
    size = size_of(batch_[column][lane]);
    largest = column;
  }
  return largest;
}

template <class W>
void ThresholdFactors<W>::keep_row(int lane, u32 row, u32 largest, double tolerance) {
  const auto value_in = [&](u32 column) { return batch_[column][lane]; };
  const auto is_kept = [&](u32 column) { return (slots_[column].kept >> lane & 1) != 0; };
  for (const u32 column : lower_) {
    if (is_kept(column)) keep(column, value_in(column));
  }
  const double size = upper_sizes_[row_at_.size()] = size_of(value_in(largest));
  u32 pivot = own_column_[row];
  // With no fill allowed, an exchange could add an entry.
  if (size_of(value_in(pivot)) < weakest_pivot * size && std::isfinite(tolerance)) {
    const u32 other = owner_of_[pivot] = owner_of_[largest];
    own_column_[other] = std::exchange(pivot, largest);
  }
  place_of_[pivot] = row_at_.size();
  row_at_.push_back(row);
  column_at_.push_back(pivot);
  pivots_.push_back(columns_.size());
  keep(pivot, mended(value_in(pivot)));
  upper_.erase(std::ranges::find(upper_, pivot));
  for (const u32 column : upper_) {
    if (is_kept(column) || size_of(value_in(column)) > tolerance * size)
      keep(column, value_in(column));
  }
  offsets_.push_back(columns_.size());
  pending_.push_back(place_of_[pivot]);
}

template <class W>
void ThresholdFactors<W>::refactor(std::span<const W> values) {
  auto sums = host_array<W>(matrix_.rows);
  for (u32 place = 0; place < matrix_.rows; ++place) {
    // What lands outside the row's pattern is never read.
    for (u32 entry = offsets_[place]; entry < offsets_[place + 1]; ++entry)
      sums[columns_[entry]] = W{};
    const u32 row = row_at_[place];
    for (u32 entry = matrix_.offsets[row]; entry < matrix_.offsets[row + 1]; ++entry)
      sums[place_of_[matrix_.columns[entry]]] = scaled(row, entry, values);
    for (u32 own = offsets_[place]; own < pivots_[place]; ++own) {
      const u32 above = columns_[own];
      const W multiplier = values_[own] = sums[above] / values_[pivots_[above]];
      for (u32 entry = pivots_[above] + 1; entry < offsets_[above + 1]; ++entry)
        sums[columns_[entry]] = sums[columns_[entry]] - multiplier * values_[entry];
    }
    sums[place] = mended(sums[place]);
    for (u32 own = pivots_[place]; own < offsets_[place + 1]; ++own)
      values_[own] = sums[columns_[own]];
  }
}

template <class W>
CsrPattern<u32> ThresholdFactors<W>::pattern() const {
  return {matrix_.rows, matrix_.rows, offsets_.back(), offsets_.data(), columns_.data()};
}

template <class W>
std::vector<W> ThresholdFactors<W>::values() const {
  auto unscaled = host_array<W>(values_.size());
  for (u32 place = 0; place < matrix_.rows; ++place) {
    const double own = 1 / matching_.row_scales[row_at_[place]];
    for (u32 entry = offsets_[place]; entry < offsets_[place + 1]; ++entry) {
      const u32 other = columns_[entry];
      const double scale = other < place ? matching_.row_scales[row_at_[other]]
                                         : 1 / matching_.column_scales[column_at_[other]];
      unscaled[entry] = (own * scale) * values_[entry];
    }
  }
  return unscaled;
}

template <class W>
std::vector<u32> ThresholdFactors<W>::row_places() const {
  return inverse_order(row_at_);
}

template class ThresholdFactors<double>;
template class ThresholdFactors<Complex<double>>;

}  // namespace tamis::detail
