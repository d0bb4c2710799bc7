// What the plans of both sides share.
#pragma once

#include "tamis/csr.hpp"
#include "tamis/hidden.hpp"
#include "tamis/multi_vector.hpp"
#include "tamis/plan_options.hpp"
#include "tamis/plan_report.hpp"

namespace tamis {
namespace detail {

template <class Where>
class PlanFacts {
 public:
  std::int64_t rows() const { return rows_; }
  std::int64_t cols() const { return cols_; }
  /// The stream and the allocator, or the threads, that the plan was made with.
  Where where() const { return where_; }
  const PlanReport& report() const { return report_; }

 protected:
  PlanFacts(std::int64_t rows, std::int64_t cols, Operation operation, Where where)
      : rows_(operation == Operation::plain ? rows : cols),
        cols_(operation == Operation::plain ? cols : rows),
        where_(where) {}

  std::int64_t rows_;
  std::int64_t cols_;
  Where where_;
  PlanReport report_{};
};

}  // namespace detail

template <Scalar T, class Where>
class SpmvPlan;

template <Scalar T, Index Idx, class From, class Where>
SpmvPlan(const Csr<T, Idx, From>&, Where, PlanOptions = {}) -> SpmvPlan<T, Where>;

template <Scalar T, Index Idx, class From, class Where>
SpmvPlan(CsrView<T, Idx, From>, Where, PlanOptions = {}) -> SpmvPlan<T, Where>;

}  // namespace tamis
