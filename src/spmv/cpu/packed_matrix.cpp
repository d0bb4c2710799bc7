#include "src/spmv/cpu/packed_matrix.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

#include "src/runtime/instantiate.hpp"
#include "src/runtime/threads.hpp"
#include "src/spmv/cpu/pack.hpp"

namespace tamis::detail::cpu {
namespace {

/// A smaller matrix stays in cache between products, where looking values up only costs time.
constexpr std::int64_t min_entries_for_dictionaries = 1 << 20;

template <Index I>
void start_draft(Draft& draft, const Extent& block, std::span<const I> offsets,
                 std::span<const I> columns) {
  draft.first_row = block.first_row;
  draft.rows = static_cast<std::uint32_t>(block.rows);
  draft.parts.clear();
  draft.sources.clear();
  draft.sources_ends.clear();
  draft.entries.resize(block.entries);
  const I* block_columns = columns.data() + block.first_entry;
  std::uint32_t source = 0;
  for (std::uint32_t row = 0; row < draft.rows; ++row) {
    const std::uint32_t begin = source;
    const std::int64_t end =
        std::min(offsets[block.first_row + row + 1] - block.first_entry, block.entries);
    for (; source < end; ++source) {
      draft.entries[source] = {row, static_cast<std::uint32_t>(block_columns[source]), source};
    }
    if (!std::is_sorted(block_columns + begin, block_columns + end)) {
      std::sort(draft.entries.data() + begin, draft.entries.data() + end,
                [](const Entry& a, const Entry& b) {
                  return std::tie(a.column, a.source) < std::tie(b.column, b.source);
                });
    }
  }
}

/// The steps that see values, for the block whose values start at `first_entry`.
struct ValueSteps {
  std::function<bool(const Draft& draft, std::int64_t first_entry)> varies_only_on_diagonal;
  std::function<void(Part& part, std::int64_t first_entry, std::span<const std::uint32_t> sources,
                     Arena& arena)>
      pack;
};

void pack_block(Block& block, Draft& draft, const ValueSteps& value_steps, Arena& arena) {
  const std::size_t bytes_before = arena.used_bytes();
  if (block.kind != BlockKind::tall) {
    if (value_steps.varies_only_on_diagonal(draft, block.first_entry)) {
      pack_main_diagonal(draft, arena);
    }
    pack_bands(draft, arena);
    pack_slices(draft, arena);
  }
  pack_scattered(draft, arena);
  const std::uint32_t* sources = draft.sources.data();
  for (std::size_t p = 0, begin = 0; p < draft.parts.size(); begin = draft.sources_ends[p++]) {
    value_steps.pack(draft.parts[p], block.first_entry,
                     {sources + begin, sources + draft.sources_ends[p]}, arena);
  }
  block.parts = {arena.copy(draft.parts), draft.parts.size()};
  block.bytes = sizeof(Block) + arena.used_bytes() - bytes_before;
}

template <Index I>
void pack_blocks(PackedMatrix& packed, std::span<const I> offsets, std::span<const I> columns,
                 std::size_t value_bytes, const ValueSteps& value_steps, Cpu cpu) {
  for (const Extent& extent : partition(offsets, columns, packed.cols, value_bytes, cpu)) {
    packed.blocks.push_back({extent, {}, static_cast<int>(packed.piece_rows.size())});
    if (extent.kind == BlockKind::piece) packed.piece_rows.push_back(extent.first_row);
  }
  struct alignas(64) Worker {
    Draft draft;
    Arena arena;
  };
  std::vector<Worker> workers(thread_count(cpu));
  share_out(cpu, packed.blocks.size(), [&](std::size_t index, int thread) {
    auto& [draft, arena] = workers[thread];
    draft.cols = static_cast<std::uint32_t>(packed.cols);
    start_draft(draft, packed.blocks[index], offsets, columns);
    pack_block(packed.blocks[index], draft, value_steps, arena);
  });
  for (Worker& worker : workers) packed.arenas.push_back(std::move(worker.arena));
}

template <Scalar T>
void for_each_slot(const PackedMatrix& matrix, const std::int64_t* origins, int threads,
                   auto visit) {
  share_out(team_for(matrix, threads), matrix.blocks.size(), [&](std::size_t index, int) {
    const Block& block = matrix.blocks[index];
    for (const Part& part : block.parts) {
      T* slot = static_cast<T*>(const_cast<void*>(part.values));
      for (const std::uint32_t source : part.sources) {
        const std::int64_t entry = block.first_entry + source;
        visit(*slot++, origins != nullptr ? origins[entry] : entry);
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

template <Scalar T, Index I>
PackedMatrix pack(CsrView<T, I> matrix, int threads, bool changing_values) {
  PackedMatrix packed{matrix.rows, matrix.cols, matrix.nnz()};
  if (packed.entries == 0) return packed;
  Codings codings =
      packed.entries >= min_entries_for_dictionaries ? Codings::all : Codings::no_dictionary;
  if (changing_values) codings = Codings::plain_and_changing;
  const T* values = matrix.values.data();
  const ValueSteps value_steps{
      [&](const Draft& draft, std::int64_t first_entry) {
        return varies_only_on_diagonal(draft, values + first_entry, codings);
      },
      [&](Part& part, std::int64_t first_entry, std::span<const std::uint32_t> sources,
          Arena& arena) { pack_values(part, values + first_entry, sources, codings, arena); }};
  pack_blocks(packed, matrix.row_offsets, matrix.columns, sizeof(T), value_steps,
              team_for(packed, threads));
  return packed;
}

template <Scalar T>
void update_values(PackedMatrix& matrix, const T* values, const std::int64_t* origins,
                   bool conjugate, int threads) {
  for_each_slot<T>(matrix, origins, threads, [=](T& slot, std::int64_t entry) {
    slot = conjugate ? conjugate_of(values[entry]) : values[entry];
  });
}

template <Scalar T>
void recover_values(const PackedMatrix& matrix, T* values, const std::int64_t* origins,
                    bool conjugate, int threads) {
  for_each_slot<T>(matrix, origins, threads, [=](T slot, std::int64_t entry) {
    values[entry] = conjugate ? conjugate_of(slot) : slot;
  });
}

#define TAMIS_INSTANTIATE_PACK(T, I) template PackedMatrix pack(CsrView<T, I>, int, bool);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE_PACK)

#define TAMIS_INSTANTIATE_UPDATE(T)                                                             \
  template void update_values(PackedMatrix&, std::add_pointer_t<const T>, const std::int64_t*,  \
                              bool, int);                                                       \
  template void recover_values(const PackedMatrix&, std::add_pointer_t<T>, const std::int64_t*, \
                               bool, int);
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE_UPDATE)

}  // namespace tamis::detail::cpu
