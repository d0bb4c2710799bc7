// Eigen at its best: row-major, which alone is threaded, and noalias, which saves a temporary.
#include <omp.h>

#include <Eigen/SparseCore>
#include <algorithm>

#include "src/runtime/host_memory.hpp"
#include "src/runtime/instantiate.hpp"
#include "tamis/bench.hpp"

namespace tamis {
namespace {

// In the kind of memory that the plan gets, so that the size of a page decides nothing.
template <class T>
std::vector<T> copy_of(std::span<const T> array) {
  auto copy = detail::host_array<T>(array.size());
  std::ranges::copy(array, copy.begin());
  return copy;
}

template <Scalar T, Index I>
class EigenKernel final : public SpmvKernel<T, Cpu> {
 public:
  EigenKernel(CsrView<T, I> matrix, Cpu cpu)
      : SpmvKernel<T, Cpu>(matrix, cpu),
        offsets_(copy_of(matrix.row_offsets)),
        columns_(copy_of(matrix.columns)),
        values_(copy_of(matrix.values)) {}

  std::size_t bytes() const override {
    return (offsets_.size() + columns_.size()) * sizeof(I) + values_.size() * sizeof(T);
  }

 private:
  using Matrix = Eigen::SparseMatrix<T, Eigen::RowMajor, I>;
  using Vector = Eigen::Vector<T, Eigen::Dynamic>;

  void multiply(T alpha, const T* x_data, T beta, T* y_data) const override {
    const Eigen::Map<const Matrix> a(this->rows(), this->cols(), std::ssize(values_),
                                     offsets_.data(), columns_.data(), values_.data());
    const Eigen::Map<const Vector> x(x_data, this->cols());
    Eigen::Map<Vector> y(y_data, this->rows());
    // Eigen::setNbThreads is global. OpenMP's default, which Eigen falls back on, is the caller's
    // own.
    const int default_threads = omp_get_max_threads();
    if (this->where().threads > 0) omp_set_num_threads(this->where().threads);
    if (beta == T{0}) {
      y.noalias() = a * x;
      if (alpha != T{1}) y *= alpha;
    } else {
      y *= beta;
      y.noalias() += alpha * a * x;
    }
    omp_set_num_threads(default_threads);
  }

  std::vector<I> offsets_;
  std::vector<I> columns_;
  std::vector<T> values_;
};

}  // namespace

template <Scalar T, Index I>
KernelEntry<T, I> eigen_kernel() {
  return {"eigen", [](CsrView<T, I> matrix, Cpu cpu) -> std::unique_ptr<SpmvKernel<T, Cpu>> {
            return std::make_unique<EigenKernel<T, I>>(matrix, cpu);
          }};
}

#define TAMIS_INSTANTIATE(T, I) template KernelEntry<T, I> eigen_kernel();
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

}  // namespace tamis
