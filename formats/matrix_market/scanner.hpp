// Words and numbers from a chunk of whole lines. Numbers in their usual spelling are read in place;
// the rest go to numbers.hpp.
#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

#include "formats/input/chunk_reader.hpp"
#include "formats/matrix_market/numbers.hpp"

namespace tamis::detail {

/// A chunk ends with a line end, which stops every loop here, so none checks bounds. Between calls
/// the scanner stands on a word or on a line end. Throws BadLine.
class Scanner {
 public:
  /// `chunk` comes from a ChunkReader, and must outlive the scanner.
  explicit Scanner(const std::string& chunk) : at_(chunk.data()), end_(at_ + chunk.size()) {
    if (!chunk.empty() && !is_line_end(chunk.back())) {
      throw BadLine("the line is longer than the limit of " + std::to_string(max_line_bytes >> 20) +
                    " MiB");
    }
    skip_blanks();
  }

  bool done() const { return at_ == end_; }
  std::string_view rest() const { return {at_, end_}; }

  /// Whether the line has nothing left but a comment.
  bool line_is_spent() const { return is_line_end(*at_) || *at_ == '%'; }

  /// Moves to the next line, and returns what was left of this one.
  std::string_view finish_line() {
    const char* first = at_;
    while (!is_line_end(*at_)) ++at_;
    const std::string_view left(first, at_);
    at_ += at_[0] == '\r' && at_[1] == '\n' ? 2 : 1;
    skip_blanks();
    return left;
  }

  /// Empty at a line end.
  std::string_view word() {
    const char* first = at_;
    while (!ends_word(*at_)) ++at_;
    const std::string_view text(first, at_);
    skip_blanks();
    return text;
  }

  /// `rare(word)` gives the number if it is more than plain digits.
  std::int64_t whole_number(const auto& rare) {
    std::int64_t number = 0;
    return take_digits(at_, number) ? number : rare(word());
  }

  template <std::floating_point Real>
  Real value() {
    const bool minus = *at_ == '-';
    if (std::int64_t whole = 0; take_digits(at_ + minus, whole)) {
      return static_cast<Real>(whole) * (minus ? -1 : 1);
    }
    const bool plus = at_[0] == '+' && at_[1] != '-';
    Real number = 0;
    const auto [next, error] = std::from_chars(at_ + plus, end_, number);
    if (error != std::errc{} || !ends_word(*next)) [[unlikely]] {
      return parse_finite_value<Real>(word());
    }
    at_ = next;
    skip_blanks();
    return number;
  }

 private:
  static bool is_blank(char c) { return c == ' ' || c == '\t'; }
  static bool is_line_end(char c) { return c == '\n' || c == '\r'; }
  static bool ends_word(char c) { return is_blank(c) || is_line_end(c); }

  /// Takes the word only if, from `first` on, it is a few digits and nothing else.
  bool take_digits(const char* first, std::int64_t& number) {
    constexpr int digits_that_always_fit = 18;
    std::uint64_t sum = 0;
    const char* next = first;
    for (; *next >= '0' && *next <= '9'; ++next) sum = 10 * sum + (*next - '0');
    if (!ends_word(*next) || next == first || next - first > digits_that_always_fit) return false;
    number = static_cast<std::int64_t>(sum);
    at_ = next;
    skip_blanks();
    return true;
  }

  /// At the chunk's end, the string's terminator stops it.
  void skip_blanks() {
    while (is_blank(*at_)) ++at_;
  }

  const char* at_;
  const char* end_;
};

}  // namespace tamis::detail
