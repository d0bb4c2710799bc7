#include <fmt/format.h>

#include <algorithm>

#include "bench/kernels.hpp"
#include "bench/text.hpp"
#include "formats/host_memory.hpp"
#include "src/cli/choices.hpp"
#include "src/cli/console.hpp"
#include "src/cli/output.hpp"
#include "tamis/bench.hpp"

namespace tamis::cli {
namespace {

struct Choice {
  std::string kernel;
  std::string place;  ///< For people: the device, and why it is the CPU
};

Choice choose_kernel(const MultiplyArguments& arguments) {
  const std::string& device = arguments.hardware.device;
  // With no say on the device, `auto` is the plan wherever it can run.
  if (arguments.kernel.empty() || (arguments.kernel == "auto" && device != "gpu")) {
    const auto why = why_cpu(arguments.hardware);
    return {why ? "cpu" : "auto", place_of_work(why)};
  }
  if (device == "gpu") why_cpu(arguments.hardware);

  const auto matches = as_usage([&] { return bench::select_kernels({&arguments.kernel, 1}); });
  const auto& [name, on_gpu] = matches.front();
  if (matches.size() > 1) throw UsageError("--kernel takes one kernel's name");
  if (device == (on_gpu ? "cpu" : "gpu")) {
    throw UsageError(fmt::format("{} doesn't run on --device {}", name, device));
  }
  if (!on_gpu) return {name, "the CPU"};
  if (const auto why = why_no_gpu()) throw_no_gpu(*why);
  return {name, place_of_work(std::nullopt)};
}

template <Scalar T, Index I>
std::vector<T> product(const Csr<T, I>& matrix, const std::vector<T>& x, const std::string& name,
                       Cpu cpu) {
  const auto kernels = bench::all_kernels<T, I>();
  const auto entry = std::ranges::find(kernels, name, &KernelEntry<T, I>::name);
  if (entry == kernels.end()) throw ArgumentError("this build has no kernel " + name);
  if (!entry->runs_on_gpu()) {
    auto y = detail::host_array<T>(matrix.rows);
    entry->make(matrix.view(), cpu)->apply(T{1}, x, T{0}, y);
    return y;
  }
  const OwnedStream stream;
  const Gpu gpu{stream};
  const auto kernel = entry->make(matrix.view(), gpu);
  const DeviceBuffer<T> device_x = to_device(x, gpu);
  DeviceBuffer<T> y(matrix.rows, gpu);
  kernel->apply(T{1}, device_x, T{0}, y);
  return to_host(y, stream);
}

}  // namespace

void multiply(const MultiplyArguments& arguments) {
  const bench::Case matrix = matrix_argument(arguments.matrix);
  const Choice choice = choose_kernel(arguments);
  prepare_output(arguments.output, {arguments.matrix});
  bench::Types types = bench::types_of(matrix);
  if (bench::types_of({"x", std::filesystem::path(arguments.x)}).complex) types.complex = true;

  bench::with_matrix<double>(matrix, types, [&]<Scalar T, Index I>(const Csr<T, I>& csr) {
    const auto x = read_matrix_market_vector<T>(arguments.x);
    if (std::ssize(x) != csr.cols) {
      throw ArgumentError(fmt::format("{} has {}, but the matrix has {}", arguments.x,
                                      bench::counted(std::ssize(x), "element", "elements"),
                                      bench::counted(csr.cols, "column", "columns")));
    }
    write_matrix_market_vector(arguments.output,
                               product(csr, x, choice.kernel, Cpu{arguments.hardware.threads}));
    print_wrote(arguments.output, fmt::format("{}, from kernel {} on {}",
                                              bench::counted(csr.rows, "element", "elements"),
                                              choice.kernel, choice.place));
  });
}

}  // namespace tamis::cli
