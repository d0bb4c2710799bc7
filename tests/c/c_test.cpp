// The C binding, through its shared library. As in a user's program, the streams and the device
// memory come from another copy of CUDA's runtime.
#include <gmock/gmock.h>

#include <complex>
#include <fstream>
#include <limits>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "tamis/buffer.hpp"
#include "tamis/generators.hpp"
#include "tamis/tamis.h"
#include "tests/support/gpu.hpp"
#include "tests/support/plain_product.hpp"
#if TAMIS_HAS_CUDA
#include "tests/support/captured_graph.hpp"
#endif

#define TAMIS_EXPECT_OK(call) EXPECT_EQ(call, TAMIS_OK) << tamis_message()

namespace tamis {
namespace {

using test::plain_product;
using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::Pointwise;
using Doubles = std::vector<double>;
using Ints = std::vector<std::int32_t>;

MATCHER_P2(fails, status, words, "") {
  *result_listener << "with the message: " << tamis_message();
  return arg == status && std::string_view(tamis_message()).find(words) != std::string_view::npos;
}
auto is_refused(const char* words) { return fails(TAMIS_ERROR_ARGUMENT, words); }

template <class T, void (*Destroy)(T*)>
class Handle {
 public:
  Handle() = default;
  Handle(Handle&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  ~Handle() { Destroy(object_); }
  operator T*() const { return object_; }
  T** place() { return &object_; }

 private:
  T* object_ = nullptr;
};
using Options = Handle<tamis_options, tamis_options_destroy>;
using Matrix = Handle<tamis_matrix, tamis_matrix_destroy>;
using Plan = Handle<tamis_plan, tamis_plan_destroy>;
using Inverse = Handle<tamis_preconditioner, tamis_preconditioner_destroy>;
using Automatic = Handle<tamis_solver, tamis_solver_destroy>;

Options options_of(std::initializer_list<std::pair<const char*, const char*>> settings) {
  Options options;
  TAMIS_EXPECT_OK(tamis_options_create(options.place()));
  for (const auto& [name, value] : settings)
    TAMIS_EXPECT_OK(tamis_options_set(options, name, value));
  return options;
}

template <class T>
constexpr tamis_value_type type_of = std::is_same_v<T, float>                 ? TAMIS_FLOAT32
                                     : std::is_same_v<T, double>              ? TAMIS_FLOAT64
                                     : std::is_same_v<T, std::complex<float>> ? TAMIS_COMPLEX64
                                                                              : TAMIS_COMPLEX128;

/// [[1, 0, 2], [0, `third`, 0]], with unsorted columns.
template <class T = double, class I = std::int32_t>
Csr<T, I> wide(T third = 3) {
  return {2, 3, {0, 2, 3}, {2, 0, 1}, {T(2), T(1), third}};
}

struct Place {
  const char* name;
  tamis_side side;
  tamis_side memory;
};
std::ostream& operator<<(std::ostream& out, const Place& place) { return out << place.name; }

/// An array in the test's memory.
template <class T>
class Array {
 public:
  Array(std::vector<T> elements, tamis_side memory, Stream stream)
      : host_(std::move(elements)), stream_(stream) {
    if (memory == TAMIS_GPU) device_ = to_device(host_, Gpu{stream});
  }
  operator void*() { return device_ ? device_->data() : host_.data(); }
  std::vector<T> read() const { return device_ ? to_host(*device_, stream_) : host_; }

 private:
  std::vector<T> host_;
  std::optional<DeviceBuffer<T>> device_;
  Stream stream_;
};

class CBinding : public testing::TestWithParam<Place> {
 protected:
  void SetUp() override {
    if (side == TAMIS_CPU) return;
    TAMIS_NEEDS_GPU();
    stream = own_stream_.emplace().get();
  }

  template <class T>
  Array<T> array(std::vector<T> elements) const {
    return {std::move(elements), memory, stream};
  }

  /// The arrays are gone when it returns.
  template <class T, class I>
  tamis_status make(const Csr<T, I>& a, tamis_index_base base, Matrix& matrix) const {
    return tamis_matrix_from_csr(a.rows, a.cols, a.nnz(), array(a.row_offsets), array(a.columns),
                                 sizeof(I) == 4 ? TAMIS_INT32 : TAMIS_INT64, base, array(a.values),
                                 type_of<T>, memory, stream, matrix.place());
  }

