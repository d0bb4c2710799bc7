#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <type_traits>

#include "src/runtime/instantiate.hpp"
#include "src/spmv/cpu/pack.hpp"

namespace tamis::detail::cpu {
namespace {

using Sources = std::span<const std::uint32_t>;

/// Values are compared by their bits, which tells -0.0 from 0.0 and one NaN from another.
std::uint64_t bits_of(double value) { return std::bit_cast<std::uint64_t>(value); }
std::uint64_t bits_of(float value) { return std::bit_cast<std::uint32_t>(value); }

/// Subnormal floats don't count, since a program may have told the processor to read them as 0.
bool is_exact_float(double value) {
  const double size = std::abs(value);
  const bool in_range =
      size >= std::numeric_limits<float>::min() && size <= std::numeric_limits<float>::max();
  return bits_of(size) == 0 || (in_range && static_cast<float>(value) == value);
}

/// Whether each `group` slots in a row hold one value.
template <class Real>
bool is_constant_by(std::size_t group, const Real* values, Sources sources) {
  for (; !sources.empty(); sources = sources.subspan(group)) {
    const auto differs = [&, first = bits_of(values[sources[0]])](std::uint32_t source) {
      return bits_of(values[source]) != first;
    };
    if (std::ranges::any_of(sources.first(group), differs)) return false;
  }
  return true;
}

/// Stores the value of every `stride`-th slot.
template <class Stored, class T>
const Stored* store_every(std::size_t stride, const T* values, Sources sources, Arena& arena) {
  const std::size_t count = sources.size() / stride;
  auto* stored = arena.allocate<Stored>(count);
  for (std::size_t i = 0; i < count; ++i) {
    stored[i] = static_cast<Stored>(values[sources[i * stride]]);
  }
  return stored;
}

/// Values are numbered as they are first met. Fails if there are more than `capacity`.
template <class Code, class Real>
bool try_dictionary(Part& part, const Real* values, Sources sources, std::size_t capacity,
                    Arena& arena) {
  capacity = std::min(capacity, std::size_t{1} << 8 * sizeof(Code));
  const int hash_bits = std::bit_width(capacity) + 1;
  std::vector<std::int32_t> table(std::size_t{1} << hash_bits, -1);
  std::vector<Real> dictionary;
  std::vector<Code> codes;
  for (const std::uint32_t source : sources) {
    const std::uint64_t bits = bits_of(values[source]);
    std::size_t place = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15U >> (64 - hash_bits);
    while (table[place] >= 0 && bits_of(dictionary[table[place]]) != bits) {
      place = (place + 1) & (table.size() - 1);
    }
    if (table[place] < 0) {
      // Most matrices show early that their values hardly repeat.
      const bool is_hopeless = dictionary.size() == 4096 && codes.size() < 2 * dictionary.size();
      if (dictionary.size() == capacity || is_hopeless) return false;
      table[place] = static_cast<std::int32_t>(dictionary.size());
      dictionary.push_back(values[source]);
    }
    codes.push_back(static_cast<Code>(table[place]));
  }
  part.dictionary = arena.copy(dictionary);
  part.dictionary_size = static_cast<std::uint32_t>(dictionary.size());
  part.values = arena.copy(codes);
  return true;
}

template <class Real>
bool try_few_values(Part& part, const Real* values, Sources sources, Codings codings,
                    Arena& arena) {
  if (is_constant_by(sources.size(), values, sources)) {
    part.coding = Coding::constant;
    part.dictionary = store_every<Real>(sources.size(), values, sources, arena);
  } else if (part.layout == Layout::bands && is_constant_by(band_rows, values, sources)) {
    part.coding = Coding::per_diagonal;
    part.values = store_every<Real>(band_rows, values, sources, arena);
  } else if (codings > Codings::no_dictionary &&
             try_dictionary<std::uint8_t>(part, values, sources, sources.size() / 16, arena)) {
    part.coding = Coding::dictionary;
  } else {
    return false;
  }
  return true;
}

/// Whether the entries that `is_picked` accepts have at most `limit` values.
template <class Real>
bool has_few_values(std::span<const Entry> entries, const Real* values, std::size_t limit,
                    auto is_picked) {
  std::vector<std::uint64_t> seen;
  for (const Entry& entry : entries) {
    if (!is_picked(entry)) continue;
    const std::uint64_t bits = bits_of(values[entry.source]);
    const auto place = std::ranges::lower_bound(seen, bits);
    if (place != seen.end() && *place == bits) continue;
    if (seen.size() == limit) return false;
    seen.insert(place, bits);
  }
  return true;
}

}  // namespace

template <Scalar T>
bool seems_to_have_few_values(const Draft& draft, const T* values) {
  if constexpr (std::is_floating_point_v<T>) {
    const std::size_t stride = draft.entries.size() / (16 * max_dictionary_values) | 1;
    std::vector<Entry> sample;
    for (std::size_t i = 0; i < draft.entries.size(); i += stride)
      sample.push_back(draft.entries[i]);
    return has_few_values(sample, values, max_dictionary_values,
                          [&](const Entry& e) { return e.column != draft.first_row + e.row; });
  }
  return false;
}

template <Scalar T>
bool varies_only_on_diagonal(const Draft& draft, const T* values, Codings codings) {
  if constexpr (std::is_floating_point_v<T>) {
    // As with a dictionary, the second pass is only worth it where memory sets the pace.
    if (codings <= Codings::no_dictionary) return false;
    constexpr std::size_t few = 16;
    const auto is_on = [&](const Entry& e) { return e.column == draft.first_row + e.row; };
    const std::span<const Entry> all = draft.entries;
    // The first entries rule out most matrices.
    const auto first = all.first(std::min(all.size(), 16 * few));
    return has_few_values(first, values, few, std::not_fn(is_on)) &&
           !has_few_values(all, values, max_dictionary_values - few, is_on) &&
           has_few_values(all, values, few, std::not_fn(is_on));
  }
  return false;
}

template <Scalar T>
void pack_values(Part& part, const T* values, Sources sources, Codings codings, Arena& arena) {
  if (codings == Codings::plain_and_changing) {
    part.coding = Coding::plain;
    part.values = store_every<T>(1, values, sources, arena);
    part.sources = {arena.copy(sources), sources.size()};
    return;
  }
  if constexpr (std::is_floating_point_v<T>) {
    // Pairs are made only where values are many, so they need no kernels for these.
    if (part.twins == Twins::none && try_few_values(part, values, sources, codings, arena)) return;
  }
  if constexpr (std::is_same_v<T, double>) {
    if (std::ranges::all_of(sources, [&](std::uint32_t i) { return is_exact_float(values[i]); })) {
      part.coding = Coding::exact_floats;
      part.values = store_every<float>(1, values, sources, arena);
      return;
    }
    // With pairs, or with more values, the lookups would cost more than the bytes that they save.
    if (codings == Codings::all && part.twins == Twins::none &&
        try_dictionary<std::uint16_t>(part, values, sources, sources.size() / 4, arena)) {
      part.coding = Coding::wide_dictionary;
      return;
    }
  }
  part.coding = Coding::plain;
  part.values = store_every<T>(1, values, sources, arena);
}

#define TAMIS_INSTANTIATE(T)                                                                 \
  template bool seems_to_have_few_values(const Draft&, std::add_pointer_t<const T>);         \
  template bool varies_only_on_diagonal(const Draft&, std::add_pointer_t<const T>, Codings); \
  template void pack_values(Part&, std::add_pointer_t<const T>, Sources, Codings, Arena&);
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)

}  // namespace tamis::detail::cpu
