// The manual's snippets that no whole example holds, so that every build compiles them.
// Those of released manuals stay, so that a change which would break their readers fails here.
#include <array>
#include <iostream>
#include <stop_token>
#include <tamis/eigen.hpp>
#include <tamis/tamis.hpp>

// NOLINTBEGIN(readability-identifier-naming): matrices are capitals, as in print
using Matrix = tamis::Csr<double>;
using Vector = tamis::DeviceBuffer<double>;
using Plan = tamis::SpmvPlan<double, tamis::Gpu>;

void files() {
  auto A = tamis::read_matrix<double>("cant.tar.gz");
  auto b = tamis::read_vectors<double>("b.txt", A.rows);
  tamis::write_vectors("b.mtx", b);
}

void formats() {
  auto A = tamis::read_matrix_market<double>("cant.tar.gz");
  auto B = tamis::generate<float>("gen:mesh:50:seed=3:distinct");
  auto sliced = tamis::to_sliced_ell(A.view(), {.height = 32, .sort_window = 256});
  tamis::write_matrix_market("transposed.mtx", tamis::transpose(A.view()));
}

void products(const Matrix& A, double alpha, const Vector& x, double beta, Vector& y,
              tamis::Stream stream) {
  tamis::SpmvPlan plan(A, tamis::Gpu{stream});
  plan.apply(x, y);
  plan.apply(alpha, x, beta, y);
}

void products_on_the_cpu(const Matrix& A, std::span<const double> x, std::span<double> y) {
  tamis::SpmvPlan plan(A, tamis::Cpu{});
  plan.apply(x, y);
}

void options(const Matrix& A, tamis::Gpu gpu) {
  tamis::SpmvPlan plan(A, gpu, {.operation = tamis::Operation::transpose, .changing_values = true});
}

void from_cusparse(std::int64_t rows, std::int64_t cols, std::size_t nnz, const int* d_offsets,
                   const int* d_columns, const double* d_values, double alpha, const double* d_x,
                   double beta, double* d_y, tamis::Stream stream) {
  const std::size_t m = rows;
  const std::size_t n = cols;
  const tamis::DeviceCsrView<double> A{
      rows, cols, {d_offsets, m + 1}, {d_columns, nnz}, {d_values, nnz}};
  const tamis::SpmvPlan plan(A, tamis::Gpu{stream});
  plan.apply(alpha, {d_x, n}, beta, {d_y, m});
}

void assembly(const tamis::Coo<double>& triplets, const Vector& new_triplet_values, const Vector& b,
              Vector& x, tamis::Gpu gpu) {
  auto A = tamis::assemble(triplets, gpu);
  tamis::SpmvPlan plan(A, gpu, {.changing_values = true});
  tamis::Solver solver(plan, tamis::Cg{});

  A.update_values(new_triplet_values);
  plan.update_values(A.values);
  solver.update_preconditioner();
  solver.solve(b, x);
}

void automatic(const Matrix& A, const Vector& b, Vector& x, tamis::Gpu gpu) {
  auto result = tamis::solve(A, b, x, gpu, {.tolerance = 1e-10}, {.preconditioner = "none"});
}

void cancelling(tamis::Solver<double, tamis::Gpu>& solver, const Vector& b, Vector& x,
                bool (*out_of_time)()) {
  std::stop_source source;
  const auto watch = [&](std::int64_t iterations, double residual) {
    std::cout << iterations << ' ' << residual << '\n';
    if (out_of_time()) source.request_stop();
  };
  solver.solve(b, x, {.on_progress = watch, .stop = source.get_token()});
}

void from_eigen(const Eigen::SparseMatrix<double>& A, tamis::Stream stream) {
  auto plan = tamis::make_plan(A, tamis::Gpu{stream});
}

template <class Matrix = Eigen::SparseMatrix<double>>
void eigen_with_multigrid(const Matrix& A, const Eigen::MatrixXd& xyz) {
  tamis::ConjugateGradient<Matrix, Eigen::Lower, tamis::MultigridPreconditioner> solver;
  solver.preconditioner().coordinates = xyz;
  solver.compute(A);
}
template void eigen_with_multigrid(const Eigen::SparseMatrix<double>&, const Eigen::MatrixXd&);

void classic_kernel(const Matrix& A, double alpha, const Vector& x, double beta, Vector& y,
                    tamis::Stream stream) {
  for (const auto& entry : tamis::builtin_kernels<double>()) {
    if (entry.name != "merge-path") continue;
    auto kernel = entry.make(A.view(), tamis::Gpu{stream});
    kernel->apply(alpha, x, beta, y);
  }
}

