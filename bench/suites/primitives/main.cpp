// Times the utilities beside Thrust and CUB on the GPU, and Eigen on the CPU. Every result is
// checked first. GPU calls are enqueued back to back, and timed by the host's clock.
#include <benchmark/benchmark.h>

#include <iostream>
#include <memory>
#include <string>

#include "bench/suites/primitives/peers.hpp"
#include "tamis/buffer.hpp"
#include "tamis/device.hpp"
#include "tamis/primitives.hpp"

namespace tamis::micro {
namespace {

bool any_wrong = false;

/// Only the latest workload's data is kept: its candidates run one after another.
const Data& data_of(const Workload& workload) {
  static std::string name;
  static Data data;
  if (name != workload.name) data = workload.make();
  name = workload.name;
  return data;
}

/// Ends the benchmark with an error unless the result is right.
bool checked(benchmark::State& state, const Data& data, const std::vector<double>& result) {
  const std::size_t bytes =
      (data.values.size() + result.size()) * sizeof(double) + data.indices.size() * sizeof(int);
  state.counters["bytes"] = {static_cast<double>(bytes),
                             benchmark::Counter::kIsIterationInvariantRate};
  if (result == data.expected) return true;
  state.SkipWithError("wrong result");
  any_wrong = true;
  return false;
}

void time_eigen(benchmark::State& state, const Workload& workload) {
  const Data& data = data_of(workload);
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
  const Data& data = data_of(workload);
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

int run() {
  const auto why = why_no_gpu();
  benchmark::AddCustomContext("gpu", why ? "none" : device_info().name);
  for (const Workload& workload : workloads()) {
#if TAMIS_HAS_CUDA
    if (!why) add_gpu_candidates(workload);
#endif
    add(workload, "eigen", time_eigen)->MinTime(0.02);
  }
  benchmark::RunSpecifiedBenchmarks();
  if (why) std::cerr << "Tamis, Thrust and CUB did not run, as they need a GPU: " << *why << '\n';
  return any_wrong ? 1 : 0;
}

}  // namespace
}  // namespace tamis::micro

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  return benchmark::ReportUnrecognizedArguments(argc, argv) ? 2 : tamis::micro::run();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
