// Every byte operation, on all the bytes of a word at once and with no carry between them. A word
// is an unsigned integer on the GPU, and a vector of bytes on the CPU.
#pragma once

#include <cstdint>
#include <type_traits>

#include "src/runtime/arguments.hpp"
#include "src/runtime/host_device.hpp"
#include "tamis/bytes.hpp"

namespace tamis::detail {
namespace swar {

template <class Word>
TAMIS_HOST_DEVICE constexpr Word each_byte(std::uint8_t value) {
  if constexpr (std::is_integral_v<Word>) {
    return ~Word{0} / 255 * value;
  } else {
    return Word{} + value;
  }
}

/// a + b = 2 (a | b) - (a ^ b)
template <class Word>
TAMIS_HOST_DEVICE constexpr Word average(Word a, Word b) {
  return (a | b) - (((a ^ b) >> 1) & each_byte<Word>(0x7f));
}

/// 255 where a >= b, which is where the average of a and 255 - b reaches 128.
template <class Word>
TAMIS_HOST_DEVICE constexpr Word at_least(Word a, Word b) {
  if constexpr (std::is_integral_v<Word>) {
    return ((average(a, ~b) >> 7) & each_byte<Word>(1)) * 255;
  } else {
    return Word(a >= b);
  }
}

template <class Word>
TAMIS_HOST_DEVICE constexpr Word nonzero(Word a) {
  return at_least(a, each_byte<Word>(1));
}

template <class Word>
TAMIS_HOST_DEVICE constexpr Word blend(Word mask, Word a, Word b) {
  return (mask & a) | (~mask & b);
}

template <class Word>
TAMIS_HOST_DEVICE constexpr Word lesser(Word a, Word b) {
  return blend(at_least(a, b), b, a);
}

template <class Word>
TAMIS_HOST_DEVICE constexpr Word larger(Word a, Word b) {
  return blend(at_least(a, b), a, b);
}

template <class Word>
TAMIS_HOST_DEVICE constexpr Word popcount(Word a) {
  a -= (a >> 1) & each_byte<Word>(0x55);
  a = (a & each_byte<Word>(0x33)) + ((a >> 2) & each_byte<Word>(0x33));
  return (a + (a >> 4)) & each_byte<Word>(0x0f);
}

/// The one operation with three operands.
struct SelectOp {};

// Each `dispatch` calls `use` with the function on words that `op` names, so that the choice is
// made outside the caller's loop.

template <class Use>
TAMIS_HOST_DEVICE void dispatch(SelectOp /*op*/, Use use) {
  use([](auto mask, auto a, auto b) { return blend(nonzero(mask), a, b); });
}

template <class Use>
TAMIS_HOST_DEVICE void dispatch(UnaryByteOp op, Use use) {
  switch (op) {
    case UnaryByteOp::bit_not:
      return use([](auto a) { return ~a; });
    case UnaryByteOp::popcount:
      return use([](auto a) { return popcount(a); });
  }
}

template <class Use>
TAMIS_HOST_DEVICE void dispatch(BinaryByteOp op, Use use) {
  switch (op) {
    case BinaryByteOp::bit_and:
      return use([](auto a, auto b) { return a & b; });
    case BinaryByteOp::bit_or:
      return use([](auto a, auto b) { return a | b; });
    case BinaryByteOp::bit_xor:
      return use([](auto a, auto b) { return a ^ b; });
    case BinaryByteOp::bit_and_not:
      return use([](auto a, auto b) { return a & ~b; });
    case BinaryByteOp::saturating_add:
      return use([](auto a, auto b) { return a + lesser(b, ~a); });
    case BinaryByteOp::saturating_subtract:
      return use([](auto a, auto b) { return a - lesser(a, b); });
    case BinaryByteOp::min:
      return use([](auto a, auto b) { return lesser(a, b); });
    case BinaryByteOp::max:
      return use([](auto a, auto b) { return larger(a, b); });
    case BinaryByteOp::absolute_difference:
      return use([](auto a, auto b) { return larger(a, b) - lesser(a, b); });
    case BinaryByteOp::average:
      return use([](auto a, auto b) { return average(a, b); });
    case BinaryByteOp::equal:
      return use([](auto a, auto b) { return ~nonzero(a ^ b); });
    case BinaryByteOp::not_equal:
      return use([](auto a, auto b) { return nonzero(a ^ b); });
    case BinaryByteOp::less:
      return use([](auto a, auto b) { return ~at_least(a, b); });
    case BinaryByteOp::less_equal:
      return use([](auto a, auto b) { return at_least(b, a); });
    case BinaryByteOp::greater:
      return use([](auto a, auto b) { return ~at_least(b, a); });
    case BinaryByteOp::greater_equal:
      return use([](auto a, auto b) { return at_least(a, b); });
  }
}

}  // namespace swar

// The checks that both sides make. Each throws ArgumentError.

template <class Op, class Out, class... In>
void require_byte_operands(Op op, Out out, In... inputs) {
  bool known = false;
  swar::dispatch(op, [&](auto /*function*/) { known = true; });
  if (!known) throw ArgumentError("there is no such byte operation");
  (require_elementwise("an input", inputs, out), ...);
}

template <class Bytes, class Total>
void require_bit_count_operands(Bytes bytes, Total total) {
  require_length("total", total.size(), 1);
  require_disjoint("total", total, "bytes", bytes);
}

}  // namespace tamis::detail
