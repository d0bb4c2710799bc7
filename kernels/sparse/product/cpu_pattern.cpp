// The pattern of a sparse product on the CPU, in one pass over its terms.
#include <algorithm>
#include <array>
#include <atomic>
#include <utility>
#include <vector>

#include "kernels/sparse/product/product.hpp"

namespace tamis::detail {
namespace {

/// Lists a row's columns. A small table of those seen lately keeps out nearly all repeats, whatever
/// the number of columns, and the sort finds the rest.
class RowColumns {
 public:
  template <class U>
  std::span<const u32> of(CsrPattern<U> a, CsrPattern<U> b, U row) {
    const u64 stamp = u64{++rows_} << 32;
    std::size_t count = 0;
    for (U i = a.offsets[row]; i < a.offsets[row + 1]; ++i) {
      const std::span columns(b.columns + b.offsets[a.columns[i]], b.length(a.columns[i]));
      if (count + columns.size() > list_.size()) {
        count = tidy(count);
        list_.resize(std::max(list_.size(), 2 * (count + columns.size()) + 1024));
      }
      for (const U column : columns) {
        const u64 mark = stamp | column;
        list_[count] = static_cast<u32>(column);
        count +=
            std::exchange(seen_[slot_for(static_cast<u32>(column), bits)], mark) != mark ? 1 : 0;
      }
    }
    return {list_.data(), tidy(count)};
  }

 private:
  std::size_t tidy(std::size_t count) {
    // Sorting a few by rank takes no branch that the processor could guess wrong.
    constexpr std::size_t few = 64;
    u32* const list = list_.data();
    if (count > few) {
      std::sort(list, list + count);
      return std::unique(list, list + count) - list;
    }
    constexpr int vacant = std::numeric_limits<int>::max();
    constexpr std::size_t batch = 16;
    std::array<int, few> given;
    given.fill(vacant);
    std::copy_n(list, count, given.data());
    std::fill_n(list, count, vacant);
    for (std::size_t i = 0; i < count; ++i) {
      u32 rank = 0;
      for (std::size_t first = 0; first < count; first += batch) {
#pragma omp simd reduction(+ : rank)
        for (std::size_t j = first; j < first + batch; ++j) rank += given[j] < given[i] ? 1 : 0;
      }
      list[rank] = given[i];
    }
    return std::remove(list, list + count, static_cast<u32>(vacant)) - list;
  }

  static constexpr int bits = 11;
  std::array<u64, 1 << bits> seen_{};
  std::vector<u32> list_;
  u32 rows_ = 0;
};

}  // namespace

template <class U>
OwnedPattern<U, Cpu> product_pattern(CsrPattern<U> a, CsrPattern<U> b, Cpu cpu) {
  OwnedPattern<U, Cpu> c{b.cols, {a.rows + std::size_t{1}, cpu}};
  U* const offsets = c.offsets.data();
  const std::int64_t grain = product_grain(a.rows);
  std::vector<std::vector<u32>> parts(ceil_div(a.rows, grain));
  std::atomic<std::size_t> listed = 0;
  parallel_for(cpu, a.rows, grain, [&](std::int64_t begin, std::int64_t end) {
    RowColumns lister;
    std::vector<u32> part;
    for (auto row = begin; row < end; ++row) {
      const auto columns = lister.of(a, b, static_cast<U>(row));
      if (part.size() + columns.size() > part.capacity()) {
        const std::size_t room = 2 * (part.size() + columns.size());
        // The parts are all copied at the end. Asking the system takes a while, so it is done
        // seldom.
        const std::size_t more = room - part.capacity();
        const std::size_t before = listed.fetch_add(more);
        if (before >> 22 != (before + more) >> 22)
          require_host_memory(static_cast<double>(before + more) * sizeof(u32), "the product");
        part.reserve(room);
      }
      part.insert(part.end(), columns.begin(), columns.end());
      offsets[row] = columns.size();
    }
    parts[begin / grain] = std::move(part);
  });
  allocate_columns(c, cpu);
  share_out(cpu, parts.size(), [&](std::size_t k, int) {
    std::ranges::copy(std::exchange(parts[k], {}), c.columns.data() + offsets[k * grain]);
  });
  return c;
}

template OwnedPattern<u32, Cpu> product_pattern(CsrPattern<u32>, CsrPattern<u32>, Cpu);
template OwnedPattern<u64, Cpu> product_pattern(CsrPattern<u64>, CsrPattern<u64>, Cpu);

}  // namespace tamis::detail
