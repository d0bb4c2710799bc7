#include "bench/suites/cases.hpp"

#include <fmt/format.h>

#include <array>
#include <optional>
#include <set>

#include "formats/file_names.hpp"
#include "formats/npz/file.hpp"

namespace tamis::bench {
namespace {

namespace fs = std::filesystem;

using detail::has_extension;
using detail::is_archive_name;
using detail::matrix_stem;

/// `walked` keeps a link to a folder above from leading round in circles.
void walk(const fs::path& folder, std::set<fs::path>& walked, std::vector<fs::path>& files) {
  std::error_code error;
  const std::set<fs::path> entries(fs::directory_iterator(folder, error), {});
  if (error && walked.empty()) {
    throw IoError(fmt::format("can't list {}: {}", folder.string(), error.message()));
  }
  if (error) return files.push_back(folder);  // Its turn will record that it can't be read.
  if (!walked.insert(fs::canonical(folder)).second) return;
  for (const fs::path& entry : entries) {
    // Hidden files include the ._NAME.mtx that macOS leaves beside each file that it copies.
    if (entry.filename().string().starts_with('.') || entry.filename() == "lost+found") continue;
    if (fs::is_directory(entry, error)) {
      walk(entry, walked, files);
    } else if (!matrix_stem(entry).empty()) {
      files.push_back(entry);
    }
  }
}

/// SuiteSparse's comment: "HB/well1033" in a matrix, and "HB/well1033 : b matrix" in a companion.
std::optional<std::string> collection_name(const detail::Contents& contents) {
  const std::string head(contents.text ? contents.text->peek().substr(0, 1024) : "");
  const std::size_t start = head.find("% name: ");
  if (start == head.npos) return std::nullopt;
  return head.substr(start, head.find_first_of("\r\n", start) - start);
}

/// A name alone doesn't tell: gyro_k and bone010_M are matrices, as are gyro and bone010.
bool is_companion(const fs::path& file, const std::set<fs::path>& stems) {
  const std::string stem = matrix_stem(file);
  bool extends_a_neighbour = false;
  for (auto cut = stem.find('_'); cut != stem.npos; cut = stem.find('_', cut + 1)) {
    extends_a_neighbour |= stems.contains(file.parent_path() / stem.substr(0, cut));
  }
  std::error_code ignored;
  const bool may_be = stem.find('_') != stem.npos || has_extension(file, {".npz"});
  if (!may_be || is_archive_name(file) || !fs::is_regular_file(file, ignored)) return false;
  try {
    detail::Contents contents = detail::open_contents(detail::InputFile(file));
    const auto name = collection_name(contents);
    if (name && name->find(" : ") != name->npos) return true;
    const MatrixMarketHeader header = detail::open_matrix(std::move(contents))->header;
    return extends_a_neighbour &&
           (header.layout == MatrixMarketHeader::Layout::array || header.cols == 1);
  } catch (const detail::NoSparseMatrix&) {
    return true;
  } catch (const Error&) {
    return false;  // Its turn will record what is wrong with it.
  }
}

/// The matrices in and under a folder, in order of name. Follows links. A subfolder that can't be
/// listed counts as one. Throws IoError if the folder can't be listed, or has no matrix.
std::vector<fs::path> matrices_under(const fs::path& folder, PassedOver& passed_over) {
  std::set<fs::path> walked;
  std::vector<fs::path> files;
  walk(folder, walked, files);
  std::set<fs::path> stems;
  for (const fs::path& file : files) stems.insert(file.parent_path() / matrix_stem(file));

  std::vector<fs::path> matrices;
  for (const fs::path& file : files) {
    const std::string stem = matrix_stem(file);
    if (is_archive_name(file) && stems.contains(file.parent_path() / stem / stem)) {
      passed_over.archives.push_back(file);
    } else {
      (is_companion(file, stems) ? passed_over.companions : matrices).push_back(file);
    }
  }
  if (matrices.empty()) {
    throw IoError(
        fmt::format("{} holds no matrix (.mtx, .npz or .tar, compressed or not)", folder.string()));
  }
  return matrices;
}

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
