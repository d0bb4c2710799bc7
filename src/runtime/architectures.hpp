// Whether this build has code for a card.
#pragma once

#include <algorithm>
#include <optional>
#include <span>

namespace tamis::detail {

/// Compute capabilities, such as 90, for which there is machine code or PTX.
std::span<const int> built_architectures();

/// Loads a kernel on the current device, which creates a context there.
bool kernels_load();

/// The answer where the numbers settle it. Code of an earlier generation runs only if it is PTX,
/// and only on a driver that is new enough for it.
inline std::optional<bool> runs_on(int card, std::span<const int> built) {
  const auto serves = [&](int code) { return code <= card && code / 10 == card / 10; };
  if (std::ranges::any_of(built, serves)) return true;
  if (std::ranges::min(built) > card) return false;
  return std::nullopt;
}

}  // namespace tamis::detail
