// Loading, products and solves, against one process that holds the whole matrix.
#include <algorithm>
#include <limits>

#include "tamis/factorisations.hpp"
#include "tamis/matrix_market.hpp"
#include "tamis/multigrid.hpp"
#include "tests/mpi/ranks.hpp"
#include "tests/support/real_matrices.hpp"

namespace tamis::test {
namespace {

using Complex = std::complex<double>;
using Sides = testing::Types<Cpu, Gpu>;
TYPED_TEST_SUITE(OnRanks, Sides);

template <Scalar T>
void expect_own_rows(const Csr<T, std::int64_t>& own, const Csr<T, std::int64_t>& whole) {
  const std::int64_t first = sum_below(own.rows);
  EXPECT_TRUE(own == rows_of(whole, first, own.rows));
  EXPECT_TRUE(!is_last_rank() || first + own.rows == whole.rows);
}

template <Scalar T, class Where>
void expect_product(const mpi::DistributedMatrix<T, Where>& matrix,
                    const Csr<T, std::int64_t>& whole, Where where) {
  const auto x_at = [](std::int64_t column) { return T(reference_x(column)); };
  std::vector<T> x(matrix.cols().count);
  for (std::int64_t j = 0; j < std::ssize(x); ++j) x[j] = x_at(matrix.cols().first + j);
  const auto product = [&](T beta, T before) {
    std::vector<T> y(matrix.rows().count, before);
    on_side(where, x, y, [&](auto in, auto out) { matrix.apply(T{2}, in, beta, out); });
    return y;
  };
  const std::vector<T> plain = product(T{0}, T(NAN));
  const std::vector<T> added = product(T{3}, T{1});
  EXPECT_TRUE(plain == product(T{0}, T{5}));

  std::int64_t wrong = 0;
  for (std::int64_t i = 0, row = matrix.rows().first; i < std::ssize(plain); ++i, ++row) {
    std::complex<long double> exact = 0;
    long double size = 0;
    for (auto e = whole.row_offsets[row]; e < whole.row_offsets[row + 1]; ++e) {
      const auto term = 2.0L * std::complex<long double>(whole.values[e]) *
                        static_cast<long double>(reference_x(whole.columns[e]));
      exact += term;
      size += std::abs(term.real()) + std::abs(term.imag());
    }
    const long double unit = (whole.row_offsets[row + 1] - whole.row_offsets[row] + 4) *
                             std::numeric_limits<double>::epsilon();
    wrong += !(std::abs(std::complex<long double>(plain[i]) - exact) <= unit * size);
    wrong += !(std::abs(std::complex<long double>(added[i]) - exact - 3.0L) <= unit * (size + 3));
  }
  EXPECT_EQ(wrong, 0);
}

// Solves for b = A times ones, and returns this rank's share of x.
template <Scalar T, class Where>
std::vector<T> solve(const Csr<T, std::int64_t>& own, Where where, Method method,
                     std::type_identity_t<Preconditioner<T, Where>> preconditioner,
                     SolveResult& result) {
  const mpi::DistributedMatrix matrix(MPI_COMM_WORLD, own, where);
  mpi::DistributedSolver solver(matrix, method, std::move(preconditioner));
  std::vector<T> b(own.rows);
  on_side(where, std::vector<T>(own.rows, 1), b, [&](auto in, auto out) { matrix.apply(in, out); });
  std::vector<T> x(own.rows);
  on_side(where, b, x, [&](auto in, auto out) { result = solver.solve(in, out); });
  return x;
}

TEST(Loading, GeneratedRowsAreThoseOfTheWholeAndBalanced) {
  for (const char* text :
       {"gen:stencil7:12", "gen:fem3:5:distinct", "gen:circuit:3000:shuffled", "gen:rmat:10:spd",
        "gen:uniform:500:spd:dense=2:shuffled", "gen:wide:40", "gen:stencil7:1"}) {
    SCOPED_TRACE(text);
    const Rows whole = generate<double, std::int64_t>(text);
    const Rows own = mpi::generate<double>(MPI_COMM_WORLD, parse_generator_spec(text));
    expect_own_rows(own, whole);
    std::int64_t longest = 0;
    for (std::int64_t r = 0; r < whole.rows; ++r)
      longest = std::max(longest, whole.row_offsets[r + 1] - whole.row_offsets[r]);
    EXPECT_LE(own.nnz(), 1.03 * whole.nnz() / ranks() + longest + 1);  // Nodes stay whole.
  }
}

// Multigrid and block Jacobi are far weaker on a rank whose first row is in the middle of a node.
TEST(Loading, KeepsTheRowsOfANodeOnOneRank) {
  for (const char* text : {"gen:elasticity:3", "gen:elasticity:4", "gen:fem3:9"})
    EXPECT_EQ(mpi::generate<double>(MPI_COMM_WORLD, parse_generator_spec(text)).rows % 3, 0)
        << text;
}

TEST(Loading, EverySampleFileGivesItsRowsOrItsRefusal) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator("data")) {
    const auto extension = entry.path().extension();
    if (extension == ".mtx" || extension == ".npz") files.push_back(entry);
  }
  std::ranges::sort(files);
  EXPECT_GT(files.size(), 70U);
  for (const auto& file : files) {
    SCOPED_TRACE(file);
    try {
      const auto whole = read_matrix_market<Complex, std::int64_t>(file);
      const auto own = mpi::read_matrix_market<Complex>(MPI_COMM_WORLD, file);
      const auto expected = rows_of(whole, sum_below(own.rows), own.rows);
      EXPECT_TRUE(own.columns == expected.columns && own.row_offsets == expected.row_offsets);
      EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(own.values)),
                                     std::as_bytes(std::span(expected.values))));
    } catch (const ParseError& error) {
      EXPECT_FALSE(dynamic_cast<const mpi::OnAllRanks*>(&error));
      EXPECT_THAT([&] { mpi::read_matrix_market<Complex>(MPI_COMM_WORLD, file); },
                  testing::ThrowsMessage<ParseError>(testing::StrEq(error.what())));
    } catch (const OutOfMemoryError&) {
      EXPECT_THROW(mpi::read_matrix_market<Complex>(MPI_COMM_WORLD, file), Error);
    }
  }
}

