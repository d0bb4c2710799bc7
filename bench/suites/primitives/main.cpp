// Times the utilities beside Thrust and CUB on the GPU, and Eigen on the CPU. Every result is
// checked first. GPU calls are enqueued back to back, and timed by the host's clock.
#include <iostream>
#include <memory>
#include <string>

#include "bench/suites/primitives/peers.hpp"
#include "bench/suites/program.hpp"
#include "tamis/buffer.hpp"
#include "tamis/device.hpp"
#include "tamis/primitives.hpp"

namespace tamis::micro {
namespace {

/// Ends the benchmark with an error unless the result is right.
bool checked(benchmark::State& state, const Data& data, const std::vector<double>& result) {
  const std::size_t bytes =
      (data.values.size() + result.size()) * sizeof(double) + data.indices.size() * sizeof(int);
  state.counters["bytes"] = {static_cast<double>(bytes),
                             benchmark::Counter::kIsIterationInvariantRate};
  if (result == data.expected) return true;
  bench::fail(state, "wrong result");
  return false;
}

void time_eigen(benchmark::State& state, const Workload& workload) {
  const Data& data = bench::fixture(workload.name, workload.make);
  std::vector<double> out(data.expected.size());
  run_eigen(workload.operation, data, out);
  if (!checked(state, data, out)) return;
  while (state.KeepRunning()) run_eigen(workload.operation, data, out);
}

template <class Time, class... Arguments>
auto* add(const Workload& workload, const char* candidate, Time time, Arguments... arguments) {
  const std::string name = workload.name + "/" + candidate;
  return benchmark::RegisterBenchmark(name.c_str(), time, workload, arguments...)
      ->UseRealTime()
      ->Unit(benchmark::kMicrosecond);
}

#if TAMIS_HAS_CUDA
/// A fixed count, because a search for one would upload the data again at each try.
constexpr int gpu_calls = 100;

Call tamis_call(Operation operation, DeviceOperands operands) {
  const auto workspace = std::make_shared<ReduceWorkspace>(operands.gpu);
  return [=] {
    const auto& [values, indices, out, gpu] = operands;
    switch (operation) {
      case Operation::gather:
        return gather(values, indices, out, gpu.stream);
      case Operation::scatter:
        return scatter_unique(values, indices, out, gpu.stream);
      case Operation::reduce:
        return reduce(values, out, *workspace);
      case Operation::segmented_reduce:
        return segmented_reduce(values, indices, out, *workspace);
    }
  };
}

/// Thrust has nothing like it: its scatter is undefined where indices repeat.
Call last_wins_call(Operation /*operation*/, DeviceOperands operands) {
  return [=] { scatter(operands.values, operands.indices, operands.out, operands.gpu); };
}

void time_on_gpu(benchmark::State& state, const Workload& workload,
                 Call (*prepare)(Operation, DeviceOperands)) {
  const Data& data = bench::fixture(workload.name, workload.make);
  const OwnedStream stream;
  const Gpu gpu{stream};
  const auto values = to_device(data.values, gpu);
  const auto indices = to_device(data.indices, gpu);
  DeviceBuffer<double> out(data.expected.size(), gpu);
  fill_zero(out.span(), stream);
  const Call call = prepare(workload.operation, {values, indices, out, gpu});
  call();
  if (!checked(state, data, to_host(out, stream))) return;
  while (state.KeepRunningBatch(gpu_calls)) {
    for (int i = 0; i < gpu_calls; ++i) call();
    stream.synchronize();
  }
}

void add_on_gpu(const Workload& workload, const char* candidate,
                Call (*prepare)(Operation, DeviceOperands)) {
  add(workload, candidate, time_on_gpu, prepare)->Iterations(gpu_calls);
}

void add_gpu_candidates(const Workload& workload) {
  const Operation operation = workload.operation;
  add_on_gpu(workload, "tamis", tamis_call);
  if (operation == Operation::scatter) add_on_gpu(workload, "tamis_last_wins", last_wins_call);
  if (operation != Operation::reduce) add_on_gpu(workload, "thrust", thrust_call);
  if (operation == Operation::reduce || operation == Operation::segmented_reduce) {
    add_on_gpu(workload, "cub", cub_call);
  }
}
#endif

void run(const bench::Arguments& arguments) {
  if (!arguments.empty()) throw ArgumentError("unexpected argument " + arguments.front());
  const auto why = why_no_gpu();
  benchmark::AddCustomContext("gpu", why ? "none" : device_info().name);
  for (const Workload& workload : workloads()) {
#if TAMIS_HAS_CUDA
    if (!why) add_gpu_candidates(workload);
#endif
    add(workload, "eigen", time_eigen)->MinTime(0.02);
  }
  bench::run_benchmarks();
  if (why) std::cerr << "Tamis, Thrust and CUB did not run, as they need a GPU: " << *why << '\n';
}

}  // namespace
}  // namespace tamis::micro

int main(int argc, char** argv) { return tamis::bench::run_program(argc, argv, tamis::micro::run); }
