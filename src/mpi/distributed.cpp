// The distributed matrix and its solver, which keep the ranks in step through any failure.
#include <utility>

#include "kernels/preconditioners/preconditioner.hpp"
#include "kernels/sparse/pattern.hpp"
#include "src/mpi/rank_matrix.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/instantiate.hpp"

namespace tamis::mpi {

using detail::Agreement;
using detail::Communicator;

template <Scalar T, class Where>
struct DistributedMatrix<T, Where>::State {
  Communicator comm;
  detail::Shape shape{};
  std::unique_ptr<detail::RankMatrix<T, Where>> own{};
  std::uint64_t pattern_hash = 0;  ///< of the own rows, if their values may change
};

template <Scalar T, class Where>
DistributedMatrix<T, Where>::DistributedMatrix(MPI_Comm comm, CsrView<T, std::int64_t> own_rows,
                                               Where where, std::optional<std::int64_t> own_cols,
                                               PlanOptions options)
    : state_(new State{Communicator(comm)}) {
  State& state = *state_;
  state.shape = detail::agree_on_shape(state.comm, own_rows.rows, own_rows.cols, own_cols);
  Agreement agreement(state.comm);
  agreement.run([&] {
    if (options.operation != Operation::plain)
      throw ArgumentError("a distributed matrix can't be transposed");
    state.own = std::make_unique<detail::RankMatrix<T, Where>>(
        state.comm, agreement, detail::split_columns(own_rows, cols(), options.changing_values),
        state.shape.cols, where, options);
    if (options.changing_values) state.pattern_hash = tamis::detail::hash_pattern(own_rows, Cpu{});
  });
}

template <Scalar T, class Where>
void DistributedMatrix<T, Where>::update_values(SpanOn<const T, Where> values) {
  state_->own->update_values(values);
}

template <Scalar T, class Where>
void DistributedMatrix<T, Where>::apply(T alpha, SpanOn<const T, Where> x, T beta,
                                        SpanOn<T, Where> y) const {
  tamis::detail::require_product_operands(rows().count, cols().count, x, y);
  state_->own->apply(alpha, x, beta, y);
}

template <Scalar T, class Where>
Share DistributedMatrix<T, Where>::rows() const {
  return state_->shape.rows.share(state_->comm.rank());
}
template <Scalar T, class Where>
Share DistributedMatrix<T, Where>::cols() const {
  return state_->shape.cols.share(state_->comm.rank());
}
template <Scalar T, class Where>
Traffic DistributedMatrix<T, Where>::traffic() const {
  return state_->own->traffic();
}

template <Scalar T, class Where>
struct DistributedSolver<T, Where>::State {
  using Matrix = DistributedMatrix<T, Where>::State;

  // Making a solver may fail between any two of its messages. A solve checks its arguments first,
  // and then allocates nothing.
  enum class Checkpoints { always, once, no_more };

  Matrix& matrix;
  Agreement agreement{matrix.comm};
  Checkpoints checkpoints = Checkpoints::always;
  std::unique_ptr<Solver<T, Where>> solver{};
  enum class Follows { matrix, values, nothing } preconditioner_follows = Follows::matrix;

  detail::RankMatrix<T, Where>& about_to_talk() {
    const Checkpoints now = checkpoints;
    if (now != Checkpoints::always) checkpoints = Checkpoints::no_more;
    if (now != Checkpoints::no_more) agreement.checkpoint();
    return *matrix.own;
  }

  Operator<T, Where> as_operator() {
    const Share rows = matrix.shape.rows.share(matrix.comm.rank());
    const SpmvPlan<T, Where>& local = matrix.own->local();
    return {.size = rows.count,
            .where = local.where(),
            .apply = [this](auto x, auto y, Where) { about_to_talk().apply(T{1}, x, T{0}, y); },
            .diagonal = [&local](auto out) { local.diagonal(out); },
            .apply_dot = [this](auto x, auto y, auto w, auto dot,
                                Where) { about_to_talk().apply_dot(x, y, w, dot); },
            .distribution = {rows.first, rows.total,
                             [this](auto sums, Where) { about_to_talk().all_reduce(sums); }}};
  }
};

template <Scalar T, class Where>
DistributedSolver<T, Where>::DistributedSolver(
    const DistributedMatrix<T, Where>& matrix, Method method,
    std::type_identity_t<Preconditioner<T, Where>> preconditioner)
    : state_(new State{*matrix.state_}) {
  State& state = *state_;
  state.agreement.run([&] {
    const auto& [rows, cols] = state.matrix.shape;
    tamis::detail::require_square(rows.total(), cols.total());
    if (rows != cols) throw ArgumentError("a solver needs x to be shared as the rows are");
    if (const auto* own = std::get_if<Operator<T, Where>>(&preconditioner)) {
      const bool follows = tamis::detail::takes_values_of(*own, state.matrix.pattern_hash);
      state.preconditioner_follows = follows ? State::Follows::values : State::Follows::nothing;
    }
    // Alone, a rank needs no messages, and so can replay graphs.
    state.solver = state.matrix.comm.size() == 1
                       ? std::make_unique<Solver<T, Where>>(state.matrix.own->local(), method,
                                                            std::move(preconditioner))
                       : std::make_unique<Solver<T, Where>>(state.as_operator(), method,
                                                            std::move(preconditioner));
  });
}

template <Scalar T, class Where>
SolveResult DistributedSolver<T, Where>::solve(SpanOn<const T, Where> b, SpanOn<T, Where> x,
                                               const SolveOptions& options) {
  State& state = *state_;
  state.agreement = Agreement(state.matrix.comm);
  state.checkpoints = State::Checkpoints::once;
  try {
    return state.solver->solve(b, x, options);
  } catch (const ArgumentError&) {
    if (state.checkpoints == State::Checkpoints::once) state.agreement.fail();
    throw;
  } catch (...) {
    // A lone rank meets no checkpoint, and has nobody to tell.
    const bool others_wait =
        state.checkpoints == State::Checkpoints::once && state.matrix.comm.size() > 1;
    if (others_wait) state.agreement.fail();
    throw;
  }
}

template <Scalar T, class Where>
void DistributedSolver<T, Where>::update_preconditioner() {
  State& state = *state_;
  state.agreement = Agreement(state.matrix.comm);
  state.checkpoints = State::Checkpoints::always;
  state.agreement.run([&] {
    if (state.preconditioner_follows == State::Follows::matrix)
      state.solver->update_preconditioner();
    if (state.preconditioner_follows == State::Follows::values)
      state.solver->update_preconditioner(state.matrix.own->values());
  });
}

#define TAMIS_INSTANTIATE(T, Where)           \
  template class DistributedMatrix<T, Where>; \
  template class DistributedSolver<T, Where>;
TAMIS_FOR_EACH_SCALAR_WITH(TAMIS_INSTANTIATE, Cpu)
TAMIS_FOR_EACH_SCALAR_WITH(TAMIS_INSTANTIATE, Gpu)

}  // namespace tamis::mpi
