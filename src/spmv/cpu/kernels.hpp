// y += alpha * part * x, for each layout and coding.
//
// This is compiled once for each instruction set. Every function here must depend on `Bytes`, the
// width of a register, and call nothing that doesn't: the linker keeps one copy of a shared inline
// function, and could keep one that the processor can't run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "kernels/backend/cpu/prefetch.hpp"
#include "src/spmv/cpu/batch_kernels.hpp"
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
        constant_(C == Coding::constant ? *dictionary_ : V{}) {}

  template <int Count>
  [[gnu::always_inline]] Lanes<V, Count, Bytes> take() {
    if constexpr (C == Coding::constant || C == Coding::per_diagonal) {
      const V value = take_one();
      return Lanes<V, Count, Bytes>::generate([&](int) { return value; });
    } else {
      const Stored* stored = next_;
      prefetch<Count>();
      next_ += Count;
      if constexpr (C == Coding::dictionary) {
        return Lanes<V, Count, Bytes>::generate([&](int i) { return dictionary_[stored[i]]; });
      } else {
        return Lanes<V, Count, Bytes>::load(stored);
      }
    }
  }

  [[gnu::always_inline]] V take_one() {
    if constexpr (C == Coding::constant) {
      return constant_;
    } else if constexpr (C == Coding::dictionary) {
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
  using Stored = std::conditional_t<C == Coding::dictionary, std::uint8_t,
                                    std::conditional_t<C == Coding::exact_floats, float, V>>;
  const Stored* next_;
  const V* dictionary_;
  V constant_;
};

/// A lane for each row of a band. x is loaded, not gathered, and an entry costs its value and a
/// quarter of a byte. Weak where diagonals have holes, which are stored.
template <class V, Coding C, int Bytes>
void multiply_bands(const Part& part, V alpha, const V* x, V* y) {
  using Band = Lanes<V, band_rows, Bytes>;
  const auto* counts = static_cast<const std::uint32_t*>(part.headers);
  const auto* diagonal = static_cast<const Diagonal*>(part.indices);
  ValueReader<V, C, Bytes> values(part);
  for (std::uint32_t band = 0; band < part.header_count; ++band, y += band_rows) {
    Band sums{};
    prefetch_ahead<Bytes>(diagonal);
    for (const Diagonal* end = diagonal + counts[band]; diagonal != end; ++diagonal) {
      const V* under = x + diagonal->first_column;
      prefetch_ahead<Bytes, band_rows>(under);
      sums.add_product(values.template take<band_rows>(), Band::load(under), diagonal->present);
    }
    sums.add_scaled_to(y, alpha);
  }
}

template <int Height, class V, Coding C, int Bytes>
[[gnu::always_inline]] inline void multiply_slice(const Slice& slice, const std::uint16_t* columns,
                                                  ValueReader<V, C, Bytes>& values, V alpha,
                                                  const V* x, V* y) {
  using Step = Lanes<V, slice_lanes, Bytes>;
  Step sums[Height]{};
  for (int step = 0; step < slice.lengths[0]; ++step, columns += slice_lanes) {
    prefetch_ahead<Bytes>(columns);
    // Later rows will want x a little further on. Half the lanes name nearly all its lines.
#pragma GCC unroll 4
    for (int lane = 0; lane < slice_lanes; lane += 2) prefetch_ahead<Bytes>(x + columns[lane]);
    const Step gathered = Step::generate([&](int lane) { return x[columns[lane]]; });
#pragma GCC unroll 3
    for (Step& sum : sums) {
      sum.add_product(values.template take<slice_lanes>(), gathered, slice.lengths, step);
    }
  }
#pragma GCC unroll 3
  for (int level = 0; level < Height; ++level) {
    const Step sum = sums[level];
    if (slice.lists == 0) {
      y[slice.rows[0] + level] += alpha * (((sum[0] + sum[1]) + (sum[2] + sum[3])) +
                                           ((sum[4] + sum[5]) + (sum[6] + sum[7])));
    } else {
      V scaled[slice_lanes]{};
      sum.add_scaled_to(scaled, alpha);
      for (int lane = 0; lane < slice.lists; ++lane) y[slice.rows[lane] + level] += scaled[lane];
    }
  }
}

/// A lane for each list of columns. An entry costs its value and 2 bytes, or a half or a third of
/// that where rows share a list. Weak on rows of one or two entries, where the header outweighs
/// them.
template <class V, Coding C, int Bytes>
void multiply_slices(const Part& part, V alpha, const V* x, V* y) {
  const auto* slice = static_cast<const Slice*>(part.headers);
  const auto* columns = static_cast<const std::uint16_t*>(part.indices);
  ValueReader<V, C, Bytes> values(part);
  x += part.first_column;
  for (const Slice* end = slice + part.header_count; slice != end; ++slice) {
    prefetch_ahead<Bytes>(slice);
    static_assert(max_slice_height == 3);
    if (slice->height == 1) {
      multiply_slice<1>(*slice, columns, values, alpha, x, y);
    } else if (slice->height == 2) {
      multiply_slice<2>(*slice, columns, values, alpha, x, y);
    } else {
      multiply_slice<3>(*slice, columns, values, alpha, x, y);
    }
    columns += std::ptrdiff_t{slice->lengths[0]} * slice_lanes;
  }
}

/// An entry at a time, in column order: x is swept once, and the random accesses fall on the
/// block's y, which is in cache. An entry costs its value and a Word. Weak where neighbours share a
/// row, since each then waits for the last one's store.
template <class Word, class V, Coding C, int Bytes>
void multiply_scattered(const Part& part, V alpha, const V* x, V* y) {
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
      y[bits & row_mask] += alpha * (values.take_one() * *column);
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

template <class V, Coding C, int Bytes>
void multiply_coded(const Part& part, V alpha, const V* x, V* y) {
  switch (part.layout) {
    case Layout::bands:
      return multiply_bands<V, C, Bytes>(part, alpha, x, y);
    case Layout::slices:
      return multiply_slices<V, C, Bytes>(part, alpha, x, y);
    case Layout::scattered:
      return part.short_words ? multiply_scattered<std::uint16_t, V, C, Bytes>(part, alpha, x, y)
                              : multiply_scattered<std::uint32_t, V, C, Bytes>(part, alpha, x, y);
  }
}

template <class V, int Bytes>
void multiply_part(const Part& part, V alpha, const V* x, V* y) {
  if constexpr (std::is_floating_point_v<V>) {
    if (part.coding == Coding::constant) {
      return multiply_coded<V, Coding::constant, Bytes>(part, alpha, x, y);
    }
    if (part.coding == Coding::per_diagonal) {
      return multiply_bands<V, Coding::per_diagonal, Bytes>(part, alpha, x, y);
    }
    if (part.coding == Coding::dictionary) {
      return multiply_coded<V, Coding::dictionary, Bytes>(part, alpha, x, y);
    }
  }
  if constexpr (std::is_same_v<V, double>) {
    if (part.coding == Coding::exact_floats) {
      return multiply_coded<V, Coding::exact_floats, Bytes>(part, alpha, x, y);
    }
  }
  multiply_coded<V, Coding::plain, Bytes>(part, alpha, x, y);
}

template <class V, int Bytes>
Kernels<V> kernels_of_width() {
  return {multiply_part<V, Bytes>, multiply_batch<V, Bytes>};
}

}  // namespace tamis::detail::cpu
