// The threshold factorisation itself, on the host and in double precision.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "src/preconditioners/matching.hpp"
#include "src/runtime/host_buffer.hpp"
#include "tamis/factorisations.hpp"

namespace tamis::detail {

/// W is `double` or `Complex<double>`.
template <class W>
class ThresholdFactors {
 public:
  /// No column of the square matrix repeats in a row. The pattern must outlive this.
  ThresholdFactors(CsrPattern<u32> matrix, std::span<const W> values, IlutOptions options);

  /// Factors new values, with the same order and pattern.
  void refactor(std::span<const W> values);

  /// Of L below the diagonal, whose own diagonal is ones, and of U on and above it.
  CsrPattern<u32> pattern() const;
  /// For the matrix as it was given, without the scaling.
  std::vector<W> values() const;
  std::vector<u32> row_places() const;
  const std::vector<u32>& column_places() const { return place_of_; }

 private:
  static constexpr int batch_rows = 8;
  /// A column of the batch.
  struct alignas(cache_line) Lanes : std::array<W, batch_rows> {};
  struct Slot {
    bool is_open;
    u8 kept;  ///< a bit for each lane that has an entry of the matrix or, later, of L
  };

  /// Takes the rows in that order. Returns false if the factors would pass `most_entries`.
  bool factor(std::vector<u32> rows, std::span<const W> values, double tolerance,
              double most_entries);
  void load_row(int lane, u32 row, std::span<const W> values);
  /// Clears the pending columns from all rows. Those before `first_lane` have none.
  void eliminate(int first_lane, double tolerance);
  /// Turns the column of that place into L's, and returns the lanes that keep their entries.
  unsigned find_multipliers(u32 above, double tolerance);
  void subtract_upper_row(u32 above, const Lanes& lanes);
  /// Returns its column.
  u32 largest_in_upper(int lane) const;
  void keep_row(int lane, u32 row, u32 largest, double tolerance);
  void open_slot(u32 column);
  void keep(u32 column, W value);
  W scaled(u32 row, u32 entry, std::span<const W> values) const;

  CsrPattern<u32> matrix_;
  Matching matching_;
  std::vector<u32> own_column_;  ///< of each row: its pivot, unless that proves weak
  std::vector<u32> owner_of_;    ///< each column
  std::vector<u32> row_at_;      ///< each place
  std::vector<u32> column_at_;
  std::vector<u32> place_of_;  ///< each column

  // A row has L's entries by rising place, then its pivot, then the rest of U's. Columns are the
  // matrix's own until all of them have places, and then become those.
  std::vector<u32> offsets_;
  std::vector<u32> pivots_;
  std::vector<u32> columns_;
  std::vector<W> values_;

  // The rows in hand, by column.
  std::vector<Lanes> batch_;
  std::vector<Slot> slots_;
  std::vector<u32> pending_;         ///< a heap of the places that are still to be eliminated
  std::vector<u32> lower_;           ///< columns, by rising place
  std::vector<u32> upper_;           ///< columns
  std::vector<double> upper_sizes_;  ///< the largest entry of each row of U
};

}  // namespace tamis::detail
