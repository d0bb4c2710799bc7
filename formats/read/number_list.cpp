// Vectors as a plain table of numbers, in the spellings of NumPy, MATLAB and spreadsheets.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>

#include "formats/matrix_market/scanner.hpp"
#include "formats/narrow_value.hpp"
#include "formats/read/vectors.hpp"
#include "tamis/error.hpp"

namespace tamis::detail {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// A spreadsheet's mark of a failed cell is no comment.
std::string_view without_comment(std::string_view line) {
  constexpr std::array failures{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
  const std::size_t start = std::min(line.find('#'), line.size());
  const auto is_there = [&](const char* mark) { return line.substr(start).starts_with(mark); };
  return trimmed(std::ranges::any_of(failures, is_there) ? line : line.substr(0, start));
}

/// Returns whether `text` was between the two.
bool strip(std::string_view& text, char open, char close) {
  if (text.size() < 2 || text.front() != open || text.back() != close) return false;
  text = trimmed(text.substr(1, text.size() - 2));
  return true;
}

/// The place of the first delimiter outside brackets and quotes, or the size. A space stands for
/// any blank.
std::size_t find_delimiter(std::string_view line, char delimiter) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    if (c == delimiter || (delimiter == ' ' && c == '\t')) return at;
    if (c == '(' || c == '"') at = std::min(line.find(c == '(' ? ')' : '"', at + 1), line.size());
  }
  return line.size();
}

char delimiter_of(std::string_view line) {
  for (const char delimiter : {';', ','}) {
    if (find_delimiter(line, delimiter) < line.size()) return delimiter;
  }
  return ' ';
}

/// A delimiter may also end the line.
std::string_view take_field(std::string_view& line, char delimiter) {
  const std::size_t end = find_delimiter(line, delimiter);
  std::string_view field = trimmed(line.substr(0, end));
  line = trimmed(line.substr(std::min(end + 1, line.size())));
  strip(field, '"', '"');
  return field;
}

/// Whether the line could as well be one number with a decimal comma.
bool may_have_decimal_comma(std::string_view line) {
  const std::size_t comma = line.find_first_not_of("+-0123456789");
  return comma != line.npos && line[comma] == ',' && comma + 1 < line.size() &&
         line[comma + 1] >= '0' && line[comma + 1] <= '9' &&
         line.find_first_not_of("+-0123456789eE", comma + 1) == line.npos;
}

/// Whether a field starts as a word does, and is neither a number nor a mark of a missing one.
bool is_heading(std::string_view field) {
  constexpr std::array values{"inf",  "infinity", "nan",  "na",   "n/a",
                              "none", "null",     "true", "false"};
  const std::string word = lower_case(field);
  const unsigned char first = word.empty() ? 0 : word[0];
  return ((first >= 'a' && first <= 'z') || first > 127) &&
         std::ranges::find(values, word) == values.end();
}

/// The real and the imaginary part of NumPy's (1+2j), MATLAB's 1+2i, and (1,2) of C++ and Fortran.
/// A real number has no second part.
std::pair<std::string_view, std::optional<std::string_view>> parts_of(std::string_view field) {
  const std::string_view whole = field;
  if (strip(field, '(', ')')) {
    if (const std::size_t comma = field.find(','); comma != field.npos) {
      return {trimmed(field.substr(0, comma)), trimmed(field.substr(comma + 1))};
    }
  }
  // To a spreadsheet (2) is -2, so a real number keeps its brackets, and is refused.
  const bool is_complex = field.size() > 1 && (field.back() == 'j' || field.back() == 'i');
  if (!is_complex) return {whole, std::nullopt};
  field.remove_suffix(1);
  for (std::size_t at = 1; at < field.size(); ++at) {
    const bool in_exponent = field[at - 1] == 'e' || field[at - 1] == 'E';
    if ((field[at] != '+' && field[at] != '-') || in_exponent) continue;
    // Older NumPy writes 1+-2j.
    return {field.substr(0, at), field.substr(at + field.substr(at).starts_with("+-"))};
  }
  return {"0", field};
}

template <class Real>
class Table {
 public:
  explicit Table(std::string file) : file_(std::move(file)) {}

