// What is computed from a packed matrix, a block at a time.
#include <algorithm>
#include <array>
#include <bit>

#include "kernels/backend/pass.hpp"
#include "src/runtime/instantiate.hpp"
#include "src/runtime/threads.hpp"
#include "src/spmv/cpu/packed_matrix.hpp"
#include "src/spmv/cpu/walk.hpp"
#include "tamis/plan_options.hpp"

namespace tamis::detail::cpu {
namespace {

template <class V>
void scale(V beta, V* y, std::int64_t count) {
  if (beta == V{}) {
    std::fill_n(y, count, V{});
  } else if (beta != one<V>) {
    for (std::int64_t i = 0; i < count; ++i) y[i] = beta * y[i];
  }
}

/// Calls `add(row, piece, is_first)` for the pieces of long rows, in order.
void for_each_piece(const PackedMatrix& matrix, auto add) {
  for (std::size_t piece = 0; piece < matrix.piece_rows.size(); ++piece) {
    const std::int64_t row = matrix.piece_rows[piece];
    add(row, piece, piece == 0 || row != matrix.piece_rows[piece - 1]);
  }
}

/// y = alpha A x + beta y: `add_block` for every block, and then `add_pieces`.
template <class V>
struct Product {
  V alpha;
  const V* x;
  V beta;
  V* y;
  PartKernel<V> kernel;
  V* piece_sums;

  void add_block(const Block& block) const {
    if (block.kind == BlockKind::piece) {
      V sum{};
      for (const Part& part : block.parts) kernel(part, alpha, x, &sum);
      piece_sums[block.piece] = sum;
    } else {
      scale(beta, y + block.first_row, block.rows);
      for (const Part& part : block.parts) kernel(part, alpha, x, y + block.first_row);
    }
  }

  void add_pieces(const PackedMatrix& matrix) const {
    for_each_piece(matrix, [&](std::int64_t row, std::size_t piece, bool is_first) {
      if (is_first) scale(beta, y + row, 1);
      y[row] += piece_sums[piece];
    });
  }
};

template <class V>
Wide<V> dot_of_rows(const V* w, const V* y, std::int64_t row, std::int64_t count) {
  constexpr int line = cache_line / sizeof(V);
  Wide<V> sum{};
  const auto add = [&](auto at) { sum += dot(at.load(w), at.load(y)); };
  const std::int64_t end = row + count;
  for (; row + line <= end; row += line) add(passes::Consecutive<V, line>{row});
  for (; row < end; ++row) add(passes::Consecutive<V, 1>{row});
  return sum;
}

template <class V>
struct Strided {
  V* first;
  std::int64_t element_stride;
  std::int64_t vector_stride;

