// The fortified longjmp refuses to change stacks, and swapcontext makes a system call every time.
#undef _FORTIFY_SOURCE

#include "tests/emulator/block.hpp"

#include <setjmp.h>
#include <ucontext.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

namespace emulator {
namespace {

enum class Wait { for_warp, for_block, for_others, finished };

struct Fiber {
  static constexpr std::size_t stack_bytes = 64 << 10;
  std::unique_ptr<char[]> stack;
  jmp_buf resume;
  Wait wait;
};

constexpr unsigned most_threads = 1024;

struct Block {
  unsigned index;
  std::array<Fiber, most_threads> fibers;
  std::vector<std::byte> shared;
  std::vector<unsigned> warps;    ///< that have yet to reach the next barrier
  std::vector<unsigned> arrived;  ///< at it
  bool any_flag, barrier_result;
};

Block* block;
jmp_buf scheduler;
const std::function<void()>* thread_body;
std::array<std::uint64_t, 32> given, exchanged;
bool backwards;

[[gnu::noinline]] void suspend(Wait wait) {
  Fiber& fiber = block->fibers[thread_index.x];
  fiber.wait = wait;
  if (_setjmp(fiber.resume) == 0) _longjmp(scheduler, 1);
}

void fiber_main() {
  for (;;) {
    (*thread_body)();
    suspend(Wait::finished);
  }
}

[[gnu::noinline]] void resume(unsigned thread) {
  thread_index.x = thread;
  if (_setjmp(scheduler) != 0) return;
  Fiber& fiber = block->fibers[thread_index.x];
  if (fiber.stack) _longjmp(fiber.resume, 1);
  fiber.stack = std::make_unique_for_overwrite<char[]>(Fiber::stack_bytes);
  static ucontext_t context;
  getcontext(&context);
  context.uc_stack = {fiber.stack.get(), 0, Fiber::stack_bytes};
  makecontext(&context, fiber_main, 0);
  setcontext(&context);
}

// Runs a warp up to its next barrier, or its end.
Wait run_warp(unsigned warp) {
  const auto lanes = std::span(block->fibers).subspan(std::size_t{warp} * 32, 32);
  do {
    for (unsigned lane = 0; lane < 32; ++lane) resume(warp * 32 + lane);
    if (std::ranges::count(lanes, lanes[0].wait, &Fiber::wait) != 32) fail("the lanes diverged");
    exchanged = given;
  } while (lanes[0].wait == Wait::for_warp);
  return lanes[0].wait;
}

// Runs a block until it ends, or until it can only wait for another. Returns whether it ended.
bool run_block(Block& own) {
  block = &own;
  block_index.x = own.index;
  while (!own.warps.empty()) {
    std::erase_if(own.warps, [&](unsigned warp) {
      const Wait wait = run_warp(warp);
      if (wait == Wait::for_block) own.arrived.push_back(warp);
      return wait != Wait::for_others;
    });
    if (!own.warps.empty()) return false;
    own.warps.swap(own.arrived);
    own.barrier_result = std::exchange(own.any_flag, false);
  }
  return true;
}

}  // namespace

void run_grid(unsigned blocks, unsigned threads, std::size_t shared_bytes, bool together,
              const std::function<void()>& thread) {
  static std::mutex one_grid_at_a_time;
  const std::scoped_lock lock(one_grid_at_a_time);
  static unsigned grids = 0;
  static std::deque<Block> resident;
  backwards = ++grids % 3 == 0;
  const auto nth = [](unsigned i, unsigned count) { return backwards ? count - 1 - i : i; };
  thread_body = &thread;
  grid_size.x = blocks;
  block_size.x = threads;
  const unsigned at_once = together ? blocks : 1;
  if (resident.size() < at_once) resident.resize(at_once);
  for (unsigned first = 0; first < blocks; first += at_once) {
    std::vector<Block*> running;
    for (unsigned k = 0; k < at_once; ++k) {
      Block& own = *running.emplace_back(&resident[k]);
      own.index = nth(first + k, blocks);
      own.shared = std::vector(shared_bytes, std::byte{0xff});
      for (unsigned i = 0; i < threads / 32; ++i) own.warps.push_back(nth(i, threads / 32));
    }
    while (!running.empty()) std::erase_if(running, [](Block* own) { return run_block(*own); });
  }
}

const std::array<std::uint64_t, 32>& exchange(std::uint64_t word) {
  given[thread_index.x % 32] = word;
  suspend(Wait::for_warp);
  return exchanged;
}

bool barrier(bool flag) {
  block->any_flag = block->any_flag || flag;
  suspend(Wait::for_block);
  return block->barrier_result;
}

void let_others_run() { suspend(Wait::for_others); }

void* dynamic_shared() { return block->shared.data(); }

unsigned warp_in_starting_order() {
  const unsigned warps = block_size.x / 32;
  const unsigned warp = block_index.x * warps + thread_index.x / 32;
  return backwards ? grid_size.x * warps - 1 - warp : warp;
}

void fail(const char* why) {
  std::fprintf(stderr, "block %u, warp %u: %s\n", block_index.x, thread_index.x / 32, why);
  std::abort();
}

}  // namespace emulator
