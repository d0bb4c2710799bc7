#include "formats/png/png.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <png.h>

#include <algorithm>
#include <bit>
#include <span>
#include <string_view>

#include "formats/input/input_file.hpp"
#include "formats/output_file.hpp"
#include "src/runtime/host_memory.hpp"
#include "tamis/error.hpp"

namespace tamis::png {
namespace {

using detail::host_array;

/// Deflate makes no more than this from a byte.
constexpr double most_expansion = 1032;

/// What `Image::metadata` holds, and the mark of an animation. libpng is told to pass these
/// through.
constexpr char kept_chunks[] = "cHRM\0cICP\0eXIf\0gAMA\0iCCP\0pHYs\0sRGB\0acTL";

/// libpng drops chunks past its limits on size and number, with only a warning. So it is to hold no
/// others, and those of any size.
void keep_chunks(png_structp png, std::size_t file_bytes) {
  png_set_chunk_malloc_max(png, file_bytes);
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS,
                              reinterpret_cast<png_const_bytep>(kept_chunks),
                              sizeof kept_chunks / sizeof(Chunk::name));
}

void ignore_warning(png_structp /*png*/, png_const_charp /*message*/) {}

[[noreturn]] void refuse(png_structp png, png_const_charp cause) {
  throw ParseError(static_cast<const char*>(png_get_error_ptr(png)), 0, cause);
}

struct Reader {
  png_structp png = nullptr;
  png_infop info = nullptr;
  ~Reader() { png_destroy_read_struct(&png, &info, nullptr); }
};

struct Writer {
  png_structp png = nullptr;
  png_infop info = nullptr;
  ~Writer() { png_destroy_write_struct(&png, &info); }
};

void take_bytes(png_structp png, png_bytep to, std::size_t size) {
  auto& rest = *static_cast<std::span<const std::uint8_t>*>(png_get_io_ptr(png));
  if (size > rest.size()) refuse(png, "the file is cut short");
  std::ranges::copy(rest.first(size), to);
  rest = rest.subspan(size);
}

void put_bytes(png_structp png, png_bytep from, std::size_t size) {
  static_cast<detail::OutputFile*>(png_get_io_ptr(png))
      ->write({reinterpret_cast<const char*>(from), size});
}

void read_chunks(const Reader& reader, Image& image) {
  png_unknown_chunkp chunks = nullptr;
  const int count = png_get_unknown_chunks(reader.png, reader.info, &chunks);
  for (const png_unknown_chunk& chunk : std::span(chunks, count)) {
    if (std::string_view(reinterpret_cast<const char*>(chunk.name)) == "acTL") {
      refuse(reader.png, "this is an animated PNG; save one frame of it");
    }
    image.metadata.push_back({std::to_array(chunk.name), {chunk.data, chunk.data + chunk.size}});
  }
}

template <class T>
std::vector<Plane<T>> read_planes(const Reader& reader, const Image& image, int passes) {
  const std::size_t channels = png_get_channels(reader.png, reader.info);
  const std::size_t pixels = image.width * image.height;
  auto samples = host_array<T>(pixels * channels);
  for (int pass = 0; pass < passes; ++pass) {
    for (std::size_t y = 0; y < image.height; ++y) {
      png_read_row(reader.png, reinterpret_cast<png_bytep>(&samples[y * image.width * channels]),
                   nullptr);
    }
  }
  std::vector<Plane<T>> planes(channels);
  for (std::size_t c = 0; c < channels; ++c) {
    planes[c] = host_array<T>(pixels);
    for (std::size_t i = 0; i < pixels; ++i) planes[c][i] = samples[i * channels + c];
  }
  return planes;
}

template <class T>
void write_planes(const Writer& writer, const Image& image, const std::vector<Plane<T>>& planes) {
  std::vector<T> row(image.width * planes.size());
  for (std::size_t y = 0; y < image.height; ++y) {
    for (std::size_t c = 0; c < planes.size(); ++c) {
      for (std::size_t x = 0; x < image.width; ++x) {
        row[x * planes.size() + c] = planes[c][y * image.width + x];
      }
    }
    png_write_row(writer.png, reinterpret_cast<png_bytep>(row.data()));
  }
}

/// A sample to each byte, or to each 16-bit word in the machine's order.
void use_whole_samples(png_structp png) {
  png_set_packing(png);
  if (std::endian::native == std::endian::little) png_set_swap(png);
}

}  // namespace

