#include "src/cli/solve_problem.hpp"

#include <fmt/format.h>

#include "formats/read/vectors.hpp"
#include "src/runtime/text.hpp"

namespace tamis::cli {
namespace {

GivenVectors::Vectors fitted(std::optional<AnyMultiVector<double>> read, const std::string& name,
                             std::int64_t length, const char* one, const char* many) {
  if (!read) return std::nullopt;
  auto vectors = vectors_as<std::complex<double>>(std::move(*read));
  if (vectors.length != length) {
    throw ArgumentError(fmt::format("{} has {}, but the matrix has {}", name,
                                    text::counted(vectors.length, "element", "elements"),
                                    text::counted(length, one, many)));
  }
  if (vectors.vectors == 0) throw ArgumentError(name + " has no columns");
  return vectors;
}

}  // namespace

bool GivenVectors::is_complex() const {
  const auto has_imaginary_part = [](const Vectors& vectors) {
    return vectors &&
           std::ranges::any_of(vectors->elements, [](auto value) { return value.imag() != 0; });
  };
  return has_imaginary_part(b) || has_imaginary_part(first_guess);
}

GivenVectors read_given_vectors(const OptionalFile& rhs, const OptionalFile& first_guess,
                                const dynamic::OpenMatrix& matrix) {
  const std::int64_t rows = matrix.rows();
  GivenVectors given;
  given.source_of_b = rhs ? rhs->name() : "the archive's";
  given.b = fitted(rhs ? detail::read_any_vectors<double>(*rhs, rows) : matrix.archived_rhs(),
                   "b (" + given.source_of_b + ")", rows, "row", "rows");
  if (!first_guess) return given;
  given.first_guess = fitted(detail::read_any_vectors<double>(*first_guess, matrix.cols()),
                             first_guess->name(), matrix.cols(), "column", "columns");
  const std::int64_t guesses = given.first_guess ? given.first_guess->vectors : 1;
  if (const std::int64_t columns = given.b ? given.b->vectors : 1;
      guesses != 1 && guesses != columns) {
    throw ArgumentError(
        fmt::format("the first guess has {} columns, but b has {}", guesses, columns));
  }
  return given;
}

MultiVector<double> read_coordinates(const OptionalFile& file) {
  if (!file) return {};
  auto coordinates = vectors_as<double>(detail::read_any_vectors<double>(*file, std::nullopt));
  if (coordinates.elements.empty()) throw ArgumentError(file->name() + " has no coordinates");
  return coordinates;
}

}  // namespace tamis::cli
