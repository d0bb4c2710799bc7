#include "kernels/preconditioners/multigrid/input.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "kernels/sparse/product/product.hpp"
#include "kernels/sparse/reduce_rows.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/hash.hpp"
#include "src/runtime/instantiate.hpp"

namespace tamis::detail::amg {

/// The most that any of a sample of the entries differs from its mirror image, beside the diagonal.
/// A few that differ more may be missed, and then do little harm.
template <class V, class Where>
double sampled_asymmetry(BlockCsr<const V, u32, Single> a, Where where) {
  constexpr u32 most_samples = 1 << 14;
  const u32 samples = std::min(a.pattern.entries, most_samples);
  return transform_reduce(samples, where, 0.0, Largest{}, [=] TAMIS_LAMBDA(u32 k) {
    const u32 entry = samples < most_samples ? k : hash(k) % a.pattern.entries;
    const u32 i = a.pattern.row_of(entry);
    const u32 j = a.pattern.columns[entry];
    const double size = std::sqrt(magnitude(widen(value_at(a, i, i)))) *
                        std::sqrt(magnitude(widen(value_at(a, j, j))));
    const double gap = magnitude(widen(a.values[entry] - conjugate(value_at(a, j, i))));
    return gap > 0 ? gap / size : 0;
  });
}

/// Whether `size` rows from `first` are a node of a system of equations. They must meet the same
/// nodes, and one must nearly annihilate a constant in its own unknown alone, which no scalar
/// problem's row does.
template <class V>
TAMIS_HOST_DEVICE bool looks_like_node(BlockCsr<const V, u32, Single> a, u32 first, u32 size) {
  constexpr u32 longest = 1024;
  u64 first_neighbours = 0;
  bool annihilates = false;
  for (u32 row = first; row < first + size; ++row) {
    if (a.pattern.length(row) > longest) return false;
    u64 neighbours = 0;
    Wide<V> sum{};
    double diagonal = 0;
    for (u32 entry = a.pattern.offsets[row], last = ~u32{0}; entry < a.pattern.offsets[row + 1];
         ++entry) {
      const u32 column = a.pattern.columns[entry];
      if (column / size != last) neighbours += hash(last = column / size);
      if (column % size == row - first) sum += widen(a.values[entry]);
      if (column == row) diagonal = magnitude(widen(a.values[entry]));
    }
    if (row == first) first_neighbours = neighbours;
    if (neighbours != first_neighbours) return false;
    annihilates = annihilates || magnitude(sum) < 0.1 * diagonal;
  }
  return annihilates;
}

/// The largest size for which half of a sample look like nodes.
template <class V, class Where>
u32 find_block_size(BlockCsr<const V, u32, Single> a, Where where) {
  constexpr u32 samples = 255;  // so that each size's votes fit a byte
  const u64 votes = transform_reduce(
      samples * max_multigrid_block, where, u64{0}, Sum{}, [=] TAMIS_LAMBDA(u32 k) -> u64 {
        const u32 size = k / samples + 1;
        if (size == 1 || a.rows() == 0 || a.rows() % size != 0) return 0;
        const u32 first = hash(k) % (a.rows() / size) * size;
        return looks_like_node(a, first, size) ? u64{1} << 8 * (size - 1) : 0;
      });
  u32 size = max_multigrid_block;
  while (size > 1 && (votes >> 8 * (size - 1) & 255) <= samples / 2) --size;
  return size;
}

/// The size that the options set or imply, or 0.
template <Scalar T>
u32 checked_block_size(const MultigridOptions<T>& options, std::int64_t rows) {
  const auto& [coordinates, near_null, stated] = options;
  const auto refuse = [](const std::string& why) { throw ArgumentError("multigrid " + why); };
  const std::string most = std::to_string(max_multigrid_block);
  std::int64_t size = stated;
  if (near_null.vectors != 0) {
    if (coordinates.vectors != 0) refuse("takes coordinates or near-null vectors, not both");
    if (near_null.vectors > max_multigrid_block)
      refuse("takes up to " + most + " near-null vectors");
    require_vectors("near_null", MultiVectorShape(near_null), rows);
  }
  if (coordinates.vectors != 0) {
    if (coordinates.vectors > 3) refuse("takes coordinates with a vector for each of up to 3 axes");
    if (size == 0 && coordinates.length > 0) size = rows / coordinates.length;
    if (size * coordinates.length != rows) {
      refuse("can't share " + std::to_string(rows) + " rows among the " +
             std::to_string(coordinates.length) + " nodes that have coordinates");
    }
    require_vectors("coordinates", MultiVectorShape(coordinates), coordinates.length);
  }
  if (size < 0 || size > max_multigrid_block || (size > 0 && rows % size != 0)) {
    refuse("needs a block size from 1 to " + most + " that divides " + std::to_string(rows) +
           " rows, not " + std::to_string(size));
  }
  return static_cast<u32>(size);
}

/// Which nodes meet: a product that merges each node's rows, with columns counted in nodes.
template <class Where>
OwnedPattern<u32, Where> node_pattern(CsrPattern<u32> a, u32 block, Where where) {
  const u32 nodes = a.rows / block;
  const auto offsets =
      tabulate<u32>(nodes + 1, where, [=] TAMIS_LAMBDA(u32 i) { return i * block; });
  const auto rows = tabulate<u32>(a.rows, where, [] TAMIS_LAMBDA(u32 i) { return i; });
  const auto columns =
      tabulate<u32>(a.entries, where, [=] TAMIS_LAMBDA(u32 i) { return a.columns[i] / block; });
  return product_pattern<u32>({nodes, a.rows, a.rows, offsets.data(), rows.data()},
                              {a.rows, nodes, a.entries, a.offsets, columns.data()}, where);
}

template <class Where>
Array<u32, Where> places_in_blocks(CsrPattern<u32> a, CsrPattern<u32> nodes, u32 block,
                                   Where where) {
  Array<u32, Where> places(a.entries, where);
  u32* place = places.data();
  for_each_block_row(a, Single{}, where, [=] TAMIS_LAMBDA(u32 row, u32, u32 entry) {
    const u32 node = row / block;
    const u32 first = nodes.offsets[node];
    const u32 among = nodes.find(node, a.columns[entry] / block) - first;
    place[entry] = (first * block + row % block * nodes.length(node) + among) * block +
                   a.columns[entry] % block;
  });
  return places;
}

template <class V, class Where>
void widen_into(Wide<V>* wide, const u32* places, const V* values, std::size_t count, Where where) {
  for_each(count, where, [=] TAMIS_LAMBDA(std::size_t i) {
    wide[places != nullptr ? places[i] : i] = widen(values[i]);
  });
}

template <Scalar T, class Where>
Input<T, Where>::Input(OwnedPattern<u32, Where> pattern, Where where)
    : canonical_(std::move(pattern), where),
      entries_(canonical_.pattern.columns.size()),
      size_(entries_) {}

template <Scalar T, class Where>
MatrixFacts Input<T, Where>::examine(const V* values, const MultigridOptions<T>& options,
                                     Level<W, Where>& finest, Where where) {
  OwnedPattern<u32, Where> own = std::move(canonical_.pattern);
  Array<V, Where> sums(canonical_.scratch_size(), where);
  const BlockCsr<const V, u32, Single> a{own.view(), canonical_.values(values, sums.data(), where)};
  const double asymmetry = sampled_asymmetry(a, where);
  // A float matrix's rows cancel no better than float; a double one's, as far as P's rounding lets.
  const MatrixFacts facts{asymmetry <= 1e-5, asymmetry <= 1e-14, std::max(epsilon<V>, 1e-13)};
  const u32 stated = checked_block_size(options, a.rows());
  finest.block = stated != 0 ? stated : find_block_size(a, where);
  if (finest.block == 1) {
    finest.a = std::move(own);
    return facts;
  }
  finest.a = node_pattern(a.pattern, finest.block, where);
  size_ = finest.as_a(values).size();
  if (size_ > max_index<std::int32_t>) {
    throw ArgumentError("multigrid's blocks would hold " + std::to_string(size_) +
                        " values, but must hold fewer than 2^31");
  }
  if (size_ > entries_) places_ = places_in_blocks(a.pattern, finest.a.view(), finest.block, where);
  return facts;
}

template <Scalar T, class Where>
auto Input<T, Where>::values(const V* given, Array<W, Where>& copy, Where where) -> const W* {
  if constexpr (std::is_same_v<V, W>) {
    if (canonical_.scratch_size() == 0 && places_.empty()) return given;
  }
  Array<V, Where> sums(canonical_.scratch_size(), where);
  copy = {size_, where};
  if (!places_.empty()) clear(copy.data(), size_, where);
  widen_into(copy.data(), places_.data(), canonical_.values(given, sums.data(), where), entries_,
             where);
  return copy.data();
}

/// A copy of the caller's vectors, on the side that reads them.
template <class V, class Where>
struct CopiedVectors {
  struct View {
    const V* elements;
    std::size_t element_stride;
    std::size_t vector_stride;

