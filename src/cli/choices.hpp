// What several commands make of their arguments.
#pragma once

#include <optional>
#include <string>

#include "src/cli/commands.hpp"
#include "src/dynamic/open_matrix.hpp"
#include "src/dynamic/types.hpp"
#include "src/runtime/threads.hpp"
#include "tamis/device.hpp"

namespace tamis::cli {

inline dynamic::MatrixSource matrix_argument(const std::string& text) {
  return as_usage([&] { return dynamic::source_named(text, GeneratedValues::natural); });
}

[[noreturn]] inline void throw_no_gpu(const std::string& why) {
  throw NoDeviceError("the GPU was asked for, but there is no GPU: " + why);
}

/// Why the work goes to the CPU, or nothing if it goes to the GPU. Throws NoDeviceError.
inline std::optional<std::string> why_cpu(const Hardware& hardware) {
  if (hardware.device == "cpu") return "as asked";
  const auto why = why_no_gpu();
  if (!why) return std::nullopt;
  if (hardware.device == "gpu") throw_no_gpu(*why);
  return "no GPU: " + *why;
}

/// The same for work that gives the same bits on either side, and takes one core about so long.
inline std::optional<std::string> why_cpu(const Hardware& hardware, double core_seconds) {
  constexpr double seconds_to_start_a_gpu = 0.5;
  const int threads = detail::thread_count(Cpu{hardware.threads});
  if (hardware.device == "auto" && core_seconds / threads < seconds_to_start_a_gpu) {
    return "quicker than starting a GPU";
  }
  return why_cpu(hardware);
}

inline dynamic::Side side_for(const std::optional<std::string>& why_cpu, const Hardware& hardware) {
  if (why_cpu) return Cpu{hardware.threads};
  return Gpu{};
}

/// For people: where the work goes, given the answer of `why_cpu`.
inline std::string place_of_work(const std::optional<std::string>& why_cpu) {
  return why_cpu ? "the CPU (" + *why_cpu + ")" : "the GPU (" + device_info().name + ")";
}

}  // namespace tamis::cli