  /// Returns how many numbers it had. Throws BadLine.
  std::int64_t add_line(std::string_view line, std::int64_t number) {
    line = without_comment(line);
    if (line.find_first_not_of(",; \t") == line.npos || line[0] == '%') return 0;
    if (rows_ == 0) {
      delimiter_ = delimiter_of(line);
      std::string_view rest = line;
      if (!has_heading_ && is_heading(take_field(rest, delimiter_))) {
        has_heading_ = true;
        commas_part_columns_ = delimiter_ == ',';
        return 0;
      }
      first_line_ = number;
    }
    commas_part_columns_ = commas_part_columns_ || !may_have_decimal_comma(line);
    std::int64_t count = 0;
    for (; !line.empty(); ++count) add_field(take_field(line, delimiter_));
    if (rows_++ == 0) columns_ = count;
    if (count == columns_) return count;
    throw BadLine(fmt::format(
        "the number of values is {}, but on line {} it is {}{}", count, first_line_, columns_,
        delimiter_ == ',' ? "; a comma parts columns, and is no decimal mark" : ""));
  }

  bool is_empty() const { return rows_ == 0; }

  AnyMultiVector<Real> finish() && {
    if (rows_ == 0) throw ParseError(file_, 0, "the file holds no numbers");
    if (!commas_part_columns_) {
      throw ParseError(file_, first_line_,
                       "every comma could be a decimal mark or part two columns; write decimals "
                       "with a point, or put spaces between the columns");
    }
    if (!imaginary_.empty()) return by_columns<std::complex<Real>>();
    if (columns_ == 1) return MultiVector<Real>{rows_, 1, std::move(real_)};
    return by_columns<Real>();
  }

 private:
  void add_field(std::string_view field) {
    if (field.empty()) {
      throw BadLine(real_.empty() && !has_heading_
                        ? "the first value is missing; if this heads a column of row "
                          "numbers, save the file without them"
                        : "a value is missing");
    }
    const auto [real, imaginary] = parts_of(field);
    reserve_more(real_, 1, file_);
    real_.push_back(parse_value<Real>(real));
    if (!imaginary) return;
    reserve_more(imaginary_, real_.size() - imaginary_.size(), file_);
    imaginary_.resize(real_.size());
    imaginary_.back() = parse_value<Real>(*imaginary);
  }

  template <Scalar T>
  MultiVector<T> by_columns() const {
    MultiVector<T> result{rows_, columns_, host_array<T>(real_.size())};
    for (std::int64_t row = 0, k = 0; row < rows_; ++row) {
      for (std::int64_t column = 0; column < columns_; ++column, ++k) {
        result.elements[column * rows_ + row] =
            narrow_value<T>({real_[k], k < std::ssize(imaginary_) ? imaginary_[k] : 0});
      }
    }
    return result;
  }

  std::string file_;
  char delimiter_ = ' ';
  bool has_heading_ = false;
  bool commas_part_columns_ = false;
  std::int64_t first_line_ = 0;
  std::int64_t rows_ = 0;
  std::int64_t columns_ = 0;
  std::vector<Real> real_;       ///< Row by row
  std::vector<Real> imaginary_;  ///< The same, as far as the last complex number
};

}  // namespace

template <std::floating_point Real>
AnyMultiVector<Real> read_number_list(Contents contents) {
  ChunkReader chunks(contents.name, std::move(contents.text));
  Table<Real> table(contents.name);
  std::int64_t line = 1;
  try {
    for (std::string chunk; !(chunk = chunks.next()).empty();) {
      std::int64_t numbers = 0;
      for (Scanner scanner(chunk); !scanner.done(); ++line) {
        numbers += table.add_line(scanner.finish_line(), line);
      }
      chunks.count_entries(numbers);
    }
  } catch (const BadLine& bad) {
    const char* formats =
        "; vectors are read from a plain list of numbers, Matrix Market or SciPy's sparse .npz";
    throw ParseError(contents.name, line,
                     bad.what() + std::string(table.is_empty() ? formats : ""));
  }
  return std::move(table).finish();
}

template AnyMultiVector<float> read_number_list(Contents);
template AnyMultiVector<double> read_number_list(Contents);

}  // namespace tamis::detail
