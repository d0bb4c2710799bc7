#include "bindings/c/boundary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <initializer_list>
#include <new>

#include "tamis/device.hpp"

namespace tamis::c {
namespace {

// A string might not find the memory to say that there is none.
thread_local std::array<char, 4096> latest_message{};

/// Which of some consecutive constants `value` is.
int position_of(const char* name, int value, int first, std::initializer_list<const char*> names) {
  if (value >= first && value < first + std::ssize(names)) return value - first;
  throw ArgumentError(fmt::format("{} is {}, but must be one of {}", name, value,
                                  fmt::join(names.begin(), names.end(), ", ")));
}

}  // namespace

tamis_status fail(tamis_status status, std::string_view message) noexcept {
  latest_message[message.copy(latest_message.data(), latest_message.size() - 1)] = '\0';
  return status;
}

tamis_status fail_with_exception() noexcept try { throw; } catch (const ArgumentError& error) {
  return fail(TAMIS_ERROR_ARGUMENT, error.what());
} catch (const ParseError& error) {
  return fail(TAMIS_ERROR_PARSE, error.what());
} catch (const IoError& error) {
  return fail(TAMIS_ERROR_IO, error.what());
} catch (const OutOfMemoryError& error) {
  return fail(TAMIS_ERROR_OUT_OF_MEMORY, error.what());
} catch (const std::bad_alloc&) {
  return fail(TAMIS_ERROR_OUT_OF_MEMORY, "the host is out of memory");
} catch (const NoDeviceError& error) {
  return fail(TAMIS_ERROR_NO_DEVICE, error.what());
} catch (const CudaError& error) {
  return fail(TAMIS_ERROR_CUDA, error.what());
} catch (const std::exception& error) {
  return fail(TAMIS_ERROR_OTHER, error.what());
} catch (...) {
  return fail(TAMIS_ERROR_OTHER, "the caller's function threw an exception");
}

void require_not_null(const char* name, const void* pointer) {
  if (pointer == nullptr) throw ArgumentError(fmt::format("{} is NULL", name));
}

void require_array(const char* name, const void* data, std::int64_t length, std::int64_t count) {
  // No machine has more, and the bytes of so many can still be counted.
  constexpr std::int64_t most_elements = std::int64_t{1} << 56;
  if (length < 0 || count < 0 || length > most_elements / std::max<std::int64_t>(count, 1))
    throw ArgumentError(fmt::format("{} can't have {} x {} elements", name, length, count));
  if (length * count > 0) require_not_null(name, data);
}

bool is_gpu(const char* name, tamis_side side) {
  return position_of(name, side, TAMIS_CPU, {"TAMIS_CPU", "TAMIS_GPU"}) == 1;
}

dynamic::ValueType value_type_from(tamis_value_type type) {
  return static_cast<dynamic::ValueType>(
      position_of("value_type", type, TAMIS_FLOAT32,
                  {"TAMIS_FLOAT32", "TAMIS_FLOAT64", "TAMIS_COMPLEX64", "TAMIS_COMPLEX128"}));
}

bool is_wide(tamis_index_type type) {
  return position_of("index_type", type, TAMIS_INT32, {"TAMIS_INT32", "TAMIS_INT64"}) == 1;
}

bool is_one_based(tamis_index_base base) {
  return position_of("base", base, TAMIS_ZERO_BASED, {"TAMIS_ZERO_BASED", "TAMIS_ONE_BASED"}) == 1;
}

Operation operation_from(tamis_operation operation) {
  return static_cast<Operation>(position_of("operation", operation, TAMIS_PLAIN,
                                            {"TAMIS_PLAIN", "TAMIS_TRANSPOSE", "TAMIS_ADJOINT"}));
}

Order order_from(tamis_order order) {
  return static_cast<Order>(
      position_of("order", order, TAMIS_ROW_MAJOR, {"TAMIS_ROW_MAJOR", "TAMIS_COLUMN_MAJOR"}));
}

}  // namespace tamis::c

const char* tamis_version() { return TAMIS_VERSION; }

const char* tamis_message() { return tamis::c::latest_message.data(); }

tamis_status tamis_check_gpu() {
  return tamis::c::guarded([] {
    if (const auto why = tamis::why_no_gpu()) throw tamis::NoDeviceError(*why);
  });
}
