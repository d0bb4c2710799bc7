// The table of matrices, with two small pictures of each where its structure was recorded.
#include <fmt/format.h>
#include <png.h>

#include <algorithm>
#include <cmath>

#include "bench/harness/records/structure.hpp"
#include "bench/report/sections.hpp"
#include "src/runtime/text.hpp"

namespace tamis::bench::report {
namespace {

/// White, then a blue that deepens. Its first step is long, so that a lone entry shows.
std::vector<png_byte> palette() {
  std::vector<png_byte> colours = {255, 255, 255};
  for (int shade = 0; shade < 9; ++shade) {
    for (const auto& [light, dark] : {std::pair{190, 4}, {214, 38}, {236, 88}}) {
      colours.push_back(light + (dark - light) * shade / 8);
    }
  }
  return colours;
}

std::string png_address(const std::vector<std::string>& lines) {
  std::vector<png_byte> shades;
  for (const std::string& line : lines) {
    for (const char digit : line) shades.push_back(digit - '0');
  }
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = lines.front().size();
  image.height = lines.size();
  image.format = PNG_FORMAT_RGB_COLORMAP;
  image.colormap_entries = 10;
  std::vector<png_byte> png(2 * max_picture_cells * max_picture_cells);
  png_alloc_size_t size = png.size();
  if (png_image_write_to_memory(&image, png.data(), &size, 0, shades.data(), 0, palette().data()) ==
      0) {
    throw Error(fmt::format("can't make a picture: {}", +image.message));
  }
  std::string address = "data:image/png,";
  for (const int byte : std::span(png).first(size)) address += fmt::format("%{:02x}", byte);
  return address;
}

/// The shortest row that falls in a bin.
std::int64_t bin_start(std::size_t bin) { return (std::uint64_t{1} << bin) >> 1; }

std::string sparsity_picture(const Matrix& matrix) {
  const auto& lines = matrix.structure.sparsity;
  if (lines.empty() || lines.front().empty()) return "";
  // True to shape, short of becoming a line.
  const auto pixels = [&](std::int64_t side) {
    const double share =
        static_cast<double>(side) / std::max({matrix.rows, matrix.cols, std::int64_t{1}});
    return std::lround(max_picture_cells * std::max(share, 0.25));
  };
  // Sharp pixels would lose whole lines of a picture that is squeezed.
  const bool squeezed =
      pixels(matrix.rows) < std::ssize(lines) || pixels(matrix.cols) < std::ssize(lines.front());
  return fmt::format(R"(<img alt="Sparsity pattern" width="{}" height="{}"{} src="{}">)",
                     pixels(matrix.cols), pixels(matrix.rows), squeezed ? "" : R"( class="sharp")",
                     png_address(lines));
}

/// Has room for `bins`, so that several line up.
std::string row_length_histogram(const Structure& structure, std::size_t bins) {
  if (structure.empty()) return "";
  constexpr double width = 190;
  constexpr double height = 46;
  const double step = width / static_cast<double>(bins);
  const double tallest =
      std::log1p(std::max<std::int64_t>(std::ranges::max(structure.row_lengths), 1));
  std::string svg =
      fmt::format(R"(<svg class="histogram" width="{}" height="{}"><path d="M0 {}.5h{}"/>)",
                  width + 8, height + 14, height, width);
  for (std::size_t bin = 0; bin < bins; ++bin) {
    const double x = step * static_cast<double>(bin);
    const std::int64_t start = bin_start(bin);
    if (bin % (bins > 21 ? 10 : bins > 12 ? 4 : 2) == 1) {
      const std::size_t thousands = (bin - 1) / 10;
      svg += fmt::format(R"(<text x="{:.1f}" y="{}">{}{}</text>)", x + step / 2, height + 12,
                         start >> (10 * thousands),
                         thousands > 0 ? std::string(1, " KMGTPE"[thousands]) : "");
    }
    if (bin >= structure.row_lengths.size() || structure.row_lengths[bin] == 0) continue;
    const std::int64_t rows = structure.row_lengths[bin];
    const double bar = height * std::log1p(rows) / tallest;
    svg += fmt::format(
        R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"><title>{} of {}{}</title></rect>)",
        x + 0.5, height - bar, step - 1, bar, text::counted(rows, "row", "rows"),
        text::grouped(start), bin < 2 ? "" : " to " + text::grouped(start - 1 + start));
  }
  return svg + "</svg>";
}

}  // namespace

std::string matrix_table(Captions& captions, std::span<const RunView> views) {
  const std::vector<SharedMatrix> matrices = line_up(views);
  std::size_t bins = 0;
  for (const SharedMatrix& shared : matrices)
    bins = std::max(bins, shared.matrix->structure.row_lengths.size());

  Table table{"sortable",
              {"<Matrix", "<Pattern", "Rows", "Columns", "Entries", "<Values", "Mean row",
               "Longest row", "<Row lengths"}};
  for (const auto& [label, matrix, places] : matrices) {
    const Structure& structure = matrix->structure;
    if (!matrix->loaded()) continue;
    table.rows.push_back(
        {text_cell(label),
         {sparsity_picture(*matrix)},
         count_cell(matrix->rows),
         count_cell(matrix->cols),
         count_cell(matrix->nnz),
         text_cell(matrix->complex ? "complex" : "real"),
         number_cell(static_cast<double>(matrix->nnz) / static_cast<double>(matrix->rows)),
         structure.empty() ? Cell{} : count_cell(structure.longest_row),
         {row_length_histogram(structure, std::max<std::size_t>(bins, 10))}});
  }
  return captions.table(table, bins == 0
                                   ? "The matrices. Their records hold no pictures."
                                   : "The matrices. Darker parts of a pattern hold more entries. A "
                                     "histogram has a bar for the empty rows, then one for each "
                                     "doubling of the length. Shades and heights are logarithmic.");
}

}  // namespace tamis::bench::report
