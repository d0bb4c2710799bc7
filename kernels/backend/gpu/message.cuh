// Messages between blocks that run at the same time. Each word carries the message's tag beside its
// share of the content, so neither side needs a fence or a flag: a message costs one trip to L2 and
// one back.
#pragma once

#include <cstring>

#include "kernels/backend/gpu/warp.cuh"

namespace tamis::detail {

/// Room for one T in global memory. Clear it before its first use, and start the tags above 0.
template <class T>
struct Message {
  static constexpr int pairs = ceil_div(sizeof(T), 2 * sizeof(u32));
  /// Each part is two relaxed atomics of 8 bytes: a word of the content, and then the tag.
  uint4 parts[pairs];

  __device__ void send(T content, u32 tag) {
    u32 words[2 * pairs]{};
    std::memcpy(words, &content, sizeof content);
#pragma unroll
    for (int k = 0; k < pairs; ++k) {
#ifdef __CUDACC__
      asm volatile(
          "{ .reg .b64 a, b; mov.b64 a, {%1, %3}; mov.b64 b, {%2, %3};"
          "st.relaxed.gpu.global.v2.b64 [%0], {a, b}; }" ::"l"(parts + k),
          "r"(words[2 * k]), "r"(words[2 * k + 1]), "r"(tag));
#else
      parts[k] = {words[2 * k], tag, words[2 * k + 1], tag};
#endif
    }
  }

  /// What is here now, which may be partly an older message.
  __device__ Message fetch() const {
#ifdef __CUDACC__
    Message copy;
#pragma unroll
    for (int k = 0; k < pairs; ++k) {
      uint4& part = copy.parts[k];
      asm volatile(
          "{ .reg .b64 a, b; ld.relaxed.gpu.global.v2.b64 {a, b}, [%4];"
          "mov.b64 {%0, %1}, a; mov.b64 {%2, %3}, b; }"
          : "=r"(part.x), "=r"(part.y), "=r"(part.z), "=r"(part.w)
          : "l"(parts + k));
    }
    return copy;
#else
    return *this;
#endif
  }

  /// 0 if all of it has that tag.
  __device__ u32 mismatch(u32 tag) const {
    u32 bits = 0;
#pragma unroll
    for (const uint4& part : parts) bits |= (part.y ^ tag) | (part.w ^ tag);
    return bits;
  }

  __device__ T content() const {
    u32 words[2 * pairs];
#pragma unroll
    for (int k = 0; k < pairs; ++k) {
      words[2 * k] = parts[k].x;
      words[2 * k + 1] = parts[k].z;
    }
    T whole;
    std::memcpy(&whole, words, sizeof whole);
    return whole;
  }
};

__device__ inline void idle_for_cycles([[maybe_unused]] u32 cycles) {
#ifdef __CUDACC__
  const auto start = static_cast<u32>(clock());
  while (static_cast<u32>(clock()) - start < cycles) {
  }
#endif
}

/// A whole warp waits for `Count` messages a lane, of which the kth is at `place(k)`. No read has a
/// condition, so all are in flight together.
template <int Count, class T, class Place>
__device__ void receive(T (&contents)[Count], u32 tag, Place place) {
  const Message<T>* awaited[Count];
  Message<T> found[Count];
#pragma unroll
  for (int k = 0; k < Count; ++k) awaited[k] = place(k);
  for (;;) {
#pragma unroll
    for (int k = 0; k < Count; ++k) found[k] = awaited[k]->fetch();
    u32 mismatch = 0;
#pragma unroll
    for (int k = 0; k < Count; ++k) mismatch |= found[k].mismatch(tag);
    if (__all_sync(all_lanes, mismatch == 0)) break;
#ifndef __CUDACC__
    emulator::let_others_run();
#endif
  }
#pragma unroll
  for (int k = 0; k < Count; ++k) contents[k] = found[k].content();
}

}  // namespace tamis::detail
