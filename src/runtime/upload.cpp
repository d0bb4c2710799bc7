// CUDA moves ordinary memory through a pinned buffer on one thread, which is several times slower
// than the bus. Here all threads fill one such buffer while the other is on its way.
#include "src/runtime/upload.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>

#include "src/runtime/graph.hpp"
#include "src/runtime/threads.hpp"
#include "tamis/buffer.hpp"

namespace tamis::detail {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{16} << 20;
constexpr std::int64_t bytes_a_task = 256 << 10;

struct Staging {
  std::mutex mutex;
  PinnedBuffer<std::byte> chunks{2 * chunk_bytes};
};

void upload_in_chunks(const std::byte* from, std::size_t bytes, std::byte* to, Stream stream) {
  static auto* const staging = new Staging;  // Never destroyed, as CUDA may end before it would.
  const std::scoped_lock lock(staging->mutex);
  const std::array<Event, 2> sent;
  for (std::size_t done = 0, turn = 0; done < bytes; done += chunk_bytes, turn = 1 - turn) {
    const std::size_t size = std::min(chunk_bytes, bytes - done);
    std::byte* chunk = staging->chunks.data() + turn * chunk_bytes;
    sent[turn].wait();
    parallel_for(static_cast<std::int64_t>(size), bytes_a_task,
                 [&](std::int64_t begin, std::int64_t end) {
                   std::memcpy(chunk + begin, from + done + begin, end - begin);
                 });
    copy_bytes(chunk, size, to + done, size, stream);
    sent[turn].record(stream);
  }
  stream.synchronize();
}

}  // namespace

void upload(const void* from, std::size_t bytes, void* to, Stream stream) {
  if (bytes >= chunk_bytes && thread_count() > 1)
    return upload_in_chunks(static_cast<const std::byte*>(from), bytes, static_cast<std::byte*>(to),
                            stream);
  copy_bytes(from, bytes, to, bytes, stream);
  stream.synchronize();
}

}  // namespace tamis::detail
