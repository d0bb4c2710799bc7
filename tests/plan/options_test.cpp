// Transposes, changing values, the diagonal, the fused dot and several vectors, in every layout.
#include "tamis/formats.hpp"
#include "tests/plan/fixtures.hpp"

namespace tamis::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Complex = std::complex<double>;

class PlanOption : public testing::Test {
 protected:
  void SetUp() override { TAMIS_NEEDS_GPU(); }
};

// Empty, short, wide and split rows, with repeats, also on the diagonal.
Matrix ragged(int rows = 150, int cols = 90) {
  return matrix_of(rows, cols, [&](int row, Random& random) {
    return random_columns(row == 7 ? 700 : row % 31 == 0 ? 60 : row % 5, 0, cols, random);
  });
}

// Bands with slices between them, then panels that end inside a hub.
Matrix unlike_parts() {
  const int half = per_multiprocessor(12000);
  const int cols = std::max(2 * half, 60000);
  return matrix_of(2 * half, cols, [&](int row, Random& random) {
    if (row == 300) return random_columns(900, 0, 1000, random);
    if (row < half) return band(row, cols, {-50, -1, 0, 1, 50});
    return random_columns(row == 3 * half / 2 ? 20000 : 5, 0, cols, random);
  });
}

std::vector<Matrix> one_of_each_layout() {
  return {ragged(),
          unlike_parts(),
          flat_scattered_matrix(),
          wide_matrix(),
          symmetric_mesh({.node_rows = 3}),
          symmetric_bands(),
          constant_but_for_the_diagonal(),
          one_value_a_column(),
          one_value_a_row()};
}

template <Scalar T>
Csr<T> after(Operation operation, const Csr<T>& matrix) {
  if (operation == Operation::plain) return matrix;
  Csr<T> result = transpose(matrix.view());
  if constexpr (ComplexScalar<T>) {
    for (T& value : result.values) value = operation == Operation::adjoint ? conj(value) : value;
  }
  return result;
}

template <Scalar T>
void expect_plan_of(const Csr<T>& matrix, const SpmvPlan<T, Gpu>& plan) {
  ASSERT_EQ(plan.rows(), matrix.rows);
  ASSERT_EQ(plan.cols(), matrix.cols);
  const auto x = random_vector<T>(matrix.cols, 2);
  const auto y = random_vector<T>(matrix.rows, 3);
  expect_close(matrix, T{2}, x, T{3}, y, product(plan, T{2}, x, T{3}, y));

  std::vector<T> diagonal(std::min(matrix.rows, matrix.cols));
  for (int row = 0; row < std::ssize(diagonal); ++row) {
    for (int i = matrix.row_offsets[row]; i < matrix.row_offsets[row + 1]; ++i) {
      if (matrix.columns[i] == row) diagonal[row] += matrix.values[i];
    }
  }
  auto copied = to_device(random_vector<T>(std::ssize(diagonal), 4));
  plan.diagonal(copied);
  EXPECT_TRUE(to_host(copied, Stream{}) == diagonal);
}

TEST_F(PlanOption, EveryOperationBeforeAndAfterNewValues) {
  for (const Operation operation : {Operation::plain, Operation::transpose, Operation::adjoint}) {
    for (const Matrix& real : {ragged(), ragged(90, 150), Matrix{3, 2, {0, 0, 0, 0}}}) {
      auto matrix = converted<Complex>(real);
      PlanOptions options{.operation = operation, .expected_products = many_products};
      expect_plan_of(after(operation, matrix), SpmvPlan(matrix, Gpu{}, options));
      options.changing_values = true;
      SpmvPlan plan(matrix, Gpu{}, options);
      matrix.values = random_vector<Complex>(matrix.nnz(), 9);
      plan.update_values(to_device(matrix.values));
      expect_plan_of(after(operation, matrix), plan);
      DeviceBuffer<Complex> recovered(matrix.nnz(), Gpu{});
      plan.values(recovered);
      EXPECT_TRUE(to_host(recovered, Stream{}) == matrix.values);
    }
  }
}

