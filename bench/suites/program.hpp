// What the benchmark programs share: running their own measurements under Google Benchmark.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <memory>
#include <string>
#include <typeinfo>
#include <vector>

namespace tamis::bench {

using benchmark::State;
using Arguments = std::vector<std::string>;

/// Takes Google Benchmark's flags, and calls `body` with the other words. Returns the exit status.
int run_program(int argc, char** argv, const std::function<void(Arguments)>& body);

/// `measure_us` takes its own samples, and returns the time to report. What it throws fails only
/// this benchmark.
benchmark::internal::Benchmark* add_benchmark(const std::string& name,
                                              const std::function<double(State&)>& measure_us);

void fail(State& state, const char* why);

/// Runs those that the filter selects. Throws Error if there are none, or if any failed.
void run_benchmarks();

struct Fixture {
  std::string key;
  std::shared_ptr<void> object;
};
inline Fixture latest_fixture;

/// What `make` returns, shared by consecutive benchmarks that give the same name. Only the latest
/// is kept, as each may take gigabytes.
template <class Make, class T = std::invoke_result_t<Make>>
T& fixture(const std::string& name, const Make& make) {
  if (const std::string key = typeid(T).name() + name; key != latest_fixture.key) {
    latest_fixture = {};
    latest_fixture = {key, std::shared_ptr<T>(new T(make()))};  // Needs no move
  }
  return *static_cast<T*>(latest_fixture.object.get());
}

}  // namespace tamis::bench
