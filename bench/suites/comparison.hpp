// A workload, and the kernels that are checked and timed on it.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "bench/harness/timing/timer.hpp"

namespace tamis::bench {

using Bytes = std::vector<std::uint8_t>;

/// The GPU's arrays are the host's, repeated: gigabytes are then quick to make and to check.
struct Workload {
  Bytes input;
  std::size_t input_repeats = 1;
  std::size_t output_bytes = 0;  ///< Of one repeat
  std::size_t output_repeats = 1;
  std::size_t output_misalignment = 0;
  double gpu_items = 0;
  double cpu_items = 0;
  std::string label{};
  /// The CPU version on one repeat. It is timed too, and every GPU result must equal its output.
  std::function<void(std::span<const std::uint8_t> input, std::span<std::uint8_t> output)> on_cpu{};
};

struct Operands {
  const Workload& workload;
  std::span<const std::uint8_t> expected;
  DeviceSpan<const std::uint8_t> input;
  DeviceSpan<std::uint8_t> output;
  Gpu gpu;
};

struct Candidate {
  std::string name;
  std::function<Work(const Operands&)> prepare;  ///< Allocates, so that the work needn't
};

struct Comparison {
  std::string name;
  std::string unit;  ///< What the items are
  std::function<Workload()> make;
  const char* cpu_name = "cpu";
  /// Report the time of plain launches, for a candidate that can't be captured in a graph.
  bool by_host_clock = false;
  std::vector<Candidate> candidates{};

  void add(const std::string& candidate, const std::function<Work(const Operands&)>& prepare) {
    candidates.push_back({candidate, prepare});
  }

  /// For a call that needs nothing prepared.
  void add_call(const std::string& candidate, const std::function<void(const Operands&)>& call) {
    add(candidate, [=](const Operands& on) -> Work { return [=] { call(on); }; });
  }
};

/// The `main` of a program that checks and times these.
int run_comparisons(int argc, char** argv, const std::vector<Comparison>& comparisons);

template <class T, class Span>
auto view_as(Span bytes) {
  using Where = std::conditional_t<requires { bytes.begin(); }, Cpu, Gpu>;
  return SpanOn<T, Where>(reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T));
}

}  // namespace tamis::bench
