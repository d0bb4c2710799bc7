#include "kernels/preconditioners/factorisation.hpp"

#include <utility>

#include "kernels/backend/run_pass.hpp"
#include "kernels/vector/vector_space.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/current_device.hpp"
#include "src/runtime/instantiate.hpp"

namespace tamis::detail {

// Both of these go in the caller's order. The other would sweep that vector once for each colour.

template <class V>
struct ToPlaces {
  const u32* places;
  const V* from;
  V* to;

  TAMIS_HOST_DEVICE void operator()(std::int64_t i) const { to[places[i]] = from[i]; }
};

template <class V>
struct FromPlaces {
  const u32* places;
  const V* from;
  V* to;

  TAMIS_HOST_DEVICE void operator()(std::int64_t i) const { to[i] = from[places[i]]; }
};

template <Scalar T, class Where>
struct HeldFactors {
  using V = DeviceScalar<T>;

  HeldFactors(std::unique_ptr<Factorisation<T, Where>> own, std::int64_t rows, Where where)
      : factors(std::move(own)), reordered(rows, where), runner(where) {}

  void apply(SpanOn<const T, Where> x, SpanOn<T, Where> y, Where on) {
    const std::int64_t rows = std::ssize(reordered);
    require_product_operands(rows, rows, x, y);
    const auto scope = home.enter();
    V* own = device_pointer(reordered.data());
    runner.run_task(ToPlaces<V>{factors->row_places(), device_pointer(x.data()), own}, rows, on);
    factors->solve(reordered.span(), on);
    runner.run_task(FromPlaces<V>{factors->column_places(), own, device_pointer(y.data())}, rows,
                    on);
  }

  std::unique_ptr<Factorisation<T, Where>> factors;
  Array<T, Where> reordered;
  passes::Runner<Where> runner;
  HomeDevice<Where> home{};
};

template <Scalar T, class Where>
Operator<T, Where> preconditioner_from(std::unique_ptr<Factorisation<T, Where>> factors,
                                       std::int64_t rows, std::int64_t entries, u64 pattern_hash,
                                       Where where) {
  const auto held = std::make_shared<HeldFactors<T, Where>>(std::move(factors), rows, where);
  Operator<T, Where> op{rows, where};
  op.apply = OwnLaunches<T, Where>{
      [held](SpanOn<const T, Where> x, SpanOn<T, Where> y, Where on) { held->apply(x, y, on); }};
  op.capturable = true;
  op.update = [held, entries](SpanOn<const T, Where> values) {
    require_length("values", values.size(), entries);
    const auto scope = held->home.enter();
    held->factors->update(values);
  };
  op.pattern_hash = pattern_hash;
  synchronize(where);
  return op;
}

#define TAMIS_INSTANTIATE(T)                                                              \
  template Operator<T, Side> preconditioner_from(std::unique_ptr<Factorisation<T, Side>>, \
                                                 std::int64_t, std::int64_t, u64, Side);
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail
