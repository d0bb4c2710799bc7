// Matrices and solvers whose rows are shared among MPI ranks. Link `tamis::mpi`.
//
// Every call here is collective, except those that only return a figure: all ranks of the
// communicator make it, in the same order and with the same types, from a thread that may call MPI.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>

#include "tamis/generators.hpp"
#include "tamis/hidden.hpp"
#include "tamis/solvers.hpp"

namespace tamis::mpi {

/// A base of any error that all ranks throw together, with one type and one message. The ranks are
/// then still in step. After any other error, call MPI_Abort.
struct OnAllRanks {};

/// Runs `work`, which must not communicate. If it throws on any rank, all throw its error.
void all_or_none(MPI_Comm comm, const std::function<void()>& work);

/// Makes current the GPU whose number is this rank's on its node, modulo the node's GPUs, and
/// returns that number. Throws NoDeviceError on all ranks.
int select_gpu(MPI_Comm comm);

/// This rank's rows of a file, with global columns; the ranks get about equal entries. Each streams
/// the file, and keeps only its own. Throws as `tamis::read_matrix_market` does, on all ranks.
template <Scalar T>
Csr<T, std::int64_t> read_matrix_market(MPI_Comm comm, const std::filesystem::path& path);

/// The same for a generated matrix.
template <Scalar T>
Csr<T, std::int64_t> generate(MPI_Comm comm, const GeneratorSpec& spec);

/// The part of a vector that one rank holds. The parts follow one another in the order of the
/// ranks.
struct Share {
  std::int64_t first = 0;
  std::int64_t count = 0;
  std::int64_t total = 0;
};

/// What this rank has sent since its matrix was made.
struct Traffic {
  std::int64_t products = 0;
  std::int64_t messages = 0;
  std::int64_t halo_bytes = 0;
  std::int64_t reductions = 0;
};

/// y = alpha A x + beta y, with the same bits every time at a fixed number of ranks. It serves one
/// thread at a time. Move-only.
template <Scalar T, class Where>
class DistributedMatrix {
 public:
  /// `own_rows` has this rank's rows, if any, with the whole matrix's `cols`. x is shared as the
  /// rows are if the matrix is square, else evenly, unless every rank gives `own_cols`. Copies the
  /// arrays and the communicator. Allocates and synchronises. Throws as SpmvPlan does, on all
  /// ranks; also for any operation but `plain`.
  DistributedMatrix(MPI_Comm comm, CsrView<T, std::int64_t> own_rows, Where where,
                    std::optional<std::int64_t> own_cols = {}, PlanOptions options = {});
  DistributedMatrix(MPI_Comm comm, const Csr<T, std::int64_t>& own_rows, Where where,
                    std::optional<std::int64_t> own_cols = {}, PlanOptions options = {})
      : DistributedMatrix(comm, own_rows.view(), where, own_cols, options) {}

  /// x and y are this rank's shares; alpha is the same on all. Never allocates. On a GPU it waits
  /// for x, and enqueues the rest. It talks to neighbours alone, so a wrong length throws
  /// ArgumentError on this rank alone.
  void apply(T alpha, SpanOn<const T, Where> x, T beta, SpanOn<T, Where> y) const;
  /// y = A x.
  void apply(SpanOn<const T, Where> x, SpanOn<T, Where> y) const { apply(T{1}, x, T{0}, y); }

  /// Takes new values, in the order of `own_rows`, if the matrix was made with `changing_values`.
  /// Never allocates. It talks to no other rank, so it throws ArgumentError on this rank alone.
  void update_values(SpanOn<const T, Where> values);

  Share rows() const;
  Share cols() const;
  Traffic traffic() const;

 private:
  template <Scalar, class>
  friend class DistributedSolver;
  struct State;
  tamis::detail::Hidden<State> state_;
};

/// Block Jacobi within each rank's rows of a square matrix. Allocates and synchronises. Throws as
/// `tamis::block_jacobi` does, on all ranks; its `update` throws on one rank alone.
template <Scalar T, class Where>
Operator<T, Where> block_jacobi(MPI_Comm comm, CsrView<T, std::int64_t> own_rows, int block_rows,
                                Where where);

template <Scalar T, class Where>
Operator<T, Where> block_jacobi(MPI_Comm comm, const Csr<T, std::int64_t>& own_rows, int block_rows,
                                Where where) {
  return block_jacobi(comm, own_rows.view(), block_rows, where);
}

/// Makes a preconditioner from a square matrix on the host, such as by calling `tamis::ilu`.
template <Scalar T, class Where>
using BlockMaker = std::function<Operator<T, Where>(CsrView<T, std::int64_t> block)>;

/// A preconditioner for which each rank works alone, on the block of its own rows and columns. Its
/// `update` takes the values of all of `own_rows`, and throws on one rank alone. Allocates and
/// synchronises. Throws what `make` does, on all ranks; that counts rows from the rank's first.
template <Scalar T, class Where>
Operator<T, Where> on_own_block(MPI_Comm comm, CsrView<T, std::int64_t> own_rows, Where where,
                                const std::type_identity_t<BlockMaker<T, Where>>& make);

template <Scalar T, class Where>
Operator<T, Where> on_own_block(MPI_Comm comm, const Csr<T, std::int64_t>& own_rows, Where where,
                                const std::type_identity_t<BlockMaker<T, Where>>& make) {
  return on_own_block(comm, own_rows.view(), where, make);
}

/// `tamis::Solver` on a distributed matrix, which must outlive it. Move-only.
template <Scalar T, class Where>
class DistributedSolver {
 public:
  /// Allocates and synchronises. Throws as Solver does, on all ranks; also if x and the rows are
  /// shared differently. Your own preconditioner works on this rank's share.
  DistributedSolver(const DistributedMatrix<T, Where>& matrix, Method method,
                    std::type_identity_t<Preconditioner<T, Where>> preconditioner = {});

  /// As `Solver::solve`, on this rank's shares. All ranks give the same options, and get the same
  /// result. Throws ArgumentError on all ranks.
  SolveResult solve(SpanOn<const T, Where> b, SpanOn<T, Where> x, const SolveOptions& options = {});

  /// As `Solver::update_preconditioner`. Throws on all ranks.
  void update_preconditioner();

 private:
  struct State;
  tamis::detail::Hidden<State> state_;
};

}  // namespace tamis::mpi
