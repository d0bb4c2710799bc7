// The harness behind `tamis bench`: checks SpMV kernels, then times them alike. Link tamis::bench.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "tamis/kernel.hpp"

namespace tamis {

/// `eigen`, the CPU baseline: Eigen's row-major product on OpenMP threads.
template <Scalar T, Index Idx = std::int32_t>
KernelEntry<T, Idx> eigen_kernel();

namespace bench {

/// The value of a figure that was not measured.
inline constexpr double unmeasured = std::numeric_limits<double>::quiet_NaN();

struct Machine {
  std::string cpu{};
  int threads = 1;
  double cpu_copy_gb_s = unmeasured;  ///< The roofline: a large copy's bytes, read and written
  std::string gpu{};                  ///< Empty if none is used
  std::string why_no_gpu{};
  double gpu_copy_gb_s = unmeasured;
  std::string tamis_version{};
  std::string compiler_version{};
  std::string eigen_version{};
  std::string cuda_version{};
  std::string driver_version{};  ///< The newest CUDA that the driver supports
  std::string cusparse_version{};

  double copy_gb_s(bool on_gpu) const { return on_gpu ? gpu_copy_gb_s : cpu_copy_gb_s; }
};

/// What a matrix looks like, for a report.
struct Structure {
  std::int64_t longest_row = 0;
  std::vector<std::int64_t> row_lengths{};  ///< How many rows have 0, 1, 2-3, 4-7, ... entries
  /// Up to 64 lines of up to 64 digits: 0 for an empty cell, else 1 to 9 by the log of its entries
  std::vector<std::string> sparsity{};

  bool empty() const { return row_lengths.empty(); }
};

struct Matrix {
  std::string name{};
  std::string source{};     ///< Its path or generator spec, if it has one
  std::string precision{};  ///< "f64" or "f32"
  bool complex = false;
  int index_bits = 0;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t nnz = 0;
  std::size_t csr_bytes = 0;
  double upload_us = unmeasured;   ///< The CSR arrays, from ordinary memory to the GPU
  double vectors_us = unmeasured;  ///< x to the GPU and y back, through pinned memory
  std::uint64_t file_bytes = 0;    ///< 0 if it is not from a file
  Structure structure{};

  bool loaded() const { return index_bits != 0 || rows > 0; }
};

enum class Status { ok, wrong, skipped, error };

/// One kernel on one matrix. Only an `ok` one has times.
struct Measurement {
  std::string kernel{};
  bool on_gpu = false;
  Status status = Status::ok;
  std::string reason{};  ///< Why it is not `ok`
  double median_us = unmeasured;
  double spread = unmeasured;          ///< The samples' interquartile range over their median
  double cold_us = unmeasured;         ///< One product after the caches are emptied
  double setup_us = unmeasured;        ///< From CSR on the kernel's own side
  double first_setup_us = unmeasured;  ///< With what a process does only once, such as loading code
  std::size_t bytes = 0;
  std::size_t idle_bytes = 0;  ///< The part of `bytes` that the roofline leaves out
  double error = unmeasured;   ///< The largest of any row, relative to its sum of |a x|

  bool failed() const { return status == Status::wrong || status == Status::error; }
};

struct Result {
  Machine machine{};
  Matrix matrix{};
  std::vector<Measurement> measurements{};

  /// Whether no kernel was wrong or failed.
  bool passed() const;
};

struct MachineOptions {
  int threads = 0;  ///< For CPU kernels; 0 means OpenMP's default
  bool use_gpu = true;
};

/// The library's kernels, cuSPARSE's if the build has CUDA, and `eigen`. Starts no GPU.
template <Scalar T, Index Idx = std::int32_t>
std::vector<KernelEntry<T, Idx>> all_kernels();

/// Describes this machine and measures its rooflines. Allocates, and synchronises the device.
Machine measure_machine(MachineOptions options = {});

/// Checks and times y = A x with each kernel in turn, in this process. What a kernel throws becomes
/// its status. What other work disturbed is measured again, a roofline included. Allocates, and
/// synchronises the device. Throws ArgumentError for a malformed matrix, and OutOfMemoryError.
template <Scalar T, Index Idx>
Result measure(const std::string& name, CsrView<T, Idx> matrix,
               const std::vector<KernelEntry<T, Idx>>& kernels,
               const Machine& machine = measure_machine());

/// The devices, their rooflines and the versions, for people.
std::string format_machine(const Machine& machine);

/// A row for each kernel, and a verdict, which says so if the times are too disturbed to tell.
std::string format_result(const Result& result);

/// A row for each matrix, with the plans beside their best peers.
std::string format_summary(std::span<const Result> results);

/// A line of JSON for each kernel.
std::string format_records(const Result& result);

}  // namespace bench
}  // namespace tamis
