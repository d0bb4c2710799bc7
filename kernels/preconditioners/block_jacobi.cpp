// Block Jacobi: the inverses of the dense blocks on the diagonal. A thread inverts a block.
#include "kernels/preconditioners/block_jacobi.hpp"

#include <memory>
#include <string>

#include "kernels/backend/run_pass.hpp"
#include "kernels/preconditioners/dense_inverse.hpp"
#include "kernels/sparse/entries.hpp"
#include "kernels/sparse/gather_sum.hpp"
#include "kernels/vector/vector_space.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/current_device.hpp"
#include "src/runtime/instantiate.hpp"

namespace tamis {
namespace detail {

static_assert(max_jacobi_block <= max_inverted_rows);

/// Dense blocks lie one after another, each by rows. The last may be smaller.
struct DiagonalBlocks {
  std::int64_t rows;
  int block_rows;

  TAMIS_HOST_DEVICE std::int64_t first_of(std::int64_t row) const { return row - row % block_rows; }
  TAMIS_HOST_DEVICE int size_at(std::int64_t first) const {
    return rows - first < block_rows ? static_cast<int>(rows - first) : block_rows;
  }
  /// Past all slots, for an entry outside the blocks.
  TAMIS_HOST_DEVICE u64 slot(std::int64_t row, std::int64_t column) const {
    const std::int64_t first = first_of(row);
    if (column < first || column >= first + size_at(first)) return slots();
    return first * block_rows + (row - first) * size_at(first) + column - first;
  }
  TAMIS_HOST_DEVICE u64 slots() const { return rows * block_rows; }
};

/// y = B x, an index a row. Entry k of a row is at `k * rows + row`, so neighbouring threads read
/// neighbouring entries.
template <class V>
struct MultiplyBlocks {
  DiagonalBlocks blocks;
  const V* entries;
  const V* x;
  V* y;

  TAMIS_HOST_DEVICE void operator()(std::int64_t row) const {
    const std::int64_t first = blocks.first_of(row);
    V sum{};
    for (int k = 0; k < blocks.size_at(first); ++k)
      sum += entries[k * blocks.rows + row] * x[first + k];
    y[row] = sum;
  }
};

/// Which of a matrix's entries go to which slot.
template <class U, class Where>
KeyedSums<U, Where> find_blocks(CsrPattern<U> pattern, std::int64_t first_row,
                                DiagonalBlocks blocks, Where where) {
  const auto rows = rows_of_entries(pattern, where);
  const U* row_of = rows.data();
  const auto inside = select_indices(pattern.entries, where, [=] TAMIS_LAMBDA(U entry) {
    return blocks.slot(row_of[entry], pattern.columns[entry] - first_row) < blocks.slots();
  });
  const U* source = inside.data();
  auto slots = tabulate<u64>(inside.size(), where, [=] TAMIS_LAMBDA(std::size_t i) {
    return blocks.slot(row_of[source[i]], pattern.columns[source[i]] - first_row);
  });
  return sum_by_key<U>(std::move(slots), bits_below(blocks.slots()), source, where);
}

/// Returns the first row of the first singular block, or the number of rows. Only in that case is
/// `inverses` written.
template <class V, class Where>
std::int64_t invert_blocks(DiagonalBlocks blocks, const V* dense, V* inverses, Where where) {
  auto wide =
      tabulate<Wide<V>>(blocks.slots(), where, [=] TAMIS_LAMBDA(u64 i) { return widen(dense[i]); });
  Wide<V>* work = wide.data();
  const std::int64_t count = ceil_div(blocks.rows, blocks.block_rows);
  const std::int64_t singular = find_first(count, where, [=] TAMIS_LAMBDA(std::int64_t block) {
    const std::int64_t first = block * blocks.block_rows;
    const u64 at = blocks.slot(first, first);
    const int size = blocks.size_at(first);
    return !invert_in_place(work + at, size) || !is_sound_inverse(dense + at, work + at, size);
  });
  if (singular < count) return singular * blocks.block_rows;
  for_each(blocks.rows, where, [=] TAMIS_LAMBDA(std::int64_t row) {
    const std::int64_t first = blocks.first_of(row);
    const Wide<V>* entries = work + blocks.slot(row, first);
    for (int k = 0; k < blocks.size_at(first); ++k)
      inverses[k * blocks.rows + row] = as<V>(entries[k]);
  });
  synchronize(where);
  return blocks.rows;
}

template <Scalar T, class U, class Where>
struct BlockJacobi {
  using V = DeviceScalar<T>;

