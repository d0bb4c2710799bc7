#include "tests/solvers/rig.hpp"

#include "tests/support/plain_product.hpp"
#include "tests/support/seeded.hpp"

namespace tamis::test::solvers {
namespace {

template <class T>
T narrow(Number value) {
  if constexpr (ComplexScalar<T>) {
    return T(value);
  } else {
    return static_cast<T>(value.real());
  }
}

template <class T>
std::vector<T> narrow(const Vector& values) {
  std::vector<T> result(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) result[i] = narrow<T>(values[i]);
  return result;
}

template <class T>
Csr<T> narrow(const Matrix& wide) {
  return {wide.rows, wide.cols, wide.row_offsets, wide.columns, narrow<T>(wide.values)};
}

template <class T>
Vector fetch(std::span<T> from, Cpu) {
  return {from.begin(), from.end()};
}
template <class T>
Vector fetch(DeviceSpan<T> from, Gpu gpu) {
  const auto host = to_host(from, gpu.stream);
  return {host.begin(), host.end()};
}

template <class T>
void put(const Vector& from, std::span<T> to, Cpu) {
  std::copy_n(narrow<T>(from).data(), to.size(), to.data());
}
template <class T>
void put(const Vector& from, DeviceSpan<T> to, Gpu gpu) {
  const auto host = narrow<T>(from);
  copy(host, to, gpu.stream);
  gpu.stream.synchronize();
}

template <class Where>
Where place(int threads) {
  if constexpr (std::is_same_v<Where, Cpu>) {
    return Cpu{threads};
  } else {
    return Gpu{};
  }
}

template <class T, class Where>
struct Placed {
  explicit Placed(const Vector& values, int offset = 0) {
    if constexpr (std::is_same_v<Where, Cpu>) {
      memory.resize(values.size() + offset);
    } else {
      memory = {values.size() + offset, Gpu{}};
    }
    span = {memory.data() + offset, values.size()};
    put(values, span, Where{});
  }
  Vector get() const { return fetch(span, Where{}); }

  std::conditional_t<std::is_same_v<Where, Cpu>, std::vector<T>, DeviceBuffer<T>> memory;
  SpanOn<T, Where> span;
};

Vector diagonal_of(const Matrix& a) {
  Vector diagonal(a.rows);
  for (int row = 0; row < a.rows; ++row) {
    for (int e = a.row_offsets[row]; e < a.row_offsets[row + 1]; ++e) {
      if (a.columns[e] == row) diagonal[row] += a.values[e];
    }
  }
  return diagonal;
}

Number dot_of(const Vector& x, const Vector& y) {
  Number sum;
  for (std::size_t i = 0; i < x.size(); ++i) sum += conj(x[i]) * y[i];
  return sum;
}

template <Scalar T, class Where>
class TypedSolver final : public AnySolver {
  using In = SpanOn<const T, Where>;
  using Out = SpanOn<T, Where>;

 public:
  TypedSolver(const Matrix& wide, const Recipe& recipe) : where_(place<Where>(recipe.threads)) {
    const Csr<T> matrix = narrow<T>(wide);
    Preconditioner<T, Where> m = NoPreconditioner{};
    const auto& chosen = recipe.preconditioner;
    if (const auto* jacobi = std::get_if<Jacobi>(&chosen)) m = *jacobi;
    if (const auto* chebyshev = std::get_if<Chebyshev>(&chosen)) m = *chebyshev;
    if (const auto* own = std::get_if<HostMap>(&chosen)) m = on_host(*own, wide.rows);
    if (const auto* blocks = std::get_if<BlockJacobi>(&chosen)) {
      m = block_jacobi(matrix, blocks->rows, where_);
    }
    if (const auto* options = std::get_if<IluOptions>(&chosen)) m = ilu(matrix, where_, *options);
    if (const auto* options = std::get_if<IlutOptions>(&chosen)) m = ilut(matrix, where_, *options);
    if (recipe.product) {
      solver_.reset(new Solver(own_operator(wide, recipe), recipe.method, m));
    } else {
      plan_.reset(new SpmvPlan(matrix, where_, PlanOptions{.changing_values = true}));
      solver_.reset(new Solver(*plan_, recipe.method, m));
    }
  }

