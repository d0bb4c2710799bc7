// Matrices, their files, and plans.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include "bindings/python/core/parts.hpp"
#include "src/dynamic/open_matrix.hpp"
#include "src/dynamic/plan.hpp"
#include "src/runtime/arguments.hpp"

namespace tamis::python {
namespace {

using dynamic::Plan;
using dynamic::Side;
using Shape = std::pair<std::int64_t, std::int64_t>;

HeldMatrix borrow(Shape shape, const Input& row_offsets, const Input& columns,
                  const Input& values) {
  dynamic::CsrArrays arrays{shape.first, shape.second, row_offsets.data(), columns.data()};
  arrays.values = vectors_of(values);
  detail::require_length("the values", values.size(), arrays.values.length);
  detail::require_length("the row offsets", row_offsets.size(), arrays.rows + 1);
  detail::require_length("the columns", columns.size(), arrays.values.length);
  with_element_type<std::int32_t, std::int64_t>(columns, [&]<class I>(I) {
    arrays.has_wide_indices = sizeof(I) > sizeof(std::int32_t);
    for (const Input* indices : {&row_offsets, &columns})
      is_on_gpu(values) ? span_of<const I, Gpu>(*indices).size()
                        : span_of<const I, Cpu>(*indices).size();
  });
  return {dynamic::Matrix(arrays), row_offsets, columns, values};
}

void copy_out(const HeldMatrix& held, const Output& row_offsets, const Output& columns,
              const Output& values, Place place) {
  place.run([&](Side side) {
    held.matrix.visit([&](auto view) {
      const auto copy = [&](auto from, const Output& to) {
        detail::require_length("an array's bytes", to.nbytes(), from.size_bytes());
        const bool from_gpu = held.matrix.arrays().values.on_gpu;
        if (from_gpu && !is_on_gpu(to))
          return detail::download(from.data(), to.nbytes(), to.data(), dynamic::stream_of(side));
        dynamic::copy_to(side, from.data(), from_gpu, to.nbytes(), to.data());
      };
      copy(view.row_offsets, row_offsets);
      copy(view.columns, columns);
      copy(view.values, values);
    });
  });
}

dynamic::Matrix load(const std::filesystem::path& name, bool may_be_generated) {
  const LongCall call;
  dynamic::OpenMatrix file(may_be_generated ? dynamic::source_named(name, GeneratedValues::natural)
                                            : dynamic::file_source(name));
  return std::visit([](auto&& csr) { return dynamic::Matrix(std::forward<decltype(csr)>(csr)); },
                    file.load_any<double>());
}

/// The shape, and NumPy's arrays over the matrix's own.
nb::tuple read(const std::filesystem::path& name, bool may_be_generated) {
  const dynamic::Matrix matrix = load(name, may_be_generated);
  const nb::object owner = nb::cast(HeldMatrix{matrix});
  const auto lent = [&]<class T>(const T* elements, std::size_t count) {
    return nb::ndarray<nb::numpy, T>(const_cast<T*>(elements), {count}, owner).cast();
  };
  return matrix.visit([&](auto view) {
    const auto lend = [&](auto span) { return lent(span.data(), span.size()); };
    return nb::make_tuple(Shape{view.rows, view.cols}, lend(view.row_offsets), lend(view.columns),
                          lend(view.values));
  });
}

void write(const HeldMatrix& held, const std::filesystem::path& path) {
  Place{}.run([&](Side cpu) {
    held.matrix.make_on<void>(cpu, [&]<class Where>(auto view, Where) {
      if constexpr (std::is_same_v<Where, Cpu>) write_matrix_market(path, view);
    });
  });
}

void bind_matrix(nb::module_& module) {
  nb::enum_<dynamic::ValueType>(module, "ValueType")
      .value("float32", dynamic::ValueType::float32)
      .value("float64", dynamic::ValueType::float64)
      .value("complex64", dynamic::ValueType::complex64)
      .value("complex128", dynamic::ValueType::complex128);
  nb::class_<HeldMatrix>(module, "Matrix")
      .def_static("borrow", borrow)
      .def_static("read", read)
      .def("write", write)
      .def("copy_out", copy_out)
      .def_prop_ro("shape",
                   [](const HeldMatrix& held) {
                     return Shape{held.matrix.arrays().rows, held.matrix.arrays().cols};
                   })
      .def_prop_ro("entries",
                   [](const HeldMatrix& held) { return held.matrix.arrays().values.length; })
      .def_prop_ro("value_type",
                   [](const HeldMatrix& held) { return held.matrix.arrays().values.type; })
      .def_prop_ro("has_wide_indices",
                   [](const HeldMatrix& held) { return held.matrix.arrays().has_wide_indices; })
      .def("pattern_hash",
           [](const HeldMatrix& held, Place place) {
             return place.run(
                 [&](Side side) { return held.matrix.pattern_hash(dynamic::stream_of(side)); });
           })
      .def("transposed",
           [](const HeldMatrix& held, Place place) {
             return HeldMatrix{place.run([&](Side side) { return held.matrix.transposed(side); })};
           })
      .def("times", [](const HeldMatrix& left, const HeldMatrix& right, Place place) {
        return HeldMatrix{
            place.run([&](Side side) { return left.matrix.times(right.matrix, side); })};
      });
}

void bind_report(nb::module_& module) {
  nb::class_<PlanRegion>(module, "PlanRegion", "A run of rows with a layout of its own.")
      .def_ro("first_row", &PlanRegion::first_row)
      .def_ro("rows", &PlanRegion::rows)
      .def_ro("entries", &PlanRegion::entries)
      .def_ro("bytes", &PlanRegion::bytes)
      .def_ro("layout", &PlanRegion::layout)
      .def_ro("indices", &PlanRegion::indices)
      .def_ro("values", &PlanRegion::values)
      .def_ro("reason", &PlanRegion::reason);
  nb::class_<PlanReport>(module, "PlanReport", "What a plan chose, and why.")
      .def_ro("bytes", &PlanReport::bytes)
      .def_ro("entries", &PlanReport::entries)
      .def_ro("pattern_hash", &PlanReport::pattern_hash)
      .def_prop_ro("regions", [](const PlanReport& report) { return report.regions; });
}

/// A plan with an operation.
struct Product {
  Plan* plan;
  Operation operation;

