// Matrices and plans.
#include <fmt/format.h>

#include "bindings/c/handles.hpp"
#include "src/dynamic/open_matrix.hpp"

using namespace tamis;
using namespace tamis::c;

namespace {

std::complex<double> factor_at(const char* name, const void* factor, dynamic::ValueType type) {
  return dynamic::with_value_type(type, [&]<class T>(T) {
    return std::complex<double>(*static_cast<const T*>(given(name, factor)));
  });
}

void multiply(tamis_plan& plan, Operation operation, std::complex<double> alpha, const void* x,
              std::complex<double> beta, void* y, std::int64_t vectors, tamis_order order,
              tamis_side memory, void* stream) {
  Shape shape = plan.shape;
  if (operation != Operation::plain) std::swap(shape.rows, shape.cols);
  plan.plan.apply(
      operation, alpha, vectors_at("x", x, shape.type, memory, shape.cols, vectors, order), beta,
      vectors_at("y", y, shape.type, memory, shape.rows, vectors, order), stream_from(stream));
}

}  // namespace

tamis_status tamis_matrix_from_csr(int64_t rows, int64_t cols, int64_t entries,
                                   const void* row_offsets, const void* columns,
                                   tamis_index_type index_type, tamis_index_base base,
                                   const void* values, tamis_value_type value_type,
                                   tamis_side memory, void* stream, tamis_matrix** matrix) {
  return create(matrix, [&] {
    const dynamic::Matrix borrowed(
        {rows, cols, row_offsets, columns, is_wide(index_type),
         vectors_at("values", values, value_type_from(value_type), memory, entries)});
    if (row_offsets != nullptr) require_array("row_offsets", row_offsets, rows, 1);
    const IndexBase first = is_one_based(base) ? IndexBase::one : IndexBase::zero;
    auto made = std::make_unique<tamis_matrix>(side_from("memory", memory, nullptr, stream));
    made->home.run_at_home(stream_from(stream),
                           [&] { made->matrix = borrowed.checked_copy(first, made->home.side()); });
    return made;
  });
}

tamis_status tamis_matrix_read(const char* path, tamis_value_type value_type,
                               tamis_matrix** matrix) {
  return create(matrix, [&] {
    const dynamic::ValueType type = value_type_from(value_type);
    dynamic::OpenMatrix file(dynamic::source_named(given("path", path), GeneratedValues::natural));
    auto made = std::make_unique<tamis_matrix>(Cpu{});
    dynamic::with_value_type(type, [&]<class T>(T) {
      if (file.is_complex() && !ComplexScalar<T>)
        throw ArgumentError(fmt::format("{} needs TAMIS_COMPLEX64 or TAMIS_COMPLEX128", path));
      auto loaded = file.load_any<RealOf<T>>(ComplexScalar<T>);
      std::visit([&](auto& csr) { made->matrix = std::move(csr); }, loaded);
    });
    return made;
  });
}

tamis_status tamis_matrix_size(const tamis_matrix* matrix, int64_t* rows, int64_t* cols,
                               int64_t* entries) {
  return guarded([&] {
    const Shape shape(given("matrix", matrix)->matrix.arrays());
    if (rows != nullptr) *rows = shape.rows;
    if (cols != nullptr) *cols = shape.cols;
    if (entries != nullptr) *entries = shape.entries;
  });
}

void tamis_matrix_destroy(tamis_matrix* matrix) { delete matrix; }

tamis_status tamis_plan_create(tamis_matrix* matrix, tamis_side side, const tamis_options* options,
                               void* stream, tamis_plan** plan) {
  const auto make = [&](const dynamic::Matrix& a, dynamic::Side where) {
    return tamis_plan{Shape(a.arrays()), {a, where, or_defaults(options).settings.plan}};
  };
  return create(plan, [&] { return make_from<tamis_plan>(matrix, side, options, stream, make); });
}

void tamis_plan_destroy(tamis_plan* plan) { delete plan; }

tamis_status tamis_plan_apply(tamis_plan* plan, const void* x, void* y, tamis_side memory,
                              void* stream) {
  return guarded([&] {
    multiply(*given("plan", plan), Operation::plain, 1, x, 0, y, 1, TAMIS_COLUMN_MAJOR, memory,
             stream);
  });
}

tamis_status tamis_plan_multiply(tamis_plan* plan, tamis_operation operation, const void* alpha,
                                 const void* x, const void* beta, void* y, int64_t vectors,
                                 tamis_order order, tamis_side memory, void* stream) {
  return guarded([&] {
    const dynamic::ValueType type = given("plan", plan)->shape.type;
    multiply(*plan, operation_from(operation), factor_at("alpha", alpha, type), x,
             factor_at("beta", beta, type), y, vectors, order, memory, stream);
  });
}

tamis_status tamis_plan_update_values(tamis_plan* plan, const void* values, tamis_side memory,
                                      void* stream) {
  return guarded([&] {
    const Shape shape = given("plan", plan)->shape;
    plan->plan.update_values(vectors_at("values", values, shape.type, memory, shape.entries),
                             stream_from(stream));
  });
}
