// One block's part of a vector space, in shared memory: its slices of the matrix, and of each
// vector its own rows and their halo. A pass runs on the halo too, with the same bits as in the
// block that owns it. So only a product's result has to travel, and it goes with the sum that
// follows. Every block gets each sum, and computes the next scalars for itself.
#pragma once

#include <utility>

#include "kernels/backend/gpu/message.cuh"
#include "kernels/backend/gpu/run_pass.cuh"
#include "kernels/solvers/persistent/subdomains.hpp"
#include "kernels/solvers/progress.hpp"
#include "kernels/spmv/plan/slices/kernel.cuh"
#include "kernels/vector/passes.hpp"

namespace tamis::detail::persistent {

/// Room for any pass's sums.
struct AnySums {
  double values[4];
};

/// Where blocks leave messages. Each kind has two boards, used in turn, as a block may send the
/// next while another still reads. It can get no further ahead, since a sum follows every product.
template <class V>
struct Mail {
  /// Of each board of sums. All blocks reading the same lines would queue at L2.
  static constexpr u32 copies = 4;

  Message<V>* rows;
  Message<V>* other_rows;
  Message<AnySums>* sums;
  u32 tag;  ///< of the last message
  u32 round = 0;
};

/// What a lane of a slice does with its sum.
struct alignas(4) LaneRole {
  u16 row;        ///< among the block's own
  u8 length;      ///< its entries
  u8 lanes_left;  ///< on its row, with itself
};

/// A slice, decoded and padded.
template <class V>
struct LocalSlice {
  LocalColumns columns[warp_size];
  V values[short_lane_entries][warp_size];
  LaneRole roles[warp_size];
  u32 starts;      ///< the lanes that store a row
  u32 widest_row;  ///< in lanes
  u32 pieces;      ///< of the split row that this slice is the first piece of, or 0
  V piece_sum;

  /// A whole warp decodes slice `index`.
  __device__ void load(u32 index, SliceHead head, const Piece* all_pieces, AnyValues<V> codes,
                       const LocalColumns* local_columns, u32 first_row) {
    const int lane = lane_id();
    const u32 row_starts = lanes_where(head.lane.starts_row());
    columns[lane] = local_columns[index * warp_size + lane];
    V loaded[short_lane_entries];
    Cursor<u32> position{head.slice.first_value, lanes_below(lane)};
#pragma unroll
    for (u32 i = 0; i < short_lane_entries; ++i)
      loaded[i] = codes.load(position.advance(lanes_where(i < head.lane.length())));
    roles[lane] = {static_cast<u16>(row_of_lane(head, all_pieces) - first_row),
                   static_cast<u8>(head.lane.length()),
                   static_cast<u8>(run_end(row_starts, lane) - lane)};
#pragma unroll
    for (u32 i = 0; i < short_lane_entries; ++i) values[i][lane] = loaded[i];
    if (lane != 0) return;
    const Piece piece = head.slice.is_piece() ? all_pieces[head.slice.target] : Piece{};
    starts = head.slice.is_piece() ? 0 : row_starts;
    widest_row = head.slice.widest_row();
    pieces = piece.first == head.slice.target ? piece.count : 0;
  }

  __device__ void multiply(const V* x, V* y) {
    const int lane = lane_id();
    const LaneRole role = roles[lane];
    const LocalColumns own = columns[lane];
    const u32 storing = starts;
    const u32 widest = from_lane(widest_row, 0);
    V left[short_lane_entries];
    V right[short_lane_entries];
#pragma unroll
    for (u32 i = 0; i < short_lane_entries; ++i) {
      left[i] = values[i][lane];
      right[i] = x[own.of_step[i]];
    }
    issue_loads();
    V sums[2]{};
#pragma unroll
    for (u32 i = 0; i < short_lane_entries; ++i) {
      if (i < role.length) sums[i % 2] += left[i] * right[i];
    }
    const V sum = join_lanes(sums[0] + sums[1], widest, role.lanes_left);
    if (has_lane(storing, lane)) y[role.row] = sum;
    if (storing == 0 && lane == 0) piece_sum = sum;
  }
};

/// Where a thread is in a pass.
template <class V>
struct AlignedPair {
  using Values = Pack<V, 2>;
  u32 first;

  __device__ Values load(const V* vector) const {
    const Two<V> pair = *reinterpret_cast<const Two<V>*>(vector + first);
    return {{pair.of[0], pair.of[1]}};
  }
  __device__ void store(V* vector, const Values& pack) const {
    *reinterpret_cast<Two<V>*>(vector + first) = {{pack[0], pack[1]}};
  }
};

/// It has the functions of a `VectorSpace` that steps use. All threads of all blocks call them.
template <class V>
struct BlockSpace {
  Subdomain own;
  LocalSlice<V>* slices;
  const u32* halo;
  AnySums* warp_sums;
  const Progress* progress;
  bool has_pieces;
  Mail<V> mail;
  u32 warp = warp_in_block();

  /// A thread has the same elements in every pass, so one with no sums needs no barrier.
  template <class P>
  __device__ void run(P pass) {
    if (!pass.start()) return;
    const auto sums = sweep(pass, own.elements());
    if constexpr (passes::sum_count<P> > 0) conclude(pass, sums, nullptr);
  }