TYPED_TEST(OnRanks, RealMatricesMultiplyAndConverge) {
  if (real_matrices().empty()) GTEST_SKIP() << "no matrices; set TAMIS_SHARED_DIR";
  for (const RealMatrix& real : real_matrices()) {
    SCOPED_TRACE(real.name);
    const auto check = [&]<Scalar T>(T) {
      const auto whole = read_matrix_market<T, std::int64_t>(real.path);
      const auto own = mpi::read_matrix_market<T>(MPI_COMM_WORLD, real.path);
      expect_own_rows(own, whole);
      expect_product(mpi::DistributedMatrix(MPI_COMM_WORLD, own, TypeParam{}), whole, TypeParam{});
      if (real.method != "cg") return;
      SolveResult result;
      solve(own, TypeParam{}, Cg{}, Jacobi{}, result);
      EXPECT_TRUE(result.converged());
      EXPECT_NEAR(result.iterations, real.iterations, std::max(3.0, 0.1 * real.iterations));
    };
    real.is_complex ? check(Complex{}) : check(0.0);
  }
}

// Neighbours want elements that lie side by side in the first, and far apart in the others.
TYPED_TEST(OnRanks, EveryKindOfHaloMultiplies) {
  for (const char* text : {"gen:stencil7:9:distinct", "gen:mesh:7:shuffled", "gen:wide:12"}) {
    SCOPED_TRACE(text);
    const auto own = mpi::generate<Complex>(MPI_COMM_WORLD, parse_generator_spec(text));
    expect_product(mpi::DistributedMatrix(MPI_COMM_WORLD, own, TypeParam{}),
                   generate<Complex, std::int64_t>(text), TypeParam{});
  }
}

TYPED_TEST(OnRanks, RanksMayHaveNoRowsOrNoColumns) {
  const Rows whole = generate<double, std::int64_t>("gen:circuit:500:spd");
  const Rows own = is_last_rank() ? whole : Rows{0, whole.cols, {}};
  for (const auto own_cols : {std::optional<std::int64_t>{}, {rank() == 0 ? whole.cols : 0}}) {
    expect_product(mpi::DistributedMatrix(MPI_COMM_WORLD, own, TypeParam{}, own_cols), whole,
                   TypeParam{});
  }
  for (const Method method : {Method{Cg{}}, Method{Bicgstab{}}, Method{Gmres{}}}) {
    SolveResult result;
    solve(own, TypeParam{}, method, Jacobi{}, result);
    EXPECT_TRUE(result.converged());
  }
}

TYPED_TEST(OnRanks, EveryMethodAndPreconditionerRepeatsBitForBit) {
  const TypeParam where{};
  const auto own =
      mpi::generate<Complex>(MPI_COMM_WORLD, parse_generator_spec("gen:stencil7:6:spd"));
  using Choice = Preconditioner<Complex, TypeParam>;
  for (const Method method : {Method{Cg{}}, Method{Bicgstab{}}, Method{Gmres{100}}}) {
    for (const Choice& preconditioner :
         {Choice{Jacobi{}}, Choice{NoPreconditioner{}}, Choice{Chebyshev{}},
          Choice{mpi::block_jacobi(MPI_COMM_WORLD, own, 4, where)}}) {
      SolveResult result;
      const std::vector<Complex> x = solve(own, where, method, preconditioner, result);
      EXPECT_TRUE(result.converged());
      EXPECT_TRUE(
          std::ranges::all_of(x, [](Complex value) { return std::abs(value - 1.0) < 1e-6; }));
      EXPECT_TRUE(x == solve(own, where, method, preconditioner, result));
    }
  }
}

