#include "tamis/median.hpp"

#include <fmt/format.h>

#include "formats/png/png.hpp"
#include "src/cli/choices.hpp"
#include "src/cli/console.hpp"
#include "src/cli/output.hpp"
#include "src/runtime/host_memory.hpp"

namespace tamis::cli {
namespace {

template <class T, class Where>
void filter(const T* from, T* to, const png::Image& image, MedianOptions options, Where where) {
  const std::size_t pitch = image.width * sizeof(T);
  median_filter(ImageOn<const T, Where>(from, image.width, image.height, pitch),
                ImageOn<T, Where>(to, image.width, image.height, pitch), options, where);
}

template <class T>
void filter_plane(png::Plane<T>& plane, const png::Image& image, MedianOptions options, bool on_gpu,
                  Cpu cpu) {
  if (on_gpu) {
    const Gpu gpu;
    DeviceBuffer<T> out(plane.size(), gpu);
    filter(to_device(plane, gpu).data(), out.data(), image, options, gpu);
    copy(out, plane, gpu.stream);
    gpu.stream.synchronize();
  } else {
    auto out = detail::host_array<T>(plane.size());
    filter(plane.data(), out.data(), image, options, cpu);
    plane = std::move(out);
  }
}

}  // namespace

void median(const MedianArguments& arguments) {
  const MedianOptions options{arguments.size,
                              arguments.border == "reflect" ? Border::reflect : Border::replicate};
  // Filtering nothing checks the size, before any file is read.
  as_usage([&] { median_filter({}, HostPitchedView<std::uint8_t>{}, options, Cpu{}); });
  const auto why = why_cpu(arguments.hardware);
  prepare_output(arguments.output, {}, detail::OutputFormat{".png"});
  png::Image image = png::read(arguments.image);
  std::visit(
      [&](auto& planes) {
        for (auto& plane : planes) {
          filter_plane(plane, image, options, !why, Cpu{arguments.hardware.threads});
        }
      },
      image.planes);
  png::write(arguments.output, image);
  print_wrote(arguments.output, fmt::format("{0}, by a {1} x {1} median on {2}", image.describe(),
                                            options.size, place_of_work(why)));
}

}  // namespace tamis::cli
