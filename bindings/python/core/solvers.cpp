// Preconditioners and solves.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "bindings/python/core/parts.hpp"
#include "src/dynamic/attempts.hpp"
#include "src/dynamic/iterate.hpp"
#include "src/dynamic/settings.hpp"
#include "src/dynamic/solver.hpp"
#include "src/runtime/arguments.hpp"

namespace tamis::python {
namespace {

using namespace nb::literals;
using dynamic::In;
using dynamic::Out;
using dynamic::Settings;
using dynamic::Side;

/// Lets Ctrl-C stop a solve on the GPU too, and tells `progress` unless that is None.
SolveOptions watched(SolveOptions options, nb::handle progress) {
  options.on_progress = [progress](std::int64_t iterations, double residual) {
    detail::allow_interruption();
    if (progress.is_none()) return;
    const nb::gil_scoped_acquire held;
    progress(iterations, residual);
  };
  return options;
}

/// Calls a `Relay` of the package. Python gets copies, since it may keep what it is given.
dynamic::Product product_by(nb::handle relay, Stream stream) {
  return [relay, stream](In x, Out y) {
    const nb::gil_scoped_acquire held;
    const auto copy = [&](In from, Out to) {
      detail::require_length("the operator's result", from.size(), to.length);
      if (from.type != to.type || from.on_gpu != to.on_gpu)
        throw nb::type_error("the operator's result has the wrong type or device");
      dynamic::copy_to(to.on_gpu ? Side(Gpu{stream}) : Cpu{}, from.data, from.on_gpu,
                       to.size() * bytes_of(to.type), to.data);
    };
    copy(x, vectors_of(nb::cast<Output>(relay.attr("new_input")())));
    const nb::object result = relay.attr("call")();
    if (!result.is_none()) copy(vectors_of(nb::cast<Input>(result)), y);
  };
}

/// A plan with its operation, or a `Relay`.
template <class Kinds>
Kinds operand(nb::handle given, Stream stream) {
  std::pair<dynamic::Plan*, Operation> use;
  if (nb::try_cast(given, use)) return dynamic::PlanUse{use.first, use.second};
  return product_by(given, stream);
}

dynamic::AnyPreconditioner preconditioner_operand(nb::handle given, Stream stream) {
  if (given.is_none()) return NoPreconditioner{};
  if (nb::isinstance<dynamic::Preconditioner>(given))
    return nb::cast<dynamic::Preconditioner*>(given);
  return operand<dynamic::AnyPreconditioner>(given, stream);
}

SolveResult iterate(nb::handle a, Method method, nb::handle m, const Input& b, const Output& x,
                    const Settings& settings, Place place, nb::handle progress,
                    nb::handle iterates) {
  const Stream stream = stream_at(place.stream);
  const auto matrix = operand<dynamic::AnyMatrix>(a, stream);
  const auto preconditioner = preconditioner_operand(m, stream);
  std::function<void(In)> show;
  if (!iterates.is_none()) show = [tell = product_by(iterates, stream)](In now) { tell(now, {}); };
  return place.run([&](Side) {
    return dynamic::iterate(matrix, method, preconditioner, vectors_of(b), vectors_of(x),
                            watched(settings.options, progress), stream, show);
  });
}

void bind_preconditioner(nb::module_& module) {
  using dynamic::Preconditioner;
  nb::class_<MultigridReport::Level>(module, "MultigridLevel")
      .def_ro("rows", &MultigridReport::Level::rows)
      .def_ro("entries", &MultigridReport::Level::entries);
  nb::class_<MultigridReport>(module, "MultigridReport", "The hierarchy that multigrid built.")
      .def_prop_ro("levels", [](const MultigridReport& report) { return report.levels; })
      .def_ro("block_size", &MultigridReport::block_size)
      .def_ro("operator_complexity", &MultigridReport::operator_complexity)
      .def_ro("bytes", &MultigridReport::bytes);
  const auto make = [](const HeldMatrix& held, Place place, const std::string& name,
                       std::optional<int> block_rows, bool keep_order, double drop_tolerance,
                       double max_fill, const std::optional<Input>& coordinates,
                       const std::optional<Input>& near_null) {
    const dynamic::PreconditionerSettings settings{name,
                                                   block_rows,
                                                   {keep_order},
                                                   {drop_tolerance, max_fill},
                                                   vectors_of(coordinates),
                                                   vectors_of(near_null)};
    return place.run(
        [&](Side side) { return std::make_unique<Preconditioner>(held.matrix, side, settings); });
  };
  nb::class_<Preconditioner>(module, "Preconditioner")
      .def_static("make", make, "matrix"_a, "place"_a, "name"_a, "block_rows"_a = nb::none(),
                  "keep_order"_a = false, "drop_tolerance"_a = IlutOptions{}.drop_tolerance,
                  "max_fill"_a = IlutOptions{}.max_fill, "coordinates"_a = nb::none(),
                  "near_null"_a = nb::none())
      .def("apply",
           [](Preconditioner& m, const Input& r, const Output& z, std::uintptr_t stream) {
             const nb::gil_scoped_release released;
             m.apply(vectors_of(r), vectors_of(z), stream_at(stream));
           })
      .def("update_values",
           [](Preconditioner& m, const Input& values, std::uintptr_t stream) {
             const nb::gil_scoped_release released;
             m.update(vectors_of(values), stream_at(stream));
           })
      .def_prop_ro("pattern_hash", &Preconditioner::pattern_hash)
      .def_prop_ro("multigrid_report",
                   [](const Preconditioner& m) { return m.multigrid_report(); });
}

void bind_results(nb::module_& module) {
  nb::class_<SolveResult>(module, "Result")
      .def_prop_ro("status", [](const SolveResult& result) { return to_string(result.status); })
      .def_prop_ro("message", &SolveResult::message)
      .def_ro("iterations", &SolveResult::iterations)
      .def_ro("residual", &SolveResult::residual)
      .def_ro("normal_residual", &SolveResult::normal_residual);
  nb::class_<AutomaticResult, SolveResult>(module, "AutomaticResult")
      .def_ro("method", &AutomaticResult::method)
      .def_ro("method_reason", &AutomaticResult::method_reason)
      .def_ro("preconditioner", &AutomaticResult::preconditioner)
      .def_ro("preconditioner_reason", &AutomaticResult::preconditioner_reason)
      .def_ro("seconds", &AutomaticResult::seconds)
      .def_ro("setup_seconds", &AutomaticResult::setup_seconds);
}

}  // namespace

void bind_solvers(nb::module_& module) {
  bind_preconditioner(module);
  bind_results(module);
  nb::class_<Settings>(module, "Settings").def(nb::init<>()).def("set", &Settings::set);
  nb::class_<Cg>(module, "Cg").def(nb::init<bool>(), "allow_indefinite"_a);
  nb::class_<Bicgstab>(module, "Bicgstab").def(nb::init<>());
  const nb::class_<Gmres> gmres(module, "Gmres");
  nb::class_<Minres>(module, "Minres").def(nb::init<>());
  const auto gmres_for = [](int restart, const std::string& preconditioner) {
    return std::get<Gmres>(dynamic::method_named("gmres", preconditioner, restart));
  };
  module.def("gmres", gmres_for, "restart"_a, "preconditioner"_a);
  module.def("iterate", iterate, "a"_a, "method"_a, "m"_a.none(), "b"_a, "x"_a, "settings"_a,
             "place"_a, "progress"_a.none(), "iterates"_a.none());

  using dynamic::Solver;
  const auto make = [](const HeldMatrix& held, Place place, Settings settings,
                       const std::optional<Input>& coordinates) {
    settings.choices.coordinates =
        dynamic::hint<double>("coordinates", vectors_of(coordinates), Cpu{});
    return place.run(
        [&](Side side) { return std::make_unique<Solver>(held.matrix, side, settings.choices); });
  };
  const auto solve = [](Solver& solver, const Input& b, const Output& x, const Settings& settings,
                        std::uintptr_t stream, nb::handle progress) {
    const LongCall call;
    return solver.solve(vectors_of(b), vectors_of(x), watched(settings.options, progress),
                        stream_at(stream));
  };
  nb::class_<Solver>(module, "Solver")
      .def_static("make", make, "matrix"_a, "place"_a, "settings"_a, "coordinates"_a.none())
      .def("solve", solve, "b"_a, "x"_a, "settings"_a, "stream"_a, "progress"_a.none());
}

}  // namespace tamis::python
