// Loops over a pattern's entries, whose work is even however long a row is.
#pragma once

#include "kernels/backend/loops.hpp"
#include "kernels/sparse/pattern.hpp"

namespace tamis::detail {

/// Calls `visit(i, segment)` for a run of elements, searching only where a segment is empty.
template <class U, class Visit>
struct VisitRun {
  CsrPattern<U> segments;
  U run;
  Visit visit;

  TAMIS_LAMBDA void operator()(U index) const {
    U i = index * run;
    const U end = segments.entries - i < run ? segments.entries : i + run;
    for (U segment = segments.row_of(i); i < end; ++i) {
      if (i == segments.offsets[segment + 1]) ++segment;
      if (i == segments.offsets[segment + 1]) segment = segments.row_of(i);
      visit(i, segment);
    }
  }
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
    constexpr U run = 4;
    for_each(ceil_div(pattern.entries, run), where, VisitRun<U, Visit>{pattern, run, visit});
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
