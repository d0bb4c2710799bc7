// Choosing kernels by name, whatever their value and index types.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tamis/kernel.hpp"

namespace tamis::bench {

template <Scalar T, Index I>
using KernelList = std::vector<KernelEntry<T, I>>;

struct KernelName {
  std::string name;
  bool on_gpu = false;
};

/// Those of `all_kernels` that match a name or shell-style pattern, in their usual order. Throws
/// ArgumentError, with the names that there are, if a pattern matches none.
std::vector<KernelName> select_kernels(std::span<const std::string> patterns);

}  // namespace tamis::bench
