#include "bench/report/chart.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bench/report/markup.hpp"
#include "src/runtime/text.hpp"

namespace tamis::bench::report {
namespace {

constexpr const char* circle = "m-3.6 0a3.6 3.6 0 1 0 7.2 0a3.6 3.6 0 1 0-7.2 0";
constexpr const char* square = "m-3-3h6v6h-6z";
constexpr const char* diamond = "m0-4.3l4.3 4.3-4.3 4.3-4.3-4.3z";
constexpr const char* peak = "m0-4.2l4.2 7.4h-8.4z";
constexpr const char* valley = "m0 4.2l4.2-7.4h-8.4z";
constexpr const char* plus = "m-1.3-4h2.6v2.7h2.7v2.6h-2.7v2.7h-2.6v-2.7h-2.7v-2.6h2.7z";
constexpr const char* cross = "m0-1.8l2-2 1.8 1.8-2 2 2 2-1.8 1.8-2-2-2 2-1.8-1.8 2-2-2-2 1.8-1.8z";
constexpr const char* arrow = "m4.2 0l-7.4 4.2v-8.4z";

constexpr const char* rule_dashes = "6 3";
constexpr double line_height = 18;
constexpr std::size_t longest_label = 34;

/// A page without a script can't measure text, so this errs on the wide side.
double text_width(std::string_view text) {
  double width = 0;
  for (const unsigned char byte : text::printable(text)) {
    if (byte >= 0x80) {
      width += byte >= 0xe0 ? 13 : byte >= 0xc0 ? 8 : 0;
    } else {
      const bool is_wide = std::isupper(byte) != 0 || byte == 'm' || byte == 'w';
      const bool is_narrow = std::string_view("fijlrt -.,/").find(byte) != std::string_view::npos;
      width += is_wide ? 9.8 : is_narrow ? 4 : 7.1;
    }
  }
  return width;
}

/// Keeps both ends, as long names tend to differ at their last.
std::string shortened(const std::string& label) {
  if (label.size() <= longest_label) return label;
  const auto start_of_letter = [&](std::size_t byte) {
    while (byte > 0 && (label[byte] & 0xc0) == 0x80) --byte;
    return byte;
  };
  return label.substr(0, start_of_letter(longest_label / 2 - 1)) + "…" +
         label.substr(start_of_letter(label.size() - longest_label / 2));
}

std::string text(double x, double y, std::string_view anchor, std::string_view words,
                 std::string_view attributes = "") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}"{}>{}</text>)", x, y + 4.3,
                     anchor, attributes, escape(words));
}

std::string stroke(const std::string& path, std::string_view colour, double width = 1,
                   std::string_view dashes = "none") {
  return fmt::format(
      R"(<path d="{}" fill="none" stroke="{}" stroke-width="{}" stroke-dasharray="{}"/>)", path,
      colour, width, dashes);
}

class Drawing {
 public:
  explicit Drawing(const Chart& chart) : chart_(chart) {
    for (const Tick& tick : chart.y.ticks)
      left_ = std::max(left_, text_width(shortened(tick.label)));
    left_ += chart.y.title.empty() ? 12 : 30;
    right_ = chart.width - (chart.right_labels.empty() ? 18 : 56);
    add_legend();
    bottom_ = top_ + chart.plot_height;
    add_axes();
    for (const Series& series : chart.series) add_bars(series);

    std::for_each(chart.series.rbegin(), chart.series.rend(), [&](auto& s) { add_series(s); });
    for (const Rule& rule : chart.rules) add_rule(rule);
  }

  std::string svg() const {
    return fmt::format(
        R"(<svg class="chart" viewBox="0 0 {0} {1}" width="{0}" height="{1}" role="img" )"
        R"(aria-label="{2}" font-family="Helvetica, Arial, sans-serif" font-size="12.5" )"
        R"(fill="#222"><rect width="{0}" height="{1}" fill="#fff"/>{3}</svg>)",
        chart_.width, bottom_ + 46, escape(chart_.y.title + ' ' + chart_.x.title), body_);
  }

 private:
  double x_of(double value) const { return left_ + (right_ - left_) * chart_.x.place(value); }
  double y_of(double value) const { return bottom_ - chart_.plot_height * chart_.y.place(value); }
  std::string across(double y) const {
    return fmt::format("M{:.1f} {:.1f}H{:.1f}", left_, y, right_);
  }
  std::string upright(double x) const {
    return fmt::format("M{:.1f} {:.1f}V{:.1f}", x, top_, bottom_);
  }

  void add_legend() {
    double x = left_;
    double y = line_height / 2;
    const auto add = [&](const std::string& name, const Style& look, bool is_line) {
      const double key_width = is_line ? 27 : 13;
      const std::string label = shortened(name);
      if (x > left_ && x + key_width + text_width(label) > chart_.width) {
        x = left_;
        y += line_height;
      }
      body_ += is_line ? stroke(fmt::format("M{:.1f} {}h22", x, y), look.colour, 2, look.dashes)
                       : fmt::format(R"(<path d="M{:.1f} {}{}" fill="{}"/>)", x + 4.5, y,
                                     look.marker, look.colour);
      body_ += text(x + key_width, y, "start", label);
      x += key_width + text_width(label) + 12;
    };
    for (const Series& s : chart_.series) add(s.name, s.style, s.form == Series::Form::steps);
    if (!chart_.rules.empty() && !chart_.rules.front().label.empty()) x = chart_.width;
    for (const Rule& rule : chart_.rules) {
      if (!rule.label.empty()) add(rule.label, {rule.colour, "", rule_dashes}, true);
    }
    top_ = y + line_height - 2;
  }

