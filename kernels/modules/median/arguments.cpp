#include <fmt/format.h>

#include <functional>

#include "kernels/modules/median/median.hpp"

namespace tamis::detail {
namespace {

/// Row by row, because two parts of one image may lie side by side.
template <class T>
bool share_a_pixel(Rows<const T> a, Rows<T> b) {
  const std::less_equal<const T*> not_after;
  const std::size_t last = a.height - 1;
  if (not_after(a.row(last) + a.width, b.data) || not_after(b.row(last) + b.width, a.data)) {
    return false;
  }
  for (std::size_t i = 0, j = 0; i <= last && j <= last;) {
    if (not_after(a.row(i) + a.width, b.row(j))) {
      ++i;
    } else if (not_after(b.row(j) + b.width, a.row(i))) {
      ++j;
    } else {
      return true;
    }
  }
  return false;
}

}  // namespace

template <Pixel T>
void require_median_operands(Rows<const T> image, Rows<T> out, MedianOptions options) {
  if (options.size < 1 || options.size > largest_median_size || options.size % 2 == 0) {
    throw ArgumentError(fmt::format("a median filter's size is odd, from 1 to {}, not {}",
                                    largest_median_size, options.size));
  }
  if (image.width != out.width || image.height != out.height) {
    throw ArgumentError(fmt::format("the image is {} x {}, but the output is {} x {}", image.width,
                                    image.height, out.width, out.height));
  }
  if (image.width > longest_median_side || image.height > longest_median_side) {
    throw ArgumentError(fmt::format("the image is {} x {}, but a side may be at most {}",
                                    image.width, image.height, longest_median_side));
  }
  if (!image.empty() && share_a_pixel(image, out)) {
    throw ArgumentError("the output overlaps the image: a median filter can't work in place");
  }
}

template void require_median_operands(Rows<const std::uint8_t>, Rows<std::uint8_t>, MedianOptions);
template void require_median_operands(Rows<const std::uint16_t>, Rows<std::uint16_t>,
                                      MedianOptions);
template void require_median_operands(Rows<const float>, Rows<float>, MedianOptions);

}  // namespace tamis::detail
