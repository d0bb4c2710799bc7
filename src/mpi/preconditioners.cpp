// Preconditioners that each rank makes from its own rows, and applies without a message.
#include "kernels/backend/array.hpp"
#include "kernels/preconditioners/block_jacobi.hpp"
#include "kernels/sparse/pattern.hpp"
#include "src/mpi/partition.hpp"
#include "src/mpi/split_columns.hpp"
#include "src/runtime/arguments.hpp"
#include "src/runtime/current_device.hpp"
#include "src/runtime/instantiate.hpp"
#include "tamis/primitives.hpp"

namespace tamis::mpi {
namespace {

/// Where this rank's rows lie. Throws on all ranks unless the whole matrix is square.
Share share_of_square(MPI_Comm comm, std::int64_t own_rows, std::int64_t cols) {
  const detail::Communicator ranks(comm);
  const detail::Partition rows = detail::agree_on_shape(ranks, own_rows, cols, {}).rows;
  all_or_none(comm, [&] { tamis::detail::require_square(rows.total(), cols); });
  return rows.share(ranks.rank());
}

}  // namespace

template <Scalar T, class Where>
Operator<T, Where> block_jacobi(MPI_Comm comm, CsrView<T, std::int64_t> own_rows, int block_rows,
                                Where where) {
  const Share rows = share_of_square(comm, own_rows.rows, own_rows.cols);
  Operator<T, Where> blocks;
  all_or_none(comm, [&] {
    validate(own_rows);
    blocks = tamis::detail::block_jacobi_from(
        rows.first, tamis::detail::on_side(own_rows, where).view(), block_rows, where);
  });
  return blocks;
}

template <Scalar T, class Where>
Operator<T, Where> on_own_block(MPI_Comm comm, CsrView<T, std::int64_t> own_rows, Where where,
                                const std::type_identity_t<BlockMaker<T, Where>>& make) {
  using tamis::detail::Array;
  const Share rows = share_of_square(comm, own_rows.rows, own_rows.cols);
  Operator<T, Where> m;
  all_or_none(comm, [&] {
    auto split = detail::split_columns(own_rows, rows, true);
    m = make(split.local.view());
    if (!m.update) return;
    split.origins.resize(split.local.nnz());
    const auto origins = std::make_shared<const Array<std::int64_t, Where>>(
        tamis::detail::array_of(split.origins, where));
    m.pattern_hash = tamis::detail::hash_pattern(own_rows, Cpu{});
    m.update = [=, update = m.update, entries = own_rows.nnz(),
                home = tamis::detail::HomeDevice<Where>{}](SpanOn<const T, Where> values) {
      tamis::detail::require_length("values", values.size(), entries);
      const auto scope = home.enter();
      Array<T, Where> of_block(origins->size(), where);
      gather(values, origins->span(), of_block.span(), where);
      update(of_block);
    };
  });
  return m;
}

#define TAMIS_INSTANTIATE(T, Where)                                                         \
  template Operator<T, Where> block_jacobi(MPI_Comm, CsrView<T, std::int64_t>, int, Where); \
  template Operator<T, Where> on_own_block(MPI_Comm, CsrView<T, std::int64_t>, Where,       \
                                           const BlockMaker<T, Where>&);
TAMIS_FOR_EACH_SCALAR_WITH(TAMIS_INSTANTIATE, Cpu)
TAMIS_FOR_EACH_SCALAR_WITH(TAMIS_INSTANTIATE, Gpu)

}  // namespace tamis::mpi