std::vector<std::string> Image::channel_names() const {
  const std::size_t channels = std::visit([](const auto& all) { return all.size(); }, planes);
  std::vector<std::string> names{"grey"};
  if (channels > 2) names = {"red", "green", "blue"};
  if (channels % 2 == 0) names.emplace_back("alpha");
  return names;
}

std::string Image::describe() const {
  return fmt::format("{} x {}, {}-bit {}{}", width, height, bit_depth,
                     fmt::join(channel_names(), "/"), had_palette ? " from a palette" : "");
}

Image read(const std::string& path) {
  const std::vector<std::uint8_t> file = detail::read_file(path);
  if (png_sig_cmp(file.data(), 0, file.size()) != 0)
    throw ParseError(path, 0, "this is not a PNG file");
  std::span rest(file);

  Reader reader;
  auto& [png, info] = reader;
  png = png_create_read_struct(PNG_LIBPNG_VER_STRING, const_cast<char*>(path.c_str()), refuse,
                               ignore_warning);
  info = png_create_info_struct(png);
  if (info == nullptr) throw std::bad_alloc();
  png_set_read_fn(png, &rest, take_bytes);
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  // By default, a damaged chunk of transparency or colour space would be dropped without a word.
  png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
  keep_chunks(png, file.size());
  png_read_info(png, info);

  Image image{png_get_image_width(png, info), png_get_image_height(png, info)};
  if (static_cast<double>(png_get_rowbytes(png, info)) * image.height >
      most_expansion * file.size()) {
    refuse(png, "the file is far too short for the size in its header");
  }
  image.had_palette = png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE;
  if (image.had_palette) {
    png_set_expand(png);
  } else {
    image.bit_depth = png_get_bit_depth(png, info);
    if (png_color_16p key = nullptr; png_get_tRNS(png, info, nullptr, nullptr, &key) != 0) {
      image.transparent = {key->red, key->green, key->blue, key->gray};
    }
  }
  use_whole_samples(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  if (image.bit_depth == 16) {
    image.planes = read_planes<std::uint16_t>(reader, image, passes);
  } else {
    image.planes = read_planes<std::uint8_t>(reader, image, passes);
  }
  png_read_end(png, info);
  read_chunks(reader, image);
  return image;
}

void write(const std::string& path, const Image& image) {
  detail::OutputFile file(path, detail::OutputFile::Gzip::never);
  Writer writer;
  auto& [png, info] = writer;
  const auto fail = [](png_structp /*png*/, png_const_charp cause) {
    throw IoError(fmt::format("can't write a PNG: {}", cause));
  };
  png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, ignore_warning);
  info = png_create_info_struct(png);
  if (info == nullptr) throw std::bad_alloc();
  png_set_write_fn(png, &file, put_bytes, [](png_structp /*png*/) {});
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);

  constexpr std::array colour_types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                    PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
  png_set_IHDR(png, info, image.width, image.height, image.bit_depth,
               colour_types.at(image.channel_names().size() - 1), PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  if (image.transparent) {
    const auto [red, green, blue, grey] = *image.transparent;
    const png_color_16 key{0, red, green, blue, grey};
    png_set_tRNS(png, info, nullptr, 0, &key);
  }
  png_write_info_before_PLTE(png, info);
  for (const auto& [name, data] : image.metadata) {
    png_write_chunk(png, name.data(), data.data(), data.size());
  }
  png_write_info(png, info);
  use_whole_samples(png);
  std::visit([&](const auto& planes) { write_planes(writer, image, planes); }, image.planes);
  png_write_end(png, nullptr);
  file.commit();
}

}  // namespace tamis::png
