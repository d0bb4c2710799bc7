// cusparseSpMM's algorithms, the baseline for products with several vectors.
#pragma once

#include <functional>

#include "bench/harness/timing/timer.hpp"
#include "tamis/csr.hpp"
#include "tamis/multi_vector.hpp"

namespace tamis::bench {

using SpmmUse = std::function<void(const char* name, const Work& work)>;

/// Calls `use(name, work)` for each CSR and COO algorithm that takes the operands. The work
/// enqueues Y = A X, preprocessed, and lasts only for that call. One that fails is named on
/// standard error, and passed over.
template <class T>
void for_each_cusparse_spmm(DeviceCsrView<T> matrix, MultiVectorView<const T, Gpu> x,
                            MultiVectorView<T, Gpu> y, Gpu gpu, const SpmmUse& use);

}  // namespace tamis::bench
