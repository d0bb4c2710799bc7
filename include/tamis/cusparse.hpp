// cuSPARSE's SpMV paths behind Tamis's kernel interface. Link `tamis::cusparse`, which exists only
// in a build with CUDA.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tamis/kernel.hpp"

namespace tamis {

/// Every path that the cuSPARSE of this build has, each named `cusparse-...` and set up to run at
/// its best: preprocessed where it can be, and with 32-bit indices wherever they suffice. They are
/// for comparison, and don't keep all of Tamis's contracts. Their `apply` also throws ArgumentError
/// for a complex x or y that isn't aligned to its whole size.
template <Scalar T, Index Idx = std::int32_t>
std::vector<KernelEntry<T, Idx>> cusparse_kernels();

/// The version of the library that is loaded, such as "12.6.3". Needs no GPU.
std::string cusparse_version();

}  // namespace tamis
