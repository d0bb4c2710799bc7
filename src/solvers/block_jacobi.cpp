#include "src/solvers/block_jacobi.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>

#include "formats/parallel.hpp"
#include "kernels/solvers/preconditioner_passes.hpp"
#include "kernels/solvers/runner.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/instantiate.hpp"
#include "src/solvers/storage.hpp"

namespace tamis {
namespace {

using namespace detail;
using namespace detail::passes;

/// A block, with room for the identity to its right.
template <class W>
using Augmented = std::array<std::array<W, std::size_t{2} * max_jacobi_block>, max_jacobi_block>;

/// Gauss-Jordan elimination with partial pivoting, which turns [B I] into [I B^-1]. Returns false
/// if B is singular, as far as rounding lets that be seen.
template <class W>
bool invert(Augmented<W>& block, int size) {
  // What each entry's terms add up to in size: an entry far below that is what cancelling left.
  std::array<std::array<double, max_jacobi_block>, max_jacobi_block> terms;
  for (int i = 0; i < size; ++i) {
    for (int k = 0; k < size; ++k) terms[i][k] = magnitude(block[i][k]);
    block[i][size + i] = as<W>(1.0);
  }
  for (int k = 0; k < size; ++k) {
    int best = k;
    for (int i = k + 1; i < size; ++i) {
      if (!(magnitude(block[i][k]) <= magnitude(block[best][k]))) best = i;
    }
    std::swap(block[k], block[best]);
    std::swap(terms[k], terms[best]);
    const W pivot = block[k][k];
    if (is_finite(pivot) && magnitude(pivot) <= size * epsilon<W> * terms[k][k]) return false;
    for (int c = k; c < 2 * size; ++c) block[k][c] = block[k][c] / pivot;
    for (int i = 0; i < size; ++i) {
      if (i == k) continue;
      const W factor = block[i][k];
      for (int c = k; c < 2 * size; ++c) block[i][c] = block[i][c] - factor * block[k][c];
      for (int c = k; c < size; ++c) terms[i][c] += magnitude(factor * block[k][c]);
    }
  }
  return true;
}

/// In the layout of MultiplyBlocks.
template <Scalar T, Index I>
std::vector<DeviceScalar<T>> invert_blocks(std::int64_t first_row, CsrView<T, I> matrix,
                                           int block_rows) {
  using V = DeviceScalar<T>;
  const std::int64_t rows = matrix.rows;
  auto entries = host_array<V>(rows * block_rows);
  parallel_for(ceil_div(rows, block_rows), 1024, [&](std::int64_t begin, std::int64_t end) {
    Augmented<Wide<V>> block{};
    for (std::int64_t first = begin * block_rows; first < end * block_rows; first += block_rows) {
      const int size = static_cast<int>(std::min<std::int64_t>(block_rows, rows - first));
      for (int i = 0; i < size; ++i) {
        std::fill_n(block[i].begin(), 2 * size, Wide<V>{});
        if (matrix.nnz() == 0) continue;
        for (I e = matrix.row_offsets[first + i]; e < matrix.row_offsets[first + i + 1]; ++e) {
          const std::int64_t k = matrix.columns[e] - first;
          if (k >= 0 && k < size) block[i][k] += widen(device_value(matrix.values[e]));
        }
      }
      if (!invert(block, size)) {
        throw ArgumentError(
            fmt::format("block Jacobi can't invert the block of rows {} to {} (counting from 0)",
                        first_row + first, first_row + first + size - 1));
      }
      for (int i = 0; i < size; ++i) {
        for (int k = 0; k < size; ++k) entries[k * rows + first + i] = as<V>(block[i][size + k]);
      }
    }
  });
  return entries;
}

template <Scalar T, class Where>
Operator<T, Where> operator_of(const std::vector<DeviceScalar<T>>& blocks, std::int64_t rows,
                               int block_rows, Where where) {
  using V = DeviceScalar<T>;
  struct Held {
    Runner<Where> runner;
    Storage<Where> storage;
  };
  const std::shared_ptr<Held> held(new Held{Runner<Where>(where), Storage<Where>(where)});
  V* entries = held->storage.template allocate<V>(blocks.size());
  held->storage.upload(blocks.data(), blocks.size(), entries);
  const auto apply = [=](SpanOn<const T, Where> x, SpanOn<T, Where> y, Where on) {
    require_product_operands(rows, rows, x, y);
    held->runner.run_task(MultiplyBlocks<V>{entries, rows, block_rows, device_pointer(x.data()),
                                            device_pointer(y.data())},
                          rows, on);
  };
  return {.size = rows, .where = where, .apply = apply, .capturable = true};
}

}  // namespace

template <Scalar T, Index I, class Where>
Operator<T, Where> detail::block_jacobi_from(std::int64_t first_row, CsrView<T, I> matrix,
                                             int block_rows, Where where) {
  if (block_rows < 1 || block_rows > max_jacobi_block) {
    throw ArgumentError(
        fmt::format("a Jacobi block has 1 to {} rows, not {}", max_jacobi_block, block_rows));
  }
  validate(matrix);
  require_square(matrix.rows, matrix.cols);
  return operator_of<T>(invert_blocks(first_row, matrix, block_rows), matrix.rows, block_rows,
                        where);
}

template <Scalar T, Index I, class Where>
Operator<T, Where> block_jacobi(CsrView<T, I> matrix, int block_rows, Where where) {
  return block_jacobi_from(0, matrix, block_rows, where);
}

#define TAMIS_INSTANTIATE(T, I)                                                               \
  template Operator<T, Cpu> detail::block_jacobi_from(std::int64_t, CsrView<T, I>, int, Cpu); \
  template Operator<T, Gpu> detail::block_jacobi_from(std::int64_t, CsrView<T, I>, int, Gpu); \
  template Operator<T, Cpu> block_jacobi(CsrView<T, I>, int, Cpu);                            \
  template Operator<T, Gpu> block_jacobi(CsrView<T, I>, int, Gpu);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

}  // namespace tamis
