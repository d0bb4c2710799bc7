// A A by the host's clock, with every allocation, beside the fastest of cusparseSpGEMM's
// algorithms.
#include "bench/suites/multigrid/product.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "bench/harness/timing/timer.hpp"
#include "bench/suites/cusparse_objects.hpp"
#include "bench/suites/program.hpp"
#include "tamis/tamis.hpp"

namespace tamis::bench {
namespace {

using detail::check;
using Matrix = DeviceCsr<double>;
using Scratch = DeviceBuffer<std::byte>;

Matrix cusparse_square(Matrix& a, cusparseSpGEMMAlg_t algorithm, Gpu gpu) {
  const detail::CusparseHandle handle(gpu.stream);
  Matrix c{a.rows, a.cols, {a.row_offsets.size(), gpu}};
  const auto factor = describe_csr(a.view(), a.values.data());
  const auto result = describe_csr(c.view(), nullptr);
  const auto state = create_object(cusparseSpGEMM_createDescr, cusparseSpGEMM_destroyDescr);
  const double one = 1;
  const double zero = 0;
  const auto call = [&](auto step, auto... rest) {
    constexpr auto plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
    check(step(handle, plain, plain, &one, factor.get(), factor.get(), &zero, result.get(),
               CUDA_R_64F, algorithm, state.get(), rest...),
          "multiply");
  };

  std::size_t bytes = 0;
  call(cusparseSpGEMM_workEstimation, &bytes, nullptr);
  Scratch estimates(bytes, gpu);
  call(cusparseSpGEMM_workEstimation, &bytes, estimates.data());
  if (algorithm == CUSPARSE_SPGEMM_ALG1) {
    call(cusparseSpGEMM_compute, &bytes, nullptr);
  } else {
    constexpr float chunk_fraction = 0.2F;
    std::size_t first_bytes = 0;
    call(cusparseSpGEMM_estimateMemory, chunk_fraction, &first_bytes, nullptr, nullptr);
    Scratch first(first_bytes, gpu);
    call(cusparseSpGEMM_estimateMemory, chunk_fraction, &first_bytes, first.data(), &bytes);
  }
  Scratch work(bytes, gpu);
  call(cusparseSpGEMM_compute, &bytes, work.data());

  std::int64_t entries = 0;
  check(cusparseSpMatGetSize(result.get(), &c.rows, &c.cols, &entries), "count a product");
  c.columns = {static_cast<std::size_t>(entries), gpu};
  c.values = {c.columns.size(), gpu};
  check(
      cusparseCsrSetPointers(result.get(), c.row_offsets.data(), c.columns.data(), c.values.data()),
      "place a product");
  call(cusparseSpGEMM_copy);
  gpu.stream.synchronize();
  return c;
}

void require_same(const Matrix& ours, const Matrix& theirs, Gpu gpu) {
  const auto difference = add(1, ours, -1, theirs, gpu);
  const VectorOps<double, Gpu> vectors(gpu);
  if (ours.nnz() != theirs.nnz() || difference.nnz() != ours.nnz() ||
      !(vectors.norm(difference.values) <= 1e-13 * vectors.norm(ours.values))) {
    throw Error("the product differs from cuSPARSE's");
  }
}

/// cuSPARSE's scratch may be more than the default pool keeps, and is slow to map again.
class KeepingAllocator final : public DeviceAllocator {
 public:
  ~KeepingAllocator() override {
    for (const auto& [bytes, memory] : kept_)
      default_device_allocator().deallocate(memory, bytes, {});
  }
  void* allocate(std::size_t bytes, Stream stream) override {
    const auto found = kept_.find(bytes);
    if (found == kept_.end()) return default_device_allocator().allocate(bytes, stream);
    return kept_.extract(found).mapped();
  }
  void deallocate(void* memory, std::size_t bytes, Stream) noexcept override {
    kept_.emplace(bytes, memory);
  }

 private:
  std::multimap<std::size_t, void*> kept_;
};

double compare(const Case& matrix, State& state) {
  constexpr int samples = 3;
  const Gpu gpu;
  Matrix a = to_device(load<double>(matrix), gpu);
  const auto clock = make_timer(Cpu{});
  const double whole = median_us(*clock, [&] { multiply(a, a, gpu); }, 1, samples);
  auto product = multiply(a, a, gpu);
  const double again = median_us(
      *clock, [&] { product.update_values(a.values, a.values), gpu.stream.synchronize(); }, 1,
      samples);

  double theirs = HUGE_VAL;
  for (const auto algorithm : {CUSPARSE_SPGEMM_ALG1, CUSPARSE_SPGEMM_ALG2, CUSPARSE_SPGEMM_ALG3}) {
    KeepingAllocator allocator;
    const auto square = [&] { return cusparse_square(a, algorithm, {gpu.stream, &allocator}); };
    Matrix result;
    try {
      result = square();
    } catch (const Error&) {
      continue;  // Each has its own limit on the number of terms.
    }
    require_same(product, result, gpu);
    theirs = std::min(theirs, median_us(*clock, square, 1, samples));
  }
  if (theirs == HUGE_VAL) throw Error("cuSPARSE can't multiply this matrix");
  state.counters = {{"entries", product.nnz()},
                    {"new_values_us", again},
                    {"cusparse_us", theirs},
                    {"over_cusparse", theirs / whole},
                    {"new_values_over_cusparse", theirs / again}};
  return whole;
}

}  // namespace

void add_product(const Case& matrix) {
  add_benchmark(matrix.name, [=](State& state) { return compare(matrix, state); });
}

}  // namespace tamis::bench
