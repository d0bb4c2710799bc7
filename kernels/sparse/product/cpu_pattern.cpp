// The pattern of a sparse product on the CPU, in one pass over its terms.
#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "kernels/backend/cpu/vector.hpp"
#include "kernels/sparse/product/product.hpp"

namespace tamis::detail {
namespace {

constexpr int vacant = std::numeric_limits<int>::max();

/// A list has room for this many past its end.
constexpr std::size_t slack = 16;
constexpr std::size_t few = 80;

/// Sorts a few columns, `Batch` at a time, and drops repeats, with no branch that the processor
/// could guess wrong. Returns how many are left.
template <std::size_t Batch>
std::size_t sort_by_rank(int* columns, std::size_t count, int* sorted) {
  using Four = cpu::Vector<int, 4>;
  constexpr std::size_t fours = Batch / 4;
  for (std::size_t first = 0; first < count; first += Batch) {
    std::fill_n(sorted + first, Batch, vacant);
  }
  std::fill_n(columns + count, Batch, vacant);
  for (std::size_t first = 0; first < count; first += Batch) {
    Four own[fours];
    Four ranks[fours]{};
    std::memcpy(own, columns + first, sizeof own);
    for (std::size_t j = 0; j < count; ++j) {
      for (std::size_t k = 0; k < fours; ++k) ranks[k] -= own[k] > columns[j];
    }
    for (std::size_t k = 0; k < Batch; ++k) sorted[ranks[k / 4][k % 4]] = own[k / 4][k % 4];
  }
  std::size_t kept = 0;
  for (std::size_t i = 0; i < count; ++i) kept += (columns[kept] = sorted[i]) != vacant ? 1 : 0;
  return kept;
}

/// On a grid, a row's list is mostly the last one's plus a constant, and then so is its sort.
class RememberedSort {
 public:
  std::size_t sort(int* columns, std::size_t count, int* scratch) {
    const int shift = columns[0] - given_[0];
    const auto is_shifted = [=](int column, int before) { return column - before == shift; };
    if (count == count_ && std::equal(columns, columns + count, given_.data(), is_shifted)) {
      for (std::size_t i = 0; i < kept_; ++i) columns[i] = sorted_[i] + shift;
      return kept_;
    }
    std::copy_n(columns, count_ = count, given_.data());
    kept_ = sort_by_rank<slack>(columns, count, scratch);
    std::copy_n(columns, kept_, sorted_.data());
    return kept_;
  }

 private:
  std::array<int, few> given_{};
  std::array<int, few> sorted_{};
  std::size_t count_ = 0;
  std::size_t kept_ = 0;
};

/// Sorts many columns, a digit at a time.
std::size_t sort_by_digits(int* columns, std::size_t count, int* scratch) {
  const auto [least, most] = std::ranges::minmax(std::span(columns, count));
  const int bits = bits_below(most - least + 2U);
  const int most_digit_bits = std::min(bits_below(count) + 1, 11);
  const int digit_bits = ceil_div(bits, ceil_div(bits, most_digit_bits));
  const int digits = 1 << digit_bits;
  int* from = columns;
  for (int bit = 0; bit < bits; bit += digit_bits, std::swap(from, scratch)) {
    std::array<u32, 1 << 11> places;
    const auto place_of = [&, base = least](int column) -> u32& {
      return places[(column - base) >> bit & (digits - 1)];
    };
    std::fill_n(places.data(), digits, 0);
    for (const int column : std::span(from, count)) ++place_of(column);
    std::exclusive_scan(places.data(), places.data() + digits, places.data(), u32{0});
    for (const int column : std::span(from, count)) scratch[place_of(column)++] = column;
  }
  std::size_t kept = 0;
  for (int before = vacant; const int column : std::span(from, count)) {
    columns[kept] = column;
    kept += std::exchange(before, column) != column ? 1 : 0;
  }
  return kept;
}

/// One thread's rows, until all lengths are known. A table of the columns seen lately keeps out
/// nearly all repeats, whatever the number of columns, and the sort finds the rest.
class RowColumns {
 public:
  explicit RowColumns(std::atomic<std::size_t>& reserved) : reserved_(reserved) {}

  /// Appends a row to the current part, and returns its length.
  ///
  /// B's rows are mostly short, and a loop over each would end where the processor can't guess. So
  /// they are first copied into one list, at least `typical` columns each, and the next row
  /// overwrites the excess.
  template <class U>
  std::size_t add(std::span<const U> of_a, CsrPattern<U> b, std::size_t typical) {
    constexpr std::size_t step = 4;
    constexpr std::size_t longest_copied = 32;
    std::array<U, 512> terms;
    std::size_t listed = 0;
    count_ = 0;
    for (const U middle : of_a) {
      const std::size_t first = b.offsets[middle];
      const std::size_t length = b.offsets[middle + 1] - first;
      if (length > longest_copied || first + longest_copied > b.entries) {
        insert(b.columns + first, length);
        continue;
      }
      if (listed + longest_copied > terms.size()) insert(terms.data(), std::exchange(listed, 0));
      const std::size_t copied = std::max(length, typical);
#pragma GCC unroll 1
      for (std::size_t k = 0; k < copied; k += step) {
        std::memcpy(&terms[listed + k], b.columns + first + k, step * sizeof(U));
      }
      listed += length;
    }
    insert(terms.data(), listed);
    tidy();
    if (++stamp_ == near_slots) {
      seen_.fill(0);
      stamp_ = 1;
    }
    row_ += count_;
    return count_;
  }

