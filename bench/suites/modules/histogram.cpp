#include "kernels/modules/histogram/histogram.hpp"

#include <bit>

#include "bench/suites/modules/inputs.hpp"
#include "bench/suites/modules/rivals.hpp"

namespace tamis::bench {
namespace {

constexpr std::size_t pattern_bytes = 16 * mebibyte;
constexpr std::size_t gibibyte_repeats = 64;

/// `count(input, counts, where)` is the call on either side.
template <class Count>
Comparison comparison(const std::string& name, const std::function<Bytes()>& input,
                      std::size_t repeats, std::size_t bins, Count count) {
  const auto make = [=] {
    Workload workload{.input = input(), .input_repeats = repeats, .output_bytes = 8 * bins};
    workload.cpu_items = workload.input.size();
    workload.gpu_items = workload.cpu_items * repeats;
    workload.on_cpu = [=](auto bytes, auto output) {
      const auto counts = view_as<std::uint64_t>(output);
      count(bytes, counts, Cpu{});
      for (std::uint64_t& each : counts) each *= repeats;
    };
    return workload;
  };
  Comparison counting{"histogram/" + name, "B", make};
  counting.add_call("tamis", [=](const Operands& on) {
    count(on.input, view_as<std::uint64_t>(on.output), on.gpu);
  });
  return counting;
}

Comparison of_bytes(const std::string& name, const std::function<Bytes()>& input,
                    std::size_t repeats,
                    [[maybe_unused]] const std::vector<unsigned>& block_sizes = {}) {
  Comparison bytes =
      comparison(name, input, repeats, 256,
                 [](auto samples, auto counts, auto where) { histogram(samples, counts, where); });
#if TAMIS_HAS_CUDA
  const auto counts = [](const Operands& on) { return view_as<std::uint64_t>(on.output); };
  bytes.add("cub", [=](const Operands& on) { return cub_histogram(on.input, counts(on), on.gpu); });
  for (const unsigned threads : block_sizes) {
    bytes.add_call("tamis_threads:" + std::to_string(threads), [=](const Operands& on) {
      detail::histogram_in_blocks_of(threads, on.input, counts(on), on.gpu);
    });
    bytes.add_call("naive_threads:" + std::to_string(threads), [=](const Operands& on) {
      naive_histogram(on.input, counts(on), threads, on.gpu);
    });
  }
#endif
  return bytes;
}

template <class T>
Comparison of_wide(const std::string& name, const std::function<Bytes()>& input, BinRange range,
                   std::size_t bins) {
  return comparison(name, input, gibibyte_repeats, bins, [=](auto bytes, auto counts, auto where) {
    histogram(view_as<const T>(bytes), range, counts, where);
  });
}

Bytes random_pattern() { return random_bytes(pattern_bytes); }

Bytes floats_from_0_to_1() {
  Bytes bytes = random_pattern();
  for (std::uint32_t& word : view_as<std::uint32_t>(std::span(bytes))) {
    word = std::bit_cast<std::uint32_t>(static_cast<float>(word >> 8) * 0x1p-24F);
  }
  return bytes;
}

}  // namespace

std::vector<Comparison> histogram_comparisons() {
  const std::vector<unsigned> sweep{32, 64, 128, 256, 512, 1024};
  std::vector all{of_bytes("1GiB_random", random_pattern, gibibyte_repeats, sweep),
                  of_bytes(
                      "1GiB_constant", [] { return Bytes(pattern_bytes, 7); }, gibibyte_repeats),
                  of_wide<std::uint16_t>("1GiB_u16_1000_bins", random_pattern, {0, 65536}, 1000),
                  of_wide<std::uint16_t>("1GiB_u16_65536_bins", random_pattern, {0, 65536}, 65536),
                  of_wide<std::uint32_t>("1GiB_u32_1000_bins", random_pattern, {0, 0x1p32}, 1000),
                  of_wide<float>("1GiB_float_1000_bins", floats_from_0_to_1, {0, 1}, 1000)};
  if (!have_samples()) return all;
  all.push_back(
      of_bytes("1GiB_photograph", [] { return tiled_photograph(4096, 4096); }, gibibyte_repeats));
  all.push_back(of_bytes("1024x768_photograph", [] { return tiled_photograph(1024, 768); }, 1));
  return all;
}

}  // namespace tamis::bench
