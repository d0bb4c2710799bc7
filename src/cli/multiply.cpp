#include <fmt/format.h>

#include <algorithm>

#include "src/cli/choices.hpp"
#include "src/cli/console.hpp"
#include "src/cli/output.hpp"
#include "src/dynamic/plan.hpp"
#include "src/peers/kernels.hpp"
#include "src/runtime/host_memory.hpp"
#include "src/runtime/text.hpp"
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

template <Scalar T>
using Product = std::function<void(std::span<const T> x, std::span<T> y)>;

template <Scalar T, Index I, class Where>
Product<T> product_by(const KernelEntry<T, I>& entry, CsrView<T, I> matrix, Where where) {
  return [kernel = std::shared_ptr(entry.make(matrix, where)), where](auto x, auto y) {
    detail::with_vectors_on(where, x, y,
                            [&](auto in, auto out) { kernel->apply(T{1}, in, T{0}, out); });
  };
}

/// A kernel other than a plan may go on reading `matrix`.
template <Scalar T, Index I>
Product<T> product_by(const std::string& name, Csr<T, I>& matrix, Cpu cpu) {
  if (name == "auto" || name == "cpu") {
    const auto plan = std::make_shared<dynamic::Plan>(std::move(matrix),
                                                      name == "cpu" ? dynamic::Side(cpu) : Gpu{});
    return [plan](auto x, auto y) {
      plan->apply(Operation::plain, 1, dynamic::In::of(x), 0, dynamic::Out::of(y));
    };
  }
  const auto kernels = bench::all_kernels<T, I>();
  const auto entry = std::ranges::find(kernels, name, &KernelEntry<T, I>::name);
  if (entry == kernels.end()) throw ArgumentError("this build has no kernel " + name);
  return entry->runs_on_gpu() ? product_by(*entry, matrix.view(), Gpu{})
                              : product_by(*entry, matrix.view(), cpu);
}

template <Scalar T, Index I>
MultiVector<T> product(Csr<T, I> matrix, const MultiVector<T>& x, const std::string& name,
                       Cpu cpu) {
  detail::require_host_memory(static_cast<double>(matrix.rows) * x.vectors * sizeof(T), "y");
  MultiVector<T> y{matrix.rows, x.vectors, detail::host_array<T>(matrix.rows * x.vectors)};
  if (y.elements.empty()) return y;
  const Product<T> apply = product_by(name, matrix, cpu);
  for (std::int64_t v = 0; v < x.vectors; ++v) apply(x.column(v), y.column(v));
  return y;
}

}  // namespace

void multiply(const MultiplyArguments& arguments) {
  const dynamic::MatrixSource matrix = matrix_argument(arguments.matrix);
  const Choice choice = choose_kernel(arguments);
  prepare_output(arguments.output, {arguments.matrix});
  dynamic::OpenMatrix open(matrix);
  AnyMultiVector<double> x = read_any_vectors<double>(arguments.x, open.cols());
  const bool complex = !std::holds_alternative<MultiVector<double>>(x);

  const auto write_product = [&]<Scalar T, Index I>(Csr<T, I> csr) {
    const MultiVector<T> y = product(std::move(csr), vectors_as<T>(std::move(x)), choice.kernel,
                                     Cpu{arguments.hardware.threads});
    write_vectors(arguments.output, y);
    const std::string columns = y.vectors == 1 ? "" : text::grouped(y.vectors) + " columns of ";
    print_wrote(arguments.output, fmt::format("{}{}, from kernel {} on {}", columns,
                                              text::counted(y.length, "element", "elements"),
                                              choice.kernel, choice.place));
  };
  std::visit(write_product, open.load_any<double>(complex));
}

}  // namespace tamis::cli
