#include "tamis/vector_ops.hpp"

#include <mutex>

#include "kernels/backend/run_pass.hpp"
#include "kernels/vector/passes.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/current_device.hpp"
#include "src/runtime/instantiate.hpp"
#include "src/runtime/stream_mutex.hpp"

namespace tamis {
namespace {

using namespace detail;
using namespace detail::passes;

template <class One, class Out>
auto* element_of(One one, Out output) {
  if (!one.empty()) require_length("a coefficient", one.size(), 1);
  require_apart("a coefficient", one, output);
  return one.empty() ? nullptr : device_pointer(one.data());
}

template <Scalar T, class Where>
Ratio<DeviceScalar<T>> ratio_of(const Coefficient<T, Where>& coefficient, SpanOn<T, Where> output) {
  const auto stored = [&](const StoredScalar<T, Where>& scalar) -> Stored<DeviceScalar<T>> {
    return {element_of(scalar.values(), output), element_of(scalar.reals(), output)};
  };
  return {device_value(coefficient.factor), stored(coefficient.numerator),
          stored(coefficient.denominator)};
}

}  // namespace

template <Scalar T, class Where>
struct VectorOps<T, Where>::State {
  Where where;
  Runner<Where> runner{where};
  Array<T, Where> result{1, where};
  std::mutex result_in_use{};
  HomeDevice<Where> home{};
  std::thread::id maker = std::this_thread::get_id();

  template <class P>
  void run(const P& pass, std::size_t size) const {
    const auto scope = home.enter();
    runner.run(pass, size, where);
  }

  void require_sum_operands(In x, auto sum) const {
    require_length("result", sum.size(), 1);
    require_apart("x", x, sum);
    if constexpr (std::is_same_v<Where, Gpu>) require_same_stream(where.stream, maker);
  }

  /// What `compute` leaves in the one element that it is given.
  template <class Number>
  Number fetch(auto compute) {
    if constexpr (is_gpu<Where>) {
      const std::scoped_lock lock(result_in_use);
      const auto scope = home.enter();
      compute({reinterpret_cast<Number*>(result.data()), 1});
      return read_back(reinterpret_cast<Number*>(result.data()), where);
    } else {
      Number number{};
      compute({&number, 1});
      return number;
    }
  }
};

template <Scalar T, class Where>
VectorOps<T, Where>::VectorOps(Where where) : state_(new State{where}) {}

template <Scalar T, class Where>
void VectorOps<T, Where>::axpby(Coefficient<T, Where> a, In x, Coefficient<T, Where> b,
                                Out y) const {
  require_elementwise("x", x, y);
  const Axpby<DeviceScalar<T>> pass{
      {}, ratio_of(a, y), device_pointer(x.data()), ratio_of(b, y), device_pointer(y.data())};
  state_->run(pass, y.size());
}

template <Scalar T, class Where>
void VectorOps<T, Where>::multiply_elements(In x, In y, Out out) const {
  require_elementwise("x", x, out);
  require_elementwise("y", y, out);
  const MultiplyElements<DeviceScalar<T>> pass{
      {}, device_pointer(x.data()), device_pointer(y.data()), device_pointer(out.data())};
  state_->run(pass, out.size());
}

template <Scalar T, class Where>
void VectorOps<T, Where>::dot(In x, In y, Out result) const {
  require_length("y", y.size(), std::ssize(x));
  require_apart("y", y, result);
  state_->require_sum_operands(x, result);
  const Dot<DeviceScalar<T>> pass{
      {}, device_pointer(x.data()), device_pointer(y.data()), device_pointer(result.data())};
  state_->run(pass, x.size());
}

template <Scalar T, class Where>
T VectorOps<T, Where>::dot(In x, In y) const {
  return state_->template fetch<T>([&](Out result) { dot(x, y, result); });
}

template <Scalar T, class Where>
void VectorOps<T, Where>::norm(In x, SpanOn<Real, Where> result, Norm kind) const {
  using V = DeviceScalar<T>;
  state_->require_sum_operands(x, result);
  const V* elements = device_pointer(x.data());
  if (kind == Norm::two) {
    state_->run(TwoNorm<V>{{}, elements, result.data()}, x.size());
  } else {
    state_->run(Magnitudes<V>{{}, elements, kind == Norm::max, result.data()}, x.size());
  }
}

template <Scalar T, class Where>
RealOf<T> VectorOps<T, Where>::norm(In x, Norm kind) const {
  return state_->template fetch<Real>([&](SpanOn<Real, Where> result) { norm(x, result, kind); });
}

#define TAMIS_INSTANTIATE(T) template class VectorOps<T, Side>;
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis
