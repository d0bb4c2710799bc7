#include "bench/report/markup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "src/runtime/text.hpp"

namespace tamis::bench::report {

std::string escape(std::string_view text) {
  constexpr std::string_view special = "&<>\"'";
  constexpr const char* entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
  std::string html;
  for (const char c : text::printable(text)) {
    const std::size_t which = special.find(c);
    html += which == special.npos ? std::string_view(&c, 1) : entities[which];
  }
  return html;
}

std::string element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>\n", tag, escape(text));
}

std::string factor(double ratio) { return std::isfinite(ratio) ? text::rounded(ratio) + "×" : ""; }

Cell text_cell(std::string_view text) { return {escape(text)}; }

Cell count_cell(std::int64_t count) { return {text::grouped(count), static_cast<double>(count)}; }

Cell number_cell(double value) {
  if (!std::isfinite(value)) return {};
  const bool is_whole = value == 0 || (value >= 999.5 && value < 1e18);
  return {is_whole ? text::grouped(std::llround(value)) : text::rounded(value), value};
}

Cell ratio_cell(double ratio, std::string_view tooltip) {
  Cell cell = number_cell(ratio);
  if (!tooltip.empty()) cell.attributes = fmt::format(R"( title="{}")", escape(tooltip));
  if (cell.html.empty() || ratio <= 0) return cell;
  const double doublings = std::abs(std::log2(ratio));
  const int depth = (doublings > 0.07) + (doublings > 0.32) + (doublings > 1) + (doublings > 2);
  if (depth > 0)
    cell.attributes += fmt::format(R"( class="{}{}")", ratio > 1 ? "up" : "down", depth);
  return cell;
}

void add_ratio_cells(std::vector<Cell>& row, const Ratios& ratios) {
  row.insert(row.end(), {count_cell(ratios.count()), count_cell(ratios.count_above_one()),
                         ratio_cell(ratios.geometric_mean()), number_cell(ratios.minimum()),
                         number_cell(ratios.maximum())});
}

std::string Captions::figure(const std::string& svg_html, std::string_view caption) {
  return fmt::format(
      "<figure id=\"figure-{0}\">{1}<figcaption><b>Figure {0}.</b> {2}</figcaption></figure>\n",
      ++figures_, svg_html, escape(caption));
}

std::string Captions::table(const Table& table, std::string_view caption) {
  if (table.rows.empty()) return "";
  std::string head;
  std::vector<std::string> rows(table.rows.size());
  for (std::size_t column = 0; column < table.headings.size(); ++column) {
    const auto is_blank = [&](const auto& row) { return row[column].html.empty(); };
    if (std::ranges::all_of(table.rows, is_blank)) continue;
    const bool is_text = table.headings[column].starts_with('<');
    const char* side = is_text ? R"( class="text")" : "";
    head += fmt::format("<th{}>{}</th>", side, escape(table.headings[column].substr(is_text)));
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto& [html, order, attributes] = table.rows[i][column];
      const std::string key = std::isnan(order) ? "" : fmt::format(R"( data-n="{:.11g}")", order);
      rows[i] += fmt::format("<td{}{}{}>{}</td>", side, attributes, key, html);
    }
  }
  std::string body;
  for (const std::string& row : rows) body += "<tr>" + row + "</tr>\n";
  return fmt::format(
      "<figure class=\"table {1}\" id=\"table-{0}\"><figcaption><b>Table {0}.</b> {2}</figcaption>"
      "<div><table>\n<thead><tr>{3}</tr></thead>\n<tbody>\n{4}</tbody></table></div></figure>\n",
      ++tables_, table.style, escape(caption), head, body);
}

}  // namespace tamis::bench::report
