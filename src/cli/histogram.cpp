#include "tamis/histogram.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <nlohmann/json.hpp>

#include "formats/png/png.hpp"
#include "src/cli/choices.hpp"
#include "src/cli/console.hpp"
#include "src/runtime/text.hpp"

namespace tamis::cli {
namespace {

using Counts = std::vector<std::uint64_t>;

constexpr std::array shares{0.0, 0.25, 0.5, 0.75, 1.0};
using Quartiles = std::array<std::int64_t, shares.size()>;

template <class T, class Where>
void count_values(SpanOn<const T, Where> samples, SpanOn<std::uint64_t, Where> counts,
                  Where where) {
  if constexpr (sizeof(T) == 1) {
    tamis::histogram(samples, counts, where);
  } else {
    tamis::histogram(samples, {0, static_cast<double>(counts.size())}, counts, where);
  }
}

/// A count for each value that a T can have.
template <class T>
Counts count_plane(const png::Plane<T>& plane, bool on_gpu, Cpu cpu) {
  Counts counts(std::size_t{1} << 8 * sizeof(T));
  if (!on_gpu) {
    count_values<T>(plane, counts, cpu);
    return counts;
  }
  const Gpu gpu;
  DeviceBuffer<std::uint64_t> device_counts(counts.size(), gpu);
  count_values<T>(to_device(plane, gpu), device_counts, gpu);
  return to_host(device_counts, gpu.stream);
}

Quartiles quartiles_of(const Counts& counts) {
  Quartiles values{};
  quantiles(counts, shares, values, Cpu{});
  return values;
}

std::string table(const png::Image& image, const std::vector<Counts>& channels) {
  text::Table table({"<channel", "least", "25%", "median", "75%", "most", "mean"});
  for (std::size_t c = 0; c < channels.size(); ++c) {
    std::vector cells{image.channel_names()[c]};
    for (const std::int64_t value : quartiles_of(channels[c]))
      cells.push_back(std::to_string(value));
    double sum = 0;
    for (std::size_t value = 0; value < channels[c].size(); ++value)
      sum += value * channels[c][value];
    cells.push_back(fmt::format("{:.2f}", sum / (image.width * image.height)));
    table.add_row(cells);
  }
  return table.text();
}

std::string json(const png::Image& image, const std::vector<Counts>& channels, bool on_gpu) {
  using Json = nlohmann::ordered_json;
  Json medians;
  for (const Counts& counts : channels) medians.push_back(quartiles_of(counts)[2]);
  const auto by_channel = [](const Json& list) { return list.size() == 1 ? list[0] : list; };
  const Json object{{"width", image.width},          {"height", image.height},
                    {"bit_depth", image.bit_depth},  {"channels", image.channel_names()},
                    {"palette", image.had_palette},  {"runs_on", on_gpu ? "gpu" : "cpu"},
                    {"median", by_channel(medians)}, {"counts", by_channel(channels)}};
  return object.dump() + '\n';
}

}  // namespace

void histogram(const HistogramArguments& arguments) {
  // A core counts samples about as fast as they could be sent to a GPU.
  const auto why = why_cpu(arguments.hardware, 0);
  const png::Image image = png::read(arguments.image);
  std::vector<Counts> channels;
  std::visit(
      [&](const auto& planes) {
        for (const auto& plane : planes) {
          channels.push_back(count_plane(plane, !why, Cpu{arguments.hardware.threads}));
          channels.back().resize(std::size_t{1} << image.bit_depth);
        }
      },
      image.planes);
  if (arguments.json) return print(json(image, channels, !why));
  print(fmt::format("{}: {}, counted on {}\n\n{}", text::printable(arguments.image),
                    image.describe(), place_of_work(why), table(image, channels)));
}

}  // namespace tamis::cli
