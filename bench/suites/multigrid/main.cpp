// Time to solution with multigrid, by the host's clock; and the sparse product that set-up rests
// on.
#include <algorithm>
#include <filesystem>
#include <utility>

#include "bench/suites/multigrid/product.hpp"
#include "bench/suites/operands.hpp"
#include "bench/suites/program.hpp"
#include "src/runtime/stopwatch.hpp"
#include "tamis/tamis.hpp"

namespace tamis::bench {
namespace {

class PeakAllocator final : public DeviceAllocator {
 public:
  void* allocate(std::size_t bytes, Stream stream) override {
    void* memory = default_device_allocator().allocate(bytes, stream);
    peak = std::max(peak, live_ += bytes);
    return memory;
  }
  void deallocate(void* memory, std::size_t bytes, Stream stream) noexcept override {
    live_ -= bytes;
    default_device_allocator().deallocate(memory, bytes, stream);
  }

  std::size_t peak = 0;

 private:
  std::size_t live_ = 0;
};

/// Those in NAME_coord.mtx, beside the matrix's file.
MultiVector<double> coordinates_of(const Case& matrix) {
  const auto* file = std::get_if<std::filesystem::path>(&matrix.source);
  if (file == nullptr) return {};
  const auto beside = file->parent_path() / (matrix.name + "_coord.mtx");
  return exists(beside) ? read_vectors<double>(beside) : MultiVector<double>{};
}

/// From a CSR matrix that is in place, to x. The fastest of three runs, after one that warms up.
template <class Where>
double time_to_solution(const Case& matrix, Where where, const std::size_t& peak, State& state) {
  const auto a = placed(load<double>(matrix), where);
  const MultiVector<double> nodes = coordinates_of(matrix);
  const auto xyz = placed(nodes.elements, where);
  const auto b = placed(sawtooth(a.rows), where);
  const double csr_bytes = 12.0 * a.nnz() + 4.0 * a.rows;

  double least = HUGE_VAL;
  double peak_over_csr = 0;
  double update_peak_over_csr = 0;
  for (int run = 0; run < 4; ++run) {
    auto x = placed(std::vector<double>(a.rows), where);
    detail::Stopwatch watch;
    const auto lap_ms = [&] { return 1e3 * std::exchange(watch, {}).seconds(); };
    const SpmvPlan<double, Where> plan(a, where);
    const double plan_ms = lap_ms();
    const auto m = multigrid(a, where, {.coordinates = {xyz, nodes.length, nodes.vectors}});
    const double multigrid_ms = lap_ms();
    Solver solver(plan, m.report.hermitian ? Method(Cg{}) : Method(Bicgstab{}), m);
    const SolveResult result = solver.solve(b, x, {.rule = StoppingRule::estimate});
    const double solve_ms = lap_ms();
    if (!result.converged()) throw Error(result.message());
    if (run == 0) peak_over_csr = static_cast<double>(peak) / csr_bytes;
    m.update(a.values);
    const double update_ms = lap_ms();
    if (run == 0) update_peak_over_csr = static_cast<double>(peak) / csr_bytes;

    const double total = plan_ms + multigrid_ms + solve_ms;
    if (run == 0 || total > least) continue;
    least = total;
    state.counters = {{"plan_ms", plan_ms},
                      {"multigrid_ms", multigrid_ms},
                      {"solve_ms", solve_ms},
                      {"update_ms", update_ms},
                      {"iterations_run", result.iterations},
                      {"residual", result.residual},
                      {"levels", m.report.levels.size()},
                      {"complexity", m.report.operator_complexity},
                      {"kept_over_csr", static_cast<double>(m.report.bytes) / csr_bytes}};
    if (peak == 0) continue;
    state.counters["peak_over_csr"] = peak_over_csr;
    state.counters["update_peak_over_csr"] = update_peak_over_csr;
  }
  return 1000 * least;
}

void run(Arguments arguments) {
  const std::string section = arguments.empty() ? "" : arguments.front();
  if (section != "cpu" && section != "gpu" && section != "product") {
    throw ArgumentError("Usage: bench_multigrid gpu|cpu|product [MATRIX...]");
  }
  arguments.erase(arguments.begin());
  if (arguments.empty()) arguments = {"gen:stencil7:100"};
  if (const auto why = why_no_gpu(); why && section != "cpu") {
    throw NoDeviceError("there is no GPU: " + *why);
  }
  if (section != "cpu") benchmark::AddCustomContext("gpu", device_info().name);
  for (const Case& matrix : make_cases(arguments, GeneratedValues::natural)) {
#if TAMIS_HAS_CUDA
    if (section == "product") add_product(matrix);
#endif
    if (section == "product") continue;
    add_benchmark(matrix.name, [=](State& state) {
      PeakAllocator memory;
      return section == "cpu" ? time_to_solution(matrix, Cpu{}, memory.peak, state)
                              : time_to_solution(matrix, Gpu{{}, &memory}, memory.peak, state);
    });
  }
  run_benchmarks();
}

}  // namespace
}  // namespace tamis::bench

int main(int argc, char** argv) { return tamis::bench::run_program(argc, argv, tamis::bench::run); }
