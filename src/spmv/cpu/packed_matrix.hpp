// A whole matrix in the CPU plan's layouts: how it is built, and what is done with it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "src/spmv/cpu/arena.hpp"
#include "src/spmv/cpu/isa.hpp"
#include "src/spmv/cpu/layout.hpp"
#include "src/spmv/cpu/pack.hpp"
#include "src/spmv/cpu/partition.hpp"
#include "src/spmv/cpu/symmetry.hpp"
#include "tamis/csr.hpp"
#include "tamis/multi_vector.hpp"
#include "tamis/plan_options.hpp"
#include "tamis/plan_report.hpp"

namespace tamis::detail::cpu {

struct Block : Extent {
  std::span<const Part> parts{};
  int piece = 0;  ///< for a piece of a row, its number among all the pieces
  std::size_t bytes = 0;
  /// A tile's rows, rising. Its `first_row` only counts the rows of the tiles before it.
  std::span<const std::uint32_t> tile_rows{};

  /// The row at which the block's products take y to start.
  std::int64_t origin() const { return kind == BlockKind::tile ? 0 : first_row; }
  std::int64_t row_in_matrix(std::uint32_t row) const {
    return kind == BlockKind::tile ? tile_rows[row] : first_row + row;
  }
};

struct PackedMatrix {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t entries = 0;
  std::vector<Block> blocks{};             ///< none if there are no entries
  std::vector<std::int64_t> piece_rows{};  ///< the row of each piece
  std::vector<Arena> arenas{};
  /// Each entry's place among the caller's; only if it is transposed, and its values change.
  std::vector<std::int64_t> origins{};
  bool conjugated = false;
};

/// Calls `add(row, piece, is_first)` for the pieces of long rows, in order.
void for_each_piece(const PackedMatrix& matrix, auto add) {
  for (std::size_t piece = 0; piece < matrix.piece_rows.size(); ++piece) {
    const std::int64_t row = matrix.piece_rows[piece];
    add(row, piece, piece == 0 || row != matrix.piece_rows[piece - 1]);
  }
}

/// Here and below, `threads` is as in `Cpu`, and T is the type that the matrix was packed from.
Cpu team_for(const PackedMatrix& matrix, int threads, std::int64_t vectors = 1);

/// The ways to save bytes that set-up tries.
struct Savings {
  Codings codings = Codings::all;
  bool pairs = true;  ///< and tiles
};

/// Those that repay their cost in set-up and in each product, for a matrix of this size.
Savings worthwhile_savings(std::int64_t entries, const PlanOptions& options);

/// The matrix must be valid, with fewer than 2^31 columns. Throws std::bad_alloc.
template <Scalar T, Index I>
PackedMatrix pack(CsrView<T, I> matrix, int threads, Savings savings);

/// For a matrix packed with `plain_and_changing` values.
template <Scalar T>
void update_values(PackedMatrix& matrix, const T* values, int threads);

/// The reverse.
template <Scalar T>
void recover_values(const PackedMatrix& matrix, T* values, int threads);

/// y = alpha A x + beta y.
template <Scalar T>
void multiply(const PackedMatrix& matrix, T alpha, const T* x, T beta, T* y, Isa isa, int threads);

/// y = A x; returns conj(w) . y.
template <Scalar T>
T multiply_dot(const PackedMatrix& matrix, const T* x, T* y, const T* w, Isa isa, int threads);

/// Y = alpha A X + beta Y.
template <Scalar T>
void multiply_several(const PackedMatrix& matrix, T alpha, MultiVectorView<const T, Cpu> x, T beta,
                      MultiVectorView<T, Cpu> y, Isa isa, int threads);

template <Scalar T>
void copy_diagonal(const PackedMatrix& matrix, std::span<T> diagonal, int threads);

PlanReport describe(const PackedMatrix& matrix);

}  // namespace tamis::detail::cpu
