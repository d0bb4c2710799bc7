// What the incomplete factorisations share: they work on the matrix in an order of their own.
#pragma once

#include <memory>

#include "kernels/backend/array.hpp"
#include "src/runtime/host_device.hpp"
#include "tamis/operator.hpp"

namespace tamis::detail {

template <Scalar T, class Where>
class Factorisation {
 public:
  virtual ~Factorisation() = default;

  /// Where each of the matrix's rows, and each of its columns, is in the factors.
  virtual const u32* row_places() const = 0;
  virtual const u32* column_places() const = 0;

  /// Enqueues x = (L U)^-1 x.
  virtual void solve(SpanOn<T, Where> x, Where on) const = 0;
  /// Factors new values, and leaves the arrays where they are. Synchronises.
  virtual void update(SpanOn<const T, Where> values) = 0;
};

/// The preconditioner for a matrix of that size and pattern. Allocates.
template <Scalar T, class Where>
Operator<T, Where> preconditioner_from(std::unique_ptr<Factorisation<T, Where>> factors,
                                       std::int64_t rows, std::int64_t entries, u64 pattern_hash,
                                       Where where);

}  // namespace tamis::detail