TEST_F(PlanOption, TheQuickestPlanReadsItsDiagonalBack) {
  for (Matrix matrix :
       {ragged(), ragged(90, 150), ragged(150, 90), constant_but_for_the_diagonal()}) {
    // Whole numbers, whose repeats have one sum in any order.
    for (double& value : matrix.values) value = std::round(100 * value);
    SpmvPlan plan(matrix, Gpu{}, {.changing_values = true, .expected_products = 1});
    expect_plan_of(matrix, plan);
    for (double& value : matrix.values) value += 1;
    plan.update_values(to_device(matrix.values));
    expect_plan_of(matrix, plan);
  }
  const Matrix infinite{1, 2, {0, 2}, {0, 1}, {3, INFINITY}};
  DeviceBuffer<double> diagonal(1, Gpu{});
  SpmvPlan(infinite, Gpu{}, {.expected_products = 1}).diagonal(diagonal);
  EXPECT_EQ(to_host(diagonal, Stream{}).front(), 3);
}

TEST_F(PlanOption, ConstantValuesMayChangeInEveryLayout) {
  for (const Operation operation : {Operation::plain, Operation::transpose}) {
    for (const Matrix& wanted : one_of_each_layout()) {
      Matrix first = after(operation, wanted);
      const Matrix second = first;
      std::ranges::fill(first.values, 1);
      SpmvPlan plan(first, Gpu{}, {.operation = operation, .changing_values = true});
      plan.update_values(to_device(second.values));
      expect_plan_of(after(operation, second), plan);
    }
  }
}

TEST_F(PlanOption, OtherPlansRefuseNewValues) {
  const Matrix matrix = ragged();
  const auto values = to_device(matrix.values);
  EXPECT_THAT([&] { SpmvPlan(matrix, Gpu{}).update_values(values); },
              ThrowsMessage<ArgumentError>(HasSubstr("changing_values")));
  SpmvPlan plan(matrix, Gpu{}, {.changing_values = true});
  EXPECT_THROW(plan.update_values(values.span().subspan(0, 1)), ArgumentError);
}

template <Scalar T>
void check_dot(const Csr<T>& matrix) {
  const SpmvPlan plan(matrix, Gpu{});
  const auto x = random_vector<T>(matrix.cols, 2);
  const auto w = random_vector<T>(matrix.rows, 3);
  const auto y = product(plan, T{1}, x, T{}, w);
  std::complex<long double> exact = 0;
  long double size = 0;
  for (std::size_t i = 0; i < y.size(); ++i) {
    exact += conj(std::complex<long double>(w[i])) * std::complex<long double>(y[i]);
    size += std::abs(w[i] * y[i]);
  }
  std::vector<T> first;
  for (int call = 0; call < 3; ++call) {
    auto fused_y = to_device(w);
    auto dot = to_device(std::vector<T>{7});
    plan.apply_dot(to_device(x), fused_y, to_device(w), dot);
    EXPECT_TRUE(same_bits(to_host(fused_y, Stream{}), y));
    if (call == 0) first = to_host(dot, Stream{});
    EXPECT_TRUE(same_bits(to_host(dot, Stream{}), first));
  }
  EXPECT_LE(abs(std::complex<long double>(first[0]) - exact), 1e-15 * size);

  if (matrix.rows != matrix.cols) return;
  // A kernel may have a shorter way for a dot with x itself.
  const auto device_x = to_device(x);
  auto fused_y = to_device(w);
  auto dots = to_device(std::vector<T>{7, 8});
  plan.apply_dot(device_x, fused_y, device_x, dots.span().subspan(0, 1));
  plan.apply_dot(device_x, fused_y, to_device(x), dots.span().subspan(1, 1));
  const std::vector<T> both = to_host(dots, Stream{});
  EXPECT_EQ(both[0], both[1]);
}

TEST_F(PlanOption, TheDotIsFusedInEveryLayout) {
  for (const Matrix& matrix : one_of_each_layout()) check_dot(matrix);
  check_dot(converted<Complex>(ragged()));
  check_dot(Matrix{3, 2, {0, 0, 0, 0}});
  // More parts than one block adds up.
  check_dot(matrix_of(270000, 9, [](int row, Random&) { return Columns{row % 9, row % 9}; }));
}

// Vectors with NaN between them.
template <Scalar T>
struct Block {
  MultiVectorView<T, Gpu> shape;
  std::vector<T> elements;