  V& operator()(std::int64_t element, std::int64_t vector) const {
    return first[element * element_stride + vector * vector_stride];
  }
  Strided from(std::int64_t element, std::int64_t vector) const {
    return {&(*this)(element, vector), element_stride, vector_stride};
  }
};

/// Y += alpha part X, for `Count` vectors that lie side by side in X. Each entry is decoded once,
/// and meets one run of X.
template <int Count, class V>
[[gnu::flatten]] void multiply_side_by_side(const Part part, V alpha, Strided<const V> x,
                                            Strided<V> y) {
  using Row = passes::Consecutive<V, Count>;
  walk(part, [&](std::uint32_t row, auto entries) {
    typename Row::Values sums{};
    entries([&](std::uint32_t column, std::size_t slot) {
      const Row at{column * x.element_stride};
      prefetch_ahead(x.first + at.first);
      sums = sums + value_in_slot<V>(part, slot) * at.load(x.first);
    });
    if (y.vector_stride == 1) {
      const Row at{row * y.element_stride};
      at.store(y.first, at.load(y.first) + alpha * sums);
    } else {
      for (int v = 0; v < Count; ++v) y(row, v) += alpha * sums[v];
    }
  });
}

/// Contiguous vectors take turns at a part, which stays in the cache between them.
template <class V>
void multiply_part_by_several(const Part& part, V alpha, Strided<const V> x, Strided<V> y,
                              int vectors, PartKernel<V> kernel) {
  constexpr std::array side_by_side = {multiply_side_by_side<1, V>, multiply_side_by_side<2, V>,
                                       multiply_side_by_side<4, V>, multiply_side_by_side<8, V>};
  for (int v = 0; v < vectors;) {
    if (x.element_stride == 1 && y.element_stride == 1) {
      kernel(part, alpha, &x(0, v), &y(0, v));
      ++v;
    } else {
      const int power = std::bit_width(x.vector_stride == 1 ? unsigned(vectors - v) : 1U) - 1;
      side_by_side[power](part, alpha, x.from(0, v), y.from(0, v));
      v += 1 << power;
    }
  }
}

template <class V>
void scale_rows(V beta, Strided<V> y, std::int64_t rows, std::int64_t vectors) {
  if (y.element_stride == 1) {
    for (std::int64_t v = 0; v < vectors; ++v) scale(beta, &y(0, v), rows);
  } else if (y.element_stride == vectors) {
    scale(beta, y.first, rows * vectors);
  } else {
    for (std::int64_t row = 0; row < rows; ++row) scale(beta, &y(row, 0), vectors);
  }
}

template <class V>
void multiply_in_one_pass(const PackedMatrix& matrix, V alpha, Strided<const V> x, V beta,
                          Strided<V> y, int vectors, PartKernel<V> kernel, Cpu cpu) {
  std::array<std::array<V, PlanOptions::max_vectors>, max_pieces> piece_sums;
  share_out(cpu, matrix.blocks.size(), [&](std::size_t index, int) {
    const Block& block = matrix.blocks[index];
    const bool is_piece = block.kind == BlockKind::piece;
    const Strided<V> rows =
        is_piece ? Strided<V>{piece_sums[block.piece].data(), 1, 1} : y.from(block.first_row, 0);
    scale_rows(is_piece ? V{} : beta, rows, block.rows, vectors);
    for (const Part& part : block.parts) {
      multiply_part_by_several(part, alpha, x, rows, vectors, kernel);
    }
  });
  for_each_piece(matrix, [&](std::int64_t row, std::size_t piece, bool is_first) {
    if (is_first) scale_rows(beta, y.from(row, 0), 1, vectors);
    for (int v = 0; v < vectors; ++v) y(row, v) += piece_sums[piece][v];
  });
}

template <class T>
auto strided(MultiVectorView<T, Cpu> view) {
  auto* first = device_pointer(view.elements.data());
  return Strided<std::remove_pointer_t<decltype(first)>>{first, view.element_stride(),
                                                         view.vector_stride()};
}

}  // namespace

template <Scalar T>
void multiply(const PackedMatrix& matrix, T alpha, const T* x, T beta, T* y, Isa isa, int threads) {
  using V = DeviceScalar<T>;
  if (alpha == T{} || matrix.entries == 0) {
    return scale(device_value(beta), device_pointer(y), matrix.rows);
  }
  std::array<V, max_pieces> piece_sums;
  const Product<V> product{device_value(alpha), device_pointer(x),   device_value(beta),
                           device_pointer(y),   part_kernel<V>(isa), piece_sums.data()};
  share_out(team_for(matrix, threads), matrix.blocks.size(),
            [&](std::size_t index, int) { product.add_block(matrix.blocks[index]); });
  product.add_pieces(matrix);
}

template <Scalar T>
T multiply_dot(const PackedMatrix& matrix, const T* x, T* y, const T* w, Isa isa, int threads) {
  using V = DeviceScalar<T>;
  const auto dot = [&](std::int64_t row, std::int64_t count) {
    return dot_of_rows(device_pointer(w), device_pointer(y), row, count);
  };
  std::array<V, max_pieces> piece_sums;
  const Product<V> product{
      one<V>, device_pointer(x), V{}, device_pointer(y), part_kernel<V>(isa), piece_sums.data()};
  // Blocks go out in groups, few enough for their sums to lie on the stack.
  std::array<Wide<V>, 1024> group_sums;
  const std::size_t blocks = matrix.blocks.size();
  const std::size_t groups = std::min(blocks, group_sums.size());
  share_out(team_for(matrix, threads), groups, [&](std::size_t group, int) {
    Wide<V> sum{};
    for (std::size_t b = blocks * group / groups; b < blocks * (group + 1) / groups; ++b) {
      const Block& block = matrix.blocks[b];
      product.add_block(block);
      if (block.kind != BlockKind::piece) sum += dot(block.first_row, block.rows);
    }
    group_sums[group] = sum;
  });
  product.add_pieces(matrix);

  Wide<V> total{};
  for (std::size_t group = 0; group < groups; ++group) total += group_sums[group];
  for_each_piece(matrix, [&](std::int64_t row, std::size_t, bool is_first) {
    if (is_first) total += dot(row, 1);
  });
  if (blocks == 0) {
    std::fill_n(y, matrix.rows, T{});
    total = dot(0, matrix.rows);
  }
  T result;
  *device_pointer(&result) = as<V>(total);
  return result;
}

template <Scalar T>
void multiply_several(const PackedMatrix& matrix, T alpha, MultiVectorView<const T, Cpu> x, T beta,
                      MultiVectorView<T, Cpu> y, int per_pass, Isa isa, int threads) {
  if (matrix.rows == 0 || y.vectors == 0) return;
  if (alpha == T{} || matrix.entries == 0) {
    return scale_rows(device_value(beta), strided(y), matrix.rows, y.vectors);
  }
  for (std::int64_t v = 0; v < y.vectors; v += per_pass) {
    multiply_in_one_pass(matrix, device_value(alpha), strided(x).from(0, v), device_value(beta),
                         strided(y).from(0, v),
                         static_cast<int>(std::min<std::int64_t>(per_pass, y.vectors - v)),
                         part_kernel<DeviceScalar<T>>(isa), team_for(matrix, threads));
  }
}

template <Scalar T>
void copy_diagonal(const PackedMatrix& matrix, std::span<T> diagonal, int threads) {
  using V = DeviceScalar<T>;
  V* const sums = device_pointer(diagonal.data());
  const auto add_block = [&](const Block& block) {
    for (const Part& part : block.parts) {
      walk(part, [&](std::uint32_t row, auto entries) {
        entries([&](std::uint32_t column, std::size_t slot) {
          if (column == block.first_row + row) sums[column] += value_in_slot<V>(part, slot);
        });
      });
    }
  };
  std::ranges::fill(diagonal, T{});
  share_out(team_for(matrix, threads), matrix.blocks.size(), [&](std::size_t index, int) {
    if (matrix.blocks[index].kind != BlockKind::piece) add_block(matrix.blocks[index]);
  });
  for (const Block& block : matrix.blocks) {
    if (block.kind == BlockKind::piece) add_block(block);
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define TAMIS_INSTANTIATE(T)                                                               \
  template void multiply(const PackedMatrix&, T, const T*, T, T*, Isa, int);               \
  template T multiply_dot(const PackedMatrix&, const T*, T*, const T*, Isa, int);          \
  template void multiply_several(const PackedMatrix&, T, MultiVectorView<const T, Cpu>, T, \
                                 MultiVectorView<T, Cpu>, int, Isa, int);                  \
  template void copy_diagonal(const PackedMatrix&, std::span<T>, int);
// NOLINTEND(bugprone-macro-parentheses)
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)

}  // namespace tamis::detail::cpu
