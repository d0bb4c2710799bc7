// Makes a step's output run by run, at a cost that depends on the number of runs and hardly on
// their lengths.
//
// Each thread puts its group's literals in place, and lists the runs that start in the group. One
// warp then copies the runs in order. A run only repeats the bytes before it, so its parts don't
// wait for each other. The multiprocessor's other blocks fill the wait between two runs.
#pragma once

#include "kernels/backend/gpu/byte_packets.cuh"
#include "kernels/modules/lzss/step.cuh"

namespace tamis::detail::lzss {

/// A run takes as long to copy as this many bytes take one by one.
inline constexpr int bytes_worth_a_run = 40;
/// And so does finding a step's tokens.
inline constexpr unsigned bytes_worth_a_step = 1024;
/// Input that grows less than this has too few long runs to look for.
inline constexpr unsigned least_growth = 4;

/// Tells whether a match goes on from where the token before it stopped reading.
class RunTracker {
 public:
  /// As it stands before this thread's group. Each warp starts a new run.
  __device__ RunTracker(const std::uint8_t* window, unsigned group) {
    const unsigned flags_before = from_lane(unsigned{window[group]}, lane_id() - 1);
    if (lane_id() > 0 && flags_before >> (group_tokens - 1) == 0 && group >= shortest_group) {
      pass(false, {window[group - 2], window[group - 1]});
    }
  }

  __device__ bool in_run() const { return next_ != none; }
  __device__ bool goes_on(bool is_literal, Match match) const {
    return !is_literal && match.ring_place() == next_;
  }
  __device__ void pass(bool is_literal, Match match) {
    next_ = is_literal ? none : (match.ring_place() + match.length()) % ring_bytes;
  }

