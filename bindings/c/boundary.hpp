// How arguments come in from C, and how failures go back.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "src/dynamic/types.hpp"
#include "tamis/tamis.h"

namespace tamis::c {

/// Keeps the message for `tamis_message`, and gives the status back.
tamis_status fail(tamis_status status, std::string_view message) noexcept;

/// The same for the exception that is being handled.
tamis_status fail_with_exception() noexcept;

/// The status that `work` returns, if it returns one, or that of its exception.
tamis_status guarded(auto work) noexcept try {
  if constexpr (std::is_void_v<decltype(work())>) {
    work();
    return TAMIS_OK;
  } else {
    return work();
  }
} catch (...) {
  return fail_with_exception();
}

// What follows throws ArgumentError, with the parameter's name.

void require_not_null(const char* name, const void* pointer);

template <class T>
T* given(const char* name, T* pointer) {
  require_not_null(name, static_cast<const void*>(pointer));
  return pointer;
}

/// Hands the caller what `make` returns in a unique_ptr, or null.
template <class Handle>
tamis_status create(Handle** result, auto make) noexcept {
  return guarded([&] {
    *given("the place for the new object", result) = nullptr;
    *result = make().release();
  });
}

bool is_gpu(const char* name, tamis_side side);
dynamic::ValueType value_type_from(tamis_value_type type);
bool is_wide(tamis_index_type type);
bool is_one_based(tamis_index_base base);
Operation operation_from(tamis_operation operation);
Order order_from(tamis_order order);

inline Stream stream_from(void* stream) { return static_cast<CUstream_st*>(stream); }

void require_array(const char* name, const void* data, std::int64_t length, std::int64_t count);

/// `data` may be null if it has no elements.
template <class Void>
dynamic::Vectors<Void> vectors_at(const char* name, Void* data, dynamic::ValueType type,
                                  tamis_side memory, std::int64_t length, std::int64_t count = 1,
                                  tamis_order order = TAMIS_COLUMN_MAJOR) {
  require_array(name, data, length, count);
  return {data, type, is_gpu("memory", memory), length, count, order_from(order)};
}

}  // namespace tamis::c
