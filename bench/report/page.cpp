// The order of the page. Captions are numbered as they are made, so each is added in its turn.
#include <fmt/format.h>

#include <algorithm>

#include "assets.hpp"
#include "bench/report/report.hpp"
#include "bench/report/sections.hpp"
#include "src/runtime/text.hpp"

namespace tamis::bench::report {
namespace {

class Page {
 public:
  explicit Page(std::span<const Run> runs) : views_(runs.begin(), runs.end()) {
    add_summary();
    if (views_.size() > 1) add_section("Runs compared", comparison(captions_, views_));
    for (const RunView& view : views_) add_run(view);
    add_section("Matrices", matrix_table(captions_, views_));
  }

  std::string html(const std::string& title) const {
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{0}</title>
<style>
{1}</style>
</head>
<body>
<h1>{0}</h1>
<nav>{2}</nav>
{3}<script>
{4}</script>
</body>
</html>
)",
                       escape(title), page_css, links_, body_, page_js);
  }

 private:
  /// With several runs, each is a section, and these are its parts.
  void add_section(const std::string& heading, const std::string& html, bool is_part = false) {
    if (html.empty()) return;
    if (is_part) {
      body_ += "<section>\n" + element("h3", heading) + html + "</section>\n";
      return;
    }
    ++sections_;
    links_ += fmt::format("<a href=\"#section-{}\">{}</a>\n", sections_, escape(heading));
    body_ += fmt::format("<section id=\"section-{}\">\n{}{}</section>\n", sections_,
                         element("h2", heading), html);
  }

  static std::string describe_run(const Run& run) {
    const auto failed = std::ranges::count_if(run.results, [](auto& r) { return !r.passed(); });
    const auto doubted = std::ranges::count_if(run.results, has_doubt);
    return fmt::format(
        "{} in {}, {}{}", text::counted(std::ssize(run.results), "matrix", "matrices"),
        run.precision,
        failed == 0 ? "with no failure"
                    : fmt::format("{} of them with a failure", text::grouped(failed)),
        doubted == 0 ? ""
                     : fmt::format(", and {} with times that are in doubt and left out",
                                   text::grouped(doubted)));
  }

  void add_summary() {
    const std::string what = views_.size() > 1 ? fmt::format("{} runs", views_.size())
                                               : describe_run(views_.front().run);
    std::string html = element(
        "p",
        fmt::format(
            "This page covers {}. Each product is checked against a reference of higher precision "
            "before it is timed, and a time is the median of products made back to back.",
            what));
    html += headline_table(captions_, views_);
    add_section("Summary", html + machine_table(captions_, views_));
  }

  void add_run(const RunView& view) {
    const bool is_part = views_.size() > 1;
    if (is_part) add_section("Run: " + view.run.name, element("p", describe_run(view.run) + '.'));
    const auto for_each_side = [&](const auto& make) {
      std::string html;
      for (const SideTimes& timed : view.sides) html += make(captions_, view, timed);
      return html;
    };
    add_section("Speed-up", for_each_side(speed_up_figure), is_part);
    add_section("Throughput", throughput_figures(captions_, view), is_part);
    add_section("CPU or GPU", crossover_figures(captions_, view), is_part);
    add_section("Performance profile", for_each_side(profile_figure), is_part);
    add_section("Kernels", kernel_table(captions_, view), is_part);
    add_section("Times", for_each_side(speed_up_table), is_part);
    add_section("Failures", failure_table(captions_, view), is_part);
  }

  std::vector<RunView> views_;
  Captions captions_;
  int sections_ = 0;
  std::string links_;
  std::string body_;
};

}  // namespace

std::string format_page(std::span<const Run> runs, const std::string& title) {
  return Page(runs).html(title);
}

}  // namespace tamis::bench::report
