// y += alpha * part * x, for each layout and coding.
//
// This is compiled once for each instruction set. Every function here must depend on `Bytes`, the
// width of a register, and call nothing that doesn't: the linker keeps one copy of a shared inline
// function, and could keep one that the processor can't run. The three kernels are flattened, so
// they may use Complex's operators.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "kernels/backend/cpu/prefetch.hpp"
#include "src/spmv/cpu/batch_kernels.hpp"
#include "src/spmv/cpu/gather.hpp"
#include "src/spmv/cpu/isa.hpp"
#include "src/spmv/cpu/lanes.hpp"
#include "src/spmv/cpu/layout.hpp"

namespace tamis::detail::cpu {

/// Reads a part's values in slot order.
template <class V, Coding C, int Bytes>
class ValueReader {
 public:
  explicit ValueReader(const Part& part)
      : next_(static_cast<const Stored*>(part.values)),
        dictionary_(static_cast<const V*>(part.dictionary)),
        constant_(C == Coding::constant ? *dictionary_ : V{}) {
    if constexpr (C == Coding::wide_dictionary) {
      for (std::size_t i = 0; i < part.dictionary_size; i += cache_line / sizeof(V)) {
        __builtin_prefetch(dictionary_ + i, 0, 2);  // to the second-level cache
      }
    }
  }

  template <int Count, Gather G = Gather::by_loads>
  [[gnu::always_inline]] Lanes<V, Count, Bytes> take() {
    if constexpr (C == Coding::constant || C == Coding::per_diagonal) {
      const V value = take_one();
      return Lanes<V, Count, Bytes>::generate([&](int) { return value; });
    } else {
      const Stored* stored = next_;
      prefetch<Count>();
      next_ += Count;
      if constexpr (is_looked_up) {
        return gather<Count, Bytes, G>(dictionary_, stored);
      } else {
        return Lanes<V, Count, Bytes>::load(stored);
      }
    }
  }

  [[gnu::always_inline]] V take_one() {
    if constexpr (C == Coding::constant) {
      return constant_;
    } else if constexpr (is_looked_up) {
      return dictionary_[*next_++];
    } else {
      return *next_++;
    }
  }

  template <int Count>
  [[gnu::always_inline]] void prefetch() const {
    if constexpr (C != Coding::constant) prefetch_ahead<Bytes, Count>(next_);
  }

 private:
  static constexpr bool is_looked_up = C == Coding::dictionary || C == Coding::wide_dictionary;
  using Code = std::conditional_t<C == Coding::dictionary, std::uint8_t, std::uint16_t>;
  using Stored = std::conditional_t<is_looked_up, Code,
                                    std::conditional_t<C == Coding::exact_floats, float, V>>;
  const Stored* next_;
  const V* dictionary_;
  V constant_;
};

template <Twins W, class V, int Count, int Bytes>
[[gnu::always_inline]] inline Lanes<V, Count, Bytes> twins_of(
    const Lanes<V, Count, Bytes>& values) {
  if constexpr (W == Twins::conjugate) {
    return Lanes<V, Count, Bytes>::generate([&](int i) { return conjugate(values[i]); });
  } else {
    return values;
  }
}

/// A lane for each row of a band. x is loaded, not gathered, and an entry costs its value and a
/// quarter of a byte. Weak where diagonals have holes, which are stored.
template <class V, Coding C, Twins W, int Bytes>
[[gnu::flatten]] void multiply_bands(const Part& part, V alpha, const V* x, V* y) {
  using Band = Lanes<V, band_rows, Bytes>;
  const auto* counts = static_cast<const std::uint32_t*>(part.headers);
  const auto* diagonal = static_cast<const Diagonal*>(part.indices);
  ValueReader<V, C, Bytes> reader(part);
  for (std::size_t band = 0; band < part.header_count; ++band) {
    Band sums{};
    prefetch_ahead<Bytes>(diagonal);
    for (const Diagonal* end = diagonal + counts[band]; diagonal != end; ++diagonal) {
      const V* under = x + diagonal->first_column;
      if constexpr (W == Twins::none) prefetch_ahead<Bytes, band_rows>(under);
      const Band values = reader.template take<band_rows>();
      sums.add_product(values, Band::load(under), diagonal->present);
      if constexpr (W != Twins::none) {
        Band terms{};
        terms.add_product(twins_of<W>(values), Band::load(x + band * band_rows), diagonal->present);
        terms.add_scaled_to(y + diagonal->first_column, alpha);
      }
    }
    sums.add_scaled_to(y + band * band_rows, alpha);
  }
}

/// Asks for a part's `x_lines` before its slices need them.
template <class V, int Bytes>
class LineScout {
 public:
  [[gnu::always_inline]] LineScout(const Part& part, const V* x)
      : x_(x), next_(part.x_lines), end_(next_ + part.x_line_count) {
    if (next_ == end_) return;
    ask_for(64);
    // Twice the mean, since the early slices meet the most new lines.
    pace_ = 2 * part.x_line_count / part.header_count + 1;
  }

