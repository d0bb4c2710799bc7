#include "src/runtime/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tamis::text {
namespace {

constexpr const char* missing = "-";

std::string with_unit(double value, std::initializer_list<const char*> units) {
  if (!std::isfinite(value)) return missing;
  const auto* unit = units.begin();
  for (; value >= 999.5 && unit + 1 != units.end(); ++unit) value /= 1000;
  return fmt::format("{} {}", rounded(value), *unit);
}

std::size_t width_of(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

std::string grouped(std::int64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string counted(std::int64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", grouped(count), count == 1 ? one : many);
}

std::string rounded(double value) {
  if (!std::isfinite(value)) return missing;
  const int decimals = value >= 99.95 ? 0 : value >= 9.995 ? 1 : value >= 0.0995 ? 2 : 3;
  return fmt::format("{:.{}f}", value, decimals);
}

std::string times(double ratio) { return std::isfinite(ratio) ? rounded(ratio) + "x" : missing; }

std::string percent(double share) {
  return std::isfinite(share) ? fmt::format("{:.1f}%", 100 * share) : missing;
}

std::string duration(double us) { return with_unit(us, {"us", "ms", "s"}); }

std::string data_size(double bytes) {
  if (bytes < 1000) return fmt::format("{:.0f} B", bytes);
  return with_unit(bytes / 1000, {"kB", "MB", "GB", "TB", "PB", "EB"});
}

std::string roughly(double seconds) {
  if (!std::isfinite(seconds)) return missing;
  if (seconds < 89.5) return fmt::format("{:.0f} s", seconds);
  const auto minutes = std::llround(seconds / 60);
  if (minutes < 60) return fmt::format("{} min", minutes);
  return fmt::format("{} h {} min", minutes / 60, minutes % 60);
}

std::string printable(std::string_view text) {
  const std::string quoted = fmt::format("{:?}", text);
  std::string result;
  // Quotes and backslashes are harmless, and read better as they were.
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] == '\\' && (quoted[i + 1] == '"' || quoted[i + 1] == '\\')) ++i;
    result += quoted[i];
  }
  return result;
}

std::string quote(std::string_view text) {
  constexpr std::size_t shown = 60;
  std::string quoted = "'";
  for (const unsigned char c : text.substr(0, shown)) {
    quoted += c >= ' ' && c <= '~' ? std::string(1, c) : fmt::format("\\x{:02x}", c);
  }
  return quoted + (text.size() > shown ? "...'" : "'");
}

Table::Table(std::vector<std::string> headings) {
  for (std::string& heading : headings) {
    to_the_left_.push_back(heading.starts_with('<'));
    if (to_the_left_.back()) heading.erase(0, 1);
  }
  rows_.push_back(std::move(headings));
}

void Table::add_row(std::vector<std::string> cells) {
  cells.resize(to_the_left_.size());
  for (std::string& cell : cells) cell = printable(cell);
  rows_.push_back(std::move(cells));
}

std::string Table::text() const {
  std::vector<std::string> lines(rows_.size());
  for (std::size_t column = 0; column < to_the_left_.size(); ++column) {
    const auto is_blank = [&](const auto& row) {
      return row[column].empty() || row[column] == missing;
    };
    if (std::all_of(rows_.begin() + 1, rows_.end(), is_blank)) continue;
    std::size_t width = 0;
    for (const auto& row : rows_) width = std::max(width, width_of(row[column]));
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const std::string& cell = rows_[i][column];
      const std::string padding(width - width_of(cell), ' ');
      lines[i] += (to_the_left_[column] ? cell + padding : padding + cell) + "  ";
    }
  }
  std::string text;
  for (std::string& line : lines) text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  return text;
}

}  // namespace tamis::text
