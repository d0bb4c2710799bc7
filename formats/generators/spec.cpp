// Generator specs: their text, their limits, and the suites'.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

#include "formats/generators/applications/applications.hpp"
#include "formats/index_range.hpp"
#include "src/runtime/text.hpp"
#include "tamis/error.hpp"

namespace tamis {
namespace {

constexpr std::string_view prefix = "gen:";

struct NamedRecipe {
  std::string_view name;
  Recipe recipe;
  std::int64_t suite_size;
};

constexpr std::array<NamedRecipe, 19> recipes{{
    {"stencil7", Recipe::stencil7, 200},
    {"stencil27", Recipe::stencil27, 128},
    {"fem3", Recipe::fem3, 72},
    {"mesh", Recipe::mesh, 150},
    {"road", Recipe::road, 3500},
    {"circuit", Recipe::circuit, 5'000'000},
    {"rmat", Recipe::rmat, 22},
    {"uniform", Recipe::uniform, 2'000'000},
    {"wide", Recipe::wide, 8000},
    {"poisson", Recipe::poisson, 29},
    {"refined", Recipe::refined, 29},
    {"convection", Recipe::convection, 29},
    {"elasticity", Recipe::elasticity, 29},
    {"control", Recipe::control, 29},
    {"reservoir", Recipe::reservoir, 176},
    {"spins", Recipe::spins, 24},
    {"tomography", Recipe::tomography, 384},
    {"counts", Recipe::counts, 600'000},
    {"pagerank", Recipe::pagerank, 5'000'000},
}};

/// In the order of GeneratedValues.
constexpr std::array<std::string_view, 3> value_names{"natural", "distinct", "spd"};

[[noreturn]] void refuse(std::string_view spec, const std::string& cause) {
  throw ArgumentError(fmt::format("generator spec {}: {}", text::quote(spec), cause));
}

std::vector<std::string_view> split_at_colons(std::string_view text) {
  std::vector<std::string_view> words;
  for (std::size_t begin = 0, end = 0; end != text.npos; begin = end + 1) {
    end = text.find(':', begin);
    words.push_back(text.substr(begin, end - begin));
  }
  return words;
}

template <class Number>
Number parse_number(std::string_view spec, std::string_view name, std::string_view word) {
  Number number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error != std::errc{} || end != word.data() + word.size()) {
    refuse(spec, fmt::format(
                     "{} {} is {}", name, text::quote(word),
                     error == std::errc::result_out_of_range ? "too large" : "not a whole number"));
  }
  return number;
}

const NamedRecipe& parse_recipe(std::string_view spec, std::string_view word) {
  std::string names;
  for (const NamedRecipe& entry : recipes) {
    if (entry.name == word) return entry;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", entry.name);
  }
  refuse(spec, fmt::format("unknown recipe {}; the recipes are {}", text::quote(word), names));
}

/// Returns the name of the setting that `word` changed.
std::string_view apply_option(std::string_view text, std::string_view word, GeneratorSpec& spec) {
  if (const auto* name = std::ranges::find(value_names, word); name != value_names.end()) {
    spec.values = static_cast<GeneratedValues>(name - value_names.begin());
    return "the kind of values";
  }
  const std::string_view number = word.substr(word.find('=') + 1);
  if (word == "shuffled") {
    spec.shuffled = true;
  } else if (word.starts_with("seed=")) {
    spec.seed = parse_number<std::uint64_t>(text, "seed", number);
  } else if (word.starts_with("dense=")) {
    spec.dense = parse_number<std::int64_t>(text, "dense", number);
  } else {
    refuse(text, fmt::format("unknown option {}; the options are seed=N, shuffled, dense=N, "
                             "natural, distinct and spd",
                             text::quote(word)));
  }
  return word.substr(0, word.find('='));
}

std::vector<SuiteMatrix> make_suite(bool applications, GeneratedValues values) {
  std::vector<SuiteMatrix> suite;
  for (const auto& [name, recipe, size] : recipes) {
    if (detail::is_application(recipe) != applications) continue;
    suite.push_back({std::string(name), {.recipe = recipe, .size = size, .values = values}});
  }
  return suite;
}

}  // namespace

detail::Extent detail::checked_extent(const GeneratorSpec& spec) {
  if (spec.size < 1) refuse(to_string(spec), "the size must be at least 1");
  if (spec.dense < 0) refuse(to_string(spec), "dense can't be negative");
  Extent extent = blueprint_of(spec).extent;
  if (spec.values == GeneratedValues::spd && spec.recipe >= Recipe::tomography) {
    refuse(to_string(spec), "spd needs a symmetric pattern");
  }
  if (spec.dense > 0 && is_application(spec.recipe) && spec.values == GeneratedValues::natural) {
    refuse(to_string(spec), "an application has no values for dense rows; add distinct");
  }
  if (spec.values == GeneratedValues::spd && extent.rows != extent.cols) {
    refuse(to_string(spec), "spd needs a square recipe");
  }
  const auto dense = static_cast<double>(spec.dense);
  if (dense > 0) extent.entries += dense * (extent.rows + extent.cols + dense);
  extent.rows += dense;
  extent.cols += dense;
  if (spec.shuffled) extent.scratch_bytes += (extent.rows + extent.cols) * sizeof(Node);
  const double side = std::max(extent.rows, extent.cols);
  if (constexpr Node limit = std::numeric_limits<Node>::max(); side > limit) {
    refuse(to_string(spec), fmt::format("it would have {:.3g} {}, and the limit is {}{}", side,
                                        side > extent.cols ? "rows" : "columns", limit,
                                        spec.recipe == Recipe::rmat ? "; rmat has 2^SIZE" : ""));
  }
  return extent;
}

bool is_generator_spec(std::string_view text) { return text.starts_with(prefix); }

GeneratorSpec parse_generator_spec(std::string_view text, GeneratedValues default_values) {
  if (!is_generator_spec(text)) refuse(text, "it must look like gen:stencil7:200");
  const auto words = split_at_colons(text.substr(prefix.size()));
  const NamedRecipe& named = parse_recipe(text, words[0]);
  if (words.size() < 2) {
    refuse(text, fmt::format("it needs a size, as in gen:{}:{}", named.name, named.suite_size));
  }
  GeneratorSpec spec{
      .recipe = named.recipe,
      .size = parse_number<std::int64_t>(text, "size", words[1]),
      .values = detail::is_application(named.recipe) ? GeneratedValues::natural : default_values};
  std::vector<std::string_view> settings;
  for (const std::string_view word : std::span(words).subspan(2)) {
    const std::string_view setting = apply_option(text, word, spec);
    if (std::ranges::count(settings, setting) > 0) {
      refuse(text, fmt::format("{} is given twice", setting));
    }
    settings.push_back(setting);
  }
  detail::checked_extent(spec);
  return spec;
}

std::string to_string(const GeneratorSpec& spec) {
  std::string text = fmt::format("{}{}:{}", prefix,
                                 recipes.at(static_cast<std::size_t>(spec.recipe)).name, spec.size);
  if (spec.seed != 0) text += fmt::format(":seed={}", spec.seed);
  if (spec.shuffled) text += ":shuffled";
  if (spec.dense != 0) text += fmt::format(":dense={}", spec.dense);
  return fmt::format("{}:{}", text, value_names.at(static_cast<std::size_t>(spec.values)));
}

bool needs_64_bit_indices(const GeneratorSpec& spec) {
  const detail::Extent extent = detail::checked_extent(spec);
  return std::max({extent.rows, extent.cols, extent.entries}) > detail::max_index<std::int32_t>;
}

std::vector<SuiteMatrix> large_suite(GeneratedValues values) { return make_suite(false, values); }

std::vector<SuiteMatrix> application_suite() { return make_suite(true, GeneratedValues::natural); }

}  // namespace tamis
