// The encoder: hash chains, and a match is put off by a byte if the next is longer. A match needs
// only the data before it, so threads find the tokens of separate pieces, and one packs them.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "kernels/modules/lzss/tokens.hpp"
#include "src/modules/lzss/host.hpp"
#include "src/runtime/host_memory.hpp"
#include "src/runtime/threads.hpp"

namespace tamis {
namespace detail::lzss {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t piece_bytes = 1 << 18;

/// Any further, and an early match could name one of the ring's last 18 places before it is
/// written. Decoders differ on what those hold.
constexpr int furthest_match = ring_start;

struct Token {
  std::uint8_t size;  ///< 1 for a literal, which is `bytes.first`
  Match bytes;
};

/// The longest match at each place of one piece. Places are counted from the start of its history,
/// and must be asked for in rising order.
class MatchFinder {
 public:
  struct Found {
    int length;
    int distance;
  };

  MatchFinder(Bytes data, std::size_t begin, std::size_t end, std::uint8_t fill) {
    // Before the data, more fill than one match can take would be no use.
    if (begin == 0) text_.assign(longest_match, fill);
    const std::size_t history = std::min<std::size_t>(begin, furthest_match);
    text_.insert(text_.end(), data.begin() + (begin - history), data.begin() + end);
    end_ = std::ssize(text_);
    text_.resize(end_ + compared_bytes);
    latest_.fill(-furthest_match - 1);
  }

  int end() const { return end_; }
  std::uint8_t byte(int place) const { return text_[place]; }

  Found longest(int place) {
    for (; chained_ < place; ++chained_) {
      earlier_[chained_ % ring_bytes] = std::exchange(latest_[hash(chained_)], chained_);
    }
    const int limit = std::min<int>(longest_match, end_ - place);
    Found best{0, 0};
    int candidate = latest_[hash(place)];
    for (int tries = 0; tries < most_tries && place - candidate <= furthest_match; ++tries) {
      const int length = std::min(limit, common_length(candidate, place));
      if (length > best.length) best = {length, place - candidate};
      if (length == limit) break;
      candidate = earlier_[candidate % ring_bytes];
    }
    return best;
  }

 private:
  static constexpr int hash_bits = 13;
  static constexpr int most_tries = 32;
  static constexpr int compared_bytes = 3 * sizeof(std::uint64_t);

  std::uint64_t word(int place) const {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, &text_[place], sizeof bytes);
    return bytes;
  }

  /// Of the three bytes that any match starts with.
  std::size_t hash(int place) const {
    return (word(place) << 40) * 0x9e3779b97f4a7c15 >> (64 - hash_bits);
  }

  int common_length(int a, int b) const {
    for (int i = 0; i < compared_bytes; i += sizeof(std::uint64_t)) {
      if (const auto unlike = word(a + i) ^ word(b + i)) return i + std::countr_zero(unlike) / 8;
    }
    return compared_bytes;
  }

  std::vector<std::uint8_t> text_;
  int end_ = 0;
  int chained_ = 0;
  std::array<int, 1 << hash_bits> latest_;
  std::array<int, ring_bytes> earlier_;
};

std::vector<Token> find_tokens(Bytes data, std::size_t begin, std::size_t end, std::uint8_t fill) {
  MatchFinder finder(data, begin, end, fill);
  std::vector<Token> tokens;
  tokens.reserve(end - begin);
  int place = finder.end() - static_cast<int>(end - begin);
  for (auto found = finder.longest(place); place < finder.end();) {
    const bool is_longest = found.length == longest_match;
    const auto next = is_longest ? found : finder.longest(place + 1);
    if (found.length < int{shortest_match} || next.length > found.length) {
      tokens.push_back({1, {finder.byte(place++), 0}});
      found = next;
    } else {
      const std::size_t position = end - (finder.end() - place);
      tokens.push_back({2, Match::at(position % ring_bytes, found.distance, found.length)});
      place += found.length;
      found = finder.longest(place);
    }
  }
  return tokens;
}

}  // namespace
}  // namespace detail::lzss

std::vector<std::uint8_t> lzss_encode(std::span<const std::uint8_t> data, Cpu cpu,
                                      std::uint8_t fill) {
  using namespace detail::lzss;
  const std::size_t most_bytes = data.size() + detail::ceil_div(data.size(), group_tokens);
  detail::require_host_memory(most_bytes, "an LZSS stream");
  std::vector<std::uint8_t> stream;
  stream.reserve(most_bytes);
  auto write = [&, flags_at = std::size_t{0}, count = 0U](Token token) mutable {
    const unsigned bit = count++ % group_tokens;
    if (bit == 0) {
      flags_at = stream.size();
      stream.push_back(0);
    }
    stream.push_back(token.bytes.first);
    if (token.size == 1) stream[flags_at] |= 1U << bit;
    if (token.size == 2) stream.push_back(token.bytes.second);
  };
  // Tokens take more room than the data, so only a few pieces a thread are held at once.
  const std::size_t round_bytes = piece_bytes * 4 * detail::thread_count(cpu);
  for (std::size_t round = 0; round < data.size(); round += round_bytes) {
    const std::size_t bytes = std::min(round_bytes, data.size() - round);
    std::vector<std::vector<Token>> pieces(detail::ceil_div(bytes, piece_bytes));
    detail::parallel_for(cpu, bytes, piece_bytes, [&](std::size_t begin, std::size_t end) {
      pieces[begin / piece_bytes] = find_tokens(data, round + begin, round + end, fill);
    });
    for (const auto& tokens : pieces) {
      for (const Token token : tokens) write(token);
    }
  }
  stream.shrink_to_fit();
  return stream;
}

}  // namespace tamis
