// A vector whose elements may lie apart, as those of a row-major matrix's column do.
#pragma once

#include <cstddef>

#include "src/runtime/host_device.hpp"

namespace tamis::detail {

/// An element's address takes one instruction, as it does with a plain pointer.
template <class V>
struct Strided {
  const V* data = nullptr;
  u32 stride_bytes = sizeof(V);

  TAMIS_HOST_DEVICE const V& operator[](u32 i) const {
    return *reinterpret_cast<const V*>(reinterpret_cast<const std::byte*>(data) +
                                       u64{i} * stride_bytes);
  }
  TAMIS_HOST_DEVICE Strided from(u32 i) const { return {&(*this)[i], stride_bytes}; }
  TAMIS_HOST_DEVICE bool is_contiguous() const { return stride_bytes == sizeof(V); }
};

}  // namespace tamis::detail