  /// Appends the last `length` columns again.
  void repeat(std::size_t length) {
    count_ = 0;
    if (length > static_cast<std::size_t>(end_ - row_)) make_room(length);
    row_ = std::copy_n(row_ - length, length, row_);
  }

  /// The rows since the last call. They last as long as this does.
  std::span<const int> end_part() { return {std::exchange(part_, row_), row_}; }

 private:
  template <class U>
  void insert(const U* columns, std::size_t length) {
    if (count_ + length + slack > static_cast<std::size_t>(end_ - row_)) make_room(length);
    u32* const seen = seen_.data();
    const u32 stamp = stamp_;
    int* next = row_ + count_;
#pragma GCC unroll 2
    for (std::size_t k = 0; k < length; ++k) {
      const auto column = static_cast<u32>(columns[k]);
      const u32 mark = (column & -near_slots) | stamp;
      *next = static_cast<int>(column);
      next += std::exchange(seen[near_slot_for(column)], mark) != mark ? 1 : 0;
    }
    count_ = next - row_;
  }

  void tidy() {
    if (count_ < 2) return;
    if (scratch_.size() < count_ + slack) scratch_.resize(2 * (count_ + slack));
    int* const scratch = scratch_.data();
    count_ = count_ <= 4       ? sort_by_rank<4>(row_, count_, scratch)
             : count_ <= 8     ? sort_by_rank<8>(row_, count_, scratch)
             : count_ <= slack ? sort_by_rank<slack>(row_, count_, scratch)
             : count_ <= few   ? last_sort_.sort(row_, count_, scratch)
                               : sort_by_digits(row_, count_, scratch);
  }

  /// Moves the current part to a new block.
  [[gnu::noinline]] void make_room(std::size_t more) {
    constexpr std::size_t least = 1 << 13;
    constexpr std::size_t ample = 2 * huge_page / sizeof(int);
    tidy();
    const std::size_t used = row_ + count_ - part_;
    const std::size_t last = blocks_.empty() ? 0 : blocks_.back().size();
    const std::size_t size = std::max(2 * (used + more) + least, std::min(4 * last, ample));
    // There must be room to copy all blocks at the end.
    require_host_memory(static_cast<double>(reserved_ += size) * sizeof(int), "the product");
    HostBuffer<int> block(size, Cpu{});
    std::copy_n(part_, used, block.data());
    if (!blocks_.empty() && part_ == blocks_.back().data()) {
      reserved_ -= last;
      blocks_.pop_back();
    }
    row_ = block.data() + (used - count_);
    part_ = block.data();
    end_ = block.data() + size;
    blocks_.push_back(std::move(block));
  }

  /// A slot implies a column's low half. In its place it holds the stamp of the row that saw it.
  std::array<u32, near_slots> seen_{};
  u32 stamp_ = 1;
  RememberedSort last_sort_;
  std::vector<int> scratch_;
  std::vector<HostBuffer<int>> blocks_;
  std::atomic<std::size_t>& reserved_;  ///< by all threads
  int* part_ = nullptr;
  int* row_ = nullptr;
  int* end_ = nullptr;
  std::size_t count_ = 0;  ///< of the row's columns so far
};

}  // namespace

template <class U>
OwnedPattern<U, Cpu> product_pattern(CsrPattern<U> a, CsrPattern<U> b, Cpu cpu) {
  OwnedPattern<U, Cpu> c{b.cols, {a.rows + std::size_t{1}, cpu}};
  U* const offsets = c.offsets.data();
  const std::size_t grain = product_grain(a.rows);
  std::vector<std::span<const int>> parts(ceil_div(a.rows, grain));
  std::vector<std::unique_ptr<RowColumns>> of_thread(thread_count(cpu));
  std::atomic<std::size_t> reserved = 0;
  const auto typical =
      static_cast<std::size_t>(std::clamp(1.2 * b.entries / std::max<U>(b.rows, 1), 1.0, 16.0));
  const auto columns_of = [&](U row) {
    return std::span(a.columns + a.offsets[row], a.length(row));
  };
  share_out(cpu, parts.size(), [&](std::size_t k, int thread) {
    auto& rows = of_thread[thread];
    if (!rows) rows = std::make_unique<RowColumns>(reserved);
    const auto end = static_cast<U>(std::min<std::size_t>((k + 1) * grain, a.rows));
    for (auto row = static_cast<U>(k * grain); row < end; ++row) {
      // The rows of a node of a mesh have the same columns.
      if (row > k * grain &&
          std::ranges::equal(columns_of(row), columns_of(row - 1), std::equal_to{})) {
        rows->repeat(offsets[row] = offsets[row - 1]);
      } else {
        offsets[row] = rows->add(columns_of(row), b, typical);
      }
    }
    parts[k] = rows->end_part();
  });
  allocate_columns(c, cpu);
  share_out(cpu, parts.size(), [&](std::size_t k, int) {
    std::ranges::copy(parts[k], c.columns.data() + offsets[k * grain]);
  });
  return c;
}

template OwnedPattern<u32, Cpu> product_pattern(CsrPattern<u32>, CsrPattern<u32>, Cpu);
template OwnedPattern<u64, Cpu> product_pattern(CsrPattern<u64>, CsrPattern<u64>, Cpu);

}  // namespace tamis::detail
