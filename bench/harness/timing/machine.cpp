#include <fmt/format.h>
#include <omp.h>

#include <fstream>

#include "bench/harness/timing/timer.hpp"
#include "tamis/bench.hpp"
#include "tamis/cusparse.hpp"
#include "tamis/device.hpp"

namespace tamis::bench {
namespace {

#ifdef __clang__
constexpr const char* compiler = __VERSION__;
#else
constexpr const char* compiler = "g++ " __VERSION__;
#endif

std::string cpu_name() {
  std::ifstream facts("/proc/cpuinfo");
  for (std::string line; std::getline(facts, line);) {
    const auto colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "unknown CPU";
}

std::string cuda_version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

}  // namespace

Machine measure_machine(MachineOptions options) {
  Machine machine{.cpu = cpu_name(),
                  .threads = options.threads > 0 ? options.threads : omp_get_max_threads(),
                  .tamis_version = TAMIS_VERSION,
                  .compiler_version = compiler,
                  .eigen_version = TAMIS_EIGEN_VERSION};
  machine.cpu_copy_gb_s = make_timer(Cpu{machine.threads})->copy_gb_s();

  if (const auto why = options.use_gpu ? why_no_gpu() : "only the CPU was asked for") {
    machine.why_no_gpu = *why;
    return machine;
  }
  const DeviceInfo& device = device_info();
  machine.gpu = device.name;
  machine.cuda_version = cuda_version_text(device.runtime_version);
  machine.driver_version = cuda_version_text(device.driver_version);
#if TAMIS_HAS_CUDA
  machine.cusparse_version = cusparse_version();
#endif
  const OwnedStream stream;
  machine.gpu_copy_gb_s = make_timer(Gpu{stream})->copy_gb_s();
  return machine;
}

}  // namespace tamis::bench
