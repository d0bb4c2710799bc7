// PNG files as planes of samples, with no value scaled or converted.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace tamis::png {

/// One channel, row after row with nothing between.
template <class T>
using Plane = std::vector<T>;

struct Chunk {
  std::array<std::uint8_t, 5> name;
  std::vector<std::uint8_t> data;
};

struct Image {
  std::size_t width = 0;
  std::size_t height = 0;
  int bit_depth = 8;  ///< 1, 2, 4, 8 or 16
  /// Grey, or red, green and blue; then alpha, if there is one. Bytes unless the depth is 16.
  std::variant<std::vector<Plane<std::uint8_t>>, std::vector<Plane<std::uint16_t>>> planes{};

  bool had_palette = false;  ///< The planes hold the palette's colours, not its indices
  std::optional<std::array<std::uint16_t, 4>> transparent{};  ///< Red, green, blue and grey
  std::vector<Chunk> metadata{};  ///< Colour space, resolution and orientation, as they were stored

  std::vector<std::string> channel_names() const;

  /// Such as "640 x 480, 8-bit grey".
  std::string describe() const;
};

/// Throws IoError, OutOfMemoryError, or ParseError for a damaged or animated file.
Image read(const std::string& path);

/// The file appears whole or not at all. Throws IoError.
void write(const std::string& path, const Image& image);

}  // namespace tamis::png