  void apply(dynamic::In x, dynamic::Out y, std::uintptr_t stream) const {
    const nb::gil_scoped_release released;
    plan->apply(operation, 1, x, 0, y, stream_at(stream));
  }
  void to_arrays(const Input& x, const Output& y, std::uintptr_t stream) const {
    apply(vectors_of(x), vectors_of(y), stream);
  }
  /// For vectors that are known to suit the plan. DLPack would take as long as a small product.
  void to_addresses(std::uintptr_t x, std::uintptr_t y, std::uintptr_t stream) const {
    const auto [rows, cols, offsets, columns, wide, values] = plan->arrays();
    const bool plain = operation == Operation::plain;
    if ((x == 0 && (plain ? cols : rows) > 0) || (y == 0 && (plain ? rows : cols) > 0))
      throw ArgumentError("the array has no memory of its own");
    // NOLINTBEGIN(performance-no-int-to-ptr)
    apply({reinterpret_cast<const void*>(x), values.type, values.on_gpu, plain ? cols : rows},
          {reinterpret_cast<void*>(y), values.type, values.on_gpu, plain ? rows : cols}, stream);
    // NOLINTEND(performance-no-int-to-ptr)
  }
};

void bind_plan(nb::module_& module) {
  nb::enum_<Operation>(module, "Operation")
      .value("plain", Operation::plain)
      .value("transpose", Operation::transpose)
      .value("adjoint", Operation::adjoint);
  nb::class_<Plan>(module, "Plan")
      .def_static(
          "make",
          [](const HeldMatrix& held, Place place, int vectors, bool changing_values,
             std::optional<std::int64_t> expected_products) {
            const PlanOptions options{.vectors = vectors,
                                      .changing_values = changing_values,
                                      .expected_products = expected_products};
            return place.run(
                [&](Side side) { return std::make_unique<Plan>(held.matrix, side, options); });
          },
          nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def("update_values",
           [](Plan& plan, const Input& values, std::uintptr_t stream) {
             const nb::gil_scoped_release released;
             plan.update_values(vectors_of(values), stream_at(stream));
           })
      .def_prop_ro("report", [](const Plan& plan) { return plan.report(); });
  nb::class_<Product>(module, "Product")
      .def(nb::init<Plan*, Operation>(), nb::keep_alive<1, 2>())
      .def("to_arrays", &Product::to_arrays)
      .def("to_addresses", &Product::to_addresses);
}

}  // namespace

void bind_matrices(nb::module_& module) {
  bind_matrix(module);
  bind_report(module);
  bind_plan(module);
}

}  // namespace tamis::python
