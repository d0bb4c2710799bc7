// Pieces of HTML. A parameter named `html` is markup; all other text is escaped here.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bench/harness/summary/figures.hpp"

namespace tamis::bench::report {

/// Safe in an element or a quoted attribute. Control characters are spelled out.
std::string escape(std::string_view text);

std::string element(std::string_view tag, std::string_view text);

std::string factor(double ratio);  ///< 1.23×, or nothing

struct Cell {
  std::string html{};
  double order = unmeasured;  ///< A cell without one sorts by its text, and an empty one last
  std::string attributes{};
};

Cell text_cell(std::string_view text);
Cell count_cell(std::int64_t count);
Cell number_cell(double value);
/// Blue above 1 and orange below, the deeper the further.
Cell ratio_cell(double ratio, std::string_view tooltip = "");

/// How many there are, how many are above 1, their geometric mean, the least and the most.
void add_ratio_cells(std::vector<Cell>& row, const Ratios& ratios);

struct Table {
  std::string style;                  ///< Classes of page.css
  std::vector<std::string> headings;  ///< One that starts with '<' sets its column to the left
  std::vector<std::vector<Cell>> rows{};
};

/// Numbers the figures and tables in the order in which they are made.
class Captions {
 public:
  std::string figure(const std::string& svg_html, std::string_view caption);
  /// Leaves out the columns that have nothing in them. Nothing, if there are no rows.
  std::string table(const Table& table, std::string_view caption);

 private:
  int figures_ = 0;
  int tables_ = 0;
};

}  // namespace tamis::bench::report
