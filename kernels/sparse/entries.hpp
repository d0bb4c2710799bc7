// Loops over a pattern's entries, whose work is even however long a row is.
#pragma once

#include "kernels/backend/loops.hpp"
#include "kernels/sparse/pattern.hpp"

namespace tamis::detail {

/// Each `Lanes` threads take `steps` times as many consecutive entries, side by side.
template <class U, u32 Lanes = warp_size>
struct EntryWalk {
  CsrPattern<U> pattern;
  U steps;

  U threads() const { return ceil_div(pattern.entries, steps * Lanes) * Lanes; }

  /// Calls `visit(entry, row)` for each of a thread's entries.
  template <class Visit>
  TAMIS_LAMBDA void operator()(U thread, Visit visit) const {
    U entry = thread / Lanes * Lanes * steps + thread % Lanes;
    for (U step = 0, row = 0; step < steps && entry < pattern.entries; ++step, entry += Lanes) {
      row = step == 0 ? pattern.row_of(entry) : row_from(row, entry);
      visit(entry, row);
    }
  }

  /// The entry's row is `row` or a later one, and most likely near.
  TAMIS_LAMBDA U row_from(U row, U entry) const {
    const auto holds = [&](U other) { return pattern.offsets[other + 1] > entry; };
    U last = row;
    for (U leap = 2; !holds(last); leap *= 2) {
      row = last + 1;
      last = pattern.rows - row < leap ? pattern.rows - 1 : last + leap;
    }
    return first_where(row, last, holds);
  }
};

template <class U, class Visit>
struct VisitWalked {
  EntryWalk<U> walk;
  Visit visit;

  TAMIS_LAMBDA void operator()(U thread) const { walk(thread, visit); }
};

/// Calls `visit(entry, row)` for some entries on the host, row by row.
template <class U, class Visit>
void visit_entries(CsrPattern<U> pattern, U entry, U end, const Visit visit) {
  for (U row = pattern.row_of(entry); entry < end; ++row) {
    for (const U stop = std::min(pattern.offsets[row + 1], end); entry < stop; ++entry)
      visit(entry, row);
  }
}

/// Enqueues `visit(entry, row)` for each entry. Only the pattern's offsets are read.
template <class U, class Where, class Visit>
void for_each_entry(CsrPattern<U> pattern, Where where, Visit visit) {
  if constexpr (is_gpu<Where>) {
    // Steps share a search, but a small matrix needs all the threads that it can have.
    const EntryWalk<U> walk{pattern, std::clamp<U>(pattern.entries >> 19, 1, 8)};
    for_each(walk.threads(), where, VisitWalked<U, Visit>{walk, visit});
  } else {
    for_each_chunk(pattern.entries, where, [&](std::int64_t, U begin, U end) {
      visit_entries(pattern, begin, end, visit);
    });
  }
}

template <class U, class Where>
Array<U, Where> rows_of_entries(CsrPattern<U> pattern, Where where) {
  Array<U, Where> rows(pattern.entries, where);
  U* row_of = rows.data();
  for_each_entry(pattern, where, [=] TAMIS_LAMBDA(U entry, U row) { row_of[entry] = row; });
  return rows;
}

/// Sets `offsets[k]`, for each k up to and with `count`, to how many of the sorted keys are below k
/// once shifted.
template <class U, class Offset, class Key, class Where>
void find_offsets(Offset* offsets, U count, const Key* sorted, U keys, int shift, Where where) {
  generate_into(offsets, count + 1, where, [=] TAMIS_LAMBDA(U k) {
    return first_where(U{0}, keys, [&](U i) { return sorted[i] >> shift >= k; });
  });
}

/// A thread searches once, and walks on from there.
template <class U, class Offset, class Key>
void find_offsets(Offset* offsets, U count, const Key* sorted, U keys, int shift, Cpu cpu) {
  for_each_chunk(count + std::int64_t{1}, cpu, [=](std::int64_t, U begin, U end) {
    U i = first_where(U{0}, keys, [&](U at) { return sorted[at] >> shift >= begin; });
    for (U k = begin; k < end; ++k) {
      while (i < keys && sorted[i] >> shift < k) ++i;
      offsets[k] = i;
    }
  });
}

}  // namespace tamis::detail
