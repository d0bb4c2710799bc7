// LSMR as an Iteration on the space of the columns. Its cycle starts from the residual that the
// meter has left in `in_rows`, and its estimate is the lesser of the two measures of success.
#pragma once

#include "kernels/solvers/iteration.hpp"
#include "kernels/solvers/least_squares_meter.hpp"

namespace tamis::detail {
namespace passes {
struct LsmrScalars;
}

template <Scalar T, class Where>
class LsmrIteration final : public Iteration<T, Where> {
  using Base = Iteration<T, Where>;
  using Base::d, Base::m, Base::progress, Base::r, Base::space;
  using V = DeviceScalar<T>;

 public:
  /// `scaling` is fused, and multiplies the columns.
  LsmrIteration(SpacesOfMatrix<T, Where>& a, const BoundPreconditioner<T, Where>& scaling);

  void open() override { advance(true); }
  void step(int j) override;

  // What was measured of the x that the next cycle starts from. The estimate falls in proportion.
  double first_residual = 0;
  double first_cosines = 0;

 private:
  void advance(bool opens_cycle);

  SpacesOfMatrix<T, Where>& a_;
  passes::LsmrScalars* s_;
  V* u_ = a_.rows.new_vector();
  V* v_ = space.new_vector();
  V* z_ = m.is_identity() ? v_ : space.new_vector();
  V* h_ = space.new_vector();
  V* h_bar_ = space.new_vector();
};

}  // namespace tamis::detail
