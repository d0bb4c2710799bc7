#include "src/peers/kernels.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <iterator>

#include "src/runtime/instantiate.hpp"
#include "tamis/bench.hpp"
#include "tamis/cusparse.hpp"

namespace tamis::bench {

template <Scalar T, Index I>
KernelList<T, I> all_kernels() {
  auto kernels = builtin_kernels<T, I>();
#if TAMIS_HAS_CUDA
  std::ranges::move(cusparse_kernels<T, I>(), std::back_inserter(kernels));
#endif
  kernels.push_back(eigen_kernel<T, I>());
  return kernels;
}

#define TAMIS_INSTANTIATE(T, I) template KernelList<T, I> all_kernels();
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

std::vector<KernelName> select_kernels(std::span<const std::string> patterns) {
  const auto matches = [](const std::string& pattern, const std::string& name) {
    return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  };
  std::vector<std::string> names;
  std::vector<KernelName> selected;
  for (const auto& kernel : all_kernels<double>()) {
    names.push_back(kernel.name);
    if (std::ranges::any_of(patterns, [&](const auto& p) { return matches(p, kernel.name); })) {
      selected.push_back({kernel.name, kernel.runs_on_gpu()});
    }
  }
  for (const std::string& pattern : patterns) {
    if (std::ranges::none_of(names, [&](const auto& name) { return matches(pattern, name); })) {
      throw ArgumentError(fmt::format("no kernel matches '{}'; this build{} has {}", pattern,
                                      TAMIS_HAS_CUDA ? "" : ", made without CUDA,",
                                      fmt::join(names, ", ")));
    }
  }
  return selected;
}

}  // namespace tamis::bench
