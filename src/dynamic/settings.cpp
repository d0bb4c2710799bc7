#include "src/dynamic/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

#include "src/dynamic/attempts.hpp"

namespace tamis::dynamic {
namespace {

using Text = std::string_view;

template <class Number>
Number number_in(Text text, Number least, Number most = std::numeric_limits<Number>::max()) {
  Number number{};
  const char* last = text.data() + text.size();
  const auto [end, error] =
      std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), last, number);
  if (error == std::errc{} && end == last && number >= least && number <= most) return number;
  throw ArgumentError(fmt::format(
      "'{}' isn't a {} from {}{}", text,
      std::is_integral_v<Number> ? "whole number" : "finite number", least,
      most == std::numeric_limits<Number>::max() ? " up" : fmt::format(" to {}", most)));
}

bool truth_in(Text text) {
  if (text == "true" || text == "false") return text == "true";
  throw ArgumentError(fmt::format("'{}' isn't true or false", text));
}

struct Setting : SettingInfo {
  void (*set)(Settings&, Text);
};

constexpr auto settings = std::to_array<Setting>({
    {{"method", "NAME",
      "cg, minres, bicgstab, gmres or lsmr (default: those that suit the matrix, in turn)"},
     [](Settings& to, Text name) { check({.method = to.choices.method = name}); }},
    {{"preconditioner", "NAME",
      "jacobi, block-jacobi, chebyshev, multigrid, ilu, ilut or none (default: those that suit the "
      "matrix, in turn)"},
     [](Settings& to, Text name) { check({.preconditioner = to.choices.preconditioner = name}); }},
    {{"tolerance", "NUMBER", "On |b - A x| / |b| (default: 1e-8)"},
     [](Settings& to, Text text) { to.options.tolerance = number_in(text, 0.0); }},
    {{"absolute-tolerance", "NUMBER", "On |b - A x|; meeting either tolerance is enough"},
     [](Settings& to, Text text) { to.options.absolute_tolerance = number_in(text, 0.0); }},
    {{"max-iterations", "N", "For all methods together (default: 10 a row for each)"},
     [](Settings& to, Text text) { to.options.max_iterations = number_in<std::int64_t>(text, 0); }},
    {{"restart", "N", "Iterations between restarts of GMRES (default: 30)"},
     [](Settings& to, Text text) { to.choices.restart = number_in(text, 1, 10000); }},
    {{"block-rows", "N", "The size of block Jacobi's blocks, up to 32 (default: 4)"},
     [](Settings& to, Text text) { to.choices.block_rows = number_in(text, 1, max_jacobi_block); }},
});

}  // namespace

void Settings::set(std::string_view name, std::string_view value) {
  const auto found = std::ranges::find(settings, name, &Setting::name);
  if (found == settings.end()) throw ArgumentError(fmt::format("there is no option '{}'", name));
  found->set(*this, value);
}

void Settings::check() const { dynamic::check(choices); }

void AllSettings::set(std::string_view name, std::string_view value) {
  if (name == "threads") {
    threads = number_in(value, 0);
  } else if (name == "vectors") {
    plan.vectors = number_in(value, 1);
  } else if (name == "changing-values") {
    plan.changing_values = truth_in(value);
  } else if (name == "expected-products") {
    plan.expected_products = number_in<std::int64_t>(value, 0);
  } else if (name == "keep-order") {
    ilu.keep_order = truth_in(value);
  } else if (name == "drop-tolerance") {
    ilut.drop_tolerance = number_in(value, 0.0);
  } else if (name == "max-fill") {
    ilut.max_fill = number_in(value, 1.0);
  } else {
    solve.set(name, value);
  }
}

std::vector<SettingInfo> setting_infos() { return {settings.begin(), settings.end()}; }

}  // namespace tamis::dynamic
