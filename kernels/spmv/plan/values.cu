#include <algorithm>
#include <bit>
#include <functional>
#include <type_traits>
#include <vector>

#include "kernels/backend/loops.hpp"
#include "kernels/backend/scalar.hpp"
#include "kernels/spmv/plan/values.hpp"

namespace tamis::detail {
namespace {

constexpr u32 dictionary_limit = 256;

// Values are told apart by their bits: -0.0 is not 0.0, and a NaN equals itself.
using Bits = unsigned long long;

template <class Real>
using OwnBits = std::conditional_t<sizeof(Real) == 4, u32, u64>;

template <class Real>
TAMIS_HOST_DEVICE Bits bits_of(Real value) {
  return __builtin_bit_cast(OwnBits<Real>, value);
}

// A hash set that gives up once it holds more than a dictionary does. It starts as all zeros.
struct Census {
  static constexpr int slot_bits = 11;
  static constexpr u32 slots = 1U << slot_bits;

  Bits inverted[slots];  // Inverted, so that a free slot stands for a rare NaN and not for 0.0.
  u32 distinct;
  u32 needs_double;

  __device__ void add(Bits bits) {
    const Bits key = ~bits;
    if (key == 0) {
      atomicMax(&distinct, dictionary_limit + 1);
      return;
    }
    auto slot = static_cast<u32>(key * 0x9e3779b97f4a7c15ULL >> (64 - slot_bits));
    // A set that fits a dictionary never needs more probes than that has entries.
    for (u32 probe = 0; probe <= dictionary_limit; ++probe, slot = (slot + 1) % slots) {
      Bits found = inverted[slot];
      if (found == 0) {  // Perhaps a stale copy; the atomic tells the truth.
        found = atomicCAS(inverted + slot, Bits{0}, key);
        if (found == 0) atomicAdd(&distinct, 1U);
      }
      if (found == 0 || found == key) return;
      if (probe % 4 == 3 && __ldcg(&distinct) > dictionary_limit) return;
    }
  }
};

// A thread strides over the values, and stops once no coding is left to hope for.
// Reads each value at most once. Weak: values that do pack are all looked up in one small table.
template <class Real>
__global__ void census_kernel(const Real* values, u32 count, Census* census) {
  bool few = true;
  bool floats = sizeof(Real) > sizeof(float);
  u32 turn = 0;
  for (u32 i = blockIdx.x * blockDim.x + threadIdx.x; i < count && (few || floats);
       i += gridDim.x * blockDim.x) {
    const Real value = values[i];
    if (few) census->add(bits_of(value));
    if (floats && bits_of(static_cast<Real>(static_cast<float>(value))) != bits_of(value)) {
      census->needs_double = 1;
    }
    if (turn++ % 16 == 0) {
      few = __ldcg(&census->distinct) <= dictionary_limit;
      floats = floats && __ldcg(&census->needs_double) == 0;
    }
  }
}

template <class Real>
struct FindInDictionary {
  const Real* dictionary;
  u32 size;