    TAMIS_HOST_DEVICE V operator()(std::size_t i, u32 vector) const {
      return elements[i * element_stride + vector * vector_stride];
    }
  };

  template <class T>
  CopiedVectors(MultiVectorView<const T, Cpu> given, Where where)
      : copy(given.elements.size(), where),
        view{copy.data(), static_cast<std::size_t>(given.element_stride()),
             static_cast<std::size_t>(given.vector_stride())} {
    copy_elements(device_pointer(given.elements.data()), copy.size(), copy.data(), where);
  }

  Array<V, Where> copy;
  View view;
};

/// Unknown r of a node at `x`, in a rigid motion: a translation, or a rotation about the first
/// node. After its displacements, a node may have its rotations as unknowns.
template <class Coordinates>
TAMIS_HOST_DEVICE double rigid_motion(Coordinates x, u32 axes, u32 node, u32 r, u32 motion) {
  if (motion < axes || r >= axes) return r == motion ? 1 : 0;
  const u32 about = axes == 2 ? 2 : motion - axes;
  if (r == about) return 0;
  const u32 arm = 3 - about - r;
  return (r == (about + 1) % 3 ? -1 : 1) * (x(node, arm) - x(0, arm));
}

template <Scalar T, class Where>
NearNull<Wide<DeviceScalar<T>>, Where> near_null_of(const MultigridOptions<T>& options, u32 rows,
                                                    u32 block, Where where) {
  using W = Wide<DeviceScalar<T>>;
  const auto given = static_cast<u32>(options.near_null.vectors);
  auto axes = static_cast<u32>(options.coordinates.vectors);
  const u32 motions = axes * (axes + 1) / 2;
  if (axes < 2 || (block != axes && block != motions)) axes = 0;
  if (given == 0 && block == 1) return {};

  const u32 vectors = given > 0 ? given : axes > 0 ? motions : block;
  const CopiedVectors<DeviceScalar<T>, Where> near_null(options.near_null, where);
  const CopiedVectors<double, Where> coordinates(options.coordinates, where);
  const auto b = near_null.view;
  const auto x = coordinates.view;
  auto values = tabulate<W>(std::size_t{rows} * vectors, where, [=] TAMIS_LAMBDA(std::size_t i) {
    const auto row = static_cast<u32>(i / vectors);
    const auto vector = static_cast<u32>(i % vectors);
    if (given > 0) return widen(b(row, vector));
    return as<W>(rigid_motion(x, axes, row / block, row % block, vector));
  });
  const W* value = values.data();
  const std::size_t unsound = find_first(
      values.size(), where, [=] TAMIS_LAMBDA(std::size_t i) { return !is_finite(value[i]); });
  if (unsound < values.size()) {
    throw ArgumentError(std::string("multigrid met Inf or NaN in the ") +
                        (given > 0 ? "near-null vectors" : "coordinates"));
  }
  return {std::move(values), vectors, axes > 0 ? axes : std::min(vectors, block)};
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TAMIS_INSTANTIATE(T)                                                                   \
  template class Input<T, Side>;                                                               \
  template NearNull<Wide<DeviceScalar<T>>, Side> near_null_of(const MultigridOptions<T>&, u32, \
                                                              u32, Side);
// NOLINTEND(bugprone-macro-parentheses)
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE

}  // namespace tamis::detail::amg
