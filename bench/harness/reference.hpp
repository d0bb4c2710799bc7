// What a product must give: y = A x in higher precision, with each row's bound.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "tamis/csr.hpp"

namespace tamis::bench {

struct Check {
  double error = 0;     ///< The largest of any row, relative to its sum of |a x|
  std::string fault{};  ///< Empty if every row is right
};

template <Scalar T>
class Reference {
 public:
  /// Chooses x, and multiplies on OpenMP threads. The matrix must be valid. Throws
  /// OutOfMemoryError.
  template <Index I>
  explicit Reference(CsrView<T, I> matrix);

  std::span<const T> x() const { return x_; }

  /// Gives every row a value that `check` refuses, and that spoils a kernel which reads y.
  void poison(std::span<T> y) const;

  Check check(std::span<const T> y) const;

 private:
  using Real = RealOf<T>;
  using WideReal = std::conditional_t<std::is_same_v<Real, float>, double, long double>;
  using Wide = std::conditional_t<ComplexScalar<T>, std::complex<WideReal>, WideReal>;

  struct Row {
    Wide sum;
    Real magnitude;  ///< The sum of |a x| over finite entries; infinite if a kernel may overflow
    Real length;

    WideReal bound() const;
    bool accepts(T value) const;
  };

  std::vector<T> x_;
  std::unique_ptr<Row[]> rows_;
};

}  // namespace tamis::bench
