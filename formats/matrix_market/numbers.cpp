#include "formats/matrix_market/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>

#include "src/runtime/text.hpp"

namespace tamis::detail {
namespace {

/// Exactly `digits` times ten to the `exponent`. The digits neither start nor end with a zero, so
/// zero has none.
struct Decimal {
  bool negative = false;
  std::string digits{};
  std::int64_t exponent = 0;
  std::int64_t omitted_digits = 0;  ///< Between the last that was written and the point

  std::int64_t whole_digits() const { return std::ssize(digits) + exponent; }
};

bool take_one_of(std::string_view& text, std::string_view choices) {
  const bool found = !text.empty() && std::ranges::find(choices, text[0]) != choices.end();
  text.remove_prefix(found);
  return found;
}

/// Returns whether it was a minus.
bool take_sign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  take_one_of(text, "+-");
  return negative;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(
      text.begin(), std::ranges::find_if(text, [](char c) { return c < '0' || c > '9'; }));
  text.remove_prefix(digits.size());
  return digits;
}

std::optional<std::int64_t> parse_exponent(std::string_view text, bool after_point) {
  if (text.empty()) return 0;
  // Fortran drops the letter only to make room for a third digit, so "1-2" is not a number.
  if (!take_one_of(text, "eEdD") && !(after_point && text.size() == 4)) return std::nullopt;
  const bool negative = take_sign(text);
  const std::string_view digits = take_digits(text);
  if (digits.empty() || !text.empty()) return std::nullopt;
  constexpr std::int64_t beyond_any_line = 1'000'000'000;
  std::int64_t exponent = 0;
  for (const char digit : digits) exponent = std::min(10 * exponent + digit - '0', beyond_any_line);
  return negative ? -exponent : exponent;
}

Decimal parse_decimal(std::string_view word, std::string_view what) {
  std::string_view text = word;
  Decimal number{.negative = take_sign(text)};
  number.digits = take_digits(text);
  const bool has_point = take_one_of(text, ".");
  const std::string_view fraction = take_digits(text);
  number.digits += fraction;
  const auto exponent = parse_exponent(text, has_point);
  if (number.digits.empty() || !exponent) {
    const bool has_comma = word.find(',') != word.npos;
    throw BadLine(fmt::format(
        "{} {} {}", what, text::quote(word),
        has_comma ? "has a comma; numbers take a decimal point, and spaces go between them"
                  : "is not a number"));
  }
  const std::size_t significant = number.digits.find_last_not_of('0') + 1;
  if (significant > 0) {
    number.omitted_digits = *exponent - std::ssize(fraction);
    number.exponent =
        number.omitted_digits + static_cast<std::int64_t>(number.digits.size() - significant);
  }
  number.digits.resize(significant);
  number.digits.erase(0, number.digits.find_first_not_of('0'));
  return number;
}

}  // namespace

std::string lower_case(std::string_view word) {
  std::string lower(word);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string rounding_fault(std::string_view word, std::string_view what) {
  return fmt::format(
      "{} {} lacks its last digits, so it may have been rounded; write it as an integer, with %d "
      "and not %g",
      what, text::quote(word));
}

WholeNumber parse_whole_number(std::string_view word, std::string_view what) {
  const Decimal number = parse_decimal(word, what);
  if (number.exponent < 0) {
    throw BadLine(fmt::format("{} {} is not a whole number", what, text::quote(word)));
  }
  std::int64_t whole = 0;
  for (std::int64_t k = 0; k < number.whole_digits(); ++k) {
    const int digit = k < std::ssize(number.digits) ? number.digits[k] - '0' : 0;
    if (__builtin_mul_overflow(whole, 10, &whole) || __builtin_add_overflow(whole, digit, &whole)) {
      throw BadLine(fmt::format("{} {} is too large for 64 bits", what, text::quote(word)));
    }
  }
  // R, for one, writes an exact 1e+05, but only where that is shorter than the digits.
  const bool omits_digits = number.omitted_digits > 0;
  if (omits_digits && number.whole_digits() - number.omitted_digits > 2 &&
      std::ssize(word) > number.whole_digits()) {
    throw BadLine(rounding_fault(word, what));
  }
  return {number.negative ? -whole : whole, omits_digits};
}

template <std::floating_point Real>
Real parse_finite_value(std::string_view word) {
  const Decimal number = parse_decimal(word, "value");
  const std::string plain = fmt::format("0{}e{}", number.digits, number.exponent);
  Real value = 0;  // Out of range leaves it so.
  if (std::from_chars(plain.data(), plain.data() + plain.size(), value).ec != std::errc{} &&
      number.whole_digits() > 0) {
    throw BadLine(fmt::format("value {} is too large for {}", text::quote(word),
                              std::same_as<Real, float> ? "float" : "double"));
  }
  return number.negative ? -value : value;
}

template <std::floating_point Real>
Real parse_value(std::string_view word) {
  const bool plus = word.starts_with('+') && !word.starts_with("+-");
  const char* end = word.data() + word.size();
  Real value = 0;
  const auto [next, error] = std::from_chars(word.data() + plus, end, value);
  return error == std::errc{} && next == end ? value : parse_finite_value<Real>(word);
}

template float parse_value(std::string_view);
template double parse_value(std::string_view);
template float parse_finite_value(std::string_view);
template double parse_finite_value(std::string_view);

}  // namespace tamis::detail
