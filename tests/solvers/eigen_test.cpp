// The adapters against Eigen itself. They run on the GPU if there is one.
#include "tamis/eigen.hpp"

#include <gtest/gtest.h>

#include <complex>
#include <thread>
#include <vector>

#include "tamis/generators.hpp"

namespace tamis {
namespace {

using Complex = std::complex<double>;
using Eigen::VectorXd;
using Columns = Eigen::SparseMatrix<double>;
using Rows = Eigen::SparseMatrix<double, Eigen::RowMajor>;

template <class T>
Eigen::SparseMatrix<T> generated(const char* spec) {
  const auto a = generate<T>(spec);
  return Eigen::Map<const Eigen::SparseMatrix<T, Eigen::RowMajor>>(
      a.rows, a.cols, a.nnz(), a.row_offsets.data(), a.columns.data(), a.values.data());
}

template <class T>
Eigen::VectorX<T> ramp(Eigen::Index size) {
  Eigen::VectorX<T> x(size);
  for (Eigen::Index i = 0; i < size; ++i) x[i] = static_cast<double>(1 + i % 7);
  return x;
}

template <class T>
void expect_plan_of(const SpmvPlan<T, Cpu>& plan, const Eigen::SparseMatrix<T>& a) {
  const auto x = ramp<T>(a.cols());
  Eigen::VectorX<T> y(a.rows());
  plan.apply({x.data(), std::size_t(x.size())}, {y.data(), std::size_t(y.size())});
  EXPECT_TRUE(y.isApprox(Eigen::VectorX<T>(a * x)));
}

TEST(EigenPlan, TakesEveryKindOfSparseMatrix) {
  const Columns a = generated<double>("gen:wide:6:distinct");
  const Rows rows = a;
  Columns loose = a;
  loose.reserve(Eigen::VectorXi::Constant(a.cols(), 2));
  ASSERT_FALSE(loose.isCompressed());
  const Eigen::Map<const Columns> map(a.rows(), a.cols(), a.nonZeros(), a.outerIndexPtr(),
                                      a.innerIndexPtr(), a.valuePtr());
  expect_plan_of(make_plan(a, Cpu{}), a);
  expect_plan_of(make_plan(rows, Cpu{}), a);
  expect_plan_of(make_plan(loose, Cpu{}), a);
  expect_plan_of(make_plan(map, Cpu{}), a);
  const Eigen::Map<const Columns> roomy(a.rows(), a.cols(), a.nonZeros() + 5, a.outerIndexPtr(),
                                        a.innerIndexPtr(), a.valuePtr());
  expect_plan_of(make_plan(roomy, Cpu{}), a);
  expect_plan_of(make_plan(Eigen::SparseMatrix<double, 0, short>(a), Cpu{}), a);
  expect_plan_of(make_plan(rows.middleRows(2, 3), Cpu{}), Columns(rows.middleRows(2, 3)));
  expect_plan_of(make_plan(a, Cpu{}, {Operation::transpose}), Columns(a.transpose()));
  expect_plan_of(make_plan(Columns(3, 2), Cpu{}), Columns(3, 2));

  auto changing = make_plan(a, Cpu{}, {.changing_values = true});
  Columns other = a;
  other.coeffs() = other.coeffs().square();
  changing.update_values({other.valuePtr(), std::size_t(other.nonZeros())});
  expect_plan_of(changing, other);
}

TEST(EigenPlan, TakesTheAdjointOfAColumnMajorMatrix) {
  const auto a = generated<Complex>("gen:wide:6:distinct");
  expect_plan_of<Complex>(make_plan(a, Cpu{}, {Operation::adjoint}), a.adjoint());
  EXPECT_THROW(make_plan(a, Cpu{}, {.operation = Operation::adjoint, .changing_values = true}),
               ArgumentError);
}

/// A program that never sets a tolerance, with either library's solver.
template <class Theirs, class Ours, class Matrix>
void expect_alike(const Matrix& a, int slack) {
  using Vector = Eigen::VectorX<typename Matrix::Scalar>;
  const Vector b = ramp<typename Matrix::Scalar>(a.rows());
  Theirs theirs(a);
  Ours ours(a);
  const Vector expected = theirs.solve(b);
  const Vector x = ours.solve(b);
  EXPECT_EQ(theirs.info(), Eigen::Success);
  EXPECT_EQ(ours.info(), Eigen::Success);
  EXPECT_TRUE(x.isApprox(expected, 1e-12));
  EXPECT_EQ(ours.tolerance(), theirs.tolerance());
  EXPECT_EQ(ours.maxIterations(), theirs.maxIterations());
  EXPECT_NEAR(ours.iterations(), theirs.iterations(), slack);
  EXPECT_LE(ours.error(), ours.tolerance());
  EXPECT_GT(ours.trueError(), ours.error());
  EXPECT_LT(ours.trueError(), 2e-12);

  // Eigen leaves the last iterate and Tamis the best, so take one that is both.
  Vector their_early;
  int early = 2;
  do {
    their_early = theirs.setMaxIterations(++early).solveWithGuess(b, b);
  } while (theirs.error() > 0.5);
  const Vector our_early = ours.setMaxIterations(early).solveWithGuess(b, b);
  EXPECT_EQ(ours.info(), Eigen::NoConvergence);
  EXPECT_EQ(ours.iterations(), early);
  EXPECT_NEAR(ours.error(), theirs.error(), 1e-9 * theirs.error());
  EXPECT_TRUE(our_early.isApprox(their_early, 1e-9));
}

/// With nonsense where a solver that reads the other triangle must not look.
template <class Matrix>
Matrix spoilt(const Matrix& whole, bool above) {
  Matrix a = whole;
  a.makeCompressed();
  for (int column = 0; column < a.cols(); ++column) {
    for (typename Matrix::InnerIterator it(a, column); it; ++it) {
      if (above ? it.row() < column : it.row() > column) it.valueRef() = 1e3;
    }
  }
  return a;
}

TEST(EigenSolvers, ConjugateGradientReadsTheTriangleThatEigensDoes) {
  const Columns a = generated<double>("gen:stencil7:7:spd");
  constexpr int slack = 12;  // A change in b's last bits moves plain CG from 96 iterations to 105.
  expect_alike<Eigen::ConjugateGradient<Columns>, ConjugateGradient<Columns>>(spoilt(a, true),
                                                                              slack);
  // Negative definite, which Eigen solves without complaint.
  expect_alike<Eigen::ConjugateGradient<Columns>, ConjugateGradient<Columns>>(Columns(-a), slack);

  using Hermitian = Eigen::SparseMatrix<Complex>;
  expect_alike<Eigen::ConjugateGradient<Hermitian, Eigen::Upper>,
               ConjugateGradient<Hermitian, Eigen::Upper>>(
      spoilt(generated<Complex>("gen:stencil7:7:spd"), false), slack);
}

TEST(EigenSolvers, BicgstabTakesAZeroOnTheDiagonalAsEigensDoes) {
  Columns a = generated<double>("gen:stencil7:5");
  a.coeffRef(0, 7) = 0.5;
  a.coeffRef(3, 3) = 0;
  expect_alike<Eigen::BiCGSTAB<Columns>, BiCGSTAB<Columns>>(a, 10);
}

TEST(EigenSolvers, KeepEigensInterface) {
  const Rows a = generated<double>("gen:stencil7:6");
  Eigen::MatrixXd b(a.rows(), 2);
  b << ramp<double>(a.rows()), VectorXd::Zero(a.rows());
  ConjugateGradient<Rows, Eigen::Lower | Eigen::Upper, Eigen::IdentityPreconditioner> solver;
  solver.setTolerance(1e-6).analyzePattern(a).factorize(a);
  const Eigen::MatrixXd x = solver.solve(b);
  EXPECT_EQ(solver.runsOnGpu(), gpu_available());
  EXPECT_EQ(solver.info(), Eigen::Success);
  EXPECT_LE((a * x.col(0) - b.col(0)).norm(), 1e-6 * b.norm());
  EXPECT_TRUE(x.col(1).isZero(0));

  b(0, 0) = NAN;
  EXPECT_TRUE(Eigen::MatrixXd(solver.solve(b)).allFinite());
  EXPECT_EQ(solver.info(), Eigen::NoConvergence);
  EXPECT_THROW(solver.compute(Rows(3, 2)), ArgumentError);
  EXPECT_THROW(BiCGSTAB<Rows>(Rows(3, 2)), ArgumentError);
}

template <class Solver>
void expect_each_new_matrix_solved(Eigen::IterativeSolverBase<Solver>& solver) {
  const Columns a = generated<double>("gen:stencil7:4:spd");
  const Columns twice = 2 * a;
  const VectorXd b = ramp<double>(a.rows());
  EXPECT_TRUE(b.isApprox(a * VectorXd(solver.compute(a).solve(b))));
  EXPECT_TRUE(b.isApprox(twice * VectorXd(solver.factorize(twice).solve(b))));
  EXPECT_TRUE(b.isApprox(a * VectorXd(solver.analyzePattern(a).solve(b))));
  EXPECT_TRUE(b.isApprox(twice * VectorXd(solver.compute(twice).solve(b))));
}

TEST(EigenSolvers, FollowANewMatrixThatIsGivenToTheBaseClass) {
  Eigen::ConjugateGradient<Columns> theirs;
  ConjugateGradient<Columns> cg;
  BiCGSTAB<Columns, Eigen::IncompleteLUT<double>> bicgstab;
  bicgstab.preconditioner().setFillfactor(1);
  expect_each_new_matrix_solved(theirs);
  expect_each_new_matrix_solved(cg);
  expect_each_new_matrix_solved(bicgstab);
}

TEST(EigenSolvers, TakeDenseMatrices) {
  using Dense = Eigen::MatrixXd;
  const Columns a = generated<double>("gen:stencil7:5:spd");
  expect_alike<Eigen::ConjugateGradient<Dense>, ConjugateGradient<Dense>>(Dense(spoilt(a, true)),
                                                                          10);
  expect_alike<Eigen::BiCGSTAB<Dense>, BiCGSTAB<Dense>>(Dense(a), 10);
}

TEST(EigenSolvers, TakeAMatrixOfFixedSize) {
  const Eigen::Matrix3d a{{4, 1, 0}, {1, 3, 1}, {0, 1, 2}};
  const Eigen::Vector3d x(1, 2, 3);
  EXPECT_TRUE(x.isApprox(ConjugateGradient<Eigen::Matrix3d>(a).solve(a * x)));
  EXPECT_TRUE(x.isApprox(BiCGSTAB<Eigen::Matrix3d>(a).solve(a * x)));
}

TEST(EigenSolvers, KeepDenseEntriesWhoseSquaresUnderflow) {
  const Eigen::MatrixXcd a(generated<Complex>("gen:stencil7:3:spd"));
  const Eigen::MatrixXcf single = 1e-23F * a.cast<std::complex<float>>();
  const Eigen::VectorXcf x = Eigen::VectorXcf::Ones(a.rows());
  const BiCGSTAB<Eigen::MatrixXcf> solver(single);
  EXPECT_TRUE(x.isApprox(solver.solve(single * x), 1e-4F));
}

TEST(EigenSolvers, UseTheDiagonalThatTheirPreconditionerHolds) {
  const Columns a = generated<double>("gen:stencil7:5:spd");
  const VectorXd b = ramp<double>(a.rows());
  const Columns other(b.asDiagonal());
  Eigen::ConjugateGradient<Columns> theirs(a);
  ConjugateGradient<Columns> ours(a);
  const auto early_iterates_agree = [&] {
    return VectorXd(theirs.setMaxIterations(12).solve(b))
        .isApprox(ours.setMaxIterations(12).solve(b));
  };
  auto& held = ours.preconditioner();
  EXPECT_TRUE(early_iterates_agree());
  EXPECT_EQ(ours.runsOnGpu(), gpu_available());

  held = theirs.preconditioner().compute(other);
  EXPECT_TRUE(early_iterates_agree());
  EXPECT_FALSE(ours.runsOnGpu());

  theirs.compute(a);
  ours.compute(a);
  EXPECT_TRUE(early_iterates_agree());
  EXPECT_EQ(ours.runsOnGpu(), gpu_available());

  ConjugateGradient<Columns> unfinished;
  EXPECT_THROW(VectorXd(unfinished.analyzePattern(a).solve(b)), ArgumentError);
}

TEST(EigenSolvers, ServeThreadsThatShareThem) {
  const Columns a = generated<double>("gen:stencil7:12:spd");
  const ConjugateGradient<Columns> solver(a);
  const VectorXd b = ramp<double>(a.rows());
  const VectorXd expected = solver.solve(b);
  std::vector<std::jthread> threads;
  for (const double sign : {1, -1}) {
    threads.emplace_back([&, sign] {
      for (int i = 0; i < 20; ++i) EXPECT_TRUE(VectorXd(solver.solve(sign * b)) == sign * expected);
    });
  }
}

// Upwind entries outweigh the diagonal, so the residual rises a millionfold before it falls.
TEST(EigenSolvers, BicgstabGoesOnWhereItsResidualHasLeapt) {
  constexpr int side = 40;
  std::vector<Eigen::Triplet<double>> entries;
  for (int row = 0; row < side * side; ++row) {
    entries.emplace_back(row, row, 4);
    for (const int step : {1, side}) {
      if (row / step % side > 0) entries.emplace_back(row, row - step, -2.2);
      if (row / step % side < side - 1) entries.emplace_back(row, row + step, 0.2);
    }
  }
  Columns a(Eigen::Index{side} * side, Eigen::Index{side} * side);
  a.setFromTriplets(entries.begin(), entries.end());
  const VectorXd b = VectorXd::Ones(a.rows());
  const BiCGSTAB<Columns> solver(a);
  EXPECT_TRUE(b.isApprox(a * VectorXd(solver.solve(b)), 1e-11));
  EXPECT_EQ(solver.info(), Eigen::Success);
}

TEST(EigenSolvers, AnyOtherPreconditionerRunsOnTheCpu) {
  using Other = Eigen::LeastSquareDiagonalPreconditioner<double>;
  const Columns a = generated<double>("gen:stencil7:5:spd");
  using Ours = BiCGSTAB<Columns, Other>;
  expect_alike<Eigen::BiCGSTAB<Columns, Other>, Ours>(a, 20);
  EXPECT_FALSE(Ours(a).runsOnGpu());
}

template <class T>
Eigen::SparseMatrix<T> rod(int size) {
  std::vector<Eigen::Triplet<T>> entries;
  for (int i = 0; i < size; ++i) {
    entries.emplace_back(i, i, 2);
    if (i > 0) entries.insert(entries.end(), {{i, i - 1, -1}, {i - 1, i, -1}});
  }
  Eigen::SparseMatrix<T> a(size, size);
  a.setFromTriplets(entries.begin(), entries.end());
  return a;
}

TEST(EigenSolvers, DoNotTrustAnEstimateThatTheTrueResidualBelies) {
  const auto a = rod<float>(5000);
  const Eigen::VectorXf b = ramp<float>(5000) / 3.7F;
  ConjugateGradient<Eigen::SparseMatrix<float>> cg(a);
  const Eigen::VectorXf x = cg.setTolerance(1e-5F).solve(b);
  EXPECT_EQ(cg.info(), Eigen::NoConvergence);
  EXPECT_GT(cg.error(), cg.tolerance());
  EXPECT_LE((b - a * x).norm(), 1.01 * b.norm());
  EXPECT_NE(cg.message().find("precision"), std::string::npos) << cg.message();
}

TEST(EigenSolvers, SolveTheRowsThatAPenaltyOutweighs) {
  for (const double penalty : {1e10, 1e16, 1e30}) {
    Columns a = rod<double>(41);
    a.coeffRef(0, 0) = a.coeffRef(40, 40) = penalty;
    const VectorXd b = penalty * VectorXd::Unit(41, 40);
    const auto expect_a_line = [&](auto&& solver) {
      EXPECT_TRUE(VectorXd(solver.solve(b)).isApprox(VectorXd::LinSpaced(41, 0, 1), 1e-7))
          << penalty;
      EXPECT_EQ(solver.info(), Eigen::Success) << penalty;
    };
    expect_a_line(ConjugateGradient<Columns>(a));
    expect_a_line(BiCGSTAB<Columns>(a));
  }
}

TEST(EigenSolvers, TakeTamissOwnPreconditioners) {
  const Columns a = generated<double>("gen:reservoir:10");
  const Columns lower = a.triangularView<Eigen::Lower>();
  const VectorXd b = ramp<double>(a.rows());
  const auto iterations = [&](auto&& solver, const Columns& matrix) {
    const VectorXd x = solver.setTolerance(1e-8).compute(matrix).solve(b);
    EXPECT_LT((a * x - b).norm(), 1e-7 * b.norm());
    EXPECT_EQ(solver.runsOnGpu(), gpu_available());
    return solver.iterations();
  };
  const auto jacobi = iterations(ConjugateGradient<Columns>(), lower);
  EXPECT_LT(iterations(ConjugateGradient<Columns, Eigen::Lower, IluPreconditioner>(), lower),
            0.7 * jacobi);
  EXPECT_LT(iterations(ConjugateGradient<Columns, Eigen::Lower, MultigridPreconditioner>(), lower),
            0.4 * jacobi);
  BiCGSTAB<Columns, IlutPreconditioner> exact;
  exact.preconditioner().options = {.drop_tolerance = 0, .max_fill = 100};
  EXPECT_EQ(iterations(exact, a), 1);
}

}  // namespace
}  // namespace tamis
