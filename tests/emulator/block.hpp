// Runs CUDA blocks on the CPU, each thread a fiber, so that a machine with no GPU can check the
// plan's own kernels. It proves their logic; it says nothing of memory ordering or speed.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace emulator {

struct Index {
  unsigned x = 0;
};
inline Index thread_index, block_index, block_size, grid_size;

/// Runs `thread` for every thread of a grid. Every third grid runs its blocks and warps in reverse
/// order, which shows up a result that depends on the order. Aborts if a warp diverges at an
/// exchange. Blocks run one after another, unless they are to be `together`; then they may wait for
/// each other, and all their shared memory must be dynamic.
void run_grid(unsigned blocks, unsigned threads, std::size_t shared_bytes, bool together,
              const std::function<void()>& thread);

/// While this is set, as in a graph's capture, launches are added to it and don't run.
inline thread_local std::vector<std::function<void()>>* recording = nullptr;

/// Waits for the whole warp, and returns the word that each lane gave.
const std::array<std::uint64_t, 32>& exchange(std::uint64_t word);

/// Waits for the whole block, and returns whether any thread gave true.
bool barrier(bool flag);

/// A whole warp calls this while it waits for another, of any block.
void let_others_run();

void* dynamic_shared();

/// How many warps of the grid were started before this one.
unsigned warp_in_starting_order();

/// Says where and why, and aborts.
[[noreturn]] void fail(const char* why);

}  // namespace emulator
