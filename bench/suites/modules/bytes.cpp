#include "tamis/bytes.hpp"

#include <array>

#include "bench/suites/modules/inputs.hpp"
#include "bench/suites/modules/rivals.hpp"

namespace tamis::bench {
namespace {

constexpr std::size_t period = 16 * mebibyte;
constexpr std::size_t gibibyte = 1024 * mebibyte;

/// How far the first, second and third input and the output are from alignment.
using Misalignments = std::array<std::size_t, 4>;

/// Each input starts at another place in the one pattern. On the GPU each has memory of its own.
template <class Span>
Span operand(Span input, std::size_t number, Misalignments misalignments) {
  const bool on_gpu = input.size() > gibibyte;
  return input.subspan(number * (mebibyte + (on_gpu ? gibibyte : 0)) + misalignments[number],
                       on_gpu ? gibibyte : period);
}

/// `call(input, output, where)` is the operation on either side; `input(i)` gives its operands.
template <class Call>
Comparison comparison(const std::string& name, std::size_t inputs, Misalignments misalignments,
                      Call call) {
  const auto run = [=](auto input, auto output, auto where) {
    call([=](int number) { return operand(input, number, misalignments); }, output, where);
  };
  const auto make = [=] {
    Bytes twice = random_bytes(period);
    twice.resize(2 * period);
    std::copy_n(twice.begin(), period, twice.begin() + period);
    return Workload{.input = std::move(twice),
                    .input_repeats = inputs * gibibyte / (2 * period) + 1,
                    .output_bytes = period,
                    .output_repeats = gibibyte / period,
                    .output_misalignment = misalignments[3],
                    .gpu_items = (inputs + 1.0) * gibibyte,
                    .cpu_items = (inputs + 1.0) * period,
                    .on_cpu = [=](auto input, auto output) { run(input, output, Cpu{}); }};
  };
  Comparison bytes{"bytes/1GiB_" + name, "B", make};
  bytes.add_call("tamis", [=](const Operands& on) { run(on.input, on.output, on.gpu); });
  return bytes;
}

Comparison binary(const std::string& name, BinaryByteOp op, Misalignments misalignments = {}) {
  Comparison bytes = comparison(name, 2, misalignments, [=](auto input, auto output, auto where) {
    transform_bytes(op, input(0), input(1), output, where);
  });
#if TAMIS_HAS_CUDA
  if (op != BinaryByteOp::bit_and) return bytes;
  const auto input = [=](const Operands& on, int i) { return operand(on.input, i, misalignments); };
  bytes.add("thrust", [=](const Operands& on) {
    return thrust_and(input(on, 0), input(on, 1), on.output, on.gpu);
  });
  bytes.add_call("naive", [=](const Operands& on) {
    naive_and(input(on, 0), input(on, 1), on.output, on.gpu);
  });
#endif
  return bytes;
}

Comparison bit_count() {
  const auto make = [] {
    return Workload{.input = random_bytes(period),
                    .input_repeats = gibibyte / period,
                    .output_bytes = sizeof(std::uint64_t),
                    .gpu_items = gibibyte,
                    .cpu_items = period,
                    .on_cpu = [](auto input, auto output) {
                      const auto total = view_as<std::uint64_t>(output);
                      count_bits(input, total, Cpu{});
                      total[0] *= gibibyte / period;
                    }};
  };
  Comparison bits{"bytes/1GiB_count_bits", "B", make};
  bits.add_call("tamis", [](const Operands& on) {
    count_bits(on.input, view_as<std::uint64_t>(on.output), on.gpu);
  });
  return bits;
}

}  // namespace

/// The bytes of a rate are all those read and written.
std::vector<Comparison> byte_comparisons() {
  constexpr Misalignments all_different{1, 7, 10, 13};
  const auto select = [](auto input, auto output, auto where) {
    select_bytes(input(0), input(1), input(2), output, where);
  };
  const auto bit_not = [](auto input, auto output, auto where) {
    transform_bytes(UnaryByteOp::bit_not, input(0), output, where);
  };
  return {
      binary("and", BinaryByteOp::bit_and),
      binary("and_misaligned", BinaryByteOp::bit_and, all_different),
      binary("absolute_difference", BinaryByteOp::absolute_difference),
      binary("absolute_difference_misaligned", BinaryByteOp::absolute_difference, all_different),
      comparison("not", 1, {}, bit_not),
      comparison("not_misaligned", 1, all_different, bit_not),
      comparison("select", 3, {}, select),
      comparison("select_misaligned", 3, all_different, select),
      bit_count()};
}

}  // namespace tamis::bench
