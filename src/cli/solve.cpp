#include "src/cli/choices.hpp"
#include "src/cli/console.hpp"
#include "src/cli/output.hpp"
#include "src/cli/solve_columns.hpp"
#include "src/cli/solve_problem.hpp"
#include "src/cli/solve_report.hpp"
#include "src/dynamic/solver.hpp"

namespace tamis::cli {
namespace {

OptionalFile open_if_named(const std::string& name) {
  return name.empty() ? OptionalFile{} : detail::InputFile(name);
}

}  // namespace

void solve(const SolveArguments& arguments) {
  const dynamic::MatrixSource source = matrix_argument(arguments.matrix);
  SolveReport report{.why_cpu = why_cpu(arguments.hardware)};
  // The first guess may be overwritten, as that is how a solve is continued.
  prepare_output(arguments.output, {arguments.matrix, arguments.rhs, arguments.coordinates});
  show_progress("reading " + source.name);
  dynamic::OpenMatrix matrix(source);
  GivenVectors given = read_given_vectors(open_if_named(arguments.rhs),
                                          open_if_named(arguments.first_guess), matrix);
  const MultiVector<double> coordinates = read_coordinates(open_if_named(arguments.coordinates));
  SolveChoices choices = arguments.settings.choices;
  choices.coordinates = coordinates.view();

  const auto solve_csr = [&]<Scalar T, Index I>(Csr<T, I> csr) {
    Problem<T> problem(std::move(given), csr, 0, csr.cols);
    dynamic::Solver solver(std::move(csr), side_for(report.why_cpu, arguments.hardware), choices);
    report.rhs = problem.source_of_b;
    report.columns =
        solve_columns(problem.b.vectors, arguments.settings.options, true,
                      [&](std::int64_t v, const SolveOptions& options) {
                        return solver.solve(dynamic::In::of(problem.b.column(v)),
                                            dynamic::Out::of(problem.x.column(v)), options);
                      });
    if (!arguments.output.empty()) write_vectors(arguments.output, problem.x);
  };
  std::visit(solve_csr, matrix.load_any<double>(given.is_complex()));
  report.print(arguments.json);
  report.require_convergence();
}

}  // namespace tamis::cli
