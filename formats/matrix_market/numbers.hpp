// Numbers in the less common spellings that programs write, and the reasons a word is none.
#pragma once

#include <concepts>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tamis::detail {

/// What is wrong with the line being read. Whoever knows the file and the line makes a ParseError.
class BadLine : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Not std::tolower, which follows the locale.
std::string lower_case(std::string_view word);

struct WholeNumber {
  std::int64_t value;
  bool omits_digits;  ///< As "1e+06" does, so that it may have been rounded
};

/// Also takes "12.0" and "1e+05", if they are exactly whole, but not what is plainly rounded, such
/// as "1.23457e+06". Throws BadLine, naming `what`.
WholeNumber parse_whole_number(std::string_view word, std::string_view what);

/// Why a number that omits digits is refused.
std::string rounding_fault(std::string_view word, std::string_view what);

/// A finite decimal, correctly rounded; also with Fortran's "0.45D+01" and "0.25-119". Underflow
/// gives zero. Throws BadLine, for overflow too.
template <std::floating_point Real>
Real parse_finite_value(std::string_view word);

/// The same, or an infinity or a NaN.
template <std::floating_point Real>
Real parse_value(std::string_view word);

}  // namespace tamis::detail
