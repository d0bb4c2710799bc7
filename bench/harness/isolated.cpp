#include "bench/harness/isolated.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "bench/harness/child.hpp"
#include "bench/harness/serialize.hpp"
#include "bench/harness/summary/figures.hpp"

namespace tamis::bench {
namespace {

bool may_have_broken_gpu(const Result& result) {
  return !result.measurements.empty() && result.measurements.back().on_gpu &&
         result.measurements.back().status == Status::error;
}

/// A format may lack the memory and be skipped, but a matrix that no format can hold has failed.
void fail_if_too_large(Result& result, std::size_t first) {
  for (Measurement& m : std::span(result.measurements).subspan(first)) {
    const Measurement& best = m.on_gpu ? fastest_on_gpu(result) : fastest_on_cpu(result);
    if (best.status != Status::ok && m.reason.starts_with(no_memory)) m.status = Status::error;
  }
}

}  // namespace

Machine measure_machine_in_child(MachineOptions options) {
  Machine machine;
  const std::string failure =
      run_in_child([&](const LineSink& send) { send(serialize({measure_machine(options)})); },
                   [&](std::string_view line) { machine = deserialize(line).machine; });
  if (!failure.empty()) throw Error("could not measure the machine: " + failure);
  return machine;
}

Job job_for(const Case& matrix, bool single_precision) {
  return [=](Result& result, std::span<const KernelName> wanted, const Progress& progress) {
    const auto measure_csr = [&]<Scalar T, Index I>(const Csr<T, I>& csr) {
      auto kernels = all_kernels<T, I>();
      std::erase_if(kernels, [&](const auto& kernel) {
        return std::ranges::find(wanted, kernel.name, &KernelName::name) == wanted.end();
      });
      measure_into(result, csr.view(), kernels, progress);
    };
    single_precision ? std::visit(measure_csr, dynamic::OpenMatrix(matrix).load_any<float>())
                     : std::visit(measure_csr, dynamic::OpenMatrix(matrix).load_any<double>());
  };
}

void measure_in_children(Result& result, std::span<const KernelName> kernels, const Job& job,
                         const Progress& progress, double limit_seconds) {
  const std::chrono::duration<double> limit(limit_seconds);
  const auto deadline = limit_seconds > 0 ? Clock::now() + std::chrono::ceil<Clock::duration>(limit)
                                          : Clock::time_point::max();
  const std::size_t first = result.measurements.size();
  const auto done = [&] { return result.measurements.size() - first; };
  while (done() < kernels.size()) {
    const std::size_t done_before = done();
    const auto stop_for_the_gpu = [&] {
      return done() > done_before && may_have_broken_gpu(result);
    };
    const auto child = [&](const LineSink& send) {
      job(result, kernels.subspan(done_before), [&](const Result& so_far) {
        send(serialize(so_far));
        if (stop_for_the_gpu()) _exit(0);
      });
    };
    bool loaded = false;
    const auto receive = [&](std::string_view line) {
      result = deserialize(line);
      loaded = true;
      progress(result);
    };
    std::string failure = run_in_child(child, receive, deadline);
    if (done() == kernels.size() || stop_for_the_gpu()) continue;

    const bool late = Clock::now() >= deadline;
    if (late) {
      failure = fmt::format("the time limit of {:g} s ran out {}", limit_seconds,
                            loaded ? "in " + kernels[done()].name : "while the matrix was loading");
    } else if (failure.empty()) {
      failure = "the process ended early";
    }
    for (const KernelName& kernel : kernels.subspan(done())) {
      result.measurements.push_back({kernel.name, kernel.on_gpu, Status::error, failure});
      if (loaded && !late) break;
    }
  }
  fail_if_too_large(result, first);
}

}  // namespace tamis::bench
