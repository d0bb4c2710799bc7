#include "formats/quote.hpp"

#include <fmt/format.h>

namespace tamis::detail {

std::string quote(std::string_view text) {
  constexpr std::size_t shown = 60;
  std::string quoted = "'";
  for (const char c : text.substr(0, shown)) {
    if (c >= ' ' && c <= '~') {
      quoted += c;
    } else {
      quoted += fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
    }
  }
  return quoted + (text.size() > shown ? "...'" : "'");
}

}  // namespace tamis::detail
