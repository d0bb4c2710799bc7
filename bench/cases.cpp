#include "bench/cases.hpp"

#include <fmt/format.h>

#include <array>
#include <set>

#include "formats/generators/pattern.hpp"
#include "formats/read/vectors.hpp"

namespace tamis::bench {
namespace {

namespace fs = std::filesystem;

Case file_case(const fs::path& file) {
  const std::string stem = matrix_stem(file);
  std::error_code error;
  const std::uintmax_t bytes = fs::file_size(file, error);
  return {stem.empty() ? file.stem().string() : stem, file, error ? 0 : bytes};
}

/// The same for every way of writing a file's folder. A link to a file is a name of its own.
fs::path identity(const Case& matrix) {
  const auto* file = std::get_if<fs::path>(&matrix.source);
  if (file == nullptr) return matrix.name;
  return fs::canonical(fs::absolute(*file).parent_path()) / file->filename();
}

}  // namespace

std::string Case::source_text() const {
  if (const auto* spec = std::get_if<GeneratorSpec>(&source)) return to_string(*spec);
  return std::get<fs::path>(source).string();
}

Case make_case(const std::string& argument, GeneratedValues default_values) {
  if (!is_generator_spec(argument)) return file_case(argument);
  return {argument, parse_generator_spec(argument, default_values)};
}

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
      add(make_case(argument, default_values));
    } else if (fs::is_directory(argument)) {
      for (const fs::path& file : matrices_under(argument, *passed_over)) add(file_case(file));
    } else if (fs::exists(argument)) {
      add(file_case(argument));
    } else {
      throw IoError(fmt::format("{}: no such file or folder", argument));
    }
  }
  return cases;
}

std::vector<Case> suite_cases(const std::string& suite, GeneratedValues values) {
  if (suite == "quick") {
    // Regular, irregular and skewed, at about 7 million entries each.
    const std::array<std::string, 3> specs = {"gen:stencil7:100", "gen:mesh:76", "gen:rmat:19"};
    return make_cases(specs, values);
  }
  if (suite != "large") throw ArgumentError(fmt::format("there is no suite '{}'", suite));
  std::vector<Case> cases;
  for (const auto& [name, spec] : large_suite(values)) cases.push_back({name, spec});
  return cases;
}

OpenMatrix::OpenMatrix(const Case& matrix) {
  if (const auto* path = std::get_if<fs::path>(&matrix.source)) {
    open(detail::InputFile(*path));
    return;
  }
  spec_ = std::get<GeneratorSpec>(matrix.source);
  const detail::Extent extent = detail::checked_extent(*spec_);
  header_.rows = static_cast<std::int64_t>(extent.rows);
  header_.cols = static_cast<std::int64_t>(extent.cols);
}

void OpenMatrix::open(const detail::InputFile& file) {
  detail::Contents contents = detail::open_contents(file);
  member_ = contents.member;
  if (!member_.empty()) archive_ = file;
  entries_ = detail::open_matrix(std::move(contents));
  header_ = entries_->header;
}

std::optional<AnyMultiVector<double>> OpenMatrix::archived_rhs() const {
  if (!archive_) return std::nullopt;
  return detail::read_archived_rhs<double>(*archive_, member_);
}

}  // namespace tamis::bench