  Block(std::int64_t length, int vectors, Order order, int gap, int seed)
      : shape{{}, length, vectors, order, (order == Order::row_major ? vectors : length) + gap},
        elements((length + gap) * (vectors + gap), scalar<T>(std::nan(""), 0)) {
    for (int v = 0; v < vectors; ++v) {
      const auto fill = random_vector<T>(length, seed + v);
      for (std::int64_t i = 0; i < length; ++i) elements[position(i, v)] = fill[i];
    }
  }
  std::int64_t position(std::int64_t i, int v) const {
    return i * shape.element_stride() + v * shape.vector_stride();
  }
  std::vector<T> vector(int v) const {
    std::vector<T> result(shape.length);
    for (std::int64_t i = 0; i < shape.length; ++i) result[i] = elements[position(i, v)];
    return result;
  }
  template <class Element>
  MultiVectorView<Element, Gpu> over(DeviceSpan<Element> span) const {
    return {span, shape.length, shape.vectors, shape.order, shape.leading_dimension};
  }
};

template <Scalar T>
void check_vectors(const Csr<T>& matrix, const SpmvPlan<T, Gpu>& plan, T alpha, const Block<T>& x,
                   T beta, const Block<T>& y) {
  const auto device_x = to_device(x.elements);
  auto device_y = to_device(y.elements);
  plan.apply(alpha, x.over(device_x.span()), beta, y.over(device_y.span()));
  Block<T> result = y;
  result.elements = to_host(device_y, Stream{});
  for (int v = 0; v < y.shape.vectors; ++v) {
    expect_close(matrix, alpha, x.vector(v), beta, y.vector(v), result.vector(v));
  }
  const auto is_nan = [](T element) { return std::isnan(std::real(element)); };
  EXPECT_EQ(std::ranges::count_if(result.elements, is_nan),
            std::ssize(y.elements) - y.shape.length * y.shape.vectors);
}

TEST_F(PlanOption, SeveralVectorsInEitherOrder) {
  const Matrix matrix = ragged();
  for (const int width : {1, 2, 3, 8}) {
    const SpmvPlan plan(matrix, Gpu{}, {.vectors = width});
    for (const int vectors : {0, 1, 2, 4, 5, 8, 11}) {
      for (int orders = 0; orders < 4; ++orders) {
        SCOPED_TRACE(testing::Message() << width << " " << vectors << " " << orders);
        const auto order = [&](int bit) {
          return orders & bit ? Order::row_major : Order::column_major;
        };
        const Block<double> x(matrix.cols, vectors, order(1), vectors % 3, 10);
        const Block<double> y(matrix.rows, vectors, order(2), vectors % 2, 30);
        check_vectors(matrix, plan, -1.5, x, 0.25, y);
        if (vectors == 5) check_vectors(matrix, plan, 0.0, x, 2.0, y);
      }
    }
  }
}

TEST_F(PlanOption, SeveralVectorsWithEveryIndexFormAndValueType) {
  const auto of_nodes = [](int row, Random&) {
    Random of_node(row / 3);
    return random_columns(below(20, of_node), 0, 1000, of_node);
  };
  const auto far_apart = [](int row, Random& random) {
    return random_columns(row < 64 ? 0 : 3, 0, 80000, random);
  };
  const auto check = [&]<Scalar T>(const Csr<T>& matrix) {
    const Block<T> y(matrix.rows, 8, Order::row_major, 0, 30);
    check_vectors(matrix, SpmvPlan(matrix, Gpu{}, {.vectors = 8}), T{1},
                  Block<T>(matrix.cols, 8, Order::column_major, 0, 10), T{}, y);
  };
  check(converted<float>(matrix_of(300, 1000, of_nodes)));
  check(converted<float>(matrix_of(300, 80000, far_apart)));
  check(converted<Complex>(ragged()));
}

TEST_F(PlanOption, ManyVectorsWithAnyAlignment) {
  const auto check = [&]<Scalar T>(const Csr<T>& matrix) {
    const SpmvPlan plan(matrix, Gpu{}, {.vectors = 70});
    for (const auto& [vectors, gap] :
         {std::pair{4, 0}, {12, 0}, {32, 4}, {39, 1}, {39, 0}, {70, 2}, {64, 1}}) {
      SCOPED_TRACE(testing::Message() << vectors << " " << gap);
      for (const Order order : {Order::row_major, Order::column_major}) {
        check_vectors(matrix, plan, T{2}, Block<T>(matrix.cols, vectors, order, gap, 10), T(gap),
                      Block<T>(matrix.rows, vectors, order, gap, 60));
      }
    }
  };
  check(ragged());
  check(converted<float>(ragged()));
  check(converted<std::complex<float>>(ragged()));
  check(converted<Complex>(ragged()));
  check(matrix_of(70, 9, [](int row, Random&) { return row < 40 ? Columns{} : Columns{1, 8}; }));
}