  void add_axes() {
    std::string grid;
    for (const auto& [value, label] : chart_.x.ticks) {
      grid += upright(x_of(value));
      body_ += text(x_of(value), bottom_ + 13, "middle", label);
    }
    const bool has_rows = chart_.y.title.empty();
    for (const auto& [value, label] : chart_.y.ticks) {
      grid += across(y_of(has_rows ? value + 0.5 : value));
      body_ += text(left_ - 7, y_of(value), "end", shortened(label));
    }
    for (const auto& [value, label] : chart_.right_labels) {
      body_ += text(chart_.width - 2, y_of(value), "end", label,
                    fmt::format(R"( font-weight="bold" fill="{}")", style(0).colour));
    }
    body_ += stroke(grid, "#e4e4e4");
    body_ += stroke(across(top_) + across(bottom_) + upright(left_) + upright(right_), "#999");
    body_ += text((left_ + right_) / 2, bottom_ + 34, "middle", chart_.x.title);
    body_ +=
        text(-(top_ + bottom_) / 2, 8, "middle", chart_.y.title, R"x( transform="rotate(-90)")x");
  }

  void add_rule(const Rule& rule) {
    body_ += stroke(rule.upright ? upright(x_of(rule.value)) : across(y_of(rule.value)),
                    rule.colour, 1.2, rule.label.empty() ? "none" : rule_dashes);
  }

  void add_bars(const Series& series) {
    if (series.form != Series::Form::bars_from_one) return;
    std::string path;
    for (const Point& p : series.points) {
      path += fmt::format("M{:.1f} {:.1f}H{:.1f}", x_of(1), y_of(p.y), x_of(p.x));
    }
    body_ += R"(<g opacity="0.28">)" + stroke(path, series.style.colour, 12) + "</g>";
  }

  void add_series(const Series& series) {
    const Style& look = series.style;
    if (series.form == Series::Form::steps) {
      std::string path = fmt::format("M{:.1f} {:.1f}", left_, bottom_);
      for (const Point& p : series.points) {
        if (p.x <= chart_.x.high) path += fmt::format("H{:.1f}V{:.1f}", x_of(p.x), y_of(p.y));
      }
      body_ += stroke(path + fmt::format("H{:.1f}", right_), look.colour,
                      &series == chart_.series.data() ? 2.6 : 1.6, look.dashes);
      return;
    }
    // Hundreds of markers must be smaller and let each other show.
    const bool crowded =
        chart_.series.front().points.size() > 100 || series.form == Series::Form::faint_dots;
    const double scale = crowded ? 0.62 : series.form == Series::Form::bars_from_one ? 1.4 : 1;
    body_ += fmt::format(R"x(<g fill="{}" fill-opacity="{}" transform="scale({})">)x", look.colour,
                         series.form == Series::Form::faint_dots ? 0.5
                         : crowded                               ? 0.75
                                                                 : 1,
                         scale);
    const std::string hollow = fmt::format(R"( fill="#fff" stroke="{}")", look.colour);
    const auto slot = (&series - chart_.series.data()) / 3;
    for (const Point& p : series.points) {
      // Those beyond the scale stand side by side, just inside its end.
      const bool too_left = chart_.x.logarithmic && p.x < chart_.x.low;
      const bool too_low = chart_.y.logarithmic && p.y < chart_.y.low;
      const double x = x_of(p.x) + (too_left ? 8 + 10 * slot : 0);
      const double y = y_of(p.y) - (too_low ? 5 : 0);
      body_ +=
          fmt::format(R"(<path d="M{:.1f} {:.1f}{}"{}><title>{}</title></path>)", x / scale,
                      y / scale, look.marker, too_left || too_low ? hollow : "", escape(p.tooltip));
    }
    body_ += "</g>\n";
  }

  const Chart& chart_;
  double left_ = 0;
  double right_ = 0;
  double top_ = 0;
  double bottom_ = 0;
  std::string body_;
};

}  // namespace

const Style& style(std::size_t index) {
  static constexpr Style styles[] = {
      {"#0063a6", circle, "none"}, {"#222222", square, "none"},    {"#d55e00", diamond, "6 2"},
      {"#009e73", peak, "2 2"},    {"#cc79a7", valley, "8 2 2 2"}, {"#e69f00", plus, "none"},
      {"#56b4e9", cross, "4 2"},   {"#7b3294", arrow, "10 3"},     {"#8c6d31", square, "1 2"},
      {"#7f9a1a", circle, "3 4"},  {"#b2182b", peak, "12 2"}};
  return styles[index < 2 ? index : 2 + (index - 2) % (std::size(styles) - 2)];
}

const Style& faint_style() {
  static constexpr Style faint{"#9a9a9a", "m-0.8-4.5h1.6v9h-1.6z", "none"};
  return faint;
}

std::string draw(const Chart& chart) { return Drawing(chart).svg(); }

}  // namespace tamis::bench::report
