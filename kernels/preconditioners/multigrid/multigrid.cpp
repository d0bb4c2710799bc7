// Algebraic multigrid as an Operator: the walk down the levels that set-up and `update` share.
#include "tamis/multigrid.hpp"

#include <memory>
#include <utility>

#include "kernels/backend/loops.hpp"
#include "kernels/preconditioners/multigrid/cycle.hpp"
#include "kernels/preconditioners/multigrid/input.hpp"
#include "kernels/sparse/narrow_pattern.hpp"
#include "kernels/vector/own_launches.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/current_device.hpp"
#include "src/runtime/instantiate.hpp"

namespace tamis::detail {
namespace amg {

template <class W, class Where>
void allocate_vectors(Hierarchy<W, Where>& hierarchy, Where where) {
  for (Level<W, Where>& level : hierarchy.levels) {
    level.b = {level.rows(), where};
    level.x = {level.rows(), where};
  }
  const u32 size = hierarchy.levels.back().rows();
  hierarchy.inverse = {std::size_t{size} * size, where};
  hierarchy.inverse_offsets =
      tabulate<u32>(size + 1, where, [=] TAMIS_LAMBDA(u32 row) { return row * size; });
}

/// Gives every level the values that follow from the finest's. With `near_null` it also makes the
/// levels, as it goes.
template <class W, class Where>
void descend(Hierarchy<W, Where>& hierarchy, const W* values, NearNull<W, Where>* near_null,
             MatrixFacts facts, Where where) {
  auto& levels = hierarchy.levels;
  LevelValues<W, Where> current{{}, find_scaling(levels[0].as_a(values), {}, facts, where)};
  if (near_null != nullptr) hierarchy.scale = {levels[0].rows(), where};
  copy_elements(current.scaling.scale.data(), levels[0].rows(), hierarchy.scale.data(), where);
  for (std::size_t k = 0; levels[k].rows() > most_coarsest_rows; ++k) {
    if (near_null != nullptr) {
      Level<W, Where> next;
      next.a = coarsen(levels[k], k == 0, values, current.scaling, *near_null, facts, where);
      next.block = levels[k].coarse_block;
      levels.push_back(std::move(next));
    }
    current =
        fill_level(levels[k], levels[k + 1], values, std::move(current.scaling), facts, where);
    values = current.values.data();
  }
  if (near_null != nullptr) allocate_vectors(hierarchy, where);
  invert_coarsest(levels.back().as_a(values), current.scaling, facts, hierarchy.inverse.data(),
                  where);
}

template <Scalar T, class Where>
class Preconditioner {
  using V = DeviceScalar<T>;
  using W = Wide<V>;

 public:
  Preconditioner(OwnedPattern<u32, Where> pattern, SpanOn<const T, Where> values,
                 const MultigridOptions<T>& options, Where where)
      : where_(where),
        entries_(std::ssize(values)),
        input_(std::move(pattern), where),
        hierarchy_(where) {
    Level<W, Where>& finest = hierarchy_.levels.emplace_back();
    facts_ = input_.examine(device_pointer(values.data()), options, finest, where);
    auto near_null = near_null_of(options, finest.rows(), finest.block, where);
    vectors_ = static_cast<int>(near_null.vectors);
    take(values, &near_null);
  }

  void update(SpanOn<const T, Where> values) {
    require_length("values", values.size(), entries_);
    const auto scope = home_.enter();
    take(values, nullptr);
  }

  void apply(SpanOn<const T, Where> r, SpanOn<T, Where> z, const std::int64_t* stop, Where on) {
    const u32 rows = hierarchy_.levels[0].rows();
    require_product_operands(rows, rows, r, z);
    const auto scope = home_.enter();
    run_cycle(hierarchy_, device_pointer(r.data()), device_pointer(z.data()), stop, on);
  }

  MultigridReport report() const {
    MultigridReport report;
    double entries = 0;
    for (const Level<W, Where>& level : hierarchy_.levels) {
      if (level.rows() == 0 && !report.levels.empty()) break;
      const std::size_t size = level.template as_a<W>(nullptr).size();
      report.levels.push_back({level.rows(), static_cast<std::int64_t>(size)});
      entries += static_cast<double>(size);
    }
    if (entries > 0) report.operator_complexity = entries / report.levels[0].entries;
    report.block_size = static_cast<int>(hierarchy_.levels[0].block);
    report.near_null_vectors = vectors_;
    report.hermitian = facts_.hermitian;
    report.bytes = input_.bytes() + hierarchy_.bytes();
    return report;
  }

 private:
  void take(SpanOn<const T, Where> values, NearNull<W, Where>* near_null) {
    Array<W, Where> copy;
    descend(hierarchy_, input_.values(device_pointer(values.data()), copy, where_), near_null,
            facts_, where_);
  }

  Where where_;
  HomeDevice<Where> home_;
  std::int64_t entries_;
  Input<T, Where> input_;
  Hierarchy<W, Where> hierarchy_;
  MatrixFacts facts_{};
  int vectors_ = 1;
};

}  // namespace amg

template <Scalar T, Index I, class Where>
Multigrid<T, Where> make_multigrid(CsrView<T, I, Where> matrix, Where where,
                                   const MultigridOptions<T>& options) {
  auto pattern = own_pattern(narrow_pattern("multigrid", matrix, where).pattern, where);
  require_square(matrix.rows, matrix.cols);
  using In = SpanOn<const T, Where>;
  using Out = SpanOn<T, Where>;
  const auto held = std::make_shared<amg::Preconditioner<T, Where>>(std::move(pattern),
                                                                    matrix.values, options, where);
  Multigrid<T, Where> m{{matrix.rows, where}, held->report()};
  m.apply = OwnLaunches<T, Where>{
      {[held](In r, Out z, Where on) { held->apply(r, z, nullptr, on); }},
      [held](In r, Out z, const std::int64_t* stop, Where on) { held->apply(r, z, stop, on); }};
  m.capturable = true;
  m.update = [held](In values) { held->update(values); };
  m.pattern_hash = hash_pattern(matrix, where);
  return m;
}

#define TAMIS_INSTANTIATE(T, I) \
  template Multigrid<T, Side> make_multigrid(CsrView<T, I, Side>, Side, const MultigridOptions<T>&);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail
