#pragma once

#include <unistd.h>

#include <string_view>

namespace tamis::detail {

/// Whether all of `text` was written; if not, `errno` says why.
inline bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, text.data(), text.size()));
    if (written < 0) return false;
    text.remove_prefix(written);
  }
  return true;
}

}  // namespace tamis::detail
