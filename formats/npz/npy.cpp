#include "formats/npz/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

#include "src/runtime/text.hpp"
#include "tamis/error.hpp"

namespace tamis::detail {
namespace {

constexpr std::int64_t batch_bytes = 1 << 15;

/// What follows the key in a Python dictionary, up to the next of `ends` after its first character.
std::string_view value_of(std::string_view header, std::string_view key, const char* ends) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == header.npos) return {};
  header.remove_prefix(std::min(header.find_first_not_of(' ', colon + 1), header.size()));
  return header.substr(0, header.find_first_of(ends, 1));
}

/// Calls `use` with a number of NumPy's kind and size, and returns whether there is such a type.
bool with_type(char kind, std::int64_t bytes, const auto& use) {
  const auto one_of = [&](auto... types) {
    return ((bytes == sizeof types && (use(types), true)) || ...);
  };
  if (kind == 'i') return one_of(std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{});
  if (kind == 'u') return one_of(std::uint8_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{});
  if (kind == 'b') return one_of(std::uint8_t{});
  return (kind == 'f' || kind == 'c') && one_of(0.0F, 0.0, 0.0L);
}

/// Returns false if a finite number overflowed.
template <class Stored, class Rounded, class Number>
bool decode(const char* bytes, std::vector<Number>& numbers) {
  bool overflow = false;
  for (Number& number : numbers) {
    Stored stored;
    std::memcpy(&stored, bytes, sizeof stored);
    bytes += sizeof stored;
    number = static_cast<Rounded>(stored);  // NOLINT(bugprone-signed-char-misuse): int8 is signed.
    if constexpr (std::floating_point<Stored> && sizeof(Stored) > sizeof(Rounded)) {
      overflow |= std::isinf(number) && !std::isinf(stored);
    }
  }
  return !overflow;
}

}  // namespace

NpyArray::NpyArray(const InputFile& npz, const std::string& name, Precision precision)
    : file_(npz.name()), member_(name + ".npy"), precision_(precision), source_(npz) {
  for (auto member = source_.next_member(); member != member_; member = source_.next_member()) {
    if (!member) refuse("is missing");
  }
  constexpr std::string_view signature = "\x93NUMPY";
  const std::span<char> start = read_bytes(signature.size() + 2);
  const int version = static_cast<unsigned char>(start[signature.size()]);
  if (!std::ranges::equal(start.first(signature.size()), signature) || version < 1 || version > 3) {
    refuse("is no NumPy array of version 1 to 3");
  }
  const int length_bytes = version == 1 ? 2 : 4;
  std::int64_t length = 0;
  for (int shift = 0; const unsigned char byte : read_bytes(length_bytes)) {
    length |= std::int64_t{byte} << shift;
    shift += 8;
  }
  if (length > batch_bytes) refuse("has a damaged header");
  parse_header({read_bytes(length).data(), static_cast<std::size_t>(length)});

  const std::int64_t header_bytes = std::ssize(signature) + 2 + length_bytes + length;
  if (const auto all = source_.member_bytes(); all && *all != header_bytes + bytes_left_) {
    refuse(fmt::format("has {} bytes, but its header declares {} elements of {} bytes", *all, size_,
                       element_bytes_));
  }
}

void NpyArray::parse_header(std::string_view header) {
  const std::string_view type = value_of(header, "descr", "'\"");
  const std::string_view sides = value_of(header, "shape", ")");
  if (type.size() < 3 || !sides.starts_with('(')) refuse("has a damaged header");
  type_ = type.substr(1);
  kind_ = type_[1];
  std::int16_t width = 0;
  std::from_chars(type_.data() + 2, type_.data() + type_.size(), width);
  element_bytes_ = (kind_ == 'U' ? 4 : 1) * std::int64_t{width};
  if (element_bytes_ <= 0)
    refuse(fmt::format("has the type {}, which is no number", text::quote(type_)));

  // Python 2 put an L after each side.
  for (std::size_t at = 1; (at = sides.find_first_not_of(", L", at)) != sides.npos;) {
    std::int64_t& side = shape_.emplace_back(-1);
    at = std::from_chars(&sides[at], sides.data() + sides.size(), side).ptr - sides.data();
    if (side < 0 || __builtin_mul_overflow(size_, side, &size_)) refuse("has an impossible shape");
  }
  if (size_ > (INT64_MAX / 2) / element_bytes_) refuse("has an impossible shape");
  bytes_left_ = size_ * element_bytes_;
  if (value_of(header, "fortran_order", ",}").starts_with("True") &&
      std::ranges::count_if(shape_, [](std::int64_t side) { return side > 1; }) > 1) {
    refuse("is in Fortran's order; save the matrix's tocsr() instead");
  }
}

