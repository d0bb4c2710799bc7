// A thread a row writes its length in 16 bits, and the histogram counts those.
#include <array>

#include "formats/length_tally.hpp"
#include "kernels/backend/loops.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/instantiate.hpp"
#include "tamis/histogram.hpp"

namespace tamis {
namespace detail {

struct RowFindings {
  unsigned long long first_falling_row;
  unsigned long long long_rows;
};

template <Index I>
LengthTally tally_lengths(DeviceSpan<const I> row_offsets, std::int64_t entries, Gpu gpu) {
  const I* offsets = row_offsets.data();
  const std::size_t rows = row_offsets.size() - 1;
  require_offset_ends(read_back(offsets, gpu), read_back(offsets + rows, gpu), entries);

  auto findings = to_device(std::array{RowFindings{rows, 0}}, gpu);
  DeviceBuffer<std::int64_t> long_lengths(entries / LengthTally::long_row, gpu);
  const auto lengths = tabulate<std::uint16_t>(
      rows, gpu,
      [offsets, found = findings.data(), list = long_lengths.data(),
       room = long_lengths.size()] __device__(std::size_t row) -> std::uint16_t {
        if (offsets[row + 1] < offsets[row]) {
          atomicMin(&found->first_falling_row, static_cast<unsigned long long>(row));
        }
        const auto length = static_cast<std::uint64_t>(offsets[row + 1]) - offsets[row];
        if (length < LengthTally::long_row) return length;
        // Only offsets that fall somewhere can make more long rows than there is room for.
        if (const auto place = atomicAdd(&found->long_rows, 1ULL); place < room)
          list[place] = length;
        return LengthTally::long_row;
      });
  DeviceBuffer<std::uint64_t> counts(LengthTally::long_row, gpu);
  histogram(lengths.span(), {0, LengthTally::long_row}, counts, gpu);

  const RowFindings found = read_back(findings.data(), gpu);
  if (found.first_falling_row < rows) refuse_falling_offsets(found.first_falling_row);
  return {to_host(counts, gpu.stream),
          to_host(long_lengths.span().subspan(0, found.long_rows), gpu.stream)};
}

}  // namespace detail

template <Scalar T, Index I>
RowLengths row_lengths(DeviceCsrView<T, I> matrix, Gpu gpu) {
  detail::require_csr_lengths(matrix.rows, matrix.cols, matrix.row_offsets.size(),
                              matrix.columns.size(), matrix.values.size());
  if (matrix.row_offsets.empty()) return {.empty_rows = matrix.rows};
  return detail::summarise(detail::tally_lengths(matrix.row_offsets, matrix.nnz(), gpu));
}

#define TAMIS_INSTANTIATE_ROW_LENGTHS(T, I) \
  template RowLengths row_lengths(DeviceCsrView<T, I>, Gpu);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE_ROW_LENGTHS)

}  // namespace tamis
