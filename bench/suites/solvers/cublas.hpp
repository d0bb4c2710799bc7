// A cuBLAS handle on a stream.
#pragma once

#include <cublas_v2.h>

#include <memory>
#include <string>

#include "tamis/error.hpp"
#include "tamis/stream.hpp"

namespace tamis::bench {

inline void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw CudaError(std::string("cuBLAS failed: ") + cublasGetStatusString(status));
  }
}

class Cublas {
 public:
  Cublas(Stream stream, cublasPointerMode_t scalars) {
    cublasHandle_t handle = nullptr;
    check(cublasCreate(&handle));
    handle_.reset(handle);
    check(cublasSetStream(handle, stream));
    check(cublasSetPointerMode(handle, scalars));
  }
  operator cublasHandle_t() const { return handle_.get(); }

 private:
  std::unique_ptr<cublasContext, decltype(&cublasDestroy)> handle_{nullptr, cublasDestroy};
};

}  // namespace tamis::bench