std::span<char> NpyArray::read_bytes(std::int64_t count) {
  bytes_.resize(count);
  if (source_.read(bytes_) < bytes_.size()) refuse("is shorter than its header declares");
  return bytes_;
}

bool NpyArray::is_swapped() const {
  return type_[0] == (std::endian::native == std::endian::little ? '>' : '<');
}

void NpyArray::read_elements(std::span<char> bytes) {
  if (std::ssize(bytes) > bytes_left_) refuse("has too few elements");
  if (source_.read(bytes) < bytes.size()) refuse("is shorter than its header declares");
  bytes_left_ -= std::ssize(bytes);
}

template <class Number>
void NpyArray::refill(Batch<Number>& batch) {
  const std::int64_t width = is_complex() ? (element_bytes_ + 1) / 2 : element_bytes_;
  const std::int64_t count = std::min(bytes_left_, batch_bytes) / width;
  if (count == 0) refuse("has too few elements");
  char* const bytes = read_bytes(count * width).data();
  bytes_left_ -= count * width;
  if (is_swapped()) {
    for (std::int64_t k = 0; k < count; ++k)
      std::reverse(bytes + k * width, bytes + (k + 1) * width);
  }
  batch.numbers.resize(count);
  batch.taken = 0;
  const bool known = with_type(kind_, width, [&]<class Stored>(Stored) {
    if constexpr (std::floating_point<Number>) {
      const bool single = precision_ == Precision::single;
      if (single ? decode<Stored, float>(bytes, batch.numbers)
                 : decode<Stored, double>(bytes, batch.numbers)) {
        return;
      }
      refuse(fmt::format("has a value that is too large for {}", single ? "float" : "double"));
    } else if constexpr (std::integral<Stored>) {
      decode<Stored, Number>(bytes, batch.numbers);
    } else {
      refuse(fmt::format("has the type {}, but must hold integers", text::quote(type_)));
    }
  });
  if (!known) refuse(fmt::format("has the type {}, which Tamis doesn't read", text::quote(type_)));
}

template void NpyArray::refill(Batch<std::int64_t>&);
template void NpyArray::refill(Batch<double>&);

std::string NpyArray::text() {
  if ((kind_ != 'S' && kind_ != 'U') || bytes_left_ > batch_bytes) refuse("is no short string");
  const std::span<char> bytes = read_bytes(std::exchange(bytes_left_, 0));
  std::string text(bytes.begin(), bytes.end());
  std::erase(text, '\0');
  finish();
  return text;
}

void NpyArray::skip(std::int64_t elements) {
  const std::int64_t stop = bytes_left_ - elements * element_bytes_;
  while (bytes_left_ > stop) {
    bytes_left_ -= std::ssize(read_bytes(std::min(bytes_left_ - stop, batch_bytes)));
  }
}

void NpyArray::finish() {
  skip(bytes_left_ / element_bytes_);
  if (source_.peek().size() > static_cast<std::size_t>(bytes_left_)) {
    refuse("is longer than its header declares");
  }
}

void NpyArray::refuse(const std::string& fault) const {
  throw ParseError(file_, 0, fmt::format("{} {}", member_, fault));
}

void NpyArray::refuse_index(std::int64_t index, std::int64_t count) const {
  refuse(fmt::format("has the index {}, but the shape allows only 0 to {}", index, count - 1));
}

}  // namespace tamis::detail
