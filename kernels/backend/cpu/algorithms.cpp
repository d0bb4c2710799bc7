#include "kernels/backend/algorithms.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <span>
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

namespace {

constexpr int most_digit_bits = 11;

template <class Key, class Origin>
struct Keyed {
  Key key;
  Origin origin;
};

template <class Key>
struct SortedBits {
  int shift;
  Key mask;

  Key operator()(Key key) const { return key >> shift & mask; }
};

/// Sorts `items` by their lowest `bits`, a digit at a time. The result is there or in `spare`.
template <class Item, class Bits>
const Item* sort_bucket(Item* items, Item* spare, std::size_t size, Bits bits_of, int bits) {
  const auto precedes = [&](Item a, Item b) { return bits_of(a.key) < bits_of(b.key); };
  if (size <= 32) {
    for (Item* next = items; next != items + size; ++next)
      std::rotate(std::upper_bound(items, next, *next, precedes), next, next + 1);
  }
  if (std::is_sorted(items, items + size, precedes)) return items;
  const int most_bits = std::min(most_digit_bits, bits_below(size));
  std::array<decltype(Item::origin), 1 << most_digit_bits> places;
  for (int bit = 0, width = 0; bit < bits; bit += width) {
    width = ceil_div(bits - bit, ceil_div(bits - bit, most_bits));
    const std::size_t digits = std::size_t{1} << width;
    const auto digit_of = [=](Item item) { return bits_of(item.key) >> bit & (digits - 1); };
    std::fill_n(places.begin(), digits, 0);
    for (const Item item : std::span(items, size)) ++places[digit_of(item)];
    std::exclusive_scan(places.begin(), places.begin() + digits, places.begin(), std::size_t{0});
    for (const Item item : std::span(items, size)) spare[places[digit_of(item)]++] = item;
    std::swap(items, spare);
  }
  return items;
}

}  // namespace

// A radix sort, since the standard library's stable sort compares, and on one thread. One pass over
// memory deals the keys into buckets by their top digit, and a thread then sorts each in its cache.
template <class Origin, class Key>
HostBuffer<Origin> sort_keys(HostBuffer<Key>& keys, int begin_bit, int end_bit, Cpu cpu) {
  using Item = Keyed<Key, Origin>;
  const auto size = static_cast<std::int64_t>(keys.size());
  const auto in_place = [&] {
    return tabulate<Origin>(size, cpu, [](std::int64_t i) { return i; });
  };
  if (end_bit <= begin_bit) return in_place();
  Key* const key = keys.data();
  const SortedBits<Key> bits_of{begin_bit, ~Key{0} >> (8 * sizeof(Key) - (end_bit - begin_bit))};
  if (std::ranges::is_sorted(keys.span(), {}, bits_of)) return in_place();
  const auto bits_at = [&](std::int64_t i) { return bits_of(key[i]); };
  const int bits = std::bit_width(transform_reduce(size, cpu, Key{0}, std::bit_or{}, bits_at));

  const int low_bits = bits - std::min({bits, most_digit_bits, std::max(bits_below(size) - 8, 1)});
  const std::size_t buckets = std::size_t{1} << (bits - low_bits);
  const std::int64_t run = std::max(cheap_items_per_task, ceil_div(size, thread_count(cpu)));
  const std::int64_t runs = ceil_div(size, run);
  std::vector<Origin> places(runs * buckets);
  const auto for_each_key = [&](auto visit) {
    parallel_for(cpu, size, run, [=, &places](std::int64_t begin, std::int64_t end) {
      Origin* own = places.data() + begin / run * buckets;
      for (auto i = begin; i < end; ++i) visit(i, own[bits_of(key[i]) >> low_bits]);
    });
  };
  for_each_key([](std::int64_t, Origin& count) { ++count; });
  Origin next = 0;
  for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
    for (std::int64_t r = 0; r < runs; ++r)
      next += std::exchange(places[r * buckets + bucket], next);
  }
  HostBuffer<Item> dealt(size, cpu);
  for_each_key([key, items = dealt.data()](std::int64_t i, Origin& place) {
    items[place++] = {key[i], static_cast<Origin>(i)};
  });

  HostBuffer<Origin> origins(size, cpu);
  const Cpu team = runs > 1 ? cpu : Cpu{1};
  std::vector<HostBuffer<Item>> spares(thread_count(team));
  const Origin* ends = places.data() + (runs - 1) * buckets;
  share_out(team, buckets, [&](std::size_t bucket, int thread) {
    const std::size_t first = bucket > 0 ? ends[bucket - 1] : 0;
    const std::size_t count = ends[bucket] - first;
    if (low_bits > 0 && spares[thread].size() < count) spares[thread] = {count, cpu};
    const Item* sorted =
        sort_bucket(dealt.data() + first, spares[thread].data(), count, bits_of, low_bits);
    for (std::size_t i = 0; i < count; ++i) {
      key[first + i] = sorted[i].key;
      origins.data()[first + i] = sorted[i].origin;
    }
  });
  return origins;
}

TAMIS_INSTANTIATE_ALGORITHMS(HostBuffer, Cpu)

}  // namespace tamis::detail
