// cusparseSpMM's algorithms, the baseline for products with several vectors.
#pragma once

#include <functional>
#include <string>

#include "bench/harness/timing/timer.hpp"
#include "tamis/csr.hpp"
#include "tamis/multi_vector.hpp"

namespace tamis::bench {

/// Calls `use(name, work)` for each CSR and COO algorithm that takes the operands. The work
/// enqueues Y = A X, preprocessed, and lasts only for that call.
void for_each_cusparse_spmm(DeviceCsrView<double> matrix, MultiVectorView<const double, Gpu> x,
                            MultiVectorView<double, Gpu> y, Gpu gpu,
                            const std::function<void(const std::string&, const Work&)>& use);

}  // namespace tamis::bench
