// One rank's part of a product: a plan for its own columns, and one for its halo.
#pragma once

#include "kernels/backend/array.hpp"
#include "src/mpi/halo_product.hpp"
#include "src/mpi/transport.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/current_device.hpp"

namespace tamis::mpi::detail {

template <Scalar T, class Where>
class RankMatrix {
 public:
  using In = SpanOn<const T, Where>;
  using Out = SpanOn<T, Where>;

  RankMatrix(const Communicator& comm, Agreement& agreement, const SplitColumns<T>& split,
             const Partition& cols, Where where, PlanOptions options)
      : halo_(comm, agreement, split.ghosts, cols, datatype<T>()),
        transport_(halo_, split.ghosts.size(), where),
        ordered_sum_(comm),
        local_(split.local, where, options),
        remote_(split, where, options),
        origins_(split.origins.size(), where),
        staged_(split.origins.size(), where) {
    tamis::detail::copy_elements(split.origins.data(), origins_.size(), origins_.data(), where);
    tamis::detail::synchronize(where);
  }

  const SpmvPlan<T, Where>& local() const { return local_; }
  Traffic traffic() const { return traffic_; }

  void apply(T alpha, In x, T beta, Out y) {
    ++traffic_.products;
    if (halo_.is_silent() || alpha == T{}) return local_.apply(alpha, x, beta, y);
    const auto scope = home_.enter();
    transport_.begin(x, traffic_);
    local_.apply(alpha, x, beta, y);
    remote_.add(alpha, transport_.finish(traffic_), y);
  }

  void update_values(In values) {
    tamis::detail::require_new_values({.changing_values = local_.report().pattern_hash != 0},
                                      origins_.size(), values.size());
    const auto scope = home_.enter();
    gather(values, std::as_const(origins_).span(), staged_.span(), local_.where());
    local_.update_values(staged_local());
    remote_.plan().update_values(staged_remote());
  }

  /// The values as they are now, in the caller's order.
  tamis::detail::Array<T, Where> values() {
    const auto scope = home_.enter();
    local_.values(staged_local());
    remote_.plan().values(staged_remote());
    tamis::detail::Array<T, Where> values(staged_.size(), local_.where());
    scatter(staged_.span(), std::as_const(origins_).span(), values.span(), local_.where());
    return values;
  }

  // The two below serve a solver, which has made the device current.

  /// y = A x, and this rank's part of conj(w) . y.
  void apply_dot(In x, Out y, In w, Out dot) {
    ++traffic_.products;
    if (halo_.is_silent()) return local_.apply_dot(x, y, w, dot);
    transport_.begin(x, traffic_);
    local_.apply_dot(x, y, w, dot);
    remote_.add_dot(transport_.finish(traffic_), y, w, dot);
  }

  void all_reduce(SpanOn<double, Where> sums) {
    for (std::size_t first = 0; first < sums.size(); first += OrderedSum::most_sums) {
      ++traffic_.reductions;
      transport_.sum(sums.subspan(first, std::min(OrderedSum::most_sums, sums.size() - first)),
                     ordered_sum_);
    }
  }

 private:
  Out staged_local() { return staged_.span().subspan(0, local_.report().entries); }
  Out staged_remote() {
    return staged_.span().subspan(local_.report().entries, remote_.plan().report().entries);
  }

  tamis::detail::HomeDevice<Where> home_;
  Halo halo_;
  Transport<T, Where> transport_;
  OrderedSum ordered_sum_;
  SpmvPlan<T, Where> local_;
  HaloProduct<T, Where> remote_;
  // Only if values may change.
  tamis::detail::Array<std::int64_t, Where> origins_;
  tamis::detail::Array<T, Where> staged_;
  Traffic traffic_;
};

}  // namespace tamis::mpi::detail
