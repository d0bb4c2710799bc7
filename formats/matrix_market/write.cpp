// Threads turn runs of lines into text, which goes to the file in order.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <string>

#include "formats/file_names.hpp"
#include "formats/output_file.hpp"
#include "src/runtime/instantiate.hpp"
#include "src/runtime/threads.hpp"
#include "tamis/matrix_market.hpp"

namespace tamis {
namespace {

constexpr std::size_t max_number_bytes = 25;  // "-2.2250738585072014e-308" and a separator.
constexpr std::size_t max_entry_bytes = 4 * max_number_bytes;

template <class Number>
char* put(char* out, Number number, char separator) {
  out = std::to_chars(out, out + max_number_bytes - 1, number).ptr;
  *out = separator;
  return out + 1;
}

template <Scalar T>
char* put_value(char* out, T value) {
  if constexpr (ComplexScalar<T>) {
    return put(put(out, value.real(), ' '), value.imag(), '\n');
  } else {
    return put(out, value, '\n');
  }
}

/// Writes lines `begin` up to `end` at `out`, and returns where they stop.
using LineWriter = std::function<char*(std::int64_t begin, std::int64_t end, char* out)>;

void write_file(const std::filesystem::path& path, const std::string& header, std::int64_t lines,
                const LineWriter& write_lines) {
  constexpr std::int64_t lines_per_run = 8192;
  detail::require_name_fits(path, detail::matrix_market_output);
  detail::OutputFile file(path);
  file.write(header);
  std::vector<std::string> runs(detail::thread_count());
  const std::int64_t lines_per_batch = lines_per_run * std::ssize(runs);
  for (std::int64_t first = 0; first < lines; first += lines_per_batch) {
    const std::int64_t count = std::min(lines_per_batch, lines - first);
    detail::parallel_for(count, lines_per_run, [&](std::int64_t begin, std::int64_t end) {
      std::string& text = runs[begin / lines_per_run];
      text.resize((end - begin) * max_entry_bytes);
      text.resize(write_lines(first + begin, first + end, text.data()) - text.data());
    });
    for (std::string& text : runs) {
      file.write(text);
      text.clear();
    }
  }
  file.commit();
}

template <Scalar T>
constexpr const char* field_name = ComplexScalar<T> ? "complex" : "real";

template <Scalar T>
void write_array(const std::filesystem::path& path, std::int64_t rows, std::int64_t columns,
                 std::span<const T> elements) {
  const std::string header =
      fmt::format("%%MatrixMarket matrix array {} general\n{} {}\n", field_name<T>, rows, columns);
  write_file(path, header, std::ssize(elements),
             [&](std::int64_t begin, std::int64_t end, char* out) {
               for (auto k = begin; k < end; ++k) out = put_value(out, elements[k]);
               return out;
             });
}

}  // namespace

template <Scalar T, Index I>
void write_matrix_market(const std::filesystem::path& path, CsrView<T, I> matrix) {
  validate(matrix);
  const std::string header = fmt::format("%%MatrixMarket matrix coordinate {} general\n{} {} {}\n",
                                         field_name<T>, matrix.rows, matrix.cols, matrix.nnz());
  write_file(path, header, matrix.nnz(), [&](std::int64_t begin, std::int64_t end, char* out) {
    // Counted from 1, as the file does.
    std::int64_t row =
        std::ranges::upper_bound(matrix.row_offsets, begin) - matrix.row_offsets.begin();
    for (auto entry = begin; entry < end; ++entry) {
      while (matrix.row_offsets[row] <= entry) ++row;
      out = put(out, row, ' ');
      out = put(out, std::int64_t{matrix.columns[entry]} + 1, ' ');
      out = put_value(out, matrix.values[entry]);
    }
    return out;
  });
}

template <Scalar T>
void write_matrix_market_vector(const std::filesystem::path& path, std::span<const T> vector) {
  write_array(path, std::ssize(vector), 1, vector);
}

template <Scalar T>
void write_vectors(const std::filesystem::path& path, const MultiVector<T>& vectors) {
  const auto& [length, count, elements] = vectors;
  if (std::int64_t size = 0; length < 0 || count < 0 ||
                             __builtin_mul_overflow(length, count, &size) ||
                             size != std::ssize(elements)) {
    throw ArgumentError(fmt::format("{} elements can't be {} vectors of length {}", elements.size(),
                                    count, length));
  }
  write_array<T>(path, length, count, elements);
}

#define TAMIS_INSTANTIATE(T, I) \
  template void write_matrix_market(const std::filesystem::path&, CsrView<T, I>);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

#define TAMIS_INSTANTIATE_VECTOR(T)                                                           \
  template void write_matrix_market_vector(const std::filesystem::path&, std::span<const T>); \
  template void write_vectors(const std::filesystem::path&, const MultiVector<T>&);
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE_VECTOR)

}  // namespace tamis
