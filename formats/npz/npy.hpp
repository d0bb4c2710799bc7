// One array in NumPy's .npy format, read from start to end.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "formats/index_lists.hpp"
#include "formats/input/unpack.hpp"
#include "formats/read/matrix_file.hpp"

namespace tamis::detail {

/// Every call throws IoError and ParseError.
class NpyArray {
 public:
  /// Reads the header of the member `name`.npy of `npz`.
  NpyArray(const InputFile& npz, const std::string& name, Precision precision = Precision::full);

  const std::vector<std::int64_t>& shape() const { return shape_; }
  std::int64_t size() const { return size_; }
  bool is_complex() const { return kind_ == 'c'; }

  /// The next element, which must be an integer.
  std::int64_t next_integer() { return next(integers_); }

  /// The next element, which must be from 0 to `count` - 1.
  std::int64_t next_index(std::int64_t count) {
    const std::int64_t index = next_integer();
    if (index < 0 || index >= count) refuse_index(index, count);
    return index;
  }

  /// The next element of any type, rounded once to the precision.
  std::complex<double> next_value() {
    const double real = next(numbers_);
    return {real, is_complex() ? next(numbers_) : 0};
  }

  /// Fills `indices` as `next_index` would, and faster.
  template <Index I>
  void read_indices(std::span<I> indices, std::int64_t count) {
    if (read_unchanged(indices, 'i')) {
      const std::size_t outside = first_outside<I>(indices, count);
      if (outside < indices.size()) refuse_index(indices[outside], count);
      return;
    }
    read_into(indices, integers_, [&](std::int64_t index) {
      if (index < 0 || index >= count) refuse_index(index, count);
    });
  }

  /// Fills `values` as `next_value` would. If the array is complex, so must T be.
  template <Scalar T>
  void read_values(std::span<T> values) {
    if (read_unchanged(values, ComplexScalar<T> ? 'c' : 'f')) return;
    if constexpr (ComplexScalar<T>) {
      for (T& value : values) value = T(next_value());
    } else {
      read_into(values, numbers_, [](double) {});
    }
  }

  /// The whole array, which must be a short string of ASCII.
  std::string text();

  /// Passes over the first elements.
  void skip(std::int64_t elements);
  /// Passes over the rest, and so verifies the checksum.
  void finish();

  /// Throws ParseError, with `fault` after the array's name.
  [[noreturn]] void refuse(const std::string& fault) const;

 private:
  /// Numbers that are decoded, and not all taken. A complex element is two.
  template <class Number>
  struct Batch {
    std::vector<Number> numbers;
    std::size_t taken = 0;
  };

  template <class Number>
  Number next(Batch<Number>& batch) {
    if (batch.taken == batch.numbers.size()) refill(batch);
    return batch.numbers[batch.taken++];
  }

  template <class Element, class Number>
  void read_into(std::span<Element> elements, Batch<Number>& batch, auto check) {
    while (!elements.empty()) {
      if (batch.taken == batch.numbers.size()) refill(batch);
      const std::size_t count = std::min(elements.size(), batch.numbers.size() - batch.taken);
      const Number* numbers = batch.numbers.data() + batch.taken;
      for (std::size_t k = 0; k < count; ++k) {
        check(numbers[k]);
        elements[k] = static_cast<Element>(numbers[k]);
      }
      batch.taken += count;
      elements = elements.subspan(count);
    }
  }

  /// Does nothing, and returns false, unless the next elements are stored just as they are wanted.
  template <class Element>
  bool read_unchanged(std::span<Element> elements, char kind) {
    if (kind != kind_ || element_bytes_ != sizeof(Element) || is_swapped() ||
        !integers_.numbers.empty() || !numbers_.numbers.empty()) {
      return false;
    }
    read_elements({reinterpret_cast<char*>(elements.data()), elements.size_bytes()});
    return true;
  }

  bool is_swapped() const;
  void read_elements(std::span<char> bytes);
  template <class Number>
  void refill(Batch<Number>& batch);
  void parse_header(std::string_view header);
  /// Exactly that many, until the next call.
  std::span<char> read_bytes(std::int64_t count);
  [[noreturn]] void refuse_index(std::int64_t index, std::int64_t count) const;

  std::string file_;
  std::string member_;
  Precision precision_;
  ArchiveReader source_;
  std::string type_;  ///< As NumPy writes it, such as "<f8"
  char kind_ = 0;
  std::int64_t element_bytes_ = 0;
  std::vector<std::int64_t> shape_;
  std::int64_t size_ = 1;
  std::int64_t bytes_left_ = 0;
  std::vector<char> bytes_;
  Batch<std::int64_t> integers_;
  Batch<double> numbers_;
};

}  // namespace tamis::detail
