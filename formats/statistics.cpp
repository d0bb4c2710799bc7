#include "tamis/statistics.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstring>
#include <type_traits>

#include "formats/length_tally.hpp"
#include "src/runtime/hash.hpp"
#include "src/runtime/host_memory.hpp"
#include "src/runtime/instantiate.hpp"
#include "src/runtime/threads.hpp"

namespace tamis {
namespace {

using TwoWords = std::array<std::uint64_t, 2>;

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::uint32_t,
                                  std::conditional_t<sizeof(T) == 8, std::uint64_t, TwoWords>>;

using detail::hash;
std::uint64_t hash(TwoWords words) { return hash(hash(words[0]) + words[1]); }

/// Equal values hash alike, so each thread can count those in its own share of the hashes.
template <class Bits>
std::int64_t count_distinct(std::span<const std::byte> bytes) {
  constexpr std::size_t recent_values = 4096;
  const std::int64_t count = bytes.size() / sizeof(Bits);
  const std::uint64_t shares = count < detail::cheap_items_per_task ? 1 : detail::thread_count();
  detail::require_host_memory(bytes.size(), "counting distinct values");
  std::atomic<std::int64_t> distinct = 0;
  detail::parallel_for(shares, 1, [&](std::uint64_t share, std::uint64_t) {
    std::vector<Bits> kept;
    kept.reserve(count / shares + count / shares / 16);
    // Where a recent value with this hash was kept. It spares the sort most of the repeats.
    std::vector<std::size_t> recent(recent_values);
    for (std::int64_t k = 0; k < count; ++k) {
      Bits value;
      std::memcpy(&value, &bytes[k * sizeof(Bits)], sizeof(Bits));
      const std::uint64_t key = hash(value);
      if (((key >> 32) * shares) >> 32 != share) continue;
      std::size_t& place = recent[key % recent_values];
      if (place < kept.size() && kept[place] == value) continue;
      place = kept.size();
      kept.push_back(value);
    }
    std::sort(kept.begin(), kept.end());
    distinct += std::unique(kept.begin(), kept.end()) - kept.begin();
  });
  return distinct;
}

}  // namespace

RowLengths detail::summarise(LengthTally tally) {
  std::vector<std::pair<std::int64_t, std::int64_t>> rising;  // A length, and how many rows have it
  for (std::int64_t length = 0; length < LengthTally::long_row; ++length) {
    if (const auto rows = tally.rows_of_length[length]) rising.emplace_back(length, rows);
  }
  std::ranges::sort(tally.long_lengths);
  for (const std::int64_t length : tally.long_lengths) rising.emplace_back(length, 1);
  if (rising.empty()) return {};

  std::int64_t all_rows = 0;
  std::int64_t entries = 0;
  for (const auto& [length, rows] : rising) {
    all_rows += rows;
    entries += length * rows;
  }
  RowLengths lengths{.shortest = rising.front().first,
                     .longest = rising.back().first,
                     .empty_rows = static_cast<std::int64_t>(tally.rows_of_length[0]),
                     .mean = static_cast<double>(entries) / all_rows};
  std::int64_t shorter_rows = 0;
  double squares = 0;
  for (const auto& [length, rows] : rising) {
    if (2 * shorter_rows < all_rows) lengths.median = length;
    shorter_rows += rows;
    squares += (length - lengths.mean) * (length - lengths.mean) * rows;
  }
  lengths.standard_deviation = std::sqrt(squares / all_rows);
  return lengths;
}

template <Scalar T, Index I>
RowLengths row_lengths(CsrView<T, I> matrix) {
  validate(matrix);
  if (matrix.row_offsets.empty()) return {.empty_rows = matrix.rows};
  detail::LengthTally tally;
  for (std::int64_t row = 0; row < matrix.rows; ++row) {
    tally.add(matrix.row_offsets[row + 1] - matrix.row_offsets[row]);
  }
  return detail::summarise(std::move(tally));
}

template <Scalar T, Index I>
std::int64_t count_distinct_values(CsrView<T, I> matrix) {
  return count_distinct<BitsOf<T>>(std::as_bytes(matrix.values));
}

#define TAMIS_INSTANTIATE(T, I)                   \
  template RowLengths row_lengths(CsrView<T, I>); \
  template std::int64_t count_distinct_values(CsrView<T, I>);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

}  // namespace tamis
