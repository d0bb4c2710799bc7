#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <optional>

#include "kernels/backend/algorithms.hpp"
#include "kernels/spmv/plan/slices/several_vectors.hpp"
#include "kernels/vector/scale.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/instantiate.hpp"
#include "src/spmv/gpu/gpu_matrix.hpp"
#include "src/spmv/gpu/plan_internals.hpp"
#include "tamis/spmv_gpu.hpp"

namespace tamis {
namespace {

using namespace detail;

void require_32_bit_shape(std::int64_t rows, std::int64_t cols) {
  if (std::max(rows, cols) > std::numeric_limits<std::int32_t>::max()) {
    throw ArgumentError(fmt::format(
        "the matrix is {} x {}; a GPU plan takes fewer than 2^31 rows and columns", rows, cols));
  }
}

template <class T>
auto vectors_of(MultiVectorView<T, Gpu> view) {
  constexpr std::int64_t limit = std::numeric_limits<std::int32_t>::max() / sizeof(T);
  const std::int64_t stride = view.length > 1 ? view.element_stride() : 1;
  if (std::max(stride, view.vectors) > limit) {
    throw ArgumentError(fmt::format(
        "a GPU plan takes at most {} vectors, and a row-major leading dimension of as many",
        limit));
  }
  auto* data = device_pointer(view.elements.data());
  return Vectors<std::remove_pointer_t<decltype(data)>>{
      data, static_cast<u32>(view.length), static_cast<u32>(view.vectors), static_cast<u64>(stride),
      static_cast<u64>(view.vector_stride())};
}

/// The launches of one call, on a workspace that it has to itself.
template <class V>
struct Call {
  const GpuMatrix<V>& matrix;
  WorkspaceState& workspace;

  Stream stream() const { return workspace.of_products; }
  Scratch<V> scratch() const {
    return {values(workspace.strip_sums), values(workspace.piece_sums), workspace.arrivals.data(),
            values(workspace.dot_parts)};
  }

  void multiply(Product<V> product) const {
    Scratch<V> own = scratch();
    if (const auto& scaling = matrix.column_factors; !scaling.factors.empty()) {
      product.x = scaling.apply(product.x, values(workspace.copy_of_x), stream());
    }
    matrix.for_each_region([&](const Region<V>& region) {
      detail::multiply(region, product, own, stream());
      own.dot_parts += region.dot_parts();
    });
  }

  void multiply(V alpha, Vectors<const V> x, V beta, Vectors<V> y) const {
    const auto room = static_cast<u32>(workspace.copy_of_x.size() / sizeof(V) / x.length);
    for (u32 first = 0; first < x.count;) {
      Vectors<const V> pass = x.part(first, x.count - first);
      if (x.vector_stride != 1 && room > 1 && pass.count > 1) {
        // A count that one pass takes whole, once it is row-major.
        pass.count = std::min(pass.count, room);
        pass.count = SeveralVectors<V>::next_pass({nullptr, 0, pass.count, 0, 1});
        pass = SeveralVectors<V>::interleave(pass, values(workspace.copy_of_x), stream());
      } else {
        pass.count = x.vector_stride == 1
                         ? SeveralVectors<V>::next_pass(
                               pass, in_every_region(SeveralVectors<V>::has_short_slices))
                         : 1;
      }
      multiply_pass(alpha, pass, beta, y.part(first, pass.count));
      first += pass.count;
    }
  }

  void finish_dot(V* dot, bool early) const {
    detail::finish_dot(scratch(), workspace.dot_parts.size() / sizeof(V), dot, early, stream());
  }

 private:
  bool in_every_region(const auto& holds) const {
    bool all = true;
    matrix.for_each_region([&](const Region<V>& region) { all = all && holds(region); });
    return all;
  }

  void multiply_pass(V alpha, Vectors<const V> x, V beta, Vectors<V> y) const {
    const auto product_from = [&](u32 v, u32 abreast_bits) {
      return Product<V>{{x.vector(v), static_cast<u32>(x.element_stride * sizeof(V))},
                        {alpha, beta, y.vector(v)},
                        nullptr,
                        static_cast<u32>(y.element_stride),
                        {abreast_bits, y.vector_stride}};
    };
    const auto takes_all = [&](const Region<V>& region) {
      return SeveralVectors<V>::takes(region, x.count);
    };
    // Kernels for one vector need a scaled copy of it, and there is room for only one.
    const auto& factors = matrix.column_factors.factors;
    if (!factors.empty() && !in_every_region(takes_all)) {
      for (u32 v = 0; v < x.count; ++v) multiply(product_from(v, 0));
      return;
    }
    matrix.for_each_region([&](const Region<V>& region) {
      if (takes_all(region)) {
        return SeveralVectors<V>::multiply(region, factors.data(), alpha, x, beta, y, scratch(),
                                           stream());
      }
      const bool abreast = region.takes_vectors_abreast() && x.element_stride > 1;
      for (u32 v = 0, bits = 0; v < x.count; v += 1U << bits) {
        if (abreast) bits = std::bit_width(x.count - v) - 1;
        detail::multiply(region, product_from(v, bits), scratch(), stream());
      }
    });
  }

