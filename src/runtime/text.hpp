// Figures and tables as text for a terminal. A figure that isn't finite reads "-".
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tamis::text {

std::string grouped(std::int64_t count);  ///< 1,234,567
std::string counted(std::int64_t count, std::string_view one, std::string_view many);  ///< 2 rows
std::string rounded(double value);    ///< 0.123, 12.3, 1234
std::string times(double ratio);      ///< 1.23x
std::string percent(double share);    ///< 12.3%
std::string duration(double us);      ///< 1.23 ms
std::string data_size(double bytes);  ///< 1.23 MB
std::string roughly(double seconds);  ///< 40 s, 12 min, 2 h 5 min

/// Escapes control characters and broken UTF-8, so that a file's name can't drive the terminal.
std::string printable(std::string_view text);

/// The start of `text` in quotes, with all but printable ASCII escaped, so that it shows what an
/// editor would hide and can't drive a terminal.
std::string quote(std::string_view text);

class Table {
 public:
  /// A heading that starts with '<' sets its column to the left; the others are set to the right.
  explicit Table(std::vector<std::string> headings);

  void add_row(std::vector<std::string> cells);

  /// Leaves out the columns that have nothing in them.
  std::string text() const;

 private:
  std::vector<bool> to_the_left_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace tamis::text
