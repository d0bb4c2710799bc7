// The products with one vector, and the diagonal, a block at a time.
#include <algorithm>
#include <array>

#include "kernels/backend/pass.hpp"
#include "src/runtime/instantiate.hpp"
#include "src/runtime/threads.hpp"
#include "src/spmv/cpu/block_product.hpp"
#include "src/spmv/cpu/packed_matrix.hpp"
#include "src/spmv/cpu/scale.hpp"
#include "src/spmv/cpu/walk.hpp"

namespace tamis::detail::cpu {
namespace {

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
      V sum;
      multiply_block(block, kernel, alpha, x, V{}, &sum);
      piece_sums[block.piece] = sum;
    } else {
      multiply_block(block, kernel, alpha, x, beta, y + block.origin());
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

}  // namespace

template <Scalar T>
void multiply(const PackedMatrix& matrix, T alpha, const T* x, T beta, T* y, Isa isa, int threads) {
  using V = DeviceScalar<T>;
  if (alpha == T{} || matrix.entries == 0) {
    return scale(device_value(beta), device_pointer(y), matrix.rows);
  }
  std::array<V, max_pieces> piece_sums;
  const Product<V> product{device_value(alpha), device_pointer(x),        device_value(beta),
                           device_pointer(y),   kernels_for<V>(isa).part, piece_sums.data()};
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
      one<V>,           device_pointer(x), V{}, device_pointer(y), kernels_for<V>(isa).part,
      piece_sums.data()};
  // Blocks go out in groups, few enough for their sums to lie on the stack.
  std::array<Wide<V>, 1024> group_sums;
  const std::size_t blocks = matrix.blocks.size();
  const std::size_t groups = std::min(blocks, group_sums.size());
  share_out(team_for(matrix, threads), groups, [&](std::size_t group, int) {
    Wide<V> sum{};
    for (std::size_t b = blocks * group / groups; b < blocks * (group + 1) / groups; ++b) {
      const Block& block = matrix.blocks[b];
      product.add_block(block);
      if (block.kind == BlockKind::tile) {
        for (const std::uint32_t row : block.tile_rows) sum += dot(row, 1);
      } else if (block.kind != BlockKind::piece) {
        sum += dot(block.first_row, block.rows);
      }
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
void copy_diagonal(const PackedMatrix& matrix, std::span<T> diagonal, int threads) {
  using V = DeviceScalar<T>;
  V* const sums = device_pointer(diagonal.data());
  const auto add_block = [&](const Block& block) {
    for (const Part& part : block.parts) {
      walk_entries(part, [&](std::uint32_t row, std::uint32_t column, std::size_t slot) {
        if (column != (part.is_inner ? row : block.row_in_matrix(row))) return;
        with_values<V>(part,
                       [&](auto value_in) { sums[block.row_in_matrix(row)] += value_in(slot); });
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
#define TAMIS_INSTANTIATE(T)                                                      \
  template void multiply(const PackedMatrix&, T, const T*, T, T*, Isa, int);      \
  template T multiply_dot(const PackedMatrix&, const T*, T*, const T*, Isa, int); \
  template void copy_diagonal(const PackedMatrix&, std::span<T>, int);
// NOLINTEND(bugprone-macro-parentheses)
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)

}  // namespace tamis::detail::cpu
