#include "bench/suites/program.hpp"

#include <iostream>

#include "tamis/error.hpp"

namespace tamis::bench {
namespace {

bool any_failed = false;

}  // namespace

int run_program(int argc, char** argv, const std::function<void(Arguments)>& body) try {
  benchmark::Initialize(&argc, argv);
  const Arguments arguments(argv + 1, argv + argc);
  for (const std::string& word : arguments) {
    if (word.starts_with('-')) throw ArgumentError("unknown option " + word + "; see --help");
  }
  body(arguments);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return dynamic_cast<const ArgumentError*>(&error) != nullptr ? 2 : 1;
}

benchmark::internal::Benchmark* add_benchmark(const std::string& name,
                                              const std::function<double(State&)>& measure_us) {
  const auto run = [=](State& state) {
    try {
      const double us = measure_us(state);
      while (state.KeepRunning()) state.SetIterationTime(1e-6 * us);
    } catch (const std::exception& error) {
      fail(state, error.what());
      latest_fixture = {};
    }
  };
  return benchmark::RegisterBenchmark(name.c_str(), run)
      ->UseManualTime()
      ->Iterations(1)
      ->Unit(benchmark::kMicrosecond);
}

void fail(State& state, const char* why) {
  state.SkipWithError(why);
  any_failed = true;
}

void run_benchmarks() {
  const std::size_t count = benchmark::RunSpecifiedBenchmarks();
  latest_fixture = {};  // Before its stream, and CUDA itself, are gone
  if (count == 0 || any_failed) throw Error(any_failed ? "a benchmark failed" : "nothing ran");
}

}  // namespace tamis::bench
