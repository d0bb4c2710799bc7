#include "formats/read/vectors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "formats/matrix_market/file.hpp"
#include "formats/narrow_value.hpp"
#include "src/runtime/host_memory.hpp"
#include "src/runtime/instantiate.hpp"
#include "tamis/error.hpp"

namespace tamis {
namespace detail {
namespace {

/// The first `columns` of the file's matrix, with its zeros.
template <Scalar T>
MultiVector<T> read_dense(MatrixFile& file, std::int64_t columns) {
  const MatrixMarketHeader& header = file.header;
  require_host_memory(static_cast<double>(header.rows) * static_cast<double>(columns) * sizeof(T),
                      "reading " + file.name);
  MultiVector<T> dense{header.rows, columns};
  if (header.layout == FileLayout::array && header.symmetry == Symmetry::general) {
    // It brings every element in order, so it grows with the file and not with its header's claim.
    dense.elements.reserve(header.rows * columns);
    file.read_entries(precision_of<T>, [&](const std::vector<FileEntry>& entries) {
      return [&] {
        for (const FileEntry& entry : entries) {
          if (entry.column < columns) dense.elements.push_back(narrow_value<T>(entry.value));
        }
      };
    });
    return dense;
  }
  const auto sparse = read_rows<T, std::int64_t>(file);
  dense.elements = host_array<T>(header.rows * columns);
  for (std::int64_t row = 0; row < sparse.rows; ++row) {
    for (auto k = sparse.row_offsets[row]; k < sparse.row_offsets[row + 1]; ++k) {
      if (sparse.columns[k] < columns) dense.column(sparse.columns[k])[row] = sparse.values[k];
    }
  }
  return dense;
}

/// What a caller makes of a file's rows and columns, before a sparse one is spread out.
struct Shape {
  std::int64_t length;
  std::int64_t vectors;
};
using ShapeRule = std::function<Shape(std::int64_t rows, std::int64_t columns)>;

template <class Real>
AnyMultiVector<Real> read_shaped(Contents contents, const ShapeRule& rule) {
  const std::string name = contents.name;
  try {
    AnyMultiVector<Real> any;
    Shape shape{};
    if (contents.text && !starts_with_banner(contents.text->peek())) {
      any = read_number_list<Real>(std::move(contents));
      shape = std::visit([&](const auto& all) { return rule(all.length, all.vectors); }, any);
    } else {
      const auto file = open_matrix(std::move(contents));
      const MatrixMarketHeader& header = file->header;
      shape = rule(header.rows, header.cols);
      const std::int64_t columns = shape.length == header.rows ? shape.vectors : header.cols;
      if (header.is_complex()) {
        any = read_dense<std::complex<Real>>(*file, columns);
      } else {
        any = read_dense<Real>(*file, columns);
      }
    }
    std::visit(
        [&](auto& all) {
          all.length = shape.length;
          all.vectors = shape.vectors;
          all.elements.resize(shape.length * shape.vectors);
        },
        any);
    return any;
  } catch (const std::bad_alloc&) {
    throw_out_of_memory(name);
  }
}

}  // namespace

template <std::floating_point Real>
AnyMultiVector<Real> read_any_vectors(const InputFile& file, std::optional<std::int64_t> length) {
  return read_shaped<Real>(open_contents(file), [&](std::int64_t rows, std::int64_t columns) {
    if (!length || rows == length) return Shape{rows, columns};
    if (rows == 1 && columns == length) return Shape{columns, 1};
    throw ArgumentError(
        rows == 1 || columns == 1
            ? fmt::format("{} has {} element{}, but the matrix needs {}", file.name(),
                          rows * columns, rows * columns == 1 ? "" : "s", *length)
            : fmt::format(
                  "{} is {} x {}, but the matrix needs {} rows, with a vector in each column",
                  file.name(), rows, columns, *length));
  });
}

template <std::floating_point Real>
std::optional<AnyMultiVector<Real>> read_archived_rhs(const InputFile& file,
                                                      const std::filesystem::path& matrix) {
  auto contents = open_right_hand_side(file, matrix);
  if (!contents) return std::nullopt;
  return read_shaped<Real>(std::move(*contents), [](std::int64_t rows, std::int64_t columns) {
    return Shape{rows, std::min<std::int64_t>(columns, 1)};
  });
}

}  // namespace detail

template <Scalar T>
MultiVector<T> vectors_as(AnyMultiVector<RealOf<T>> vectors) {
  if (auto* same = std::get_if<MultiVector<T>>(&vectors)) return std::move(*same);
  if constexpr (ComplexScalar<T>) {
    const auto& real = std::get<MultiVector<RealOf<T>>>(vectors);
    MultiVector<T> complex{real.length, real.vectors, detail::host_array<T>(real.elements.size())};
    std::ranges::copy(real.elements, complex.elements.begin());
    return complex;
  } else {
    throw ArgumentError("the vectors are complex; use a std::complex value type for them");
  }
}

template <std::floating_point Real>
AnyMultiVector<Real> read_any_vectors(const std::filesystem::path& path,
                                      std::optional<std::int64_t> length) {
  return detail::read_any_vectors<Real>(detail::InputFile(path), length);
}

template <Scalar T>
std::vector<T> read_matrix_market_vector(const std::filesystem::path& path) {
  using namespace detail;
  const auto one_vector = [&](std::int64_t rows, std::int64_t columns) {
    if (rows == 1 || columns == 1) return Shape{rows * columns, 1};
    throw ArgumentError(fmt::format("{} is {} x {}, but a vector has one column or one row",
                                    path.string(), rows, columns));
  };
  return vectors_as<T>(read_shaped<RealOf<T>>(open_contents(InputFile(path)), one_vector)).elements;
}

template <Scalar T>
std::optional<std::vector<T>> read_matrix_market_rhs(const std::filesystem::path& path) {
  const detail::InputFile file(path);
  auto rhs = detail::read_archived_rhs<RealOf<T>>(file, detail::open_contents(file).member);
  if (!rhs) return std::nullopt;
  return vectors_as<T>(std::move(*rhs)).elements;
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define TAMIS_INSTANTIATE(T)                                                       \
  template MultiVector<T> vectors_as<T>(AnyMultiVector<RealOf<T>>);                \
  template std::vector<T> read_matrix_market_vector(const std::filesystem::path&); \
  template std::optional<std::vector<T>> read_matrix_market_rhs(const std::filesystem::path&);
// NOLINTEND(bugprone-macro-parentheses)
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)

template AnyMultiVector<float> read_any_vectors(const std::filesystem::path&,
                                                std::optional<std::int64_t>);
template AnyMultiVector<double> read_any_vectors(const std::filesystem::path&,
                                                 std::optional<std::int64_t>);
template AnyMultiVector<double> detail::read_any_vectors(const InputFile&,
                                                         std::optional<std::int64_t>);
template std::optional<AnyMultiVector<double>> detail::read_archived_rhs(
    const InputFile&, const std::filesystem::path&);

}  // namespace tamis
