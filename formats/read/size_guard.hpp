#pragma once

#include <cstdint>

#include "formats/index_range.hpp"
#include "formats/read/matrix_file.hpp"
#include "src/runtime/host_memory.hpp"

namespace tamis::detail {

/// Refuses a matrix that is too large, early. The header's entry count is believed only once the
/// file has proved long, since the head of a huge file should be reported as cut short.
template <Scalar T, Index I>
class SizeGuard {
 public:
  /// `rows` of the file are being read.
  SizeGuard(const MatrixFile& file, std::int64_t rows) : file_(file), rows_(rows) {
    require_indexable(file.name, file.header.rows, "rows", max_index<I>);
    require_indexable(file.name, file.header.cols, "columns", max_index<I>);
    require_memory(0, 0);
  }

  void check(std::int64_t held) {
    if (held < next_check_) return;
    next_check_ = held + entries_between_checks;
    // Most of an array may be zeros, which are dropped, as are other rows' entries.
    const bool all_kept =
        file_.header.layout == FileLayout::coordinate && rows_ == file_.header.rows;
    const std::int64_t expected = all_kept ? file_.header.entries : held;
    require_indexable(file_.name, expected, "entries", max_index<I>);
    require_memory(expected, held);
  }

 private:
  static constexpr std::int64_t entries_between_checks = 1 << 20;

  void require_memory(double expected, double held) const {
    const int copies = file_.header.symmetry == Symmetry::general ? 1 : 2;
    require_host_memory((expected - held) * (2 * sizeof(I) + sizeof(T)) +
                            copies * expected * (sizeof(I) + sizeof(T)) +
                            static_cast<double>(rows_) * sizeof(I),
                        "reading " + file_.name);
  }

  const MatrixFile& file_;
  std::int64_t rows_;
  std::int64_t next_check_ = entries_between_checks;
};

}  // namespace tamis::detail
