#include "kernels/modules/median/median.hpp"

#include "bench/suites/modules/inputs.hpp"
#include "bench/suites/modules/rivals.hpp"

namespace tamis::bench {
namespace {

template <class T, class Where>
ImageOn<T, Where> square(auto bytes, std::size_t side) {
  return {view_as<T>(bytes).data(), side, side, side * sizeof(T)};
}

template <class T>
Comparison comparison(const std::string& content, std::size_t side, int size) {
  const auto filter = [=]<class Where>(auto input, auto output, Where where) {
    median_filter(square<const T, Where>(input, side), square<T, Where>(output, side), {size},
                  where);
  };
  const auto make = [=] {
    const std::size_t bytes = side * side * sizeof(T);
    return Workload{
        .input = content == "photograph" ? tiled_photograph(side, side) : random_bytes(bytes),
        .output_bytes = bytes,
        .gpu_items = static_cast<double>(side * side),
        .cpu_items = static_cast<double>(side * side),
        .on_cpu = [=](auto input, auto output) { filter(input, output, Cpu{}); }};
  };
  const std::string window = std::to_string(size) + "x" + std::to_string(size);
  Comparison median{"median/" + window + "_" + std::to_string(side) + "_" + content, "pixel", make};
  median.add_call("tamis", [=](const Operands& on) { filter(on.input, on.output, on.gpu); });
  return median;
}

Comparison of_bytes(const std::string& content, std::size_t side, int size,
                    [[maybe_unused]] bool sweep = false) {
  Comparison median = comparison<std::uint8_t>(content, side, size);
#if TAMIS_HAS_CUDA
  const auto in = [=](const Operands& on) {
    return square<const std::uint8_t, Gpu>(on.input, side);
  };
  const auto out = [=](const Operands& on) { return square<std::uint8_t, Gpu>(on.output, side); };
#ifdef TAMIS_HAS_NPP
  median.add("npp", [=](const Operands& on) { return npp_median(in(on), out(on), size, on.gpu); });
#endif
  if (!sweep) return median;
  for (const unsigned threads : {32, 64, 128, 256, 512}) {
    median.add_call("tamis_threads:" + std::to_string(threads), [=](const Operands& on) {
      detail::median_filter_in_blocks_of(threads, in(on), out(on), {size}, on.gpu);
    });
  }
  if (size != 3) return median;
  for (const unsigned block_side : {4, 8, 16, 32}) {
    median.add_call("naive_threads:" + std::to_string(block_side * block_side),
                    [=](const Operands& on) { naive_median(in(on), out(on), block_side, on.gpu); });
  }
#endif
  return median;
}

}  // namespace

std::vector<Comparison> median_comparisons() {
  std::vector<Comparison> all;
  for (const int size : {3, 5, 7}) {
    all.push_back(of_bytes("random", 8192, size, true));
    if (have_samples()) all.push_back(of_bytes("photograph", 8192, size));
  }
  all.push_back(of_bytes("random", 256, 3));
  all.push_back(of_bytes("random", 8191, 3));  // Its rows are not aligned.
  all.push_back(of_bytes("random", 2048, 9));
  for (const int size : {9, 11, 13, 15, 17, 23, 31}) {
    all.push_back(comparison<std::uint8_t>("random", 4096, size));
  }
  for (const int size : {3, 5, 7, 9, 11, 13, 15, 17, 23, 31}) {
    all.push_back(comparison<std::uint16_t>("u16", 4096, size));
    all.push_back(comparison<float>("float", 4096, size));
  }
  return all;
}

}  // namespace tamis::bench
