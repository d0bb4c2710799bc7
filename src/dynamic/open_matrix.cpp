#include "src/dynamic/open_matrix.hpp"

#include "formats/file_names.hpp"
#include "formats/generators/pattern.hpp"
#include "formats/read/vectors.hpp"

namespace tamis::dynamic {

namespace fs = std::filesystem;

MatrixSource file_source(const fs::path& file) {
  const std::string stem = detail::matrix_stem(file);
  std::error_code error;
  const std::uintmax_t bytes = fs::file_size(file, error);
  return {stem.empty() ? file.stem().string() : stem, file, error ? 0 : bytes};
}

std::string MatrixSource::source_text() const {
  if (const auto* spec = std::get_if<GeneratorSpec>(&source)) return to_string(*spec);
  return std::get<fs::path>(source).string();
}

MatrixSource source_named(const std::string& argument, GeneratedValues default_values) {
  if (!is_generator_spec(argument)) return file_source(argument);
  return {argument, parse_generator_spec(argument, default_values)};
}

OpenMatrix::OpenMatrix(const MatrixSource& matrix) {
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

}  // namespace tamis::dynamic
