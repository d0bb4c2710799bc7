// The part of an image that a thread filters at a time.
#pragma once

#include <memory>

#include "kernels/modules/median/network.hpp"
#include "src/runtime/host_device.hpp"

namespace tamis::detail::median {

/// Keys in rows, with room for the networks to go past the part in use. They make whole vectors,
/// and whole groups of rows.
template <class Key>
class Keys {
 public:
  Keys(int width, int height)
      : pitch_(width + widest_vector / sizeof(Key)),
        keys_(std::make_unique_for_overwrite<Key[]>(pitch_ * (height + network::windows))) {}

  std::size_t pitch() const { return pitch_; }
  Key* row(int y) const { return &keys_[pitch_ * y]; }

 private:
  static constexpr std::size_t widest_vector = 64;

  std::size_t pitch_;
  std::unique_ptr<Key[]> keys_;
};

/// The window of `medians` (x, y) starts at `keys` (x, y).
template <class Key>
struct Tile {
  int width;
  int height;
  int size;  ///< Of a window's side
  Keys<Key> keys{width + size - 1, height + size - 1};
  Keys<Key> medians{width, height};
};

}  // namespace tamis::detail::median
