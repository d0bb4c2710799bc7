#include "src/spmv/cpu/packed_matrix.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

#include "src/runtime/instantiate.hpp"
#include "src/runtime/threads.hpp"
#include "src/spmv/cpu/tiles.hpp"

namespace tamis::detail::cpu {
namespace {

/// Writes the entries of a row, in column order.
template <Index I>
void write_row(Entry* entries, std::uint32_t row, std::span<const I> columns,
               std::uint32_t first_source) {
  for (std::uint32_t i = 0; i < columns.size(); ++i) {
    entries[i] = {row, static_cast<std::uint32_t>(columns[i]), first_source + i};
  }
  if (std::ranges::is_sorted(columns)) return;
  std::sort(entries, entries + columns.size(), [](const Entry& a, const Entry& b) {
    return std::tie(a.column, a.source) < std::tie(b.column, b.source);
  });
}

template <Index I>
void read_rows(Draft& draft, const Block& block, std::span<const I> offsets,
               std::span<const I> columns) {
  draft.first_row = block.first_row;
  draft.entries.resize(block.entries);
  for (std::uint32_t row = 0, begin = 0; row < draft.rows; ++row) {
    const auto end = static_cast<std::uint32_t>(
        std::min(offsets[block.first_row + row + 1] - block.first_entry, block.entries));
    write_row(draft.entries.data() + begin, row,
              columns.subspan(block.first_entry + begin, end - begin), begin);
    begin = end;
  }
}

/// A tile's sources count from the first entry of the matrix.
template <Index I>
void read_tile(Draft& draft, Block& block, const Tiles& tiles, std::span<const I> offsets,
               std::span<const I> columns) {
  draft.tile_rows = tiles.rows.span().subspan(block.first_row, block.rows);
  for (const std::uint32_t row : draft.tile_rows) block.entries += offsets[row + 1] - offsets[row];
  draft.entries.resize(block.entries);
  Entry* next = draft.entries.data();
  for (std::uint32_t row = 0; row < draft.rows; ++row) {
    const I begin = offsets[draft.tile_rows[row]];
    const I length = offsets[draft.tile_rows[row] + 1] - begin;
    write_row(next, row, columns.subspan(begin, length), static_cast<std::uint32_t>(begin));
    next += length;
  }
  std::size_t inner = 0;
  for (const Entry entry : draft.entries) {
    const auto place =
        static_cast<std::uint32_t>(tiles.places.data()[entry.column] - block.first_row);
    if (place < draft.rows) {
      draft.entries[inner++] = {entry.row, place, entry.source};
    } else {
      draft.outer.push_back(entry);
    }
  }
  draft.entries.resize(inner);
  draft.first_row = 0;
}

/// The steps that see values, for the block whose values start at `first_entry`.
struct ValueSteps {
  std::function<Twins(Draft& draft, std::int64_t first_entry)> take_pairs;
  std::function<bool(const Draft& draft, std::int64_t first_entry)> varies_only_on_diagonal;
  std::function<void(Part& part, std::int64_t first_entry, std::span<const std::uint32_t> sources,
                     Arena& arena)>
      pack;
};

void pack_layouts(Draft& draft, Arena& arena) {
  pack_bands(draft, arena);
  pack_slices(draft, arena);
  pack_scattered(draft, arena);
}

void pack_entries(const Block& block, Draft& draft, std::uint32_t cols,
                  const ValueSteps& value_steps, Arena& arena) {
  const auto number_columns = [&](bool is_inner, Twins twins) {
    draft.is_inner = is_inner;
    draft.twins = twins;
    draft.cols = is_inner ? draft.rows : cols;
  };
  number_columns(block.kind == BlockKind::tile, Twins::none);
  if (block.kind == BlockKind::tall) return pack_scattered(draft, arena);

  const Twins twins = block.kind == BlockKind::piece
                          ? Twins::none
                          : value_steps.take_pairs(draft, block.first_entry);
  if (value_steps.varies_only_on_diagonal(draft, block.first_entry))
    pack_main_diagonal(draft, arena);
  pack_layouts(draft, arena);

  number_columns(true, twins);
  draft.entries.swap(draft.pairs);
  pack_layouts(draft, arena);

  number_columns(false, Twins::none);
  draft.entries.swap(draft.outer);
  pack_slices(draft, arena);
  pack_scattered(draft, arena);
}

void pack_block(Block& block, Draft& draft, std::uint32_t cols, const ValueSteps& value_steps,
                Arena& arena) {
  const std::size_t bytes_before = arena.used_bytes();
  if (block.kind == BlockKind::tile)
    block.tile_rows = {arena.copy(draft.tile_rows), draft.tile_rows.size()};
  draft.parts.clear();
  draft.sources.clear();
  draft.sources_ends.clear();
  pack_entries(block, draft, cols, value_steps, arena);
  const std::uint32_t* sources = draft.sources.data();
  for (std::size_t p = 0, begin = 0; p < draft.parts.size(); begin = draft.sources_ends[p++]) {
    value_steps.pack(draft.parts[p], block.first_entry,
                     {sources + begin, sources + draft.sources_ends[p]}, arena);
  }
  block.parts = {arena.copy(draft.parts), draft.parts.size()};
  block.bytes = sizeof(Block) + arena.used_bytes() - bytes_before;
}

void add_blocks(PackedMatrix& packed, std::span<const Extent> extents) {
  for (const Extent& extent : extents) {
    packed.blocks.push_back({extent, {}, static_cast<int>(packed.piece_rows.size())});
    if (extent.kind == BlockKind::piece) packed.piece_rows.push_back(extent.first_row);
  }
}

void replace_blocks(PackedMatrix& packed, const Tiles& tiles) {
  packed.blocks.clear();
  for (std::uint32_t begin = 0; const std::uint32_t end : tiles.ends) {
    packed.blocks.push_back({{BlockKind::tile, begin, end - begin}});
    begin = end;
  }
}

template <Index I>
void pack_blocks(PackedMatrix& packed, const Tiles& tiles, std::span<const I> offsets,
                 std::span<const I> columns, std::size_t value_bytes, const ValueSteps& value_steps,
                 Cpu cpu) {
  struct alignas(64) Worker {
    Draft draft;
    Arena arena;
  };
  std::vector<Worker> workers(thread_count(cpu));
  share_out(cpu, packed.blocks.size(), [&](std::size_t index, int thread) {
    auto& [draft, arena] = workers[thread];
    Block& block = packed.blocks[index];
    draft.value_bytes = value_bytes;
    draft.rows = static_cast<std::uint32_t>(block.rows);
    if (block.kind == BlockKind::tile) {
      read_tile(draft, block, tiles, offsets, columns);
    } else {
      read_rows(draft, block, offsets, columns);
    }
    pack_block(block, draft, static_cast<std::uint32_t>(packed.cols), value_steps, arena);
  });
  for (Worker& worker : workers) packed.arenas.push_back(std::move(worker.arena));
}

template <Scalar T>
void for_each_slot(const PackedMatrix& matrix, int threads, auto visit) {
  share_out(team_for(matrix, threads), matrix.blocks.size(), [&](std::size_t index, int) {
    const Block& block = matrix.blocks[index];
    for (const Part& part : block.parts) {
      T* slot = static_cast<T*>(const_cast<void*>(part.values));
      for (const std::uint32_t source : part.sources) {
        const std::int64_t entry = block.first_entry + source;
        visit(*slot++, matrix.origins.empty() ? entry : matrix.origins[entry]);
      }
    }
  });
}

}  // namespace

Cpu team_for(const PackedMatrix& matrix, int threads, std::int64_t vectors) {
  // Less work than this is done sooner than a team of threads starts and ends.
  constexpr std::int64_t min_parallel_work = 24'000;
  // Four more vectors take about the time of one more product.
  const std::int64_t products = 1 + vectors / 4;
  return {work_of(matrix.rows, matrix.entries) < min_parallel_work / products ? 1 : threads};
}

Savings worthwhile_savings(std::int64_t entries, const PlanOptions& options) {
  if (options.changing_values) return {Codings::plain_and_changing, false};
  // A smaller matrix stays in cache between products, where looking values up only costs time.
  if (entries < 1 << 20) return {Codings::no_dictionary, false};
  // The rest take more work for each entry, and more set-up, so the matrix must outgrow every
  // cache.
  constexpr std::int64_t many_products = 150;
  if (entries < 1 << 23 || options.expected_products.value_or(many_products) < many_products) {
    return {Codings::no_wide_dictionary, false};
  }
  return {Codings::all, options.vectors == 1};
}

template <Scalar T, Index I>
PackedMatrix pack(CsrView<T, I> matrix, int threads, Savings savings) {
  PackedMatrix packed{matrix.rows, matrix.cols, matrix.nnz()};
  if (packed.entries == 0) return packed;
  const Cpu cpu = team_for(packed, threads);
  add_blocks(packed, partition(matrix.row_offsets, matrix.columns, packed.cols, sizeof(T), cpu));
  std::vector<SampledPair> pairs;
  if (savings.pairs && packed.rows == packed.cols) pairs = sample_pairs(matrix);
  const bool seeks_pairs = 4 * std::ssize(pairs) >= sampled_entries;
  Tiles tiles;
  // A tile holds whole rows.
  if (seeks_pairs && packed.piece_rows.empty())
    tiles = find_tiles(pattern_of(matrix), pairs, sizeof(T), cpu);
  if (!tiles.ends.empty()) replace_blocks(packed, tiles);
  const T* values = matrix.values.data();
  const ValueSteps value_steps{
      [&](Draft& draft, std::int64_t first_entry) {
        if (!seeks_pairs || seems_to_have_few_values(draft, values + first_entry))
          return Twins::none;
        return take_pairs(draft, values + first_entry);
      },
      [&](const Draft& draft, std::int64_t first_entry) {
        return varies_only_on_diagonal(draft, values + first_entry, savings.codings);
      },
      [&](Part& part, std::int64_t first_entry, std::span<const std::uint32_t> sources,
          Arena& arena) {
        pack_values(part, values + first_entry, sources, savings.codings, arena);
      }};
  pack_blocks(packed, tiles, matrix.row_offsets, matrix.columns, sizeof(T), value_steps, cpu);
  return packed;
}

template <Scalar T>
void update_values(PackedMatrix& matrix, const T* values, int threads) {
  for_each_slot<T>(matrix, threads, [&](T& slot, std::int64_t entry) {
    slot = matrix.conjugated ? conjugate_of(values[entry]) : values[entry];
  });
}

template <Scalar T>
void recover_values(const PackedMatrix& matrix, T* values, int threads) {
  for_each_slot<T>(matrix, threads, [&](T slot, std::int64_t entry) {
    values[entry] = matrix.conjugated ? conjugate_of(slot) : slot;
  });
}

#define TAMIS_INSTANTIATE_PACK(T, I) template PackedMatrix pack(CsrView<T, I>, int, Savings);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE_PACK)

#define TAMIS_INSTANTIATE_UPDATE(T)                                             \
  template void update_values(PackedMatrix&, std::add_pointer_t<const T>, int); \
  template void recover_values(const PackedMatrix&, std::add_pointer_t<T>, int);
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE_UPDATE)

}  // namespace tamis::detail::cpu
