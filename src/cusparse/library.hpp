// cuSPARSE's handle, with its errors turned into ours.
#pragma once

#include <cusparse.h>

#include <mutex>

#include "tamis/stream.hpp"

// What CUDA 12.0's cuSPARSE lacks, and the versions of CUDA that brought it.
#define TAMIS_CUSPARSE_HAS_SLICED_ELL (CUSPARSE_VERSION >= 12100)  // 12.1 Update 1
#define TAMIS_CUSPARSE_HAS_PREPROCESS (CUSPARSE_VERSION >= 12300)  // 12.4
#define TAMIS_CUSPARSE_HAS_BSR (CUSPARSE_VERSION >= 12603)         // 13.0 Update 1

namespace tamis::detail {

/// Throws UnsuitableFormatError, OutOfMemoryError or CudaError unless `status` is success.
/// `action` completes "cuSPARSE could not ...".
void check(cusparseStatus_t status, const char* action);

/// The current device's one handle, pointed at a stream. No other thread has it until this goes,
/// so the launches of one product stay together in the stream.
class CusparseHandle {
 public:
  explicit CusparseHandle(Stream stream);
  operator cusparseHandle_t() const { return handle_; }

 private:
  std::unique_lock<std::mutex> lock_;
  cusparseHandle_t handle_ = nullptr;
};

}  // namespace tamis::detail