  TypedSolver(const Matrix& wide, Lsmr method, bool as_operator) : where_(place<Where>(1)) {
    if (as_operator) {
      auto a = on_host([wide](const Vector& x) { return product(wide, x); }, wide.rows);
      a.cols = wide.cols;
      a.apply_adjoint =
          on_host([wide](const Vector& y) { return adjoint_product(wide, y); }, wide.cols).apply;
      least_squares_.reset(new LeastSquaresSolver(a, method));
    } else {
      plan_.reset(new SpmvPlan(narrow<T>(wide), where_));
      adjoint_.reset(new SpmvPlan(narrow<T>(wide), where_, PlanOptions{Operation::adjoint}));
      least_squares_.reset(new LeastSquaresSolver(*plan_, *adjoint_, method));
    }
  }

  SolveResult solve(const Vector& b, Vector& x, const SolveOptions& options) override {
    const Placed<T, Where> placed_b(b, 1);
    const Placed<T, Where> placed_x(x, 3);
    SolveResult result = solver_ ? solver_->solve(placed_b.span, placed_x.span, options)
                                 : least_squares_->solve(placed_b.span, placed_x.span, options);
    x = placed_x.get();
    return result;
  }
  void update_values(const Vector& values) override {
    plan_->update_values(Placed<T, Where>(values).span);
  }
  void update_preconditioner() override { solver_->update_preconditioner(); }

 private:
  Operator<T, Where> on_host(const HostMap& map, std::int64_t size) const {
    return {size, where_, [map](In x, Out y, Where on) { put(map(fetch(x, on)), y, on); }};
  }

  Operator<T, Where> own_operator(const Matrix& wide, const Recipe& recipe) const {
    Operator<T, Where> a = on_host(recipe.product, wide.rows);
    a.diagonal = [entries = diagonal_of(wide), on = where_](Out out) { put(entries, out, on); };
    if (recipe.fuses_dot) {
      a.apply_dot = [apply = a.apply](In x, Out y, In w, Out dot, Where on) {
        apply(x, y, on);
        put({dot_of(fetch(w, on), fetch(y, on))}, dot, on);
      };
    }
    if (recipe.all_reduce) {
      const auto all_reduce = [add = recipe.all_reduce](SpanOn<double, Where> sums, Where on) {
        std::vector<double> host = narrow<double>(fetch(sums, on));
        add(host);
        put({host.begin(), host.end()}, sums, on);
      };
      a.distribution = {recipe.first_row, recipe.total_rows, all_reduce};
    }
    return a;
  }

  Where where_;
  std::unique_ptr<SpmvPlan<T, Where>> plan_;
  std::unique_ptr<SpmvPlan<T, Where>> adjoint_;
  std::unique_ptr<Solver<T, Where>> solver_;
  std::unique_ptr<LeastSquaresSolver<T, Where>> least_squares_;
};

template <Scalar T, class Where>
class TypedRig final : public Rig {
  using Ops = VectorOps<T, Where>;
  using At = Placed<T, Where>;

 public:
  explicit TypedRig(const char* type) {
    name = type;
    on_gpu = std::is_same_v<Where, Gpu>;
    is_single = std::is_same_v<RealOf<T>, float>;
  }

  std::unique_ptr<AnySolver> solver(const Matrix& matrix, const Recipe& recipe) const override {
    return std::unique_ptr<AnySolver>(new TypedSolver<T, Where>(matrix, recipe));
  }
  std::unique_ptr<AnySolver> least_squares(const Matrix& matrix, Lsmr method,
                                           bool as_operator) const override {
    return std::unique_ptr<AnySolver>(new TypedSolver<T, Where>(matrix, method, as_operator));
  }