 private:
  static constexpr unsigned none = ring_bytes;
  unsigned next_ = none;
};

/// Which of a step's groups to decode by runs.
struct RunPlan {
  unsigned groups;       ///< The first so many, or 0 to decode by bytes
  unsigned runs_before;  ///< That start in the groups before this thread's
};

/// Takes the groups up to where runs have saved most, so that what follows a long run can go by
/// bytes in the next step.
__device__ inline RunPlan plan_runs(Shared& shared, const Group& group, unsigned input_bytes) {
  if (group.total < least_growth * input_bytes) return {};
  RunTracker tracker(shared.window, group.start);
  int runs = 0;
  if (group.exists) {
    for_each_token(shared.window, group.start, input_bytes,
                   [&](unsigned, bool is_literal, Match match) {
                     runs += is_literal || tracker.goes_on(is_literal, match) ? 0 : 1;
                     tracker.pass(is_literal, match);
                   });
  }
  __syncthreads();
  const int before = block_prefix_sum<threads, unsigned>(runs).before;
  const int saved = static_cast<int>(group.end) - bytes_worth_a_run * (before + runs);
  if (group.exists && before + runs <= int{step_runs} &&
      saved >= static_cast<int>(min(bytes_worth_a_step, group.total / 4))) {
    atomicMax(&shared.best_prefix, saved * threads + threadIdx.x + 1);
  }
  __syncthreads();
  return {shared.best_prefix % threads, static_cast<unsigned>(before)};
}

__device__ inline Progress list_runs(Shared& shared, const Group& group, RunPlan plan,
                                     unsigned input_bytes, unsigned written) {
  RunTracker tracker(shared.window, group.start);
  if (threadIdx.x >= plan.groups) return {};
  unsigned listed = plan.runs_before;
  unsigned place = output_at + group.begin;
  const unsigned read = for_each_token(
      shared.window, group.start, input_bytes, [&](unsigned, bool is_literal, Match match) {
        if (!tracker.goes_on(is_literal, match)) {
          if (tracker.in_run()) shared.runs[listed - 1].end = place;
          if (is_literal) {
            shared.window[place] = match.first;
          } else {
            const unsigned distance = match.distance(written + place - output_at);
            Run& run = shared.runs[listed++];
            run.source = place - distance;
            run.begin = place;
            run.inverse = static_cast<unsigned>(__fdividef(0x1.0001p31F, distance));
          }
        }
        tracker.pass(is_literal, match);
        place += is_literal ? 1 : match.length();
      });
  const bool is_last = threadIdx.x == plan.groups - 1;
  if (tracker.in_run() && (is_last || lane_id() == warp_size - 1))
    shared.runs[listed - 1].end = place;
  if (is_last) shared.run_count = listed;
  return {read, place - output_at};
}

/// Stores `value` at `place` and every `stride` after it, up to `end`.
template <class T>
__device__ void repeat(std::uint8_t* window, T value, unsigned place, unsigned stride,
                       unsigned end) {
  constexpr unsigned at_once = 4;
#pragma unroll 1
  for (; place < end; place += at_once * stride) {
#pragma unroll
    for (unsigned i = 0; i < at_once; ++i) {
      if (const unsigned to = place + i * stride; to < end)
        *reinterpret_cast<T*>(window + to) = value;
    }
  }
}

/// The rest of a run whose first 32 bytes are in place, of which this lane's is `own_byte`. With
/// those, a packet can be read from any origin without wrapping round.
__device__ inline void finish_run(std::uint8_t* window, Run run, std::uint8_t own_byte) {
  constexpr unsigned longest_in_bytes = 512;
  const unsigned lane = lane_id();
  // If only so many lanes store, a whole number of periods, each stores the same every time.
  const unsigned lanes = run.periods_in(warp_size) * run.distance();
  if (lanes > 0 && run.end - run.begin <= longest_in_bytes) {
    if (lane < lanes) repeat(window, own_byte, run.begin + lane + lanes, lanes, run.end);
    return;
  }
  const unsigned tail = run.end / packet_bytes * packet_bytes;
  if (tail + lane < run.end) window[tail + lane] = window[run.origin(tail + lane)];
  const auto packet_at = [&](unsigned place) {
    return StraddledPacket(window + run.origin(place)).join();
  };
  unsigned place = ((run.begin + warp_size) / packet_bytes + lane) * packet_bytes;
  if (lanes == 0) {
#pragma unroll 1
    for (; place < tail; place += warp_size * packet_bytes) {
      *reinterpret_cast<uint4*>(window + place) = packet_at(place);
    }
  } else if (lane < lanes) {
    repeat(window, packet_at(place), place, lanes * packet_bytes, tail);
  }
}

/// By one warp. With the places of two runs worked out first, a short run is one load and one
/// store.
__device__ inline void copy_runs(Shared& shared) {
  constexpr unsigned at_once = 2;  // More would spill registers.
  const unsigned count = shared.run_count;
#pragma unroll 1
  for (unsigned first = 0; first < count; first += at_once) {
    unsigned origins[at_once];
    unsigned places[at_once];
    unsigned lengths[at_once];
#pragma unroll
    for (unsigned i = 0; i < at_once; ++i) {
      const Run run = shared.runs[min(first + i, count - 1)];
      places[i] = run.begin + lane_id();
      origins[i] = run.origin(places[i]);
      lengths[i] = first + i < count ? run.end - run.begin : 0;
    }
#pragma unroll
    for (unsigned i = 0; i < at_once; ++i) {
      const std::uint8_t byte = shared.window[origins[i]];
      if (static_cast<unsigned>(lane_id()) < lengths[i]) shared.window[places[i]] = byte;
      __syncwarp();
      if (lengths[i] <= warp_size) continue;
      finish_run(shared.window, shared.runs[first + i], byte);
      __syncwarp();
    }
  }
}

/// A barrier must follow.
__device__ inline Progress decode_by_runs(Shared& shared, const Group& group, RunPlan plan,
                                          unsigned input_bytes, unsigned written) {
  const Progress step = furthest(shared, list_runs(shared, group, plan, input_bytes, written));
  if (threadIdx.x < warp_size) copy_runs(shared);
  return step;
}

}  // namespace tamis::detail::lzss
