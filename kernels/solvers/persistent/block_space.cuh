// One block's part of a vector space, in shared memory: its slices of the matrix, and of each
// vector its own rows and their halo. A pass runs on the halo too, with the same bits as in the
// block that owns it. So only a product's result has to travel, and it goes with the sum that
// follows. Every block gets each sum, and computes the next scalars for itself.
#pragma once

#include <utility>

#include "kernels/backend/gpu/message.cuh"
#include "kernels/backend/gpu/run_pass.cuh"
#include "kernels/solvers/persistent/local_slice.cuh"
#include "kernels/solvers/progress.hpp"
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
  /// A board of sums has this many copies, as all blocks reading the same lines would queue at L2.
  static constexpr u32 copies = 4;

  Message<V>* rows;  ///< the board of the last product, with a slot for each row
  Message<V>* other_rows;
  Message<AnySums>* sums;  ///< each copy of each board, with `most_blocks` slots
  u32 tag;                 ///< of the last message
  u32 sum_board = 0;       ///< which of the two has the last sums
};

/// The two elements of each vector that a thread takes at a time in a pass.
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
    receive_halo(y);
    __syncthreads();
  }

  __device__ void apply_dot(const V* x, V* y, const V* w, V* dot) {
    if (!multiply(x, y)) return;
    const passes::Dot<V> pass{{}, w, y, dot};
    conclude(pass, sweep(pass, own.rows), y);
  }

 private:
  /// Runs a pass on the first `count` elements. Only the block's own rows count towards the sums.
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

  /// Of the product that was last sent. The first warp is left free to wait for sums.
  __device__ void receive_halo(V* y) const {
    constexpr int batch = 4;
    if (warp == 0) return;
#pragma unroll 1
    for (u32 first = (warp - 1) * batch * warp_size; first < own.halo_rows;
         first += batch * (blockDim.x - warp_size)) {
      const auto place = [&](int k) { return first + k * warp_size + lane_id(); };
      V values[batch];
      receive(values, mail.tag,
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
    if (product != nullptr) receive_halo(product);
    ++mail.tag;
    mail.sum_board ^= 1;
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

  /// The first warp sends this block's totals, and adds up those of all blocks in their order.
  template <class Totals>
  __device__ Totals over_blocks(Totals totals) const {
    const auto board = [&](u32 copy) {
      return reinterpret_cast<Message<Totals>*>(mail.sums + (mail.sum_board * mail.copies + copy) *
                                                                most_blocks);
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