  __device__ void apply(const V* x, V* y) {
    if (!multiply(x, y)) return;
    receive_halo(y, mail.tag);
    __syncthreads();
  }

  __device__ void apply_dot(const V* x, V* y, const V* w, V* dot) {
    if (!multiply(x, y)) return;
    const passes::Dot<V> pass{{}, w, y, dot};
    conclude(pass, sweep(pass, own.rows), y);
  }

 private:
  template <class P>
  __device__ passes::SumsOf<P> sweep(const P& pass, u32 count) const {
    passes::SumsOf<P> sums{};
#pragma unroll 1
    for (u32 i = 2 * threadIdx.x; i < count; i += 2 * blockDim.x) {
      auto with_this = sums;
      pass(AlignedPair<V>{i}, with_this);
      if (i < own.rows) sums = with_this;
    }
    return sums;
  }

  /// Leaves the block's own rows in y, and sends them. Does nothing once the cycle has halted.
  __device__ bool multiply(const V* x, V* y) {
    if (!progress->running()) return false;
    __syncthreads();
#pragma unroll 1
    for (u32 k = warp; k < own.slices; k += blockDim.x / warp_size) slices[k].multiply(x, y);
    __syncthreads();
    if (has_pieces) {
#pragma unroll 1
      for (u32 k = threadIdx.x; k < own.slices; k += blockDim.x) {
        V sum{};
#pragma unroll 1
        for (u32 piece = 0; piece < slices[k].pieces; ++piece) sum += slices[k + piece].piece_sum;
        if (slices[k].pieces > 0) y[slices[k].roles[0].row] = sum;
      }
      __syncthreads();
    }
    if (gridDim.x == 1) return true;
    ++mail.tag;
    mail.other_rows = std::exchange(mail.rows, mail.other_rows);
#pragma unroll 1
    for (u32 i = threadIdx.x; i < own.rows; i += blockDim.x)
      mail.rows[own.first_row + i].send(y[i], mail.tag);
    return true;
  }

  /// The first warp is left free to wait for sums.
  __device__ void receive_halo(V* y, u32 tag) const {
    constexpr int batch = 4;
    if (warp == 0) return;
#pragma unroll 1
    for (u32 first = (warp - 1) * batch * warp_size; first < own.halo_rows;
         first += batch * (blockDim.x - warp_size)) {
      const auto place = [&](int k) { return first + k * warp_size + lane_id(); };
      V values[batch];
      receive(values, tag,
              [&](int k) { return mail.rows + halo[min(place(k), own.halo_rows - 1)]; });
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        if (place(k) < own.halo_rows) y[own.halo_begin() + place(k)] = values[k];
      }
    }
  }

  /// Finishes a pass with the sums of all blocks. Meanwhile a `product` gets its halo.
  template <class P>
  __device__ void conclude(const P& pass, const passes::SumsOf<P>& sums, V* product) {
    using Totals = passes::Totals<P>;
    static_assert(sizeof(Totals) <= sizeof(AnySums));
    auto* const of_warp = reinterpret_cast<Totals*>(warp_sums);
    const u32 summing_warps = min(ceil_div(own.rows, 2 * warp_size), blockDim.x / warp_size);
    if (warp < summing_warps) {
      const Totals totals = over_lanes(Totals::of(sums));
      if (lane_id() == 0) of_warp[warp] = totals;
    }
    __syncthreads();
    if (product != nullptr) receive_halo(product, mail.tag);
    ++mail.tag;
    mail.round ^= 1;
    if (warp == 0) {
      Totals totals = over_lanes(threadIdx.x < summing_warps ? of_warp[threadIdx.x] : Totals{});
      if (gridDim.x > 1) totals = over_blocks(totals);
      if (threadIdx.x == 0) totals.conclude(pass, {});
    }
    __syncthreads();
  }

  template <class Totals>
  __device__ static Totals over_lanes(Totals totals) {
#pragma unroll
    for (double& value : totals.values) value = sum_for_all_lanes(value);
    return totals;
  }

  /// A warp's work.
  template <class Totals>
  __device__ Totals over_blocks(Totals totals) const {
    const auto board = [&](u32 copy) {
      return reinterpret_cast<Message<Totals>*>(mail.sums +
                                                (mail.round * mail.copies + copy) * most_blocks);
    };
    if (threadIdx.x < mail.copies) board(threadIdx.x)[blockIdx.x].send(totals, mail.tag);
    const Message<Totals>* const read = board(blockIdx.x % mail.copies);
    Totals parts[blocks_a_lane];
    // A first look that comes too soon costs a whole trip, and gets in the way of the senders.
    idle_for_cycles(3 * gridDim.x);
    receive(parts, mail.tag,
            [&](int k) { return read + min(k * warp_size + threadIdx.x, gridDim.x - 1); });
    totals = {};
#pragma unroll
    for (u32 k = 0; k < blocks_a_lane; ++k) {
#pragma unroll
      for (int i = 0; i < totals.count; ++i)
        totals.values[i] += k * warp_size + threadIdx.x < gridDim.x ? parts[k].values[i] : 0;
    }
    return over_lanes(totals);
  }
};

}  // namespace tamis::detail::persistent