  static V* values(DeviceBuffer<std::byte>& bytes) { return reinterpret_cast<V*>(bytes.data()); }
};

}  // namespace

template <Scalar T>
struct SpmvPlan<T, Gpu>::State {
  using V = DeviceScalar<T>;

  PlanOptions options;
  Stream stream;
  int device = current_device();
  GpuMatrix<V> matrix{};
  bool dot_starts_early = false;
  std::shared_ptr<PlanReaders> readers = std::make_shared<PlanReaders>(stream);
  std::optional<SpmvWorkspace> workspace{};

  ~State() { readers->close(); }

  /// Holds the device and a workspace for `work(call)`. A build without CUDA can make no plan, so
  /// it leaves the work out, and with it all need of device code.
  void run(SpmvWorkspace& on, [[maybe_unused]] const auto& work) const {
    WorkspaceState* scratch = on.state_.get();
    if (scratch == nullptr || scratch->readers != readers) {
      throw ArgumentError("the workspace doesn't belong to this plan");
    }
    const DeviceScope scope(device);
    const std::scoped_lock lock(scratch->enqueueing);
    if constexpr (TAMIS_HAS_CUDA != 0) work(Call<V>{matrix, *scratch});
  }
};

template <Scalar T>
template <Index I>
SpmvPlan<T, Gpu>::SpmvPlan(DeviceCsrView<T, I> matrix, Gpu gpu, PlanOptions options)
    : PlanFacts(matrix.rows, matrix.cols, options.operation, gpu) {
  using V = DeviceScalar<T>;
  require_plan_options(options);
  require_32_bit_shape(matrix.rows, matrix.cols);
  validate(matrix, gpu);

  state_.reset(new State{options, gpu.stream});
  State& plan = *state_;
  if constexpr (TAMIS_HAS_CUDA != 0) {
    const CallerPattern<I> caller{matrix.cols, matrix.row_offsets, matrix.columns, gpu};
    if (matrix.nnz() > 0)
      plan.matrix = GpuMatrix<V>::pack(caller, device_pointer(matrix.values.data()), options);
    plan.dot_starts_early = prepare_dot<V>();
    SeveralVectors<V>::prepare();
  }
  report_ = std::move(plan.matrix.report);
  report_.entries = matrix.nnz();
  if (options.changing_values) report_.pattern_hash = hash_pattern(matrix, gpu);
  report_.bytes += plan.workspace.emplace(make_workspace(gpu.stream)).state_->bytes();
  gpu.stream.synchronize();
}

template <Scalar T>
SpmvWorkspace SpmvPlan<T, Gpu>::make_workspace(Stream stream) const {
  const State& plan = *state_;
  std::size_t strip_sums = 0;
  std::size_t pieces = 0;
  std::size_t dot_parts = 0;
  plan.matrix.for_each_region([&](const Arrangement& region) {
    strip_sums = std::max(strip_sums, region.strip_sums());
    pieces = std::max(pieces, region.pieces());
    dot_parts += region.dot_parts();
  });
  pieces = std::max(pieces, ceil_div(dot_parts, dot_parts_a_piece));
  constexpr std::size_t most_vectors = SeveralVectors<DeviceScalar<T>>::most;
  const auto vectors = std::min<std::size_t>(plan.options.vectors, most_vectors);

  const DeviceScope scope(plan.device);
  const Gpu gpu{stream, where_.allocator};
  auto scratch = std::make_unique<WorkspaceState>(plan.readers, stream);
  scratch->strip_sums = {strip_sums * sizeof(T), gpu};
  scratch->piece_sums = {
      pieces * SeveralVectors<DeviceScalar<T>>::most_for_short_slices * sizeof(T), gpu};
  scratch->arrivals = zeroed<u32>(pieces, gpu);
  scratch->dot_parts = zeroed<std::byte>(dot_parts * sizeof(T), gpu);
  if (vectors > 1 || !plan.matrix.column_factors.factors.empty())
    scratch->copy_of_x = {cols_ * vectors * sizeof(T), gpu};
  return SpmvWorkspace(std::move(scratch));
}

template <Scalar T>
void SpmvPlan<T, Gpu>::apply(T alpha, DeviceSpan<const T> x, T beta, DeviceSpan<T> y,
                             SpmvWorkspace& workspace) const {
  require_product_operands(rows(), cols(), x, y);
  state_->run(workspace, [&](const auto& call) {
    if (alpha == T{} || report_.entries == 0) return detail::scale(beta, y, Gpu{call.stream()});
    call.multiply({{device_pointer(x.data())}, device_output(alpha, beta, y.data())});
  });
}

template <Scalar T>
void SpmvPlan<T, Gpu>::apply(T alpha, MultiVectorView<const T, Gpu> x, T beta,
                             MultiVectorView<T, Gpu> y, SpmvWorkspace& workspace) const {
  require_product_operands(rows(), cols(), x, y);
  state_->run(workspace, [&](const auto& call) {
    if (alpha == T{} || report_.entries == 0) {
      return SeveralVectors<DeviceScalar<T>>::scale(device_value(beta), vectors_of(y),
                                                    call.stream());
    }
    call.multiply(device_value(alpha), vectors_of(x), device_value(beta), vectors_of(y));
  });
}

template <Scalar T>
void SpmvPlan<T, Gpu>::apply_dot(DeviceSpan<const T> x, DeviceSpan<T> y, DeviceSpan<const T> w,
                                 DeviceSpan<T> dot, SpmvWorkspace& workspace) const {
  require_dot_operands(rows(), cols(), x, y, w, dot);
  state_->run(workspace, [&](const auto& call) {
    if (report_.entries == 0) {
      detail::scale(T{}, y, Gpu{call.stream()});
      return detail::scale(T{}, dot, Gpu{call.stream()});
    }
    call.multiply(
        {{device_pointer(x.data())}, device_output(T{1}, T{}, y.data()), device_pointer(w.data())});
    call.finish_dot(device_pointer(dot.data()), state_->dot_starts_early);
  });
}

template <Scalar T>
void SpmvPlan<T, Gpu>::update_values(DeviceSpan<const T> values) {
  require_new_values(state_->options, report_.entries, values.size());
  state_->run(own_workspace(), [&](const auto&) {
    state_->matrix.update_values(device_pointer(values.data()), where_);
  });
}

template <Scalar T>
void SpmvPlan<T, Gpu>::values(DeviceSpan<T> out) const {
  require_new_values(state_->options, report_.entries, out.size());
  state_->run(own_workspace(), [&](const auto&) {
    state_->matrix.recover_values(device_pointer(out.data()), where_);
  });
}

template <Scalar T>
void SpmvPlan<T, Gpu>::diagonal(DeviceSpan<T> out) const {
  require_length("the diagonal", out.size(), std::min(rows(), cols()));
  state_->run(own_workspace(), [&](const auto& call) {
    if (report_.entries == 0) return fill_zero(out, call.stream());
    state_->matrix.write_diagonal({device_pointer(out.data()), out.size()}, call.scratch(),
                                  call.stream());
  });
}

template <Scalar T>
SpmvWorkspace& SpmvPlan<T, Gpu>::own_workspace() const {
  return *state_->workspace;  // NOLINT(bugprone-unchecked-optional-access): set when made
}

template <Scalar T>
const RegionOf<T>* PlanInternals::sole_slices(const SpmvPlan<T, Gpu>& plan) {
  const auto& [runs, column_factors, report, conjugated] = plan.state_->matrix;
  if (runs.size() != 1 || runs[0].regions.size() != 1 || !column_factors.factors.empty())
    return nullptr;
  const auto& region = runs[0].regions[0];
  const bool is_whole = region.diagonal == nullptr && region.values.coding != ValueCoding::by_row;
  return is_whole && std::holds_alternative<SliceLayout>(region.layout) ? &region : nullptr;
}

SpmvWorkspace::SpmvWorkspace(std::unique_ptr<detail::WorkspaceState> state)
    : state_(state.release()) {}

#define TAMIS_INSTANTIATE(T)                                                             \
  template class SpmvPlan<T, Gpu>;                                                       \
  template const RegionOf<T>* PlanInternals::sole_slices(const SpmvPlan<T, Gpu>&);       \
  template SpmvPlan<T, Gpu>::SpmvPlan(DeviceCsrView<T, std::int32_t>, Gpu, PlanOptions); \
  template SpmvPlan<T, Gpu>::SpmvPlan(DeviceCsrView<T, std::int64_t>, Gpu, PlanOptions);
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)

}  // namespace tamis
