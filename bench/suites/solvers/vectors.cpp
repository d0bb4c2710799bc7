// The vector operations on 512 MiB vectors beside cuBLAS's, each as a share of the copy roofline.
#include <cmath>

#include "bench/suites/fill_repeating.hpp"
#include "bench/suites/solvers/cublas.hpp"
#include "bench/suites/solvers/sections.hpp"
#include "tamis/vector_ops.hpp"

namespace tamis::bench {
namespace {

constexpr std::size_t vector_bytes = std::size_t{512} << 20;

/// Each is numbered by the vectors that it moves. cuBLAS has only axpy to set against axpby.
enum class VectorOperation { norm = 1, dot, axpby };

template <class T>
double compare(VectorOperation operation, State& state) {
  constexpr int size = vector_bytes / sizeof(T);
  constexpr cudaDataType code = std::is_same_v<T, double> ? CUDA_R_64F : CUDA_R_32F;
  const OwnedStream stream;
  const Gpu gpu{stream};
  const auto timer = make_timer(gpu);
  const double roofline = timer->copy_gb_s();

  std::vector<T> pattern(1 << 20);  // It sums exactly.
  double squares = 0;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    pattern[i] = static_cast<T>(i * i % 4093) / 64 - 31;
    squares += double{pattern[i]} * pattern[i] * (size >> 20);
  }
  DeviceBuffer<T> x(size, gpu), y(size, gpu), result(1, gpu);
  fill_repeating(x.span(), pattern, stream);
  fill_repeating(y.span(), pattern, stream);
  const auto one = to_device(std::vector<T>{1}, gpu);
  const VectorOps<T, Gpu> ops(gpu);
  const Cublas blas(stream, CUBLAS_POINTER_MODE_DEVICE);

  ops.axpby(3, x, -1, y);
  if (ops.dot(x, y) != static_cast<T>(2 * squares) ||
      std::abs(ops.norm(x) / std::sqrt(squares) - 1) > 1e-6) {
    throw Error("a vector operation is wrong");
  }

  const auto time = [&](const Work& ours, const Work& theirs) {
    const double least_us = 1e-3 * static_cast<int>(operation) * vector_bytes / roofline;
    const double us = median_us(*timer, ours, 4, 9);
    state.counters = {{"copy_GB/s", roofline},
                      {"share", least_us / us},
                      {"cublas_share", least_us / median_us(*timer, theirs, 4, 9)}};
    return us;
  };
  T *const u = x.data(), *const v = y.data(), *const out = result.data();
  if (operation == VectorOperation::norm) {
    return time([&] { ops.norm(x, result); },
                [&] { check(cublasNrm2Ex(blas, size, u, code, 1, out, code, code)); });
  }
  if (operation == VectorOperation::dot) {
    return time([&] { ops.dot(x, y, result); },
                [&] { check(cublasDotEx(blas, size, u, code, 1, v, code, 1, out, code, code)); });
  }
  return time(
      [&] { ops.axpby({2, one}, x, -1, y); },
      [&] { check(cublasAxpyEx(blas, size, one.data(), code, u, code, 1, v, code, 1, code)); });
}

}  // namespace

void add_gpu_vectors() {
  const auto add = [](const std::string& name, VectorOperation operation) {
    add_benchmark(name + "/f64", std::bind_front(compare<double>, operation));
    add_benchmark(name + "/f32", std::bind_front(compare<float>, operation));
  };
  add("dot", VectorOperation::dot);
  add("norm", VectorOperation::norm);
  add("axpby", VectorOperation::axpby);
}

}  // namespace tamis::bench