TEST_F(PlanOption, EveryLayoutTakesRowMajorVectors) {
  for (const Matrix& matrix : one_of_each_layout()) {
    check_vectors(matrix, SpmvPlan(matrix, Gpu{}), -1.5,
                  Block<double>(matrix.cols, 2, Order::row_major, 1, 10), 0.25,
                  Block<double>(matrix.rows, 2, Order::row_major, 0, 30));
  }
}

TEST_F(PlanOption, TilesAndBandsTakeVectorsAbreast) {
  for (const Matrix& matrix : {bordered_mesh(), symmetric_bands()}) {
    const SpmvPlan plan(matrix, Gpu{}, {.expected_products = many_products});
    EXPECT_THAT(plan.report().regions.at(0).layout, testing::AnyOf("tiles", "bands"));
    for (const Order order : {Order::row_major, Order::column_major}) {
      check_vectors(matrix, plan, -1.5, Block<double>(matrix.cols, 7, Order::row_major, 1, 10),
                    0.25, Block<double>(matrix.rows, 7, order, 2, 30));
    }
  }
}

TEST_F(PlanOption, SlicesWithCodedValuesTakeManyVectors) {
  const auto with_values = [](auto value_of) {
    Matrix matrix = constant_but_for_the_diagonal();
    for (std::size_t i = 0; i < matrix.values.size(); ++i) matrix.values[i] = value_of(i);
    return matrix;
  };
  const auto check = [&]<Scalar T>(const Csr<T>& matrix, const std::string& values) {
    const SpmvPlan plan(matrix, Gpu{});
    const PlanRegion& region = plan.report().regions.at(0);
    EXPECT_THAT(region.layout + ", " + region.values,
                testing::ContainsRegex("^slices, .*" + values));
    // A pass of packets and then single vectors; and a pass with a vector for each lane.
    for (const auto& [vectors, gap] : {std::pair{13, 3}, {8, 1}}) {
      check_vectors(matrix, plan, T{2}, Block<T>(matrix.cols, vectors, Order::row_major, gap, 10),
                    T(gap - 1), Block<T>(matrix.rows, vectors, Order::row_major, gap, 60));
    }
  };
  check(with_values([](auto) { return 0.1; }), "constant");
  check(with_values([](auto i) { return 0.5 * i; }), "exact floats");
  check(converted<float>(with_values([](auto i) { return 0.1 * (i % 9); })), "dictionary");
  check(constant_but_for_the_diagonal(), "diagonal apart");
  check(one_value_a_column(), "each column");
  check(one_value_a_row(), "each row");
}

TEST_F(PlanOption, BadViewsAndOptionsAreRefused) {
  const Matrix matrix{2, 2, {0, 1, 2}, {0, 1}, {1, 2}};
  const SpmvPlan plan(matrix, Gpu{});
  DeviceBuffer<double> memory(8, Gpu{});
  const DeviceSpan<double> x = memory.span().subspan(0, 4);
  const DeviceSpan<double> y = memory.span().subspan(4, 4);
  const auto refusal = [&](MultiVectorView<double, Gpu> out) -> std::string {
    try {
      plan.apply(1, {x, 2, 2}, 0, out);
    } catch (const ArgumentError& error) {
      return error.what();
    }
    return "accepted";
  };
  EXPECT_THAT(refusal({y, 3, 2}), HasSubstr("length 3"));
  EXPECT_THAT(refusal({y, 2, 1}), HasSubstr("y has 1"));
  EXPECT_THAT(refusal({y, 2, 2, Order::column_major, 1}), HasSubstr("leading dimension"));
  EXPECT_THAT(refusal({y, 2, 2, Order::column_major, INT64_MAX}), HasSubstr("reaches past"));
  EXPECT_THAT(refusal({y, 2, 2, Order::row_major}), "accepted");
  EXPECT_THAT(refusal({x, 2, 2}), HasSubstr("overlaps"));
  EXPECT_THROW(SpmvPlan(matrix, Gpu{}, {.expected_products = -1}), ArgumentError);
  EXPECT_THROW(SpmvPlan(matrix, Gpu{}, {.vectors = 0}), ArgumentError);
}

}  // namespace
}  // namespace tamis::test
