// The CPU's product with a CSR matrix of floats as it is. A loop over each short row would end
// where the processor can't guess. So a thread first streams some entries, whichever row each is
// in, into a list of terms. Each row then adds a fixed number of those, with the excess masked out.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "kernels/backend/arithmetic.hpp"
#include "kernels/backend/cpu/prefetch.hpp"
#include "kernels/backend/cpu/vector.hpp"
#include "kernels/sparse/reduce_rows.hpp"

namespace tamis::detail::amg {

using FourFloats = cpu::Vector<float, 4>;
using FourInts = cpu::Vector<int, 4>;

template <class Four, class Element>
Four load_four(const Element* elements) {
  Four four;
  std::memcpy(&four, elements, sizeof four);
  return four;
}

inline void list_terms(const u32* columns, const float* values, const float* x, u32 count,
                       float* terms) {
  constexpr u32 line = cache_line / sizeof(float);
  const float* const end = values + count;
  for (; end - values >= line; columns += line, values += line, terms += line) {
    cpu::prefetch_ahead(columns);
    cpu::prefetch_ahead(values);
    for (u32 k = 0; k < line; k += 4) {
      const FourFloats of_columns{x[columns[k]], x[columns[k + 1]], x[columns[k + 2]],
                                  x[columns[k + 3]]};
      const FourFloats four = load_four<FourFloats>(values + k) * of_columns;
      std::memcpy(terms + k, &four, sizeof four);
    }
  }
  while (values < end) *terms++ = *values++ * x[*columns++];
}

/// The sum of the first `count` of `Span` terms.
template <u32 Span>
FourFloats sum_first(const float* terms, u32 count) {
  static constexpr auto masks = [] {
    std::array<int, std::size_t{2} * Span> ones_then_zeros{};
    std::fill_n(ones_then_zeros.begin(), Span, -1);
    return ones_then_zeros;
  }();
  const int* const mask = masks.data() + (Span - count);
  return sum_of<Span / 8>([&](int i) {
    const auto four = [&](int k) {
      return std::bit_cast<FourFloats>(load_four<FourInts>(terms + k) &
                                       load_four<FourInts>(mask + k));
    };
    return four(8 * i) + four(8 * i + 4);
  });
}

/// Takes its arguments by value, so that the compiler knows that no store changes them.
template <u32 Span, class Outcome>
void stream_some_rows(BlockCsr<const float, u32, Single> a, const float* x, Outcome outcome,
                      u32 begin, u32 end) {
  constexpr u32 capacity = 512;
  std::array<float, capacity + Span> terms{};
  const u32 last = a.pattern.offsets[end];
  u32 listed_from = a.pattern.offsets[begin];
  u32 listed_to = listed_from;
  for (u32 row = begin; row < end; ++row) {
    u32 entry = a.pattern.offsets[row];
    const u32 row_end = a.pattern.offsets[row + 1];
    FourFloats sums{};
    do {
      const u32 count = std::min(row_end - entry, Span);
      if (entry + count > listed_to) [[unlikely]] {
        listed_from = entry;
        listed_to = std::min(entry + capacity, last);
        list_terms(a.pattern.columns + entry, a.values + entry, x, listed_to - entry, terms.data());
      }
      sums += sum_first<Span>(&terms[entry - listed_from], count);
      entry += count;
    } while (entry < row_end);
    outcome.store(row, outcome.load(row), (sums[0] + sums[2]) + (sums[1] + sums[3]));
  }
}

template <class Outcome>
void stream_rows(BlockCsr<const float, u32, Single> a, const float* x, Outcome outcome,
                 const std::int64_t* stop, Cpu cpu) {
  if (stop != nullptr && *stop != 0) return;
  const double mean = 1.0 * a.pattern.entries / std::max(a.pattern.rows, 1U);
  const auto stream = mean <= 7    ? stream_some_rows<8, Outcome>
                      : mean <= 13 ? stream_some_rows<16, Outcome>
                                   : stream_some_rows<32, Outcome>;
  parallel_for(cpu, a.pattern.rows, rows_a_task(a.pattern),
               [&](std::int64_t begin, std::int64_t end) { stream(a, x, outcome, begin, end); });
}

}  // namespace tamis::detail::amg
