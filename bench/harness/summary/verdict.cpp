#include <fmt/format.h>

#include <cmath>

#include "bench/harness/summary/figures.hpp"
#include "src/runtime/text.hpp"

namespace tamis::bench {
namespace {

bool ran(const Measurement& m) { return m.status == Status::ok; }

std::string products(double count) {
  return text::counted(std::llround(count), "product", "products");
}

/// Nothing if the peer's time is sound.
std::string cannot_compare(const Measurement& peer, const Result& result) {
  const std::string why = doubt(peer, result);
  return why.empty() ? "" : fmt::format("Can't tell its lead over {}: {}.\n", peer.kernel, why);
}

/// For two kernels on the same side, where only set-up differs.
std::string against_peer(const Measurement& winner, const Measurement& peer, const Result& result) {
  if (!ran(peer) || peer.median_us <= winner.median_us) return "";
  if (std::string text = cannot_compare(peer, result); !text.empty()) return text;
  return fmt::format(
      "It is {} as fast as {}, and repays its set-up after {}.\n",
      text::times(peer.median_us / winner.median_us), peer.kernel,
      products(products_to_repay(winner.setup_us, peer.median_us - winner.median_us)));
}

std::string against_cpu(const Measurement& winner, const Measurement& cpu, const Result& result) {
  if (std::string text = cannot_compare(cpu, result); !text.empty()) return text;
  const double moving = products_to_repay_gpu(result, true);
  return fmt::format(
      "It is {} as fast as {}, and repays its set-up and transfers after {}.\n"
      "If x and y must cross the bus for every product, {}.\n",
      text::times(cpu.median_us / winner.median_us), cpu.kernel,
      products(products_to_repay_gpu(result, false)),
      std::isnan(moving) ? "the CPU is the better choice" : "that takes " + products(moving));
}

}  // namespace

std::string verdict(const Result& result) {
  const Measurement& gpu = fastest_on_gpu(result);
  const Measurement& cpu = fastest_on_cpu(result);
  if (!ran(gpu) && !ran(cpu)) return "Verdict: none, as no kernel ran.\n";

  const bool gpu_wins = !ran(cpu) || best_case_us(gpu, result) < best_case_us(cpu, result);
  const Measurement& winner = gpu_wins ? gpu : cpu;
  if (const std::string why = doubt(winner, result); !why.empty()) {
    return fmt::format(
        "Verdict: can't tell. {} may be the fastest, but {}.\n"
        "Other work is the likely cause, so measure again when the machine is idle.\n",
        winner.kernel, why);
  }
  const std::string wins =
      fmt::format("{} wins, at {} a product", winner.kernel, text::duration(winner.median_us));
  if (!ran(cpu)) {
    return fmt::format("Verdict: {}; no CPU kernel ran.\n{}", wins,
                       against_peer(gpu, fastest_cusparse(result), result));
  }
  if (gpu_wins) return fmt::format("Verdict: {}.\n{}", wins, against_cpu(gpu, cpu, result));

  const std::string against_eigen = against_peer(cpu, fastest_named(result, "eigen"), result);
  if (!ran(gpu)) return fmt::format("Verdict: {}; no GPU kernel ran.\n{}", wins, against_eigen);
  return fmt::format("Verdict: the CPU is the better choice for this matrix: {}.\n{}", wins,
                     against_eigen);
}

}  // namespace tamis::bench
