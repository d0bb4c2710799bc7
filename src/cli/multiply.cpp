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
MultiVector<T> product(const Csr<T, I>& matrix, const MultiVector<T>& x, const std::string& name,
                       Cpu cpu) {
  const auto kernels = bench::all_kernels<T, I>();
  const auto entry = std::ranges::find(kernels, name, &KernelEntry<T, I>::name);
  if (entry == kernels.end()) throw ArgumentError("this build has no kernel " + name);
  detail::require_host_memory(static_cast<double>(matrix.rows) * x.vectors * sizeof(T), "y");
  MultiVector<T> y{matrix.rows, x.vectors, detail::host_array<T>(matrix.rows * x.vectors)};
  if (y.elements.empty()) return y;
  if (!entry->runs_on_gpu()) {
    const auto kernel = entry->make(matrix.view(), cpu);
    for (std::int64_t v = 0; v < x.vectors; ++v)
      kernel->apply(T{1}, x.column(v), T{0}, y.column(v));
    return y;
  }
  const OwnedStream stream;
  const Gpu gpu{stream};
  const auto kernel = entry->make(matrix.view(), gpu);
  DeviceBuffer<T> device_y(matrix.rows, gpu);
  for (std::int64_t v = 0; v < x.vectors; ++v) {
    const DeviceBuffer<T> device_x = to_device(x.column(v), gpu);
    kernel->apply(T{1}, device_x, T{0}, device_y);
    std::ranges::copy(to_host(device_y, stream), y.column(v).begin());
  }
  return y;
}

}  // namespace

void multiply(const MultiplyArguments& arguments) {
  const bench::Case matrix = matrix_argument(arguments.matrix);
  const Choice choice = choose_kernel(arguments);
  prepare_output(arguments.output, {arguments.matrix});
  bench::OpenMatrix open(matrix);
  AnyMultiVector<double> x = read_any_vectors<double>(arguments.x, open.cols());
  const bool complex = !std::holds_alternative<MultiVector<double>>(x);

  const auto write_product = [&]<Scalar T, Index I>(const Csr<T, I>& csr) {
    const MultiVector<T> y =
        product(csr, vectors_as<T>(std::move(x)), choice.kernel, Cpu{arguments.hardware.threads});
    write_vectors(arguments.output, y);
    const std::string columns = y.vectors == 1 ? "" : bench::grouped(y.vectors) + " columns of ";
    print_wrote(arguments.output, fmt::format("{}{}, from kernel {} on {}", columns,
                                              bench::counted(csr.rows, "element", "elements"),
                                              choice.kernel, choice.place));
  };
  std::visit(write_product, open.load_any<double>(complex));
}

}  // namespace tamis::cli
