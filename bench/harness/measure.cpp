// The method: make a kernel, check it, time it, and check it again.
#include "bench/harness/measure.hpp"

#include <algorithm>
#include <new>

#include "bench/harness/records/structure.hpp"
#include "bench/harness/timing/doubt.hpp"
#include "src/runtime/instantiate.hpp"

namespace tamis::bench {
namespace {

/// A first set-up also loads code and starts libraries, so a second is timed where that could show.
bool deserves_second_setup(double first_us, const Matrix& matrix) {
  return first_us < 250e3 || matrix.csr_bytes < (std::size_t{32} << 20);
}

Measurement failure(const KernelName& kernel, Status status, std::string reason) {
  return {kernel.name, kernel.on_gpu, status, std::move(reason)};
}

Measurement check_and_time(Stage& stage, std::size_t index, const KernelName& kernel,
                           const Matrix& matrix) {
  Measurement m{kernel.name, kernel.on_gpu};
  const Work make = [&] { stage.make(index); };
  m.setup_us = m.first_setup_us = wall_us(make);
  if (deserves_second_setup(m.first_setup_us, matrix)) {
    stage.drop();
    m.setup_us = std::min(m.first_setup_us, wall_us(make));
  }
  m.bytes = stage.bytes();
  m.idle_bytes = stage.idle_bytes();

  // The product is checked as it will be timed: on the GPU, as a replay of a graph.
  Timer& timer = stage.timer();
  const Work multiply = [&] { stage.multiply(); };
  multiply();  // Whatever a first call loads or starts, it does so outside a capture.
  const double estimate_us = timer.sample(multiply, 1, 1, [&] { stage.poison(); }).front();
  const Check first = stage.check();
  if (!first.fault.empty()) return failure(kernel, Status::wrong, first.fault);

  const auto time_back_to_back = [&](double about_us) {
    const Timing warm = time_warm(timer, multiply, about_us);
    m.median_us = warm.median_us;
    m.spread = warm.spread;
  };
  time_back_to_back(estimate_us);

  // A kernel that works only once would leave the right answer in y, so it is poisoned anew.
  stage.poison();
  m.cold_us = time_cold(timer, multiply, m.median_us).median_us;
  if (is_slower_than_cold(m)) time_back_to_back(m.cold_us);
  const Check last = stage.check();
  if (!last.fault.empty()) return failure(kernel, Status::wrong, "when repeated, " + last.fault);
  m.error = std::max(first.error, last.error);
  return m;
}

/// A kernel that outruns the roofline with empty caches suggests that other work slowed the copy.
void revisit_roofline(const Measurement& m, Timer& timer, Result& result) try {
  if (!(cold_roofline_share(m, result) > 2)) return;
  double& roofline = m.on_gpu ? result.machine.gpu_copy_gb_s : result.machine.cpu_copy_gb_s;
  roofline = std::max(roofline, timer.copy_gb_s());
} catch (const OutOfMemoryError&) {  // NOLINT(bugprone-empty-catch): the old figure stays
}

}  // namespace

void measure_each(Result& result, const std::vector<KernelName>& kernels,
                  const MakeStage& make_stage, const Progress& progress) {
  std::unique_ptr<Stage> cpu_stage;
  std::unique_ptr<Stage> gpu_stage;
  const auto measure_one = [&](std::size_t index) {
    const KernelName& kernel = kernels[index];
    if (kernel.on_gpu && result.machine.gpu.empty()) {
      return failure(kernel, Status::skipped, "no GPU: " + result.machine.why_no_gpu);
    }
    try {
      auto& stage = kernel.on_gpu ? gpu_stage : cpu_stage;
      if (!stage) stage = make_stage(kernel.on_gpu);
      Measurement m = check_and_time(*stage, index, kernel, result.matrix);
      revisit_roofline(m, stage->timer(), result);
      return m;
    } catch (const UnsuitableFormatError& error) {
      return failure(kernel, Status::skipped, error.what());
    } catch (const OutOfMemoryError& error) {
      return failure(kernel, Status::skipped, std::string(no_memory) + error.what());
    } catch (const std::bad_alloc&) {
      return failure(kernel, Status::skipped, std::string(no_memory) + "the host is out of memory");
    } catch (const std::exception& error) {
      return failure(kernel, Status::error, error.what());
    }
  };

  progress(result);
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    result.measurements.push_back(measure_one(index));
    if (const auto& stage = kernels[index].on_gpu ? gpu_stage : cpu_stage) stage->drop();
    progress(result);
  }
}

bool Result::passed() const { return std::ranges::none_of(measurements, &Measurement::failed); }

template <Scalar T, Index I>
void measure_into(Result& result, CsrView<T, I> matrix, const KernelList<T, I>& kernels,
                  const Progress& progress) {
  validate(matrix);
  Matrix& facts = result.matrix;
  facts.precision = std::is_same_v<RealOf<T>, float> ? "f32" : "f64";
  facts.complex = ComplexScalar<T>;
  facts.index_bits = 8 * sizeof(I);
  facts.rows = matrix.rows;
  facts.cols = matrix.cols;
  facts.nnz = matrix.nnz();
  facts.csr_bytes =
      matrix.row_offsets.size_bytes() + matrix.columns.size_bytes() + matrix.values.size_bytes();
  facts.structure = structure_of<I>(matrix.rows, matrix.cols, matrix.row_offsets, matrix.columns);

  std::vector<KernelName> names;
  names.reserve(kernels.size());
  for (const auto& kernel : kernels) names.push_back({kernel.name, kernel.runs_on_gpu()});
  measure_each(result, names, stages_for(matrix, kernels, result), progress);
}

template <Scalar T, Index I>
Result measure(const std::string& name, CsrView<T, I> matrix, const KernelList<T, I>& kernels,
               const Machine& machine) {
  Result result{machine, {.name = name}};
  measure_into(result, matrix, kernels, [](const Result&) {});
  return result;
}

#define TAMIS_INSTANTIATE(T, I)                                                                 \
  template void measure_into(Result&, CsrView<T, I>, const KernelList<T, I>&, const Progress&); \
  template Result measure(const std::string&, CsrView<T, I>, const KernelList<T, I>&,           \
                          const Machine&);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

}  // namespace tamis::bench