void gather_and_sum(const Vector& x, const tamis::DeviceBuffer<int>& indices,
                    const tamis::DeviceBuffer<int>& offsets, Vector& picked, Vector& sums,
                    Vector& total, tamis::Stream stream) {
  tamis::gather(x, indices, picked.span(), stream);
  tamis::ReduceWorkspace workspace(tamis::Gpu{stream});
  tamis::segmented_reduce(picked, offsets, sums.span(), workspace);
  tamis::reduce(sums, total.span(), workspace);
}

void solvers(const Matrix& A, const Plan& plan, const Vector& b, Vector& x) {
  auto result = tamis::cg(plan, b, x, {.tolerance = 1e-8});
  if (!result.converged()) std::cerr << to_string(result.status) << '\n';
  tamis::Solver solver(plan, tamis::Gmres{.restart = 50}, tamis::block_jacobi(A, 3, plan.where()));
  result = solver.solve(b, x);
}

void factors(const Matrix& A, const Plan& plan, const Vector& values, const Vector& b, Vector& x,
             tamis::Gpu gpu) {
  auto M = tamis::ilu(A, gpu);
  auto result = tamis::bicgstab(plan, b, x, {}, M);
  M.update(values);

  tamis::TriangularPlan lower(A, tamis::Triangle::lower, gpu);
  lower.solve(b, x);
}

void multigrid(const Matrix& A, const Plan& plan, const Vector& values, const Vector& b, Vector& x,
               tamis::Gpu gpu) {
  auto M = tamis::multigrid(A, gpu);
  auto result = tamis::cg(plan, b, x, {}, M);
  M.update(values);
}

void elasticity(const Matrix& A, tamis::MultiVectorView<const double, tamis::Cpu> xyz,
                tamis::Gpu gpu) {
  auto M = tamis::multigrid(A, gpu, {.coordinates = xyz});
}

void products_and_sums(const tamis::DeviceCsr<double>& A, const Vector& values, tamis::Gpu gpu) {
  auto C = tamis::multiply(A, A, gpu);
  C.update_values(values, values);
  auto S = tamis::add(1.0, A, -0.5, C, gpu);
  S.update_values(1.0, values, -0.25, C.values);
}

void least_squares(const Matrix& A, const Plan& plan, const Vector& b, Vector& x, tamis::Gpu gpu) {
  tamis::SpmvPlan adjoint(A, gpu, {.operation = tamis::Operation::adjoint});
  auto fit = tamis::lsmr(plan, adjoint, b, x);
}

void launch_stencil(const double* in, double* out, tamis::Stream stream);

void own_operator(std::int64_t n, const Vector& b, Vector& x, tamis::Stream stream) {
  tamis::Operator<double, tamis::Gpu> a{
      .size = n,
      .where = tamis::Gpu{stream},
      .apply = [](auto in, auto out, auto on) { launch_stencil(in.data(), out.data(), on.stream); },
      .capturable = true};
  tamis::cg(a, b, x, {}, tamis::NoPreconditioner{});
}

double vector_operations(const Plan& plan, const Vector& p, Vector& ap, Vector& p_ap, Vector& r,
                         Vector& rr, tamis::Gpu gpu) {
  tamis::VectorOps<double, tamis::Gpu> ops(gpu);
  plan.apply_dot(p, ap, p, p_ap);
  ops.axpby({-1, rr, p_ap}, ap, 1, r);
  ops.dot(r, r, rr);
  double length = ops.norm(r);
  return length;
}

void modules(tamis::PitchedView<std::uint8_t> image, tamis::PitchedView<std::uint8_t> filtered,
             tamis::DeviceSpan<std::uint64_t> counts, tamis::DeviceSpan<std::int64_t> bins,
             tamis::DeviceSpan<std::uint8_t> a, tamis::DeviceSpan<std::uint8_t> b,
             std::span<const std::uint8_t> bytes, tamis::Stream stream) {
  using namespace tamis;
  const Gpu gpu{stream};
  median_filter(image, filtered, {.size = 5}, gpu);
  histogram(filtered, counts, gpu);
  quantiles(counts, std::array{0.5, 0.99}, bins, gpu);
  transform_bytes(BinaryByteOp::absolute_difference, a, b, a, gpu);
  std::vector<std::uint8_t> container = lzss_compress(bytes);
  DeviceBuffer<std::uint8_t> decoded = lzss_decompress(container, gpu);
}
// NOLINTEND(readability-identifier-naming)
