#include "src/cusparse/library.hpp"

#include <fmt/format.h>

#include <map>

#include "src/runtime/cuda.hpp"
#include "tamis/cusparse.hpp"

namespace tamis {
namespace detail {

void check(cusparseStatus_t status, const char* action) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  const auto message =
      fmt::format("cuSPARSE could not {}: {}", action, cusparseGetErrorString(status));
  switch (status) {
    case CUSPARSE_STATUS_NOT_SUPPORTED:
      throw UnsuitableFormatError(message + "; use auto");
    case CUSPARSE_STATUS_ALLOC_FAILED:
      throw OutOfMemoryError(message);
    default:
      throw CudaError(message);
  }
}

CusparseHandle::CusparseHandle(Stream stream) {
  // Kept for good: making a handle is slow, and is no part of any one matrix's set-up.
  static std::mutex mutex;
  static std::map<int, cusparseHandle_t> handles;
  lock_ = std::unique_lock(mutex);
  cusparseHandle_t& handle = handles[current_device()];
  if (handle == nullptr) check(cusparseCreate(&handle), "start");
  check(cusparseSetStream(handle, stream), "use the stream");
  handle_ = handle;
}

}  // namespace detail

std::string cusparse_version() {
  const auto part = [](libraryPropertyType property) {
    int value = 0;
    detail::check(cusparseGetProperty(property, &value), "tell its version");
    return value;
  };
  return fmt::format("{}.{}.{}", part(MAJOR_VERSION), part(MINOR_VERSION), part(PATCH_LEVEL));
}

}  // namespace tamis
