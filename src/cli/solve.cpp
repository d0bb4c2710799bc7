#include "src/cli/choices.hpp"
#include "src/cli/console.hpp"
#include "src/cli/output.hpp"
#include "src/cli/solve_problem.hpp"
#include "src/cli/solve_report.hpp"
#include "src/runtime/arguments.hpp"

namespace tamis::cli {
namespace {

template <Scalar T, Index I, class Where>
Attempt solve_on(Where where, const Csr<T, I>& matrix, const RightHandSide& rhs,
                 const SolveArguments& arguments) {
  detail::require_square(matrix.rows, matrix.cols);
  Operands<T, Where> operands(make_b(rhs, matrix, 0), where);
  const SpmvPlan plan(matrix, where);
  std::vector<T> x;
  const auto blocks = [&] { return block_jacobi(matrix, arguments.block_rows, where); };
  const auto solve = [&](Method method, const std::string& preconditioner,
                         const SolveOptions& options) {
    Solver solver(plan, method, preconditioner_named<T, Where>(preconditioner, blocks));
    operands.clear_x();
    return solver.solve(operands.b, operands.x, options);
  };
  Attempt attempt =
      try_methods({solve, [&] { x = operands.host_x(); }}, traits_of(matrix, 0), arguments);
  if (!arguments.output.empty()) write_matrix_market_vector(arguments.output, x);
  return attempt;
}

}  // namespace

void solve(const SolveArguments& arguments) {
  const bench::Case matrix = matrix_argument(arguments.matrix);
  const auto why = why_cpu(arguments.hardware);
  prepare_output(arguments.output, {arguments.matrix, arguments.rhs});
  show_progress("reading " + matrix.name);
  bench::OpenMatrix open(matrix);
  std::optional<detail::InputFile> rhs_file;
  if (!arguments.rhs.empty()) rhs_file.emplace(arguments.rhs);
  const RightHandSide rhs = find_rhs(rhs_file, open);

  SolveReport report{{}, rhs.source, why};
  const auto solve_csr = [&](const auto& csr) {
    report.attempt = why ? solve_on(Cpu{arguments.hardware.threads}, csr, rhs, arguments)
                         : solve_on(Gpu{}, csr, rhs, arguments);
  };
  std::visit(solve_csr, open.load_any<double>(rhs.is_complex()));
  report.print(arguments.json);
  report.require_convergence();
}

}  // namespace tamis::cli
