// The product of tiles.
//
// Threads: a block a tile and vector, a thread a run of its entries, and then a node. A thread
// keeps up to twelve entries in flight, also while x is staged.
// Bytes: 2 and the values for each stored entry, which are 55% to 75% of all; 7 a node; 4 for each
// node of a halo. x and y once, if L2 holds the distance between neighbouring tiles.
// Weak: shared memory's banks, as each pair reads and writes at random; and graphs with no small
// cuts, whose tiles are mostly halo.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "kernels/backend/gpu/lanes.cuh"
#include "kernels/spmv/plan/call.cuh"
#include "kernels/spmv/plan/tiles/layout.hpp"
#include "kernels/spmv/plan/values.cuh"

namespace tamis::detail {

/// In pieces that are aligned as a caller's x need only be.
template <class V>
__device__ void copy_to_shared(const V* from, V* to) {
#pragma unroll
  for (u32 offset = 0; offset < sizeof(V); offset += alignof(V)) {
    __pipeline_memcpy_async(reinterpret_cast<std::byte*>(to) + offset,
                            reinterpret_cast<const std::byte*>(from) + offset, alignof(V));
  }
}

/// A node has N rows.
template <int N, class Values, class V = Values::Value>
struct TileReader {
  static constexpr int batch_entries = TileShape::batch(N);
  static constexpr int pieces = batch_entries * N * N / 2;
  /// The batches that a thread keeps in flight.
  static constexpr int depth = N == 1 && sizeof(V) == sizeof(double) ? 3 : 1;
  static constexpr u32 threads = TileShape::threads;
  using Code = Values::Code;

  struct Node {
    V rows[N];

    __device__ void operator+=(const Node& other) {
#pragma unroll
      for (int p = 0; p < N; ++p) rows[p] += other.rows[p];
    }
  };

  struct Batch {
    std::conditional_t<batch_entries == 4, Two<u32>, u32> codes;
    Two<Code> values[pieces];

    /// Signed, so that the marked ones come first.
    __device__ int code(int k) const {
      u32 word = 0;
      if constexpr (batch_entries == 4)
        word = codes.of[k / 2];
      else
        word = codes;
      return static_cast<std::int16_t>(word >> k % 2 * 16);
    }
    __device__ V value(int k, int p, int q) const {
      return values[(p * N + q) * (batch_entries / 2) + k / 2].of[k % 2];
    }
  };

  /// The node that a run has reached.
  struct Current {
    Node x;
    Node sum;
    int target;  ///< where the sum goes
  };

  TileShape shape;
  bool hermitian;
  const Tile* tiles;
  const u32* staged_nodes;
  const NodeSums* sums;
  const u16* run_nodes;
  const u16* codes;
  const Code* values;
  u32 wave;         ///< about how many tiles run at once
  u32 wave_staged;  ///< and how long their lists are

  __device__ void load(u32 index, Batch& batch) const {
    batch.codes = load_once(reinterpret_cast<const decltype(batch.codes)*>(codes) +
                            (index * warp_size + lane_id()));
    const auto* first =
        reinterpret_cast<const Two<Code>*>(values) + (index * (pieces * warp_size) + lane_id());
#pragma unroll
    for (int i = 0; i < pieces; ++i)
      batch.values[i] = load_once(first + i * std::ptrdiff_t{warp_size});
  }

  /// Each entry takes one read of shared memory and at most one write, whatever its kind. The reads
  /// all come first, as the compiler can't tell that no write meets them.
  __device__ void add(const Batch& batch, Node* shared, Current& current) const {
    const int nodes = static_cast<int>(shape.nodes);
    const int first_diagonal = nodes - int{TileCode::first_marked};
    Node gathered[batch_entries];
#pragma unroll
    for (int k = 0; k < batch_entries; ++k) {
      const int code = batch.code(k);
      gathered[k] = (shared + shape.first_staged())[code < 0 ? code & (nodes - 1) : code];
    }
#pragma unroll
    for (int k = 0; k < batch_entries; ++k) {
      const int code = batch.code(k);
      Node written;
#pragma unroll
      for (int e = 0; e < N * N; ++e) {
        const V value = batch.value(k, e / N, e % N);
        const V term = (hermitian ? conjugate(value) : value) * current.x.rows[e / N];
        written.rows[e % N] = e < N ? term : written.rows[e % N] + term;
      }
      int target = code - first_diagonal;
      if (target < nodes) {
        written = current.sum;
        target = current.target;
        current = {gathered[k], {}, code & (nodes - 1)};
      }
      if (code < 0) shared[target] = written;
#pragma unroll
      for (int e = 0; e < N * N; ++e) {
        if (code >= first_diagonal)
          current.sum.rows[e / N] += batch.value(k, e / N, e % N) * gathered[k].rows[e % N];
      }
    }
  }

  /// Starts copying x to shared memory, with no register waiting for it.
  template <class X>
  __device__ void stage(Tile tile, X x, Node* staged) const {
    constexpr u32 at_once = depth > 1 ? 5 : 3;
    const u32* list = staged_nodes + (tile.first_staged + threadIdx.x);
#pragma unroll 1
    for (u32 first = threadIdx.x; first < tile.staged;
         first += at_once * threads, list += std::ptrdiff_t{at_once} * threads) {
      u32 nodes[at_once];
#pragma unroll
      for (u32 k = 0; k < at_once; ++k)
        nodes[k] = first + k * threads < tile.staged ? list[std::size_t{k} * threads] : none;
      await_previous_kernel();
#pragma unroll
      for (u32 k = 0; k < at_once; ++k) {
#pragma unroll
        for (int p = 0; p < N; ++p) {
          if (nodes[k] != none)
            copy_to_shared(&x[nodes[k] * N + p], staged[first + k * threads].rows + p);
        }
      }
    }
    if (threadIdx.x == 0) staged[shape.padding_code()] = {};
    __pipeline_commit();
  }

