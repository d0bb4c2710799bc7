// The byte operations on the CPU: the GPU's arithmetic, on 64-bit words.
#include "tamis/bytes.hpp"

#include <atomic>
#include <cstring>

#include "kernels/modules/bytes/operations.hpp"
#include "src/runtime/threads.hpp"

namespace tamis {
namespace {

using Word = std::uint64_t;
using Input = std::span<const std::uint8_t>;

constexpr std::int64_t task_bytes = 1 << 18;

Word load(const std::uint8_t* from, std::size_t bytes) {
  Word word = 0;
  std::memcpy(&word, from, bytes);
  return word;
}

/// Calls `step(offset, bytes)` for each word from `begin` to `end`; the last may be short.
void for_each_word(std::size_t begin, std::size_t end, auto step) {
  const std::size_t words = (end - begin) / sizeof(Word);
  for (std::size_t word = 0; word < words; ++word) step(begin + word * sizeof(Word), sizeof(Word));
  if (const std::size_t rest = (end - begin) % sizeof(Word)) step(end - rest, rest);
}

template <class Op, class... Spans>
void transform(Op op, std::span<std::uint8_t> out, Cpu cpu, Spans... inputs) {
  detail::require_byte_operands(op, out, inputs...);
  detail::parallel_for(cpu, std::ssize(out), task_bytes, [&](std::size_t begin, std::size_t end) {
    detail::swar::dispatch(op, [&](auto function) {
      for_each_word(begin, end, [=](std::size_t at, std::size_t bytes) {
        const Word result = function(load(&inputs[at], bytes)...);
        std::memcpy(&out[at], &result, bytes);
      });
    });
  });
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
    using namespace detail::swar;
    std::uint64_t bits = 0;
    for_each_word(begin, end, [&](std::size_t at, std::size_t size) {
      bits += popcount(load(&bytes[at], size)) * each_byte<Word>(1) >> 56;
    });
    all_bits += bits;
  });
  total[0] = all_bits;
}

}  // namespace tamis