  Inverse inverse(const Matrix& matrix, InverseKind kind, int threads) const override {
    const auto where = place<Where>(threads);
    Operator<T, Where> m;
    if (const auto* triangle = std::get_if<Triangle>(&kind)) {
      const std::shared_ptr<TriangularPlan<T, Where>> plan(
          new TriangularPlan(narrow<T>(matrix), *triangle, where));
      m.apply = [plan](auto b, auto x, Where) { plan->solve(b, x); };
      m.update = [plan](auto values) { plan->update_values(values); };
    } else if (const auto* options = std::get_if<IluOptions>(&kind)) {
      m = ilu(narrow<T>(matrix), where, *options);
    } else {
      m = ilut(narrow<T>(matrix), where, std::get<IlutOptions>(kind));
    }
    const auto apply = [m, where](const Vector& b) {
      const At x(Vector(b.size(), NAN), 3);
      m.apply(At(b, 1).span, x.span, where);
      return x.get();
    };
    return {apply, [m](const Vector& values) { m.update(At(values).span); }};
  }

  Vector axpby(Number a, const Vector& x, Number b, const Vector& y, Placing at) const override {
    const At out(y, at.offset);
    ops(at).axpby(narrow<T>(a), At(x, at.offset).span, narrow<T>(b), out.span);
    return out.get();
  }
  Vector multiply_elements(const Vector& x, const Vector& y, Placing at) const override {
    const At out(y, at.offset);
    ops(at).multiply_elements(At(x).span, out.span, out.span);
    return out.get();
  }
  Number dot(const Vector& x, const Vector& y, Placing at) const override {
    return ops(at).dot(At(x).span, At(y, at.offset).span);
  }
  double norm(const Vector& x, Norm kind, Placing at) const override {
    return ops(at).norm(At(x, at.offset).span, kind);
  }
  Vector orthonormalize(const Vector& x, const Vector& y) const override {
    const Ops on = ops({});
    const At xs(x), ys(y), xy(Vector(1)), xx(Vector(1));
    const Placed<RealOf<T>, Where> length(Vector(1));
    on.dot(xs.span, ys.span, xy.span);
    on.dot(xs.span, xs.span, xx.span);
    on.axpby({-1, xy.span, xx.span}, xs.span, 1, ys.span);
    on.norm(ys.span, length.span);
    on.scale({1, {}, length.span}, ys.span);
    return ys.get();
  }

  Vector rounded(const Vector& values) const override {
    const auto narrowed = narrow<T>(values);
    return {narrowed.begin(), narrowed.end()};
  }

 private:
  static Ops ops(Placing at) { return Ops(place<Where>(at.threads)); }
};

template <class Where>
std::vector<const Rig*> rigs_on() {
  static const TypedRig<float, Where> single("float");
  static const TypedRig<double, Where> full("double");
  static const TypedRig<std::complex<float>, Where> complex_single("complex_float");
  static const TypedRig<Number, Where> complex_full("complex_double");
  return {&single, &full, &complex_single, &complex_full};
}

}  // namespace

std::vector<const Rig*> rigs(bool on_gpu) { return on_gpu ? rigs_on<Gpu>() : rigs_on<Cpu>(); }

Vector random_vector(std::int64_t size, int seed) {
  Seeded random(seed);
  Vector x(size);
  for (Number& element : x) element = {random.real(), random.real()};
  return x;
}

Vector times(Number factor, Vector x) {
  for (Number& element : x) element *= factor;
  return x;
}

Vector product(const Matrix& a, const Vector& x) { return plain_product(a, x); }

Vector adjoint_product(const Matrix& a, const Vector& y) {
  Vector x(a.cols);
  for (int row = 0; row < a.rows; ++row) {
    for (int e = a.row_offsets[row]; e < a.row_offsets[row + 1]; ++e)
      x[a.columns[e]] += conj(a.values[e]) * y[row];
  }
  return x;
}

double norm_of(const Vector& x) {
  double norm = 0;
  for (const Number element : x) norm = std::hypot(norm, abs(element));
  return norm;
}

double residual_of(const Matrix& a, const Vector& b, const Vector& x) {
  Vector r = product(a, x);
  for (std::size_t i = 0; i < r.size(); ++i) r[i] -= b[i];
  return norm_of(r) / norm_of(b);
}

}  // namespace tamis::test::solvers
