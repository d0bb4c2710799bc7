// The checks that both sides make. Each throws ArgumentError.
#pragma once

#include "kernels/modules/bytes/operations.hpp"
#include "src/runtime/arguments.hpp"

namespace tamis::detail {

template <class Op, class Out, class... In>
void require_byte_operands(Op op, Out out, In... inputs) {
  bool known = false;
  swar::dispatch(op, [&](auto /*function*/) { known = true; });
  if (!known) throw ArgumentError("there is no such byte operation");
  for (const auto& input : {inputs...}) {
    require_length("an input", input.size(), out.size());
    if (input.data() == out.data()) continue;
    require_disjoint("the output partly", out, "an input", input);
  }
}

template <class Bytes, class Total>
void require_bit_count_operands(Bytes bytes, Total total) {
  require_length("total", total.size(), 1);
  require_disjoint("total", total, "bytes", bytes);
}

}  // namespace tamis::detail