  template <class T, class I>
  Matrix matrix_of(Csr<T, I> a, tamis_index_base base = TAMIS_ZERO_BASED) const {
    for (auto* indices : {&a.row_offsets, &a.columns})
      for (I& index : *indices) index += base == TAMIS_ONE_BASED ? 1 : 0;
    Matrix matrix;
    TAMIS_EXPECT_OK(make(a, base, matrix));
    return matrix;
  }

  Plan plan_of(tamis_matrix* matrix, const tamis_options* options = nullptr) const {
    Plan plan;
    TAMIS_EXPECT_OK(tamis_plan_create(matrix, side, options, stream, plan.place()));
    return plan;
  }

  Inverse inverse_of(tamis_matrix* matrix, const char* name,
                     const tamis_options* options = nullptr) const {
    Inverse m;
    TAMIS_EXPECT_OK(tamis_preconditioner_create(matrix, name, side, options, stream, m.place()));
    return m;
  }

  template <class T>
  std::vector<T> multiply(tamis_plan* plan, tamis_operation operation, T alpha, std::vector<T> x,
                          T beta, std::vector<T> y, int vectors = 1,
                          tamis_order order = TAMIS_COLUMN_MAJOR) const {
    Array<T> product = array(std::move(y));
    TAMIS_EXPECT_OK(tamis_plan_multiply(plan, operation, &alpha, array(std::move(x)), &beta,
                                        product, vectors, order, memory, stream));
    return product.read();
  }

  template <class T, class I>
  void expect_products_and_solutions(tamis_index_base base) const {
    Array<T> y = array<T>({7, 7});
    const Plan plan = plan_of(matrix_of(wide<T, I>(), base));
    TAMIS_EXPECT_OK(tamis_plan_apply(plan, array<T>({1, 10, 100}), y, memory, stream));
    EXPECT_THAT(y.read(), ElementsAre(T(201), T(30)));
    EXPECT_THAT(multiply<T>(plan, TAMIS_TRANSPOSE, 2, {1, 10}, -1, {1, 2, 3}),
                ElementsAre(T(1), T(58), T(1)));

    const Csr<T, I> a{2, 2, {0, 2, 4}, {0, 1, 0, 1}, {4, 1, 1, 3}};
    Array<T> x = array<T>({0, 0});
    TAMIS_EXPECT_OK(tamis_solve(matrix_of(a, base), side, array<T>({6, 7}), x, memory, nullptr,
                                stream, nullptr));
    EXPECT_LT(std::abs(x.read()[0] - T(1)) + std::abs(x.read()[1] - T(2)), 1e-4);
  }

  /// Solves the Laplacian's system whose solution is all ones.
  tamis_status iterate(const char* method, tamis_preconditioner* m, const tamis_options* options) {
    Array<double> x = array(Doubles(ones.size()));
    const tamis_status status =
        tamis_iterate(plan_of(matrix_of(laplacian)), method, m,
                      array(plain_product(laplacian, ones)), x, memory, options, stream, &result);
    if (status == TAMIS_OK) {
      EXPECT_THAT(x.read(), Each(DoubleNear(1, 1e-5))) << method;
    }
    return status;
  }

  const tamis_side side = GetParam().side;
  const tamis_side memory = GetParam().memory;
  CUstream_st* stream = nullptr;
  const Csr<double> laplacian = generate<double>("gen:stencil7:8");
  const Doubles ones = Doubles(laplacian.rows, 1);
  tamis_result result{};

