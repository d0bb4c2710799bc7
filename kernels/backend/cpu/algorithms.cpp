#include "kernels/backend/algorithms.hpp"

#include <numeric>
#include <utility>

#include "kernels/backend/loops.hpp"

namespace tamis::detail {

template <class Count>
Count counts_to_offsets(HostBuffer<Count>& counts, Cpu /*cpu*/) {
  Count* const last = counts.data() + counts.size() - 1;
  *last = 0;
  std::exclusive_scan(counts.data(), last + 1, counts.data(), Count{0});
  return *last;
}

// A radix sort, since the standard library's stable sort compares, and on one thread.
template <class Origin, class Key>
HostBuffer<Origin> sort_keys(HostBuffer<Key>& keys, int begin_bit, int end_bit, Cpu cpu) {
  constexpr int most_digit_bits = 11;
  const auto size = static_cast<std::int64_t>(keys.size());
  const std::int64_t run = std::max(cheap_items_per_task, ceil_div(size, thread_count(cpu)));
  const std::int64_t runs = ceil_div(size, run);
  auto origins = tabulate<Origin>(size, cpu, [](std::int64_t i) { return i; });
  HostBuffer<Key> moved_keys(size, cpu);
  HostBuffer<Origin> moved_origins(size, cpu);
  for (int bit = begin_bit, bits = 0; bit < end_bit; bit += bits) {
    bits = ceil_div(end_bit - bit, ceil_div(end_bit - bit, most_digit_bits));
    const Key digits = Key{1} << bits;
    std::vector<Origin> places(runs * digits);
    const auto for_each_key = [&](auto visit) {
      parallel_for(cpu, size, run, [&](std::int64_t begin, std::int64_t end) {
        Origin* own = places.data() + begin / run * digits;
        for (auto i = begin; i < end; ++i) visit(i, own[keys.data()[i] >> bit & (digits - 1)]);
      });
    };
    for_each_key([](std::int64_t, Origin& count) { ++count; });
    Origin next = 0;
    for (Key digit = 0; digit < digits; ++digit) {
      for (std::int64_t r = 0; r < runs; ++r)
        next += std::exchange(places[r * digits + digit], next);
    }
    for_each_key([&](std::int64_t i, Origin& place) {
      moved_keys.data()[place] = keys.data()[i];
      moved_origins.data()[place++] = origins.data()[i];
    });
    std::swap(keys, moved_keys);
    std::swap(origins, moved_origins);
  }
  return origins;
}

TAMIS_INSTANTIATE_ALGORITHMS(HostBuffer, Cpu)

}  // namespace tamis::detail
