#include "tamis/median.hpp"

#include <fmt/format.h>

#include "formats/png/png.hpp"
#include "kernels/modules/median/median.hpp"
#include "src/cli/choices.hpp"
#include "src/cli/console.hpp"
#include "src/cli/output.hpp"
#include "src/runtime/host_memory.hpp"

namespace tamis::cli {
namespace {

template <class T, class Where>
void filter(png::Plane<T>& plane, const png::Image& image, MedianOptions options, Where where) {
  const std::size_t pitch = image.width * sizeof(T);
  auto filtered = detail::host_array<T>(plane.size());
  detail::with_vectors_on<T>(where, plane, filtered, [&](auto in, auto out) {
    median_filter(ImageOn<const T, Where>(in.data(), image.width, image.height, pitch),
                  ImageOn<T, Where>(out.data(), image.width, image.height, pitch), options, where);
  });
  plane = std::move(filtered);
}

/// Roughly, for one core.
double core_seconds(const png::Image& image, int size) {
  const double samples_a_second = size <= detail::largest_network ? 5e8 : 5e7;
  return static_cast<double>(image.width * image.height * image.channel_names().size()) /
         samples_a_second;
}

}  // namespace

void median(const MedianArguments& arguments) {
  const MedianOptions options{arguments.size,
                              arguments.border == "reflect" ? Border::reflect : Border::replicate};
  // Filtering nothing checks the size, before any file is read.
  as_usage([&] { median_filter({}, HostPitchedView<std::uint8_t>{}, options, Cpu{}); });
  prepare_output(arguments.output, {}, detail::OutputFormat{".png"});
  png::Image image = png::read(arguments.image);
  const auto why = why_cpu(arguments.hardware, core_seconds(image, options.size));
  std::visit(
      [&](auto& planes, auto where) {
        for (auto& plane : planes) filter(plane, image, options, where);
      },
      image.planes, side_for(why, arguments.hardware));
  png::write(arguments.output, image);
  print_wrote(arguments.output, fmt::format("{0}, by a {1} x {1} median on {2}", image.describe(),
                                            options.size, place_of_work(why)));
}

}  // namespace tamis::cli