 private:
  std::optional<OwnedStream> own_stream_;
};

INSTANTIATE_TEST_SUITE_P(, CBinding,
                         testing::Values(Place{"cpu", TAMIS_CPU, TAMIS_CPU},
                                         Place{"gpu", TAMIS_GPU, TAMIS_GPU},
                                         Place{"gpu_from_host", TAMIS_GPU, TAMIS_CPU}),
                         testing::PrintToStringParamName());

TEST_P(CBinding, TakesEveryTypeAndBase) {
  for (const tamis_index_base base : {TAMIS_ZERO_BASED, TAMIS_ONE_BASED}) {
    expect_products_and_solutions<float, std::int64_t>(base);
    expect_products_and_solutions<double, std::int32_t>(base);
    expect_products_and_solutions<std::complex<float>, std::int32_t>(base);
    expect_products_and_solutions<std::complex<double>, std::int64_t>(base);
  }
}

TEST_P(CBinding, MultipliesSeveralVectorsInEitherOrder) {
  const Plan plan = plan_of(matrix_of(wide()));
  const Doubles x{1, 2, 3, 4, 5, 6};
  const Doubles unread(4, std::numeric_limits<double>::quiet_NaN());
  EXPECT_THAT(multiply<double>(plan, TAMIS_PLAIN, 1, x, 0, unread, 2, TAMIS_COLUMN_MAJOR),
              ElementsAre(7, 6, 16, 15));
  EXPECT_THAT(multiply<double>(plan, TAMIS_PLAIN, 1, x, 0, unread, 2, TAMIS_ROW_MAJOR),
              ElementsAre(11, 14, 9, 12));
  EXPECT_THAT(multiply<double>(plan, TAMIS_PLAIN, 1, {}, 0, {}, 0), ElementsAre());
}

TEST_P(CBinding, ConjugatesForTheAdjointAlone) {
  using T = std::complex<double>;
  const Plan plan = plan_of(matrix_of(wide<T>({0, 1})));
  EXPECT_EQ(multiply<T>(plan, TAMIS_TRANSPOSE, {0, 1}, {1, 1}, 0, {0, 0, 0})[1], T(-1));
  EXPECT_EQ(multiply<T>(plan, TAMIS_ADJOINT, {0, 1}, {1, 1}, 0, {0, 0, 0})[1], T(1));
}

TEST_P(CBinding, TakesAMatrixWithNoEntriesAndNullArrays) {
  Matrix matrix;
  TAMIS_EXPECT_OK(tamis_matrix_from_csr(2, 0, 0, nullptr, nullptr, TAMIS_INT32, TAMIS_ONE_BASED,
                                        nullptr, TAMIS_FLOAT64, memory, stream, matrix.place()));
  EXPECT_THAT(multiply<double>(plan_of(matrix), TAMIS_PLAIN, 1, {}, 2, {1, 2}), ElementsAre(2, 4));
}

TEST_P(CBinding, RefusesMalformedArrays) {
  Matrix matrix;
  EXPECT_THAT(make(wide(), TAMIS_ONE_BASED, matrix), is_refused("1 is taken from each index"));
  Csr<double> a{2, 3, {1, 3, 4}, {3, 1, 2}, {2, 1, 3}};
  EXPECT_THAT(make(a, TAMIS_ZERO_BASED, matrix), is_refused("must run from 0 to 3"));
  for (const std::int32_t outside : {0, 4, std::numeric_limits<std::int32_t>::min()}) {
    a.columns[1] = outside;
    EXPECT_THAT(make(a, TAMIS_ONE_BASED, matrix), is_refused("entry 1 has column"));
  }
  EXPECT_EQ(matrix, nullptr);
}

TEST_P(CBinding, APlanFollowsNewValuesAndLeavesItsMatrixAlone) {
  const Matrix matrix = matrix_of(wide());
  const Plan plan = plan_of(matrix, options_of({{"changing-values", "true"}}));
  TAMIS_EXPECT_OK(tamis_plan_update_values(plan, array<double>({5, 6, 7}), memory, stream));
  EXPECT_THAT(multiply<double>(plan, TAMIS_PLAIN, 1, {1, 10, 100}, 0, {0, 0}),
              ElementsAre(506, 70));

  const Plan fixed = plan_of(matrix);
  EXPECT_THAT(tamis_plan_update_values(fixed, array<double>({5, 6, 7}), memory, stream),
              is_refused("changing"));
  EXPECT_THAT(multiply<double>(fixed, TAMIS_PLAIN, 1, {1, 10, 100}, 0, {0, 0}),
              ElementsAre(201, 30));
}

TEST_P(CBinding, EachPreconditionerSolvesAndFollowsNewValues) {
  Doubles doubled = laplacian.values;
  for (double& value : doubled) value *= 2;
  for (const char* name : {"jacobi", "block-jacobi", "ilu", "ilut", "multigrid"}) {
    const Inverse m = inverse_of(matrix_of(laplacian), name);
    TAMIS_EXPECT_OK(iterate("gmres", m, nullptr));
    EXPECT_STREQ(result.preconditioner, name);

    Array<double> before = array(ones);
    Array<double> after = array(ones);
    TAMIS_EXPECT_OK(tamis_preconditioner_apply(m, array(ones), before, memory, stream));
    TAMIS_EXPECT_OK(tamis_preconditioner_update_values(m, array(doubled), memory, stream));
    TAMIS_EXPECT_OK(
        tamis_preconditioner_apply(m, array(Doubles(ones.size(), 2)), after, memory, stream));
    EXPECT_THAT(after.read(), Pointwise(DoubleNear(1e-3), before.read())) << name;
  }
}

TEST_P(CBinding, OptionsReachThePreconditionerAndTheMethod) {
  const auto iterations = [&](const char* name, const tamis_options* options) {
    TAMIS_EXPECT_OK(iterate("gmres", inverse_of(matrix_of(laplacian), name, options), options));
    return result.iterations;
  };
  EXPECT_LT(iterations("ilu", options_of({{"keep-order", "true"}})), iterations("jacobi", nullptr));
  EXPECT_GT(iterations("ilut", options_of({{"drop-tolerance", "0.1"}})),
            iterations("ilut", nullptr));
  EXPECT_GT(iterations("ilut", options_of({{"max-fill", "1"}})), iterations("ilut", nullptr));
  EXPECT_GT(iterations("jacobi", options_of({{"restart", "2"}})), iterations("jacobi", nullptr));
}

TEST_P(CBinding, EachMethodSolvesAndReports) {
  for (const char* method : {"cg", "minres", "bicgstab", "gmres"}) {
    TAMIS_EXPECT_OK(iterate(method, nullptr, options_of({{"tolerance", "1e-12"}})));
    EXPECT_STREQ(result.outcome, "converged");
    EXPECT_STREQ(result.method, method);
    EXPECT_STREQ(result.preconditioner, "none");
    EXPECT_LE(result.residual, 1e-12);
  }
  EXPECT_THAT(iterate("cg", nullptr, options_of({{"max-iterations", "2"}})),
              fails(TAMIS_NOT_CONVERGED, "iteration limit"));
  EXPECT_STREQ(result.outcome, "iteration_limit");
  EXPECT_EQ(result.iterations, 2);
  EXPECT_THAT(iterate("lsmr", nullptr, nullptr), is_refused("no method 'lsmr'"));
  EXPECT_THAT(iterate("", nullptr, nullptr), is_refused("no method ''"));
}

TEST_P(CBinding, RefusesAPreconditionerOfAnotherSizeOrType) {
  const Inverse small = inverse_of(matrix_of(generate<double>("gen:stencil7:2")), "jacobi");
  EXPECT_EQ(iterate("cg", small, nullptr), TAMIS_ERROR_ARGUMENT);
  const Inverse single = inverse_of(matrix_of(generate<float>("gen:stencil7:8")), "jacobi");
  EXPECT_THAT(iterate("cg", single, nullptr), is_refused("value type"));
}

TEST_P(CBinding, ProgressCanCancelASolve) {
  const Options options = options_of({{"tolerance", "1e-13"}, {"restart", "1"}});  // Slow.
  int calls = 0;
  const auto cancel = [](void* count, std::int64_t, double) { return ++*static_cast<int*>(count); };
  TAMIS_EXPECT_OK(tamis_options_set_progress(options, cancel, &calls));
  EXPECT_EQ(iterate("gmres", nullptr, options), TAMIS_NOT_CONVERGED);
  EXPECT_STREQ(result.outcome, "cancelled");
  EXPECT_GT(calls, 0);

  const auto raise = [](void*, std::int64_t, double) -> int { throw 1; };
  TAMIS_EXPECT_OK(tamis_options_set_progress(options, raise, nullptr));
  EXPECT_EQ(iterate("gmres", nullptr, options), TAMIS_ERROR_OTHER);
}

TEST_P(CBinding, ASolverServesManyRightHandSides) {
  Automatic solver;
  TAMIS_EXPECT_OK(tamis_solver_create(
      matrix_of(laplacian), side, options_of({{"preconditioner", "ilu"}}), stream, solver.place()));
  for (const double level : {1.0, -3.0}) {
    Array<double> x = array(Doubles(ones.size()));
    TAMIS_EXPECT_OK(tamis_solver_solve(solver,
                                       array(plain_product(laplacian, Doubles(ones.size(), level))),
                                       x, memory, nullptr, stream, &result));
    EXPECT_THAT(x.read(), Each(DoubleNear(level, 1e-5)));
    EXPECT_STREQ(result.method, "cg");
    EXPECT_STREQ(result.preconditioner, "ilu");
  }
}

TEST_P(CBinding, SolvesLeastSquares) {
  const Csr<double> column{2, 1, {0, 1, 2}, {0, 0}, {1, 1}};
  Array<double> x = array<double>({0});
  TAMIS_EXPECT_OK(tamis_solve(matrix_of(column), side, array<double>({1, 3}), x, memory, nullptr,
                              stream, &result));
  EXPECT_THAT(x.read(), ElementsAre(DoubleNear(2, 1e-8)));
  EXPECT_STREQ(result.method, "lsmr");
}

TEST_P(CBinding, CoordinatesReachMultigrid) {
  const Options options = options_of({});
  const Doubles too_few(7 * 3UL);
  TAMIS_EXPECT_OK(tamis_options_set_coordinates(options, too_few.data(), 7, 3, TAMIS_ROW_MAJOR));
  const Matrix matrix = matrix_of(laplacian);
  Inverse m;
  EXPECT_THAT(tamis_preconditioner_create(matrix, "multigrid", side, options, stream, m.place()),
              is_refused("coordinates"));
  EXPECT_THAT(tamis_solve(matrix, side, array(ones), array(ones), memory, options, stream, nullptr),
              is_refused("coordinates"));
  TAMIS_EXPECT_OK(tamis_options_set_coordinates(options, nullptr, 0, 0, TAMIS_ROW_MAJOR));
  EXPECT_NE(inverse_of(matrix, "multigrid", options), nullptr);
}

#if TAMIS_HAS_CUDA
TEST(CBindingOnTheGpu, AProductCanBeCapturedAfterItsFirstStreamIsGone) {
  TAMIS_NEEDS_GPU();
  Plan plan;
  {
    const OwnedStream first;
    Matrix matrix;
    TAMIS_EXPECT_OK(tamis_matrix_read("gen:stencil7:4", TAMIS_FLOAT64, matrix.place()));
    TAMIS_EXPECT_OK(tamis_plan_create(matrix, TAMIS_GPU, nullptr, first.get(), plan.place()));
    first.synchronize();
  }
  const OwnedStream stream;
  const Doubles ones(64, 1);
  Array<double> x(ones, TAMIS_GPU, stream);
  Array<double> y(ones, TAMIS_GPU, stream);
  const test::CapturedGraph graph(
      stream, [&] { TAMIS_EXPECT_OK(tamis_plan_apply(plan, x, y, TAMIS_GPU, stream.get())); });
  EXPECT_FALSE(graph.allocates());
  graph.launch();
  EXPECT_EQ(y.read(), plain_product(generate<double>("gen:stencil7:4"), ones));
}
#endif

TEST(CBindingArguments, ReadsFilesInAnyTypeThatHoldsThem) {
  const std::string path = testing::TempDir() + "tamis_c_" + std::to_string(getpid()) + ".mtx";
  Matrix matrix;
  const auto read = [&](tamis_value_type type) {
    return tamis_matrix_read(path.c_str(), type, matrix.place());
  };
  EXPECT_THAT(read(TAMIS_FLOAT64), fails(TAMIS_ERROR_IO, path));
  std::ofstream(path) << "%%MatrixMarket matrix coordinate real general\n2 3 1\n1 x 5\n";
  EXPECT_THAT(read(TAMIS_FLOAT64), fails(TAMIS_ERROR_PARSE, ".mtx:3:"));
  std::ofstream(path) << "%%MatrixMarket matrix coordinate complex general\n2 3 1\n1 2 5 6\n";
  EXPECT_THAT(read(TAMIS_FLOAT64), is_refused("TAMIS_COMPLEX"));
  TAMIS_EXPECT_OK(read(TAMIS_COMPLEX64));
  std::remove(path.c_str());

  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t entries = 0;
  TAMIS_EXPECT_OK(tamis_matrix_size(matrix, &rows, &cols, nullptr));
  TAMIS_EXPECT_OK(tamis_matrix_size(matrix, nullptr, nullptr, &entries));
  EXPECT_EQ(std::tuple(rows, cols, entries), std::tuple(2, 3, 1));
  Plan plan;
  TAMIS_EXPECT_OK(tamis_plan_create(matrix, TAMIS_CPU, nullptr, nullptr, plan.place()));
  const std::vector<std::complex<float>> x{0, 2, 0};
  std::vector<std::complex<float>> y(2);
  TAMIS_EXPECT_OK(tamis_plan_apply(plan, x.data(), y.data(), TAMIS_CPU, nullptr));
  EXPECT_EQ(y[0], std::complex<float>(10, 12));
}

TEST(CBindingArguments, RefusesNullHandles) {
  double number = 1;
  void* v = &number;
  Plan plan;
  Inverse m;
  Automatic solver;
  constexpr tamis_side cpu = TAMIS_CPU;
  const auto null = is_refused("is NULL");
  EXPECT_THAT(tamis_options_create(nullptr), null);
  EXPECT_THAT(tamis_options_set(nullptr, "threads", "1"), null);
  EXPECT_THAT(tamis_options_set_coordinates(nullptr, &number, 1, 1, TAMIS_ROW_MAJOR), null);
  EXPECT_THAT(tamis_options_set_progress(nullptr, nullptr, nullptr), null);
  EXPECT_THAT(tamis_matrix_read("gen:stencil7:2", TAMIS_FLOAT64, nullptr), null);
  EXPECT_THAT(tamis_matrix_size(nullptr, nullptr, nullptr, nullptr), null);
  EXPECT_THAT(tamis_plan_create(nullptr, cpu, nullptr, nullptr, plan.place()), null);
  EXPECT_THAT(tamis_plan_apply(nullptr, v, v, cpu, nullptr), null);
  EXPECT_THAT(
      tamis_plan_multiply(nullptr, TAMIS_PLAIN, v, v, v, v, 1, TAMIS_ROW_MAJOR, cpu, nullptr),
      null);
  EXPECT_THAT(tamis_plan_update_values(nullptr, v, cpu, nullptr), null);
  EXPECT_THAT(tamis_preconditioner_create(nullptr, "ilu", cpu, nullptr, nullptr, m.place()), null);
  EXPECT_THAT(tamis_preconditioner_apply(nullptr, v, v, cpu, nullptr), null);
  EXPECT_THAT(tamis_preconditioner_update_values(nullptr, v, cpu, nullptr), null);
  EXPECT_THAT(tamis_solve(nullptr, cpu, v, v, cpu, nullptr, nullptr, nullptr), null);
  EXPECT_THAT(tamis_solver_create(nullptr, cpu, nullptr, nullptr, solver.place()), null);
  EXPECT_THAT(tamis_solver_solve(nullptr, v, v, cpu, nullptr, nullptr, nullptr), null);
  EXPECT_THAT(tamis_iterate(nullptr, "cg", nullptr, v, v, cpu, nullptr, nullptr, nullptr), null);
}

TEST(CBindingArguments, RefusesWrongSizesConstantsAndArrays) {
  constexpr tamis_side cpu = TAMIS_CPU;
  constexpr std::int64_t huge = std::numeric_limits<std::int64_t>::max();
  const Ints indices{0, 1};
  const double one = 1;
  double y = 0;
  Matrix matrix;
  const auto make = [&](std::int64_t rows, std::int64_t entries, const void* columns,
                        tamis_index_base base, tamis_value_type type) {
    return tamis_matrix_from_csr(rows, 1, entries, indices.data(), columns, TAMIS_INT32, base, &one,
                                 type, cpu, nullptr, matrix.place());
  };
  for (const std::int64_t size : {std::int64_t{-1}, huge}) {
    EXPECT_THAT(make(size, 1, indices.data(), TAMIS_ZERO_BASED, TAMIS_FLOAT64),
                is_refused("can't"));
    EXPECT_THAT(make(1, size, indices.data(), TAMIS_ZERO_BASED, TAMIS_FLOAT64),
                is_refused("can't"));
  }
  EXPECT_THAT(make(1, 1, nullptr, TAMIS_ZERO_BASED, TAMIS_FLOAT64), is_refused("null"));
  EXPECT_THAT(make(1, 1, indices.data(), 0, TAMIS_FLOAT64), is_refused("TAMIS_ZERO_BASED"));
  EXPECT_THAT(make(1, 1, indices.data(), TAMIS_ZERO_BASED, TAMIS_INT32), is_refused("value_type"));
  TAMIS_EXPECT_OK(make(1, 1, indices.data(), TAMIS_ZERO_BASED, TAMIS_FLOAT64));

  Inverse m;
  EXPECT_THAT(tamis_preconditioner_create(matrix, nullptr, cpu, nullptr, nullptr, m.place()),
              is_refused("name is NULL"));
  EXPECT_THAT(tamis_preconditioner_create(matrix, "sor", cpu, nullptr, nullptr, m.place()),
              is_refused("choose from"));
  Plan plan;
  EXPECT_THAT(tamis_plan_create(matrix, 0, nullptr, nullptr, plan.place()),
              is_refused("side is 0"));
  TAMIS_EXPECT_OK(tamis_plan_create(matrix, cpu, nullptr, nullptr, plan.place()));
  EXPECT_THAT(tamis_plan_apply(plan, nullptr, &y, cpu, nullptr), is_refused("x is NULL"));
  EXPECT_THAT(tamis_plan_apply(plan, &y, &y, cpu, nullptr), is_refused("overlap"));
  EXPECT_THAT(tamis_plan_apply(plan, &one, &y, TAMIS_GPU, nullptr), is_refused("where the matrix"));
  const auto multiply = [&](const void* alpha, std::int64_t vectors) {
    return tamis_plan_multiply(plan, TAMIS_PLAIN, alpha, &one, &one, &y, vectors, TAMIS_ROW_MAJOR,
                               cpu, nullptr);
  };
  EXPECT_THAT(multiply(nullptr, 1), is_refused("alpha is NULL"));
  EXPECT_THAT(multiply(&one, -1), is_refused("can't have"));
  EXPECT_THAT(multiply(&one, huge), is_refused("can't have"));
  EXPECT_THAT(tamis_iterate(plan, nullptr, nullptr, &one, &y, cpu, nullptr, nullptr, nullptr),
              is_refused("method is NULL"));
}

TEST(CBindingArguments, ARefusedOptionChangesNothing) {
  const Options options = options_of({{"threads", "1"}, {"vectors", "8"}, {"method", "gmres"}});
  EXPECT_THAT(tamis_options_set(options, "tolerence", "1"), is_refused("no option 'tolerence'"));
  EXPECT_THAT(tamis_options_set(options, "keep-order", "yes"), is_refused("true or false"));
  EXPECT_THAT(tamis_options_set(options, "expected-products", "-1"), is_refused("'-1'"));
  EXPECT_THAT(tamis_options_set(options, "method", nullptr), is_refused("value is NULL"));
  EXPECT_THAT(tamis_options_set(options, "method", "newton"), is_refused("newton"));

  Matrix matrix;
  TAMIS_EXPECT_OK(tamis_matrix_read("gen:stencil7:2", TAMIS_FLOAT64, matrix.place()));
  const Doubles b(8, 1);
  Doubles x(8);
  tamis_result result{};
  TAMIS_EXPECT_OK(
      tamis_solve(matrix, TAMIS_CPU, b.data(), x.data(), TAMIS_CPU, options, nullptr, &result));
  EXPECT_STREQ(result.method, "gmres");
}

TEST(CBindingArguments, SaysWhyThereIsNoGpu) {
  const auto why = why_no_gpu();
  Matrix matrix;
  TAMIS_EXPECT_OK(tamis_matrix_read("gen:stencil7:2", TAMIS_FLOAT64, matrix.place()));
  Plan plan;
  for (const tamis_status status :
       {tamis_check_gpu(), tamis_plan_create(matrix, TAMIS_GPU, nullptr, nullptr, plan.place())})
    EXPECT_THAT(status, fails(why ? TAMIS_ERROR_NO_DEVICE : TAMIS_OK, why.value_or("")));
}

TEST(CBindingArguments, EachThreadHasItsOwnMessage) {
  tamis_plan_apply(nullptr, nullptr, nullptr, TAMIS_CPU, nullptr);
  std::thread([] {
    EXPECT_STREQ(tamis_message(), "");
    EXPECT_THAT(tamis_options_set(options_of({}), std::string(9000, 'x').c_str(), ""),
                is_refused("no option 'xxx"));
  }).join();
  EXPECT_STREQ(tamis_message(), "plan is NULL");
  EXPECT_STREQ(tamis_version(), TAMIS_VERSION);
}

}  // namespace
}  // namespace tamis