TYPED_TEST(OnRanks, MinresTakesMultigridOnEachBlock) {
  const TypeParam where{};
  const auto own =
      mpi::generate<Complex>(MPI_COMM_WORLD, parse_generator_spec("gen:stencil7:4:spd"));
  const auto make = [&](auto block) { return multigrid(block, where); };
  SolveResult result;
  const std::vector<Complex> x =
      solve(own, where, Minres{}, mpi::on_own_block(MPI_COMM_WORLD, own, where, make), result);
  EXPECT_TRUE(result.converged());
  EXPECT_TRUE(std::ranges::all_of(x, [](Complex value) { return std::abs(value - 1.0) < 1e-6; }));
}

TYPED_TEST(OnRanks, TheMatrixAndItsPreconditionerFollowNewValues) {
  const TypeParam where{};
  const auto before = mpi::generate<double>(MPI_COMM_WORLD, parse_generator_spec("gen:stencil7:6"));
  const auto after =
      mpi::generate<double>(MPI_COMM_WORLD, parse_generator_spec("gen:stencil7:6:spd"));
  for (const std::string kind : {"chebyshev", "blocks", "ilu"}) {
    const auto preconditioner = [&](const Rows& own) -> Preconditioner<double, TypeParam> {
      if (kind == "chebyshev") return Chebyshev{};
      if (kind == "blocks") return mpi::block_jacobi(MPI_COMM_WORLD, own, 4, where);
      return mpi::on_own_block(MPI_COMM_WORLD, own, where,
                               [&](auto block) { return ilu(block, where); });
    };
    const auto solution = [&](auto& solver) {
      std::vector<double> x(after.rows);
      on_side(where, std::vector<double>(after.rows, 1), x,
              [&](auto b, auto out) { EXPECT_TRUE(solver.solve(b, out).converged()); });
      return x;
    };
    mpi::DistributedMatrix changing(MPI_COMM_WORLD, before, where, {}, {.changing_values = true});
    mpi::DistributedSolver follower(changing, Cg{}, preconditioner(before));
    std::vector<double> unused;
    on_side(where, after.values, unused,
            [&](auto values, auto) { changing.update_values(values); });
    follower.update_preconditioner();
    const mpi::DistributedMatrix fresh(MPI_COMM_WORLD, after, where, {}, {.changing_values = true});
    mpi::DistributedSolver fresh_solver(fresh, Cg{}, preconditioner(after));
    EXPECT_EQ(solution(follower), solution(fresh_solver));
  }
}

TYPED_TEST(OnRanks, APenaltyOnOneRankHidesNoRowsAndOneRankCanCancel) {
  Rows whole = generate<double, std::int64_t>("gen:stencil7:12");
  whole.values[0] = 1e30;
  const Rows own = rows_of(whole, whole.rows * rank() / ranks(),
                           whole.rows * (rank() + 1) / ranks() - whole.rows * rank() / ranks());
  SolveResult result;
  const auto ones = solve(own, TypeParam{}, Cg{}, Jacobi{}, result);
  EXPECT_TRUE(result.converged());
  EXPECT_THAT(ones, testing::Each(testing::DoubleNear(1, 1e-6)));

  const mpi::DistributedMatrix matrix(MPI_COMM_WORLD, own, TypeParam{});
  mpi::DistributedSolver solver(matrix, Gmres{2});
  std::stop_source source;
  if (is_last_rank()) source.request_stop();
  std::vector<double> x(own.rows);
  on_side(TypeParam{}, ones, x, [&](auto b, auto out) {
    for (const std::int64_t limit : {10, 1000}) {
      EXPECT_EQ(solver.solve(b, out, {.max_iterations = limit, .stop = source.get_token()}).status,
                SolveStatus::cancelled);
    }
  });
}

TEST(Traffic, OnlyWhatANeighbourNeedsIsSent) {
  constexpr std::int64_t plane = std::int64_t{12} * 12;
  const Rows own = mpi::generate<double>(MPI_COMM_WORLD, parse_generator_spec("gen:stencil7:12"));
  const mpi::DistributedMatrix matrix(MPI_COMM_WORLD, own, Cpu{});
  std::vector<double> y(own.rows);
  matrix.apply(std::vector<double>(own.rows), y);
  const int neighbours = (rank() > 0) + !is_last_rank();
  EXPECT_EQ(matrix.traffic().messages, neighbours);
  EXPECT_EQ(matrix.traffic().halo_bytes, neighbours * plane * 8);
}

}  // namespace
}  // namespace tamis::test
