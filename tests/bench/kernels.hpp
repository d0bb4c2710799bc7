// Kernels that go wrong on demand.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <utility>

#include "tamis/bench.hpp"

namespace tamis::test {

/// Given the product that is right, and y as the kernel found it.
using Tamper = std::function<void(std::span<const double> right, std::span<double> y)>;

inline void be_right(std::span<const double> right, std::span<double> y) {
  std::ranges::copy(right, y.begin());
}

class TamperedKernel final : public SpmvKernel<double, Cpu> {
 public:
  TamperedKernel(CsrView<double> matrix, Cpu cpu, Tamper tamper)
      : SpmvKernel(matrix, cpu),
        eigen_(eigen_kernel<double>().make(matrix, cpu)),
        tamper_(std::move(tamper)) {}

  std::size_t bytes() const override { return 1234; }
  std::size_t idle_bytes() const override { return 34; }

 private:
  void multiply(double alpha, const double* x, double /*beta*/, double* y) const override {
    std::vector<double> right(rows());
    eigen_->apply(alpha, {x, static_cast<std::size_t>(cols())}, 0, right);
    tamper_(right, {y, right.size()});
  }

  std::unique_ptr<SpmvKernel<double, Cpu>> eigen_;
  Tamper tamper_;
};

inline KernelEntry<double> tampered(std::string name, const Tamper& tamper) {
  return {
      std::move(name), [=](CsrView<double> matrix, Cpu cpu) {
        return std::unique_ptr<SpmvKernel<double, Cpu>>(new TamperedKernel(matrix, cpu, tamper));
      }};
}

inline bench::Machine one_thread() {
  return {.cpu = "Test CPU", .threads = 1, .why_no_gpu = "none here"};
}

/// Its second row is empty.
inline Csr<double> small_matrix() {
  return {3, 3, {0, 2, 2, 5}, {0, 2, 0, 1, 2}, {1, -2, 3, 4, 5}};
}

}  // namespace tamis::test