  /// Called for each slice.
  [[gnu::always_inline]] void advance() {
    if (next_ != end_) ask_for(pace_);
  }

 private:
  [[gnu::always_inline]] void ask_for(std::ptrdiff_t lines) {
    prefetch_ahead<Bytes>(next_);
    const std::uint16_t* last = end_ - next_ < lines ? end_ : next_ + lines;
    for (; next_ != last; ++next_) __builtin_prefetch(x_ + *next_);
  }

  const V* x_;
  const std::uint16_t* next_;
  const std::uint16_t* end_;
  std::ptrdiff_t pace_ = 0;
};

template <int Height, Twins W, Gather G, class V, Coding C, int Bytes>
[[gnu::always_inline]] inline void multiply_slice(const Slice& slice, const std::uint16_t* columns,
                                                  ValueReader<V, C, Bytes>& reader, V alpha,
                                                  const V* x, V* y, bool sweeps_x) {
  using Step = Lanes<V, slice_lanes, Bytes>;
  const auto add_to_y = [&](const Step& terms, V* first, const std::uint16_t* places, int lanes) {
    V scaled[slice_lanes]{};
    terms.add_scaled_to(scaled, alpha);
    // A lane at a time, since two may name the same column.
    for (int lane = 0; lane < lanes; ++lane) first[places[lane]] += scaled[lane];
  };
  const std::uint16_t* rows = slice.rows;
  const std::uint8_t* lengths = slice.lengths;
  Step sums[Height]{};
  Step own_x[Height]{};
  if constexpr (W != Twins::none) {
#pragma GCC unroll 3
    for (int level = 0; level < Height; ++level) {
      own_x[level] = gather<slice_lanes, Bytes, G>(x + level, rows);
    }
  }
  for (int step = 0, steps = lengths[0]; step < steps; ++step, columns += slice_lanes) {
    prefetch_ahead<Bytes>(columns);
    if (W == Twins::none && sweeps_x) {
      // Later rows will want x a little further on. Half the lanes name nearly all its lines.
#pragma GCC unroll 4
      for (int lane = 0; lane < slice_lanes; lane += 2) prefetch_ahead<Bytes>(x + columns[lane]);
    }
    const Step gathered = gather<slice_lanes, Bytes, G>(x, columns);
    Step terms{};
#pragma GCC unroll 3
    for (int level = 0; level < Height; ++level) {
      const Step values = reader.template take<slice_lanes, G>();
      sums[level].add_product(values, gathered, lengths, step);
      if constexpr (W != Twins::none) {
        terms.add_product(twins_of<W>(values), own_x[level], lengths, step);
      }
    }
    if constexpr (W != Twins::none) add_to_y(terms, y, columns, slice_lanes);
  }
#pragma GCC unroll 3
  for (int level = 0; level < Height; ++level) {
    const Step sum = sums[level];
    if (slice.lists == slice_lanes) {
      add_to_y(sum, y + level, rows, slice_lanes);  // with no test for each lane
    } else if (slice.lists == 0) {
      y[rows[0] + level] += alpha * (((sum[0] + sum[1]) + (sum[2] + sum[3])) +
                                     ((sum[4] + sum[5]) + (sum[6] + sum[7])));
    } else {
      add_to_y(sum, y + level, rows, slice.lists);
    }
  }
}

/// A lane for each list of columns. An entry costs its value and 2 bytes, or a half or a third of
/// that where rows share a list. A twin costs no bytes, but a load and a store of y. Weak on rows
/// of one or two entries, where the header outweighs them.
template <class V, Coding C, Twins W, int Bytes, Gather G>
[[gnu::flatten]] void multiply_slices(const Part& part, V alpha, const V* x, V* y) {
  const auto* slice = static_cast<const Slice*>(part.headers);
  const auto* columns = static_cast<const std::uint16_t*>(part.indices);
  ValueReader<V, C, Bytes> values(part);
  x += part.first_column;
  LineScout<V, Bytes> scout(part, x);
  const bool sweeps_x = part.sweeps_x;
  for (const Slice* end = slice + part.header_count; slice != end; ++slice) {
    scout.advance();
    prefetch_ahead<Bytes>(slice);
    static_assert(max_slice_height == 3);
    if (slice->height == 1) {
      multiply_slice<1, W, G>(*slice, columns, values, alpha, x, y, sweeps_x);
    } else if (slice->height == 2) {
      multiply_slice<2, W, G>(*slice, columns, values, alpha, x, y, sweeps_x);
    } else {
      multiply_slice<3, W, G>(*slice, columns, values, alpha, x, y, sweeps_x);
    }
    columns += std::ptrdiff_t{slice->lengths[0]} * slice_lanes;
  }
}

/// An entry at a time, in column order: x is swept once, and the random accesses fall on the
/// block's y, which is in cache. An entry costs its value and a Word. Weak where neighbours share a
/// row, since each then waits for the last one's store.
template <class Word, class V, Coding C, Twins W, int Bytes>
[[gnu::flatten]] void multiply_scattered(const Part& part, V alpha, const V* x, V* y) {
  constexpr int batch = 8;
  // Short words mean short gaps, and a sweep that needs every line of x. With long ones, a scout
  // runs this many entries ahead, and asks for just the lines that they name.
  constexpr int lead = sizeof(Word) == 2 ? 0 : 256;
  const auto* run = static_cast<const Run*>(part.headers);
  const auto* word = static_cast<const Word*>(part.indices);
  const int row_bits = part.row_bits;
  const std::uint32_t row_mask = (1U << row_bits) - 1;
  ValueReader<V, C, Bytes> values(part);
  for (const Run* last = run + part.header_count; run != last; ++run) {
    const Word* end = word + run->entries;
    const V* column = x + run->first_column;
    const V* scout = column;
    const auto scout_entry = [&](int ahead) {
      __builtin_prefetch(scout += std::uint32_t{word[ahead]} >> row_bits);
    };
    const auto add_entry = [&] {
      const std::uint32_t bits = *word++;
      column += bits >> row_bits;
      const V value = values.take_one();
      y[bits & row_mask] += alpha * (value * *column);
      if constexpr (W == Twins::equal) y[column - x] += alpha * (value * x[bits & row_mask]);
      if constexpr (W == Twins::conjugate) {
        y[column - x] += alpha * (conjugate(value) * x[bits & row_mask]);
      }
    };
    for (int i = 0; i < lead && i < end - word; ++i) scout_entry(i);
    while (end - word >= lead + batch) {
      prefetch_ahead<Bytes>(word);
      values.template prefetch<batch>();
      if constexpr (lead == 0) prefetch_ahead<Bytes>(column);
#pragma GCC unroll 8
      for (int i = 0; i < batch; ++i) {
        if constexpr (lead > 0) scout_entry(lead);
        add_entry();
      }
    }
    while (word != end) add_entry();
  }
}

template <class V, Coding C, Twins W, int Bytes, Gather G>
void multiply_layout(const Part& part, V alpha, const V* x, V* y) {
  switch (part.layout) {
    case Layout::bands:
      return multiply_bands<V, C, W, Bytes>(part, alpha, x, y);
    case Layout::slices:
      return multiply_slices<V, C, W, Bytes, G>(part, alpha, x, y);
    case Layout::scattered:
      return part.short_words
                 ? multiply_scattered<std::uint16_t, V, C, W, Bytes>(part, alpha, x, y)
                 : multiply_scattered<std::uint32_t, V, C, W, Bytes>(part, alpha, x, y);
  }
}

template <class V, Twins W, int Bytes, Gather G>
void multiply_coded(const Part& part, V alpha, const V* x, V* y) {
  if constexpr (std::is_floating_point_v<V> && W == Twins::none) {
    if (part.coding == Coding::constant) {
      return multiply_layout<V, Coding::constant, W, Bytes, G>(part, alpha, x, y);
    }
    if (part.coding == Coding::per_diagonal) {
      return multiply_bands<V, Coding::per_diagonal, W, Bytes>(part, alpha, x, y);
    }
    if (part.coding == Coding::dictionary) {
      return multiply_layout<V, Coding::dictionary, W, Bytes, G>(part, alpha, x, y);
    }
  }
  if constexpr (std::is_same_v<V, double> && W == Twins::none) {
    if (part.coding == Coding::wide_dictionary) {
      return multiply_layout<V, Coding::wide_dictionary, W, Bytes, G>(part, alpha, x, y);
    }
  }
  if constexpr (std::is_same_v<V, double>) {
    if (part.coding == Coding::exact_floats) {
      return multiply_layout<V, Coding::exact_floats, W, Bytes, G>(part, alpha, x, y);
    }
  }
  multiply_layout<V, Coding::plain, W, Bytes, G>(part, alpha, x, y);
}

template <class V, int Bytes, Gather G>
void multiply_part(const Part& part, V alpha, const V* x, V* y) {
  if (part.twins == Twins::none) return multiply_coded<V, Twins::none, Bytes, G>(part, alpha, x, y);
  if constexpr (!std::is_floating_point_v<V>) {
    if (part.twins == Twins::conjugate) {
      return multiply_coded<V, Twins::conjugate, Bytes, G>(part, alpha, x, y);
    }
  }
  multiply_coded<V, Twins::equal, Bytes, G>(part, alpha, x, y);
}

template <class V, int Bytes>
PartKernel<V> part_kernel_of_width() {
  return multiply_part<V, Bytes, Gather::by_loads>;
}

template <class V, int Bytes, Gather G>
Kernels<V> kernels_of_width() {
  return {multiply_part<V, Bytes, G>, multiply_batch<V, Bytes>};
}

}  // namespace tamis::detail::cpu
