// Where a matrix comes from, and loading it in the types that it turns out to need.
#pragma once

#include <complex>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "formats/read/matrix_file.hpp"
#include "tamis/generators.hpp"
#include "tamis/matrix_market.hpp"

namespace tamis::dynamic {

struct MatrixSource {
  std::string name;
  std::variant<std::filesystem::path, GeneratorSpec> source;
  std::uint64_t file_bytes = 0;

  std::string source_text() const;
};

MatrixSource file_source(const std::filesystem::path& file);

/// A generator spec or a file. Throws ArgumentError for a bad spec.
MatrixSource source_named(const std::string& argument, GeneratedValues default_values);

/// A matrix with values of `Real` or its complex, and indices of either width.
template <class Real>
using AnyCsr =
    std::variant<Csr<Real, std::int32_t>, Csr<Real, std::int64_t>,
                 Csr<std::complex<Real>, std::int32_t>, Csr<std::complex<Real>, std::int64_t>>;

/// A spec names one real matrix, which stays the same if complex vectors call for complex values.
template <Scalar T, Index I>
Csr<T, I> with_values_as(Csr<RealOf<T>, I> matrix) {
  if constexpr (ComplexScalar<T>) {
    return {matrix.rows, matrix.cols, std::move(matrix.row_offsets), std::move(matrix.columns),
            std::vector<T>(matrix.values.begin(), matrix.values.end())};
  } else {
    return matrix;
  }
}

/// A matrix whose size and types are known, and whose entries can be loaded once. Its file is
/// opened once, so it may be a pipe. Every call throws as the readers do.
class OpenMatrix {
 public:
  explicit OpenMatrix(const MatrixSource& matrix);
  explicit OpenMatrix(const detail::InputFile& file) { open(file); }

  std::int64_t rows() const { return header_.rows; }
  std::int64_t cols() const { return header_.cols; }
  bool is_complex() const { return header_.is_complex(); }

  /// The first column of the b that an archive keeps beside the matrix, if it has one.
  std::optional<AnyMultiVector<double>> archived_rhs() const;

  template <Scalar T, Index I>
  Csr<T, I> load() {
    if (!spec_) return detail::read_rows<T, I>(*entries_);
    return with_values_as<T>(generate<RealOf<T>, I>(*spec_));
  }

  /// In the narrowest types that hold it, or with complex values if `complex` asks for them.
  template <class Real>
  AnyCsr<Real> load_any(bool complex = false) {
    const auto with_values = [&]<Scalar T>(T) -> AnyCsr<Real> {
      const bool wide = spec_ ? needs_64_bit_indices(*spec_) : needs_64_bit_indices(header_);
      if (wide) return load<T, std::int64_t>();
      return load<T, std::int32_t>();
    };
    return complex || is_complex() ? with_values(std::complex<Real>{}) : with_values(Real{});
  }

 private:
  void open(const detail::InputFile& file);

  MatrixMarketHeader header_;
  std::optional<GeneratorSpec> spec_;
  std::unique_ptr<detail::MatrixFile> entries_;
  std::optional<detail::InputFile> archive_;
  std::filesystem::path member_;
};

}  // namespace tamis::dynamic
