// What the readers' fuzz targets share. Any bytes give a sound matrix or one of our errors, and
// rows read alone equal those of the whole.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <string_view>

#include "formats/read/matrix_file.hpp"

namespace tamis::fuzz {

inline void require(bool condition) {
  if (!condition) std::abort();
}

/// Returns false for a refusal, which is a right answer.
bool succeeds(const auto& read) try {
  read();
  return true;
} catch (const Error&) {
  return false;
}

template <Scalar T, Index I>
void check_matrix(const std::string& path) {
  Csr<T, I> whole;
  if (!succeeds([&] { whole = read_matrix<T, I>(path); })) return;
  validate(whole.view());
  const std::int64_t middle = whole.rows / 2;
  const auto file = open_matrix(open_contents(detail::InputFile(path)));
  const auto lower = detail::read_rows<T, I>(*file, {middle, whole.rows});
  require(std::ranges::equal(lower.columns,
                             std::span(whole.columns).subspan(whole.row_offsets[middle])));
}

inline void check_readers(std::string_view bytes) {
  static const int file = memfd_create("input", 0);
  require(ftruncate(file, 0) == 0 &&
          pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  const std::string path = "/proc/self/fd/" + std::to_string(file);

  // A tall, empty matrix is valid, and would only use up the fuzzer's time and memory.
  MatrixMarketHeader header;
  const bool is_matrix = succeeds([&] { header = read_matrix_market_header(path); });
  const auto is_slow = [](double size) { return size > 0x1p16 && size < 0x1p40; };
  if (is_slow(std::max(header.rows, header.cols))) return;
  if (!is_slow(static_cast<double>(header.rows) * header.cols)) {
    succeeds([&] {
      const auto x = read_vectors<std::complex<float>>(path);
      require(std::ssize(x.elements) == x.length * x.vectors);
    });
  }
  if (!is_matrix) return;
  succeeds([&] { read_matrix_market_rhs<double>(path); });
  check_matrix<float, std::int32_t>(path);
  check_matrix<std::complex<double>, std::int64_t>(path);
}

}  // namespace tamis::fuzz
