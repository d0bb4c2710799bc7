// One value type on one side, behind an interface in complex doubles, so that each test is compiled
// once and runs for all eight.
#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <functional>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <variant>
#include <vector>

#include "tamis/factorisations.hpp"
#include "tamis/least_squares.hpp"
#include "tamis/solvers.hpp"
#include "tamis/triangular.hpp"
#include "tamis/vector_ops.hpp"
#include "tests/support/gpu.hpp"

namespace tamis::test::solvers {

using Number = std::complex<double>;
using Vector = std::vector<Number>;
using Matrix = Csr<Number>;

/// An operator that runs on the host, so that on a GPU it synchronises and can't be captured.
using HostMap = std::function<Vector(const Vector&)>;

struct BlockJacobi {
  int rows;
};

struct Recipe {
  Method method{};
  std::variant<Jacobi, NoPreconditioner, Chebyshev, BlockJacobi, HostMap, IluOptions, IlutOptions>
      preconditioner{};
  HostMap product{};  ///< in place of a plan. The matrix then gives only the size and the diagonal
  bool fuses_dot = false;
  std::function<void(std::vector<double>&)> all_reduce{};
  std::int64_t first_row = 0;
  std::int64_t total_rows = 0;
  int threads = 1;
};

class AnySolver {
 public:
  virtual ~AnySolver() = default;
  /// On the device, b and x are misaligned.
  virtual SolveResult solve(const Vector& b, Vector& x, const SolveOptions& options) = 0;
  virtual void update_values(const Vector& values) = 0;
  virtual void update_preconditioner() = 0;
};

/// A triangular plan, or an incomplete factorisation.
using InverseKind = std::variant<Triangle, IluOptions, IlutOptions>;
struct Inverse {
  HostMap apply;
  std::function<void(const Vector& values)> update;
};

/// Where vectors start, in elements past an aligned address; and the CPU's threads.
struct Placing {
  int offset = 0;
  int threads = 1;
};

class Rig {
 public:
  virtual ~Rig() = default;

  virtual std::unique_ptr<AnySolver> solver(const Matrix& matrix, const Recipe& recipe) const = 0;
  /// With `as_operator`, the products run on the host.
  virtual std::unique_ptr<AnySolver> least_squares(const Matrix& matrix, Lsmr method,
                                                   bool as_operator = false) const = 0;
  virtual Inverse inverse(const Matrix& matrix, InverseKind kind, int threads = 1) const = 0;

  virtual Vector axpby(Number a, const Vector& x, Number b, const Vector& y, Placing) const = 0;
  virtual Vector multiply_elements(const Vector& x, const Vector& y, Placing) const = 0;
  virtual Number dot(const Vector& x, const Vector& y, Placing) const = 0;
  virtual double norm(const Vector& x, Norm kind, Placing) const = 0;
  /// y -= (x . y / x . x) x, and then y /= |y|, with every scalar in `Where`'s memory.
  virtual Vector orthonormalize(const Vector& x, const Vector& y) const = 0;

  /// What the rig's type makes of the values. A real one drops the imaginary parts.
  virtual Vector rounded(const Vector& values) const = 0;

  std::string name;
  bool on_gpu = false;
  bool is_single = false;
};

std::vector<const Rig*> rigs(bool on_gpu);

class RigTest : public testing::TestWithParam<const Rig*> {
 protected:
  void SetUp() override {
    if (rig.on_gpu) {
      TAMIS_NEEDS_GPU();
    }
  }

  const Rig& rig = *GetParam();
  const double epsilon = rig.is_single ? 0x1p-23 : 0x1p-52;
};

class Solve : public RigTest {};
class VectorOp : public RigTest {};

// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest's name
inline void PrintTo(const Rig* rig, std::ostream* out) { *out << rig->name; }

Vector random_vector(std::int64_t size, int seed);
Vector times(Number factor, Vector x);
Vector product(const Matrix& a, const Vector& x);
Vector adjoint_product(const Matrix& a, const Vector& y);
double norm_of(const Vector& x);
/// |b - A x| / |b|
double residual_of(const Matrix& a, const Vector& b, const Vector& x);

}  // namespace tamis::test::solvers