  __device__ u32 operator()(Real value) const {
    return first_where(0U, size, [&](u32 i) { return bits_of(dictionary[i]) >= bits_of(value); });
  }
};

// Threads: a block takes consecutive positions, whose values lie close together in the caller's
// order too, and a thread several of them at once.
// Bytes: 4 a position, its value and its code.
// Weak: in bands and panels, each value is a gather of its own.
constexpr u32 store_threads = 256;
constexpr u32 codes_a_thread = 8;
template <class Code, class V, class Encode>
__global__ void store_codes_kernel(Code* codes, SourceValues<V> values,
                                   DeviceSpan<const u32> sources, Encode encode) {
  const u64 first = u64{blockIdx.x} * store_threads * codes_a_thread + threadIdx.x;
  u32 entries[codes_a_thread];
  V gathered[codes_a_thread];
#pragma unroll
  for (u32 k = 0; k < codes_a_thread; ++k) {
    const u64 i = first + u64{k} * store_threads;
    entries[k] = i < sources.size() ? __ldcs(sources.data() + i) : none;
  }
#pragma unroll
  for (u32 k = 0; k < codes_a_thread; ++k)
    gathered[k] = values[entries[k] != none ? entries[k] : 0];
#pragma unroll
  for (u32 k = 0; k < codes_a_thread; ++k) {
    const u64 i = first + u64{k} * store_threads;
    const Code code = entries[k] != none ? static_cast<Code>(encode(gathered[k])) : Code{};
    if (i <= sources.size()) codes[i] = code;
  }
}

template <class Code, class V, class Encode>
void store_codes(std::byte* memory, SourceValues<V> values, DeviceSpan<const u32> sources,
                 Encode encode, Stream stream) {
  if (sources.empty()) return zero_bytes(memory, sizeof(Code), stream);
  const auto blocks = static_cast<u32>(sources.size() / store_threads / codes_a_thread + 1);
  launch(store_codes_kernel<Code, V, Encode>, {blocks, store_threads}, stream,
         reinterpret_cast<Code*>(memory), values, sources, encode);
}

}  // namespace

template <class V>
PackedValues<V> choose_coding(DeviceSpan<const V> values, Gpu gpu) {
  PackedValues<V> packed;
  if constexpr (std::is_floating_point_v<V>) {
    auto on_device = zeroed<Census>(1, gpu);
    const std::size_t blocks =
        std::min<std::size_t>(4 * device_info().multiprocessors, ceil_div(values.size(), 8192));
    launch(census_kernel<V>, {static_cast<u32>(blocks), 256}, gpu.stream, values.data(),
           static_cast<u32>(values.size()), on_device.data());
    const Census census = read_back(on_device.data(), gpu);

    if (census.distinct <= dictionary_limit) {
      std::vector<V> distinct;
      for (const Bits key : census.inverted) {
        if (key != 0) distinct.push_back(std::bit_cast<V>(static_cast<OwnBits<V>>(~key)));
      }
      std::ranges::sort(distinct, {}, bits_of<V>);
      if (distinct.size() > 1) {
        packed.coding = ValueCoding::dictionary;
        packed.dictionary = to_device(distinct, gpu);
      } else {
        packed.coding = ValueCoding::constant;
        packed.constant = distinct.empty() ? V{} : distinct.front();
      }
    } else if (sizeof(V) > sizeof(float) && census.needs_double == 0) {
      packed.coding = ValueCoding::exact_float;
    }
  }
  return packed;
}

template <class V>
std::optional<PackedValues<V>> find_row_values(Pattern pattern, const V* values, Gpu gpu) {
  const ValueBits bits = bits_of_values(values);
  const auto changes = [=] __device__(u32 i) {
    return i > 0 && !bits.match(i, i - 1) && pattern.offsets[pattern.row_of(i)] != i;
  };
  const auto sample_changes = [=] __device__(u32 k) { return changes(sampled_entry(pattern, k)); };
  if (find_first(sample_entries, gpu, sample_changes) < sample_entries ||
      find_first(pattern.entries, gpu, changes) < pattern.entries)
    return std::nullopt;
  auto of_row = tabulate<V>(pattern.rows, gpu, [=] __device__(u32 row) {
    return pattern.length(row) > 0 ? values[pattern.offsets[row]] : V{};
  });
  return PackedValues<V>{ValueCoding::by_row, {}, std::move(of_row), {}};
}

template <class V>
PackedValues<V> pack_values(const PackedValues<V>& coding, SourceValues<V> values,
                            DeviceSpan<const u32> sources, Gpu gpu) {
  PackedValues<V> packed{coding.coding, coding.constant, {coding.dictionary.size(), gpu}, {}};
  packed.codes = {(sources.size() + 1) * coding.code_bytes(), gpu};
  tamis::copy(coding.dictionary, packed.dictionary, gpu.stream);
  store_values(packed, values, sources, gpu.stream);
  return packed;
}

template <class V>
void store_values(PackedValues<V>& packed, SourceValues<V> values, DeviceSpan<const u32> sources,
                  Stream stream) {
  std::byte* codes = packed.codes.data();
  if (packed.coding == ValueCoding::plain) {
    store_codes<V>(codes, values, sources, std::identity{}, stream);
  } else if constexpr (std::is_floating_point_v<V>) {
    if (packed.coding == ValueCoding::exact_float) {
      store_codes<float>(codes, values, sources, std::identity{}, stream);
    } else if (packed.coding == ValueCoding::dictionary) {
      const FindInDictionary<V> find{packed.dictionary.data(),
                                     static_cast<u32>(packed.dictionary.size())};
      store_codes<u8>(codes, values, sources, find, stream);
    }
  }
}

template <class V>
void recover_values(const PackedValues<V>& packed, DeviceSpan<const u32> sources, bool conjugated,
                    V* values, Gpu gpu) {
  const SourceValues<V> stored{reinterpret_cast<const V*>(packed.codes.data()), conjugated};
  for_each(sources.size(), gpu, [=] __device__(std::size_t i) {
    if (sources.data()[i] != none) values[sources.data()[i]] = stored[i];
  });
}

#define TAMIS_INSTANTIATE(V)                                                        \
  template void recover_values(const PackedValues<V>&, DeviceSpan<const u32>, bool, \
                               std::add_pointer_t<V>, Gpu);                         \
  template PackedValues<V> choose_coding(DeviceSpan<const V>, Gpu);                 \
  template PackedValues<V> pack_values(const PackedValues<V>&, SourceValues<V>,     \
                                       DeviceSpan<const u32>, Gpu);                 \
  template void store_values(PackedValues<V>&, SourceValues<V>, DeviceSpan<const u32>, Stream);
TAMIS_FOR_EACH_DEVICE_SCALAR(TAMIS_INSTANTIATE)
#undef TAMIS_INSTANTIATE
template std::optional<PackedValues<float>> find_row_values(Pattern, const float*, Gpu);
template std::optional<PackedValues<double>> find_row_values(Pattern, const double*, Gpu);

}  // namespace tamis::detail
