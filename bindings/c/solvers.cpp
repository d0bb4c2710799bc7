// Preconditioners and solves.
#include <stop_token>

#include "bindings/c/handles.hpp"
#include "src/dynamic/attempts.hpp"
#include "src/dynamic/iterate.hpp"

using namespace tamis;
using namespace tamis::c;

namespace {

SolveOptions solve_options_of(const tamis_options& options) {
  SolveOptions result = options.settings.solve.options;
  if (options.progress == nullptr) return result;
  std::stop_source cancel;
  result.stop = cancel.get_token();
  result.on_progress = [cancel, progress = options.progress, context = options.context](
                           std::int64_t iterations, double residual) mutable {
    if (progress(context, iterations, residual) != 0) cancel.request_stop();
  };
  return result;
}

tamis_status report(const SolveResult& solved, std::string_view method,
                    std::string_view preconditioner, tamis_result* result) {
  if (result != nullptr) {
    *result = {solved.iterations, solved.residual, {}, {}, {}};
    to_string(solved.status).copy(result->outcome, sizeof result->outcome - 1);
    method.copy(result->method, sizeof result->method - 1);
    preconditioner.copy(result->preconditioner, sizeof result->preconditioner - 1);
  }
  return solved.converged() ? TAMIS_OK : fail(TAMIS_NOT_CONVERGED, solved.message());
}

}  // namespace

tamis_status tamis_preconditioner_create(tamis_matrix* matrix, const char* name, tamis_side side,
                                         const tamis_options* options, void* stream,
                                         tamis_preconditioner** preconditioner) {
  const auto make = [&](const dynamic::Matrix& a, dynamic::Side where) {
    const dynamic::AllSettings& all = or_defaults(options).settings;
    const dynamic::PreconditionerSettings settings{given("name", name),
                                                   all.solve.choices.block_rows, all.ilu, all.ilut,
                                                   coordinates_of(or_defaults(options))};
    return tamis_preconditioner{Shape(a.arrays()), name, {a, where, settings}};
  };
  return create(preconditioner, [&] {
    return make_from<tamis_preconditioner>(matrix, side, options, stream, make);
  });
}

void tamis_preconditioner_destroy(tamis_preconditioner* preconditioner) { delete preconditioner; }

tamis_status tamis_preconditioner_apply(tamis_preconditioner* preconditioner, const void* r,
                                        void* z, tamis_side memory, void* stream) {
  return guarded([&] {
    const Shape shape = given("preconditioner", preconditioner)->shape;
    preconditioner->preconditioner.apply(vectors_at("r", r, shape.type, memory, shape.rows),
                                         vectors_at("z", z, shape.type, memory, shape.rows),
                                         stream_from(stream));
  });
}

tamis_status tamis_preconditioner_update_values(tamis_preconditioner* preconditioner,
                                                const void* values, tamis_side memory,
                                                void* stream) {
  return guarded([&] {
    const Shape shape = given("preconditioner", preconditioner)->shape;
    preconditioner->preconditioner.update(
        vectors_at("values", values, shape.type, memory, shape.entries), stream_from(stream));
  });
}

tamis_status tamis_solve(tamis_matrix* matrix, tamis_side side, const void* b, void* x,
                         tamis_side memory, const tamis_options* options, void* stream,
                         tamis_result* result) {
  tamis_solver* solver = nullptr;
  tamis_status status = tamis_solver_create(matrix, side, options, stream, &solver);
  if (status == TAMIS_OK)
    status = tamis_solver_solve(solver, b, x, memory, options, stream, result);
  tamis_solver_destroy(solver);
  return status;
}

tamis_status tamis_solver_create(tamis_matrix* matrix, tamis_side side,
                                 const tamis_options* options, void* stream,
                                 tamis_solver** solver) {
  const auto make = [&](const dynamic::Matrix& a, dynamic::Side where) {
    SolveChoices choices = or_defaults(options).settings.solve.choices;
    choices.coordinates =
        dynamic::hint<double>("coordinates", coordinates_of(or_defaults(options)), Cpu{});
    return tamis_solver{Shape(a.arrays()), {a, where, choices}};
  };
  return create(solver,
                [&] { return make_from<tamis_solver>(matrix, side, options, stream, make); });
}

tamis_status tamis_solver_solve(tamis_solver* solver, const void* b, void* x, tamis_side memory,
                                const tamis_options* options, void* stream, tamis_result* result) {
  return guarded([&] {
    const Shape shape = given("solver", solver)->shape;
    const AutomaticResult solved =
        solver->solver.solve(vectors_at("b", b, shape.type, memory, shape.rows),
                             vectors_at("x", x, shape.type, memory, shape.cols),
                             solve_options_of(or_defaults(options)), stream_from(stream));
    return report(solved, solved.method, solved.preconditioner, result);
  });
}

void tamis_solver_destroy(tamis_solver* solver) { delete solver; }

tamis_status tamis_iterate(tamis_plan* plan, const char* method,
                           tamis_preconditioner* preconditioner, const void* b, void* x,
                           tamis_side memory, const tamis_options* options, void* stream,
                           tamis_result* result) {
  return guarded([&] {
    const Shape shape = given("plan", plan)->shape;
    const tamis_options& chosen = or_defaults(options);
    dynamic::AnyPreconditioner m = NoPreconditioner{};
    if (preconditioner != nullptr) m = &preconditioner->preconditioner;
    const char* m_name = preconditioner != nullptr ? preconditioner->name.c_str() : "none";
    const SolveResult solved =
        dynamic::iterate(dynamic::PlanUse{&plan->plan},
                         dynamic::method_named(given("method", method), m_name,
                                               chosen.settings.solve.choices.restart),
                         m, vectors_at("b", b, shape.type, memory, shape.rows),
                         vectors_at("x", x, shape.type, memory, shape.cols),
                         solve_options_of(chosen), stream_from(stream));
    return report(solved, method, m_name, result);
  });
}