  DiagonalBlocks blocks;
  std::int64_t first_row;
  std::int64_t entries;
  Where where;
  KeyedSums<U, Where> map;
  Array<V, Where> inverses{blocks.slots(), where};
  passes::Runner<Where> runner{where};
  HomeDevice<Where> home{};

  void update(SpanOn<const T, Where> values) {
    require_length("values", values.size(), entries);
    const auto scope = home.enter();
    Array<V, Where> stored(map.keys.size(), where);
    map.sums.template apply<V>({device_pointer(values.data())}, stored.data(), where);
    auto dense = zeroed<V>(blocks.slots(), where);
    const u64* slot = map.keys.data();
    const V* from = stored.data();
    V* to = dense.data();
    for_each(stored.size(), where, [=] TAMIS_LAMBDA(std::size_t i) { to[slot[i]] = from[i]; });
    const std::int64_t singular = invert_blocks(blocks, to, inverses.data(), where);
    if (singular == blocks.rows) return;
    if (blocks.size_at(singular) == 1) {
      throw ArgumentError("Jacobi can't divide by the diagonal in row " +
                          std::to_string(first_row + singular) + " (counting from 0)");
    }
    throw ArgumentError("block Jacobi can't invert the block of rows " +
                        std::to_string(first_row + singular) + " to " +
                        std::to_string(first_row + singular + blocks.size_at(singular) - 1) +
                        " (counting from 0)");
  }

  void apply(SpanOn<const T, Where> x, SpanOn<T, Where> y, Where on) const {
    require_product_operands(blocks.rows, blocks.rows, x, y);
    const auto scope = home.enter();
    runner.run_task(MultiplyBlocks<V>{blocks, inverses.data(), device_pointer(x.data()),
                                      device_pointer(y.data())},
                    blocks.rows, on);
  }
};

template <Scalar T, Index I, class Where>
Operator<T, Where> block_jacobi_from(std::int64_t first_row, CsrView<T, I, Where> own,
                                     int block_rows, Where where) {
  if (block_rows < 1 || block_rows > max_jacobi_block) {
    throw ArgumentError("a Jacobi block has 1 to " + std::to_string(max_jacobi_block) +
                        " rows, not " + std::to_string(block_rows));
  }
  using Held = BlockJacobi<T, Unsigned<I>, Where>;
  const DiagonalBlocks blocks{own.rows, block_rows};
  const std::shared_ptr<Held> held(new Held{
      blocks, first_row, own.nnz(), where, find_blocks(pattern_of(own), first_row, blocks, where)});
  held->update(own.values);
  Operator<T, Where> op{own.rows, where};
  op.apply = OwnLaunches<T, Where>{
      [held](SpanOn<const T, Where> x, SpanOn<T, Where> y, Where on) { held->apply(x, y, on); },
      {},
      block_rows == 1 ? held->inverses.data() : nullptr};
  op.capturable = true;
  op.update = [held](SpanOn<const T, Where> values) { held->update(values); };
  op.pattern_hash = hash_pattern(own, where);
  return op;
}

template <Scalar T, Index I, class Where>
Operator<T, Where> make_block_jacobi(CsrView<T, I, Where> matrix, int block_rows, Where where) {
  validate(matrix, where);
  require_square(matrix.rows, matrix.cols);
  return block_jacobi_from(0, matrix, block_rows, where);
}

#define TAMIS_INSTANTIATE(T, I)                                                               \
  template Operator<T, Side> block_jacobi_from(std::int64_t, CsrView<T, I, Side>, int, Side); \
  template Operator<T, Side> make_block_jacobi(CsrView<T, I, Side>, int, Side);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace detail
}  // namespace tamis
