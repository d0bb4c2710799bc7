#include <fmt/format.h>

#include <cmath>

#include "bench/figures.hpp"
#include "bench/text.hpp"

namespace tamis::bench {
namespace {

bool ran(const Measurement& m) { return m.status == Status::ok; }

std::string products(double count) { return counted(std::llround(count), "product", "products"); }

/// For two kernels on the same side, where only set-up differs.
std::string against_peer(const Measurement& winner, const Measurement& peer) {
  if (!ran(peer) || peer.median_us <= winner.median_us) return "";
  return fmt::format(
      "It is {} as fast as {}, and repays its set-up after {}.\n",
      times(peer.median_us / winner.median_us), peer.kernel,
      products(products_to_repay(winner.setup_us, peer.median_us - winner.median_us)));
}

std::string against_cpu(const Measurement& winner, const Measurement& cpu, const Result& result) {
  const double moving = products_to_repay_gpu(result, true);
  return fmt::format(
      "It is {} as fast as {}, and repays its set-up and transfers after {}.\n"
      "If x and y must cross the bus for every product, {}.\n",
      times(cpu.median_us / winner.median_us), cpu.kernel,
      products(products_to_repay_gpu(result, false)),
      std::isnan(moving) ? "the CPU is the better choice" : "that takes " + products(moving));
}

}  // namespace

std::string verdict(const Result& result) {
  const Measurement& gpu = fastest_on_gpu(result);
  const Measurement& cpu = fastest_on_cpu(result);
  if (!ran(gpu) && !ran(cpu)) return "Verdict: none, as no kernel ran.\n";

  const bool gpu_wins = !ran(cpu) || gpu.median_us < cpu.median_us;
  const Measurement& winner = gpu_wins ? gpu : cpu;
  const std::string wins =
      fmt::format("{} wins, at {} a product", winner.kernel, duration(winner.median_us));
  if (!ran(cpu)) {
    return fmt::format("Verdict: {}; no CPU kernel ran.\n{}", wins,
                       against_peer(gpu, fastest_cusparse(result)));
  }
  if (gpu_wins) return fmt::format("Verdict: {}.\n{}", wins, against_cpu(gpu, cpu, result));

  const std::string against_eigen = against_peer(cpu, fastest_named(result, "eigen"));
  if (!ran(gpu)) return fmt::format("Verdict: {}; no GPU kernel ran.\n{}", wins, against_eigen);
  return fmt::format("Verdict: the CPU is the better choice for this matrix: {}.\n{}", wins,
                     against_eigen);
}

}  // namespace tamis::bench
