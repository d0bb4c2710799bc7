// Results as people read them.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bench/harness/summary/figures.hpp"
#include "src/runtime/text.hpp"

namespace tamis::bench {
namespace {

std::string heading(const Matrix& matrix) {
  std::string text = text::printable(matrix.name);
  if (!matrix.loaded()) return text + '\n';
  text +=
      fmt::format(": {} x {}, {}, {}{}, {}-bit indices, {} as CSR\n", text::grouped(matrix.rows),
                  text::grouped(matrix.cols), text::counted(matrix.nnz, "entry", "entries"),
                  matrix.complex ? "complex " : "", matrix.precision, matrix.index_bits,
                  text::data_size(static_cast<double>(matrix.csr_bytes)));
  if (std::isnan(matrix.upload_us)) return text;
  return text + fmt::format("Transfers, for any GPU kernel: the matrix {}; x there and y back {}\n",
                            text::duration(matrix.upload_us), text::duration(matrix.vectors_us));
}

std::string timed_kernels(const Result& result) {
  const auto is_ok = [](const Measurement& m) { return m.status == Status::ok; };
  if (std::ranges::none_of(result.measurements, is_ok)) return "";
  text::Table table({"<kernel", "<on", "time us", "spread", "cold us", "GFLOP/s", "roofline",
                     "B/entry", "set-up", "error", "vs eigen", "vs cuSPARSE"});
  for (const Measurement& m : result.measurements) {
    if (!is_ok(m)) continue;
    const Figures figures = figures_of(m, result);
    table.add_row({m.kernel, m.on_gpu ? "GPU" : "CPU", text::rounded(m.median_us),
                   text::percent(m.spread), text::rounded(m.cold_us), text::rounded(figures.gflops),
                   text::percent(figures.roofline_share), text::rounded(figures.bytes_per_entry),
                   text::duration(m.setup_us), fmt::format("{:.1e}", m.error),
                   text::times(figures.over_eigen), text::times(figures.over_cusparse)});
  }
  return table.text();
}

std::string untimed_kernels(const Result& result) {
  std::string text;
  for (const MissingTimes& missing : missing_times(result)) {
    text += text::printable(
                fmt::format("{} ({}): {}", missing.label(), missing.kernels, missing.reason)) +
            '\n';
  }
  return text;
}

}  // namespace

std::string format_machine(const Machine& machine) {
  const std::string gpu = machine.gpu.empty()
                              ? fmt::format("none, so no GPU kernel runs: {}", machine.why_no_gpu)
                              : fmt::format("{}, roofline {} GB/s; CUDA {}, cuSPARSE {}",
                                            machine.gpu, text::rounded(machine.gpu_copy_gb_s),
                                            machine.cuda_version, machine.cusparse_version);
  return fmt::format("GPU: {}\nCPU: {}, {}, roofline {} GB/s; Eigen {}\n", gpu, machine.cpu,
                     text::counted(machine.threads, "thread", "threads"),
                     text::rounded(machine.cpu_copy_gb_s), machine.eigen_version);
}

std::string format_result(const Result& result) {
  return heading(result.matrix) + timed_kernels(result) + untimed_kernels(result) + verdict(result);
}

std::string format_summary(std::span<const Result> results) {
  text::Table table({"<matrix", "<best cuSPARSE", "its us", "auto us", "speed-up",
                     "set-up in products", "bytes vs CSR", "eigen us", "cpu us", "cpu vs eigen",
                     "<note"});
  Ratios gpu_speed_up;
  Ratios setup;
  Ratios bytes;
  Ratios cpu_speed_up;
  const std::vector<std::string> labels = matrix_labels(results);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Result& result = results[i];
    const Measurement& peer = fastest_cusparse(result);
    const Measurement& plan = fastest_named(result, "auto");
    const Measurement& eigen = fastest_named(result, "eigen");
    const Measurement& cpu = fastest_named(result, "cpu");
    const double plan_bytes = plan.kernel.empty() ? unmeasured : static_cast<double>(plan.bytes);
    table.add_row(
        {labels[i], peer.kernel, text::rounded(peer.median_us), text::rounded(plan.median_us),
         text::times(gpu_speed_up.add(speed_up(plan, peer, result))),
         text::rounded(setup.add(plan.setup_us / trusted_us(peer, result))),
         text::times(bytes.add(plan_bytes / static_cast<double>(result.matrix.csr_bytes))),
         text::rounded(eigen.median_us), text::rounded(cpu.median_us),
         text::times(cpu_speed_up.add(speed_up(cpu, eigen, result))),
         !result.passed()    ? "FAILED"
         : has_doubt(result) ? "times in doubt"
                             : ""});
  }
  const auto add_total = [&](const char* name, double (Ratios::*total)() const) {
    table.add_row({name, "", "", "", text::times((gpu_speed_up.*total)()),
                   text::rounded((setup.*total)()), text::times((bytes.*total)()), "", "",
                   text::times((cpu_speed_up.*total)())});
  };
  if (bytes.empty() && cpu_speed_up.empty()) return table.text();
  add_total("geometric mean", &Ratios::geometric_mean);
  add_total("minimum", &Ratios::minimum);
  add_total("maximum", &Ratios::maximum);
  return table.text();
}

}  // namespace tamis::bench
