// What C's opaque handles hold.
#pragma once

#include <string>

#include "bindings/c/boundary.hpp"
#include "src/dynamic/preconditioner.hpp"
#include "src/dynamic/settings.hpp"
#include "src/dynamic/solver.hpp"

namespace tamis::c {

/// Of a matrix. C's arrays carry no length or type, so they are given these.
struct Shape {
  explicit Shape(const dynamic::CsrArrays& a)
      : rows(a.rows), cols(a.cols), entries(a.values.length), type(a.values.type) {}

  std::int64_t rows;
  std::int64_t cols;
  std::int64_t entries;
  dynamic::ValueType type;
};

}  // namespace tamis::c

// NOLINTBEGIN(readability-identifier-naming): C's names

struct tamis_options {
  tamis::dynamic::AllSettings settings{};
  std::vector<double> coordinates{};
  std::int64_t axes = 1;
  tamis::Order order = tamis::Order::column_major;
  tamis_progress progress = nullptr;
  void* context = nullptr;
};

struct tamis_matrix {
  explicit tamis_matrix(tamis::dynamic::Side side) : home(side) {}
  ~tamis_matrix() { home.retire(); }

  tamis::dynamic::Home home;
  tamis::dynamic::Matrix matrix;
};

struct tamis_plan {
  tamis::c::Shape shape;
  tamis::dynamic::Plan plan;
};

struct tamis_preconditioner {
  tamis::c::Shape shape;
  std::string name;
  tamis::dynamic::Preconditioner preconditioner;
};

struct tamis_solver {
  tamis::c::Shape shape;
  tamis::dynamic::Solver solver;
};

// NOLINTEND(readability-identifier-naming)

namespace tamis::c {

const tamis_options& or_defaults(const tamis_options* options);
dynamic::In coordinates_of(const tamis_options& options);

/// Throws NoDeviceError for a GPU that can't be used.
dynamic::Side side_from(const char* name, tamis_side side, const tamis_options* options,
                        void* stream);

/// Owns what `make(matrix, side)` returns, which runs after the matrix's earlier uses.
template <class Handle>
std::unique_ptr<Handle> make_from(tamis_matrix* matrix, tamis_side side,
                                  const tamis_options* options, void* stream, auto make) {
  std::unique_ptr<Handle> made;
  given("matrix", matrix)->home.run_on(stream_from(stream), [&] {
    // A handle can't be moved, which make_unique would need.
    made.reset(new Handle(make(matrix->matrix, side_from("side", side, options, stream))));
  });
  return made;
}

}  // namespace tamis::c
