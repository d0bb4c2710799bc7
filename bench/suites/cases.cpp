#include "bench/suites/cases.hpp"

#include <fmt/format.h>

#include <array>
#include <set>

namespace tamis::bench {
namespace {

namespace fs = std::filesystem;

/// The same for every way of writing a file's folder. A link to a file is a name of its own.
fs::path identity(const Case& matrix) {
  const auto* file = std::get_if<fs::path>(&matrix.source);
  if (file == nullptr) return matrix.name;
  return fs::canonical(fs::absolute(*file).parent_path()) / file->filename();
}

}  // namespace

std::vector<Case> make_cases(std::span<const std::string> arguments, GeneratedValues default_values,
                             PassedOver* passed_over) {
  PassedOver unheeded;
  if (passed_over == nullptr) passed_over = &unheeded;
  std::vector<Case> cases;
  std::set<fs::path> seen;
  const auto add = [&](Case matrix) {
    if (seen.insert(identity(matrix)).second) cases.push_back(std::move(matrix));
  };
  for (const std::string& argument : arguments) {
    if (is_generator_spec(argument)) {
      add(dynamic::source_named(argument, default_values));
    } else if (fs::is_directory(argument)) {
      for (const fs::path& file : matrices_under(argument, *passed_over))
        add(dynamic::file_source(file));
    } else if (fs::exists(argument)) {
      add(dynamic::file_source(argument));
    } else {
      throw IoError(fmt::format("{}: no such file or folder", argument));
    }
  }
  return cases;
}

std::vector<Case> suite_cases(const std::string& suite, GeneratedValues values,
                              std::uint64_t seed) {
  std::vector<Case> cases;
  if (suite == "quick") {
    // Regular, irregular and skewed, at about 7 million entries each.
    const std::array<std::string, 3> specs = {"gen:stencil7:100", "gen:mesh:76", "gen:rmat:19"};
    cases = make_cases(specs, values);
  } else if (suite == "large" || suite == "applications") {
    for (const auto& [name, spec] : suite == "large" ? large_suite(values) : application_suite()) {
      cases.push_back({name, spec});
    }
  } else {
    throw ArgumentError(fmt::format("there is no suite '{}'", suite));
  }
  for (Case& matrix : cases) std::get<GeneratorSpec>(matrix.source).seed = seed;
  return cases;
}

}  // namespace tamis::bench
