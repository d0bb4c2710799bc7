// The banner and the size line of a Matrix Market file.
#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>

#include "formats/index_range.hpp"
#include "formats/matrix_market/file.hpp"
#include "formats/matrix_market/scanner.hpp"
#include "src/runtime/text.hpp"
#include "tamis/error.hpp"

namespace tamis {
namespace detail {
namespace {

template <class Meaning>
struct Keyword {
  std::string_view word;
  Meaning meaning;
};

template <class Meaning>
Meaning parse_keyword(Scanner& scanner, std::string_view what,
                      std::initializer_list<Keyword<Meaning>> keywords) {
  const std::string_view word = scanner.word();
  std::string expected;
  for (const auto& keyword : keywords) {
    if (keyword.word == lower_case(word)) return keyword.meaning;
    expected += fmt::format("{}{}", expected.empty() ? "" : ", ", keyword.word);
  }
  throw BadLine(word.empty() ? fmt::format("the banner lacks the {}, one of: {}", what, expected)
                             : fmt::format("unknown {} {}; expected one of: {}", what,
                                           text::quote(word), expected));
}

void parse_banner(Scanner& scanner, MatrixMarketFile& file) {
  Scanner line = scanner;
  if (const std::string tag = lower_case(scanner.word());
      tag != "%%matrixmarket" && tag != "%matrixmarket") {
    throw BadLine(fmt::format(
        "expected a %%MatrixMarket banner, but found {}; Tamis reads matrices in Matrix Market and "
        "in SciPy's .npz, plain or packed by gzip, bzip2, xz, zstd, tar or zip",
        text::quote(line.finish_line())));
  }
  MatrixMarketHeader& header = file.header;
  file.is_vector = parse_keyword<bool>(scanner, "object", {{"matrix", false}, {"vector", true}});
  header.layout = parse_keyword<FileLayout>(
      scanner, "layout", {{"coordinate", FileLayout::coordinate}, {"array", FileLayout::array}});
  header.field = parse_keyword<Field>(scanner, "field",
                                      {{"real", Field::real},
                                       {"double", Field::real},
                                       {"float", Field::real},
                                       {"integer", Field::integer},
                                       {"unsigned-integer", Field::integer},
                                       {"complex", Field::complex},
                                       {"pattern", Field::pattern}});
  header.symmetry = parse_keyword<Symmetry>(scanner, "symmetry",
                                            {{"general", Symmetry::general},
                                             {"symmetric", Symmetry::symmetric},
                                             {"skew-symmetric", Symmetry::skew_symmetric},
                                             {"hermitian", Symmetry::hermitian}});
  if (!scanner.line_is_spent()) {
    throw BadLine(
        fmt::format("unexpected {} after the banner", text::quote(scanner.finish_line())));
  }
  if (header.field == Field::pattern) {
    if (header.layout == FileLayout::array) throw BadLine("an array can't be a pattern");
    if (header.symmetry == Symmetry::skew_symmetric) {
      throw BadLine("a pattern has no signs, so it can't be skew-symmetric");
    }
  }
}

std::int64_t array_entries(const MatrixMarketHeader& header) {
  std::int64_t all = 0;
  if (__builtin_mul_overflow(header.rows, header.cols, &all)) {
    throw BadLine("the array has more values than 64 bits can count");
  }
  if (header.symmetry == Symmetry::general) return all;
  const std::int64_t below_diagonal = (all - header.rows) / 2;
  return below_diagonal + (header.symmetry == Symmetry::skew_symmetric ? 0 : header.rows);
}

void parse_size_line(Scanner& scanner, MatrixMarketFile& file) {
  MatrixMarketHeader& header = file.header;
  const bool coordinate = header.layout == FileLayout::coordinate;
  Scanner line = scanner;
  const auto refuse = [&] {
    return BadLine(fmt::format("the size line must be '{}{}', but is {}",
                               file.is_vector ? "LENGTH" : "ROWS COLUMNS",
                               coordinate ? " ENTRIES" : "", text::quote(line.finish_line())));
  };
  const auto count = [&](std::string_view what) {
    if (scanner.line_is_spent()) throw refuse();
    const std::int64_t number = scanner.whole_number(
        [&](std::string_view word) { return parse_whole_number(word, what).value; });
    if (number < 0) throw BadLine(fmt::format("the {} is negative: {}", what, number));
    return number;
  };
  header.rows = count("row count");
  header.cols = file.is_vector ? 1 : count("column count");
  if (header.symmetry != Symmetry::general && header.rows != header.cols) {
    throw BadLine(fmt::format("a {} x {} matrix is not square, so it can't have a symmetry",
                              header.rows, header.cols));
  }
  header.entries = coordinate ? count("entry count") : array_entries(header);
  if (!scanner.line_is_spent()) throw refuse();
}

}  // namespace

bool starts_with_banner(std::string_view text) {
  constexpr std::string_view tag = "matrixmarket";
  const std::size_t start = text.find_first_not_of("\xef\xbb\xbf \t\r\n%");
  return start != text.npos && start > 0 && text[start - 1] == '%' &&
         lower_case(text.substr(start, tag.size())) == tag;
}

MatrixMarketFile::MatrixMarketFile(std::string file_name, std::unique_ptr<ByteSource> text)
    : MatrixFile(std::move(file_name)), chunks(name, std::move(text)) {
  std::string chunk = chunks.next();
  bool has_banner = false;
  try {
    for (size_line = 1; !chunk.empty(); chunk = chunks.next()) {
      for (Scanner scanner(chunk); !scanner.done(); scanner.finish_line(), ++size_line) {
        if (!has_banner) {
          has_banner = !Scanner(scanner).word().empty();
          if (has_banner) parse_banner(scanner, *this);
        } else if (!scanner.line_is_spent()) {
          parse_size_line(scanner, *this);
          scanner.finish_line();
          first_chunk = scanner.rest();
          return;
        }
      }
    }
  } catch (const BadLine& bad) {
    throw ParseError(name, size_line, bad.what());
  }
  throw ParseError(name, 0,
                   has_banner ? "the file ends before its size line" : "the file is empty");
}

}  // namespace detail

bool needs_64_bit_indices(const MatrixMarketHeader& header) {
  constexpr std::int64_t limit = detail::max_index<std::int32_t>;
  const int copies = header.symmetry == detail::Symmetry::general ? 1 : 2;
  return std::max(header.rows, header.cols) > limit || header.entries > limit / copies;
}

}  // namespace tamis
