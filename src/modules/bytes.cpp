// The byte operations on the CPU: the GPU's arithmetic, on vectors.
#include "tamis/bytes.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "kernels/backend/cpu/vector.hpp"
#include "kernels/modules/bytes/operations.hpp"
#include "src/runtime/threads.hpp"
#include "src/runtime/widest_vectors.hpp"

namespace tamis {
namespace {

using Input = std::span<const std::uint8_t>;
template <int Bytes>
using Word = detail::cpu::Vector<std::uint8_t, Bytes>;

constexpr std::int64_t task_bytes = 1 << 18;

template <int Bytes>
Word<Bytes> load(const std::uint8_t* from, std::size_t bytes) {
  Word<Bytes> word{};
  std::memcpy(&word, from, bytes);
  return word;
}

/// Calls `step(offset, bytes)` for each word from `begin` to `end`; the last may be short.
template <int Bytes>
void for_each_word(std::size_t begin, std::size_t end, auto step) {
  for (; begin + Bytes <= end; begin += Bytes) step(begin, Bytes);
  if (begin < end) step(begin, end - begin);
}

template <class Op, int Bytes, class... Pointers>
void transform_run(detail::VectorBytes<Bytes> /*width*/, Op op, std::size_t size, std::uint8_t* out,
                   Pointers... inputs) {
  detail::swar::dispatch(op, [&](auto function) {
    for_each_word<Bytes>(0, size, [=](std::size_t at, std::size_t bytes) {
      const Word<Bytes> result = function(load<Bytes>(inputs + at, bytes)...);
      std::memcpy(out + at, &result, bytes);
    });
  });
}

template <class Op, class... Spans>
void transform(Op op, std::span<std::uint8_t> out, Cpu cpu, Spans... inputs) {
  detail::require_byte_operands(op, out, inputs...);
  detail::parallel_for(cpu, std::ssize(out), task_bytes, [&](std::size_t begin, std::size_t end) {
    detail::in_widest_vectors(
        [&](auto width) { transform_run(width, op, end - begin, &out[begin], &inputs[begin]...); });
  });
}

template <int Bytes>
std::uint64_t count_run(detail::VectorBytes<Bytes> /*width*/, Input bytes) {
  constexpr std::size_t stretch = std::size_t{255 / 8} * Bytes;  // No byte of its sums overflows.
  std::uint64_t bits = 0;
  for (std::size_t begin = 0; begin < bytes.size(); begin += stretch) {
    Word<Bytes> sums{};
    for_each_word<Bytes>(begin, std::min(begin + stretch, bytes.size()),
                         [&](std::size_t at, std::size_t size) {
                           sums += detail::swar::popcount(load<Bytes>(&bytes[at], size));
                         });
    std::uint16_t sum = 0;
    for (int i = 0; i < Bytes; ++i) sum += sums[i];
    bits += sum;
  }
  return bits;
}

}  // namespace

void transform_bytes(UnaryByteOp op, Input a, std::span<std::uint8_t> out, Cpu cpu) {
  transform(op, out, cpu, a);
}

void transform_bytes(BinaryByteOp op, Input a, Input b, std::span<std::uint8_t> out, Cpu cpu) {
  transform(op, out, cpu, a, b);
}

void select_bytes(Input mask, Input a, Input b, std::span<std::uint8_t> out, Cpu cpu) {
  transform(detail::swar::SelectOp{}, out, cpu, mask, a, b);
}

void count_bits(Input bytes, std::span<std::uint64_t> total, Cpu cpu) {
  detail::require_bit_count_operands(bytes, total);
  std::atomic<std::uint64_t> all_bits = 0;
  detail::parallel_for(cpu, std::ssize(bytes), task_bytes, [&](std::size_t begin, std::size_t end) {
    detail::in_widest_vectors(
        [&](auto width) { all_bits += count_run(width, bytes.subspan(begin, end - begin)); });
  });
  total[0] = all_bits;
}

}  // namespace tamis
