// The vector operations on 512 MiB vectors, beside the copy roofline and cuBLAS.
#include <fmt/format.h>

#include <cmath>

#include "bench/suites/solvers/cublas.hpp"
#include "bench/suites/solvers/sections.hpp"
#include "src/runtime/text.hpp"
#include "tamis/device.hpp"
#include "tamis/vector_ops.hpp"

namespace tamis::bench {
namespace {

constexpr std::size_t vector_bytes = std::size_t{512} << 20;

/// `size` elements that repeat a short pattern, which sums exactly.
template <class T>
DeviceBuffer<T> repeating(std::size_t size, Gpu gpu, double& sum_of_squares) {
  std::vector<T> pattern(1 << 20);
  sum_of_squares = 0;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    pattern[i] = static_cast<T>(i * i % 4093) / 64 - 31;
    sum_of_squares += double{pattern[i]} * pattern[i] * static_cast<double>(size >> 20);
  }
  const auto once = to_device(pattern, gpu);
  DeviceBuffer<T> vector(size, gpu);
  for (std::size_t at = 0; at < size; at += once.size()) {
    copy(once, vector.span().subspan(at, once.size()), gpu.stream);
  }
  return vector;
}

template <class T>
void add_rows(const char* type, cudaDataType code, Timer& timer, double roofline, Gpu gpu,
              text::Table& table) {
  constexpr int size = vector_bytes / sizeof(T);
  double squares = 0;
  const auto x = repeating<T>(size, gpu, squares);
  auto y = repeating<T>(size, gpu, squares);
  auto result = to_device(std::vector<T>{1}, gpu);
  const auto one = to_device(std::vector<T>{1}, gpu);
  const VectorOps<T, Gpu> ops(gpu);
  const Cublas blas(gpu.stream, CUBLAS_POINTER_MODE_DEVICE);

  ops.axpby(3, x, -1, y);
  if (ops.dot(x, y) != static_cast<T>(2 * squares) ||
      std::abs(ops.norm(x) / std::sqrt(squares) - 1) > 1e-6) {
    throw Error(fmt::format("a vector operation on {} is wrong", type));
  }

  const auto add = [&](const char* name, int vectors_moved, const Work& ours, const Work& theirs) {
    const auto share = [&](const Work& work) {
      work();
      const double us = summarize(timer.sample(work, 4, 9, {})).median_us;
      return fmt::format("{:.3f}", 1e-3 * vectors_moved * vector_bytes / us / roofline);
    };
    table.add_row({name, type, share(ours), share(theirs)});
  };
  add(
      "dot", 2, [&] { ops.dot(x, y, result); },
      [&] {
        check(cublasDotEx(blas, size, x.data(), code, 1, y.data(), code, 1, result.data(), code,
                          code));
      });
  add(
      "2-norm", 1, [&] { ops.norm(x, result); },
      [&] { check(cublasNrm2Ex(blas, size, x.data(), code, 1, result.data(), code, code)); });
  add(
      "axpby (cuBLAS: axpy)", 3, [&] { ops.axpby({2, one}, x, -1, y); },
      [&] {
        check(
            cublasAxpyEx(blas, size, one.data(), code, x.data(), code, 1, y.data(), code, 1, code));
      });
}

}  // namespace

void time_gpu_vectors() {
  const OwnedStream stream;
  const Gpu gpu{stream};
  const auto timer = make_timer(gpu);
  const double roofline = timer->copy_gb_s();
  text::Table table({"<operation", "<type", "Tamis", "cuBLAS"});
  add_rows<double>("double", CUDA_R_64F, *timer, roofline, gpu, table);
  add_rows<float>("float", CUDA_R_32F, *timer, roofline, gpu, table);
  fmt::print("{}: bandwidth as a share of a copy's {:.0f} GB/s\n{}", device_info().name, roofline,
             table.text());
}

}  // namespace tamis::bench
