#include "src/dynamic/matrix.hpp"

#include <fmt/format.h>

#include <array>

#include "kernels/sparse/index_base.hpp"
#include "kernels/sparse/pattern.hpp"
#include "kernels/vector/widen.hpp"

namespace tamis::dynamic {
namespace {

std::shared_ptr<void> new_array(Side side, std::size_t bytes) {
  const auto allocate = [&]<class Where>(Where where) {
    const auto array = std::make_shared<detail::Array<std::byte, Where>>(bytes, where);
    return std::shared_ptr<void>(array, array->data());
  };
  return std::visit(allocate, side);
}

std::shared_ptr<void> new_copy(Side side, const void* from, bool from_gpu, std::size_t bytes) {
  if (from == nullptr) return nullptr;
  std::shared_ptr<void> copy = new_array(side, bytes);
  copy_to(side, from, from_gpu, bytes, copy.get());
  return copy;
}

}  // namespace

void copy_to(Side side, const void* from, bool from_gpu, std::size_t bytes, void* to) {
  if (from_gpu && std::holds_alternative<Cpu>(side))
    throw ArgumentError("an array on the GPU can't be used on the CPU; copy it to the host first");
  if (!from_gpu && std::holds_alternative<Gpu>(side))
    return detail::upload(from, bytes, to, std::get<Gpu>(side).stream);
  const auto copy = [&](auto where) {
    detail::copy_elements(static_cast<const std::byte*>(from), bytes, static_cast<std::byte*>(to),
                          where);
  };
  std::visit(copy, side);
}

Matrix::Matrix(const CsrArrays& arrays) : arrays_(arrays) {
  const std::int64_t entries = arrays.values.length;
  if (std::min({arrays.rows, arrays.cols, entries}) < 0) {
    throw ArgumentError(fmt::format("a matrix can't be {} x {} with {} entries", arrays.rows,
                                    arrays.cols, entries));
  }
  if (entries > 0 && !(arrays.row_offsets && arrays.columns && arrays.values.data))
    throw ArgumentError("the matrix has entries, but one of its arrays is null");
}

Matrix Matrix::copy_on(Side side) const {
  const std::size_t index_bytes = arrays_.has_wide_indices ? 8 : 4;
  const In values = arrays_.values;
  const auto copies = std::make_shared<std::array<std::shared_ptr<void>, 3>>();
  auto& [offsets, columns, numbers] = *copies;
  offsets = new_copy(side, arrays_.row_offsets, values.on_gpu, (arrays_.rows + 1) * index_bytes);
  columns = new_copy(side, arrays_.columns, values.on_gpu, values.size() * index_bytes);
  numbers = new_copy(side, values.data, values.on_gpu, values.size() * bytes_of(values.type));
  Matrix copy({arrays_.rows,
               arrays_.cols,
               offsets.get(),
               columns.get(),
               arrays_.has_wide_indices,
               {numbers.get(), values.type, std::holds_alternative<Gpu>(side), values.length}});
  copy.owner_ = copies;
  return copy;
}

Matrix Matrix::checked_copy(IndexBase base, Side side) const {
  Matrix copy = copy_on(side);
  copy.make_on<void>(side, [&]<class T, class I, class Where>(CsrView<T, I, Where> a, Where where) {
    if (base == IndexBase::zero) return validate(a, where);
    for (const auto indices : {a.row_offsets, a.columns})  // Nothing else has this copy yet.
      detail::count_from_zero(const_cast<I*>(indices.data()), indices.size(), where);
    try {
      validate(a, where);
    } catch (const ArgumentError& error) {
      throw ArgumentError(fmt::format("once 1 is taken from each index, {}", error.what()));
    }
  });
  return copy;
}

Matrix Matrix::widened(ValueType type, Side side) const {
  const In values = arrays_.values;
  if (type == values.type) return *this;
  if (!holds(type, values.type))
    throw ArgumentError("the vectors' value type must hold every value of the matrix's");
  const Side own = values.on_gpu ? Side(std::get<Gpu>(side)) : Cpu{};
  const std::shared_ptr<void> wide = new_array(own, values.size() * bytes_of(type));
  const auto widen = [&]<class From, class To, class Where>(From, To, Where where) {
    if constexpr (holds(value_type_of<To>, value_type_of<From>) && !std::is_same_v<From, To>) {
      detail::widen_elements(detail::device_pointer(static_cast<const From*>(values.data)),
                             values.size(), detail::device_pointer(static_cast<To*>(wide.get())),
                             where);
    }
  };
  with_value_type(values.type, [&](auto from) {
    with_value_type(type,
                    [&](auto to) { std::visit([&](auto where) { widen(from, to, where); }, own); });
  });
  Matrix result(arrays_);
  result.arrays_.values = {wide.get(), type, values.on_gpu, values.length};
  result.owner_ = wide;
  return result;
}

Matrix Matrix::transposed(Side side) const {
  return make_on<Matrix>(side, [](auto view, auto where) { return transpose(view, where); });
}

Matrix Matrix::times(const Matrix& right, Side side) const {
  if (right.arrays_.values.type != arrays_.values.type ||
      right.arrays_.has_wide_indices != arrays_.has_wide_indices)
    throw ArgumentError("both matrices must have the same value type and index type");
  const Matrix other = right.is_on(side) ? right : right.copy_on(side);
  return make_on<Matrix>(side,
                         [&]<class T, class I, class Where>(CsrView<T, I, Where> left,
                                                            Where where) -> Csr<T, I, Where> {
                           return multiply(left, other.view<T, I, Where>(), where);
                         });
}

std::uint64_t Matrix::pattern_hash(Stream stream) const {
  return make_on<std::uint64_t>(
      arrays_.values.on_gpu ? Side(Gpu{stream}) : Cpu{},
      [](auto view, auto where) { return detail::hash_pattern(view, where); });
}

}  // namespace tamis::dynamic
