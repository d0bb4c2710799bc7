#include "bench/suites/modules/inputs.hpp"

#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "formats/input/input_file.hpp"
#include "formats/png/png.hpp"
#include "src/runtime/hash.hpp"
#include "tamis/generators.hpp"

namespace tamis::bench {
namespace {

std::string sample(const std::string& name) {
  const char* shared = std::getenv("TAMIS_SHARED_DIR");
  return shared == nullptr ? "" : std::string(shared) + "/samples/" + name;
}

template <class T>
void append(Bytes& bytes, const std::vector<T>& more) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(more.data());
  bytes.insert(bytes.end(), first, first + more.size() * sizeof(T));
}

Bytes repeated(const Bytes& pattern, std::size_t size) {
  Bytes bytes;
  while (bytes.size() < size) append(bytes, pattern);
  bytes.resize(size);
  return bytes;
}

}  // namespace

Bytes random_bytes(std::size_t size) {
  Bytes bytes(size);
  for (std::size_t at = 0; at < size; at += sizeof(std::uint64_t)) {
    const std::uint64_t word = detail::hash(at);
    std::memcpy(&bytes[at], &word, std::min(sizeof word, size - at));
  }
  return bytes;
}

bool have_samples() { return std::filesystem::exists(sample("")); }

Bytes tiled_photograph(std::size_t width, std::size_t height) {
  const png::Image image = png::read(sample("camera.png"));
  const Bytes& pixels = std::get<0>(image.planes).front();
  Bytes band;
  for (auto row = pixels.begin(); row != pixels.end(); row += image.width) {
    append(band, repeated({row, row + image.width}, width));
  }
  return repeated(band, width * height);
}

Bytes english_text(std::size_t size) {
  Bytes text;
  for (const char* name : {"alice29.txt", "asyoulik.txt", "plrabn12.txt"}) {
    append(text, detail::read_file(sample(name)));
  }
  return repeated(text, size);
}

Bytes csr_arrays(std::size_t size) {
  const auto matrix = generate<double>(parse_generator_spec("gen:fem3:21"));
  Bytes bytes;
  append(bytes, matrix.row_offsets);
  append(bytes, matrix.columns);
  append(bytes, matrix.values);
  return repeated(bytes, size);
}

}  // namespace tamis::bench