  /// Works through a run whose first batches are in `ring`.
  __device__ void walk(u32 index, int left, Batch (&ring)[depth], Node* shared,
                       Current& current) const {
#pragma unroll 1
    while (true) {
#pragma unroll
      for (Batch& batch : ring) {
        add(batch, shared, current);
        if (--left == 0) return;
        if (left >= depth) load(index + depth, batch);
        ++index;
      }
    }
  }

  /// What a thread needs to finish a node.
  struct Finish {
    u32 node = none;
    NodeSums own{};
    NodeSums before{};
  };

  __device__ Finish prepare_finish(u32 index, Tile tile, u32 i) const {
    if (i >= shape.nodes) return {};
    const NodeSums* own = sums + (index * shape.nodes + i);
    return {staged_nodes[tile.first_staged + i], *own, i > 0 ? own[-1] : NodeSums{}};
  }

  __device__ V finish(Finish job, u32 i, const Node* shared, const V* x,
                      const RowWriter<V>& writer) const {
    if (job.node == none) return {};
    // In CG the dot is with x, which is at hand.
    Node weights = shared[shape.first_staged() + i];
    if (writer.weights != nullptr && writer.weights != x) {
#pragma unroll
      for (int p = 0; p < N; ++p) weights.rows[p] = writer.weight(job.node * N + p);
    }
    Node sum = shared[i];
    const Node* carries = shared + shape.first_carry();
#pragma unroll 1
    for (u32 carry = job.before.last_carry(); carry < job.own.last_carry();)
      sum += carries[++carry];
    const Node* slot = shared + i;
#pragma unroll 1
    for (int left = job.own.slots(); left > 0; left -= 3) {
#pragma unroll
      for (int k = 0; k < 3; ++k) {
        slot += shape.nodes;
        if (k < left) sum += *slot;
      }
    }
    V terms{};
#pragma unroll
    for (int p = 0; p < N; ++p)
      terms += writer.store(job.node * N + p, sum.rows[p], weights.rows[p]);
    return terms;
  }

  template <class X>
  __device__ void multiply(u32 index, X x, const RowWriter<V>& writer) const {
    Node* shared = dynamic_shared<Node>();
    const u32 thread = threadIdx.x;
    const Tile tile = tiles[index];
    const u32 run_node = load_once(run_nodes + (index * threads + thread));
    // x can be asked for only after two waits, so those of a tile in the next wave are shortened.
    if (thread == 0) prefetch_to_l2(tiles + (index + wave));
    if (thread * 32 < tile.staged)
      prefetch_to_l2(staged_nodes + (tile.first_staged + wave_staged + thread * 32));
    if (thread * 64 < shape.nodes) prefetch_to_l2(sums + (index * shape.nodes + thread * 64));

    // A thread with no run loads the first thread's batches, which keeps the loads unconditional.
    const bool has_run = thread < tile.runs;
    const u32 first_batch = tile.first_batch + (has_run ? thread / warp_size * tile.batches : 0);
    Batch ring[depth];
#pragma unroll
    for (int i = 0; i < depth; ++i) load(first_batch + min(i, tile.batches - 1), ring[i]);
    stage(tile, x, shared + shape.first_staged());
    __pipeline_wait_prior(0);
    __syncthreads();

    if (has_run) {
      Current current{shared[shape.first_staged() + run_node],
                      {},
                      static_cast<int>(shape.first_carry() + thread)};
      walk(first_batch, tile.batches, ring, shared, current);
      shared[current.target] = current.sum;
    }
    const Finish first = prepare_finish(index, tile, thread);
    const Finish second = prepare_finish(index, tile, thread + threads);
    __syncthreads();
    const V terms = finish(first, thread, shared, &x[0], writer) +
                    finish(second, thread + threads, shared, &x[0], writer);
    writer.finish_warp((index * threads + thread) / warp_size, terms);
  }
};

template <int N, class Values, class X, class V = Values::Value>
__global__ void __launch_bounds__(TileShape::threads,
                                  std::min(TileShape::blocks(N, sizeof(V)),
                                           resident_threads / TileShape::threads))
    tiles_kernel(TileReader<N, Values> reader, X x, RowWriter<V> writer, Abreast abreast) {
  u32 index = blockIdx.x;
  if constexpr (!std::is_pointer_v<X>) index = take_own_vector(abreast, index, x, writer);
  reader.multiply(index, x, writer);
}

template <class Values, class V, class Use>
void with_kernel(const TileLayout& layout, const RegionCall<Values, V>& call, Use use) {
  if constexpr (is_stored<Values>) {
    const auto with = [&]<int N, class X>(X x) {
      const auto staged_each = static_cast<u32>(layout.staged.size() / layout.count());
      use(tiles_kernel<N, Values, X>,
          Launch{layout.count() * call.abreast.count(), TileShape::threads, layout.shared_bytes},
          TileReader<N, Values>{layout.shape, layout.hermitian, layout.tiles.data(),
                                layout.staged.data(), layout.sums.data(), layout.run_nodes.data(),
                                layout.codes.data(), call.values.codes, layout.wave,
                                layout.wave * staged_each},
          x, call.writer, call.abreast);
    };
    const auto with_x = [&]<class X>(X x) {
      if (layout.shape.node_rows == 1) return with.template operator()<1>(x);
      if (layout.shape.node_rows == 2) return with.template operator()<2>(x);
      with.template operator()<3>(x);
    };
    // Vectors abreast take instructions that would cost a lone one up to 4%.
    call.x.is_contiguous() ? with_x(call.x.data) : with_x(call.x);
  }
}

}  // namespace tamis::detail
