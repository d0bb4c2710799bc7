#include "tamis/median.hpp"

#include <cmath>
#include <cstring>
#include <limits>

#include "tests/modules/sides.hpp"

namespace tamis::test {
namespace {

struct Layout {
  std::size_t first;
  std::size_t pitch;
};

int seen_at(int place, int size, Border border) {
  if (border == Border::replicate) return std::clamp(place, 0, size - 1);
  const int phase = (place + 32 * size) % (2 * size);
  return phase < size ? phase : 2 * size - 1 - phase;
}

/// Sorts as the pixel should. The tests use one NaN of each sign.
double rank_of(double pixel) {
  if (std::isnan(pixel)) return std::signbit(pixel) ? 3e300 : 2e300;
  if (pixel == 0 && std::signbit(pixel)) return -1e-300;
  return std::clamp(pixel, -1e300, 1e300);
}

class Median : public OnEachSide {
 protected:
  template <class T>
  T random_pixel(int values) {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(-1 - random.below(values));
    } else {
      constexpr float infinity = std::numeric_limits<float>::infinity();
      const float special[] = {0, infinity, std::nanf(""), 1e-45F};
      const float size =
          random.below(2) == 0 ? special[random.below(4)] : random.below(values) / 8.0F;
      return random.below(2) == 0 ? size : -size;
    }
  }

  Layout random_layout(int width) {
    if (random.below(2) == 0) return {0, (width + std::size_t{15}) / 16 * 16};
    return {static_cast<std::size_t>(random.below(17)),
            static_cast<std::size_t>(width + random.below(4))};
  }

  /// Against a sort of each window. What lies between the output's rows must stay as it was.
  template <class T>
  void check(int width, int height, int size) {
    const Border border = random.below(2) == 0 ? Border::replicate : Border::reflect;
    const Layout from = random_layout(width);
    const Layout to = random_layout(width);
    std::vector<T> pixels(from.first + (height - 1) * from.pitch + width);
    const int values = random.below(4) == 0 ? 2 : 65536;
    for (T& pixel : pixels) pixel = random_pixel<T>(values);
    std::vector<T> expected(to.first + (height + 1) * to.pitch, 42);

    auto image = array(pixels);
    auto out = array(expected);
    run([&](auto at) {
      median_filter(image.image(at, from.first, width, height, from.pitch),
                    out.image(at, to.first, width, height, to.pitch), {size, border}, at);
    });

    std::vector<std::pair<double, T>> window(std::size_t{1} * size * size);
    const auto middle = window.begin() + size * size / 2;
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        for (int i = 0; i < size * size; ++i) {
          const T pixel =
              pixels[from.first + seen_at(y + i / size - size / 2, height, border) * from.pitch +
                     seen_at(x + i % size - size / 2, width, border)];
          window[i] = {rank_of(pixel), pixel};
        }
        std::nth_element(window.begin(), middle, window.end(),
                         [](const auto& a, const auto& b) { return a.first < b.first; });
        expected[to.first + y * to.pitch + x] = middle->second;
      }
    }
    EXPECT_EQ(std::memcmp(out.read().data(), expected.data(), expected.size() * sizeof(T)), 0)
        << sizeof(T) << "-byte pixels, " << width << " x " << height << ", size " << size;
  }

  void check_each_type(int width, int height, int size) {
    check<std::uint8_t>(width, height, size);
    check<std::uint16_t>(width, height, size);
    check<float>(width, height, size);
  }
};
TAMIS_ON_EACH_SIDE(Median);

TEST_P(Median, SmallWindowsAreRightAtEveryEdgeOfATile) {
  for (const int size : {3, 5, 7, 9}) {
    for (const int width :
         {1, 2, 3, 7, 8, 9, 15, 16, 17, 33, 127, 129, 254, 255, 256, 257, 259, 530}) {
      check_each_type(width, 1 + random.below(11), size);
    }
    for (const int height : {1, 2, 31, 32, 33, 131})
      check_each_type(1 + random.below(40), height, size);
    check<std::uint8_t>(600, 100, size);
  }
}

TEST_P(Median, EachKernelJoinsItsTiles) {
  for (const int size : {3, 5, 7, 9}) check_each_type(260, 10, size);
  check_each_type(1030, 3, 3);
  for (int size = 11; size <= largest_median_size; size += 2) check_each_type(67, 11, size);
}

TEST_P(Median, EverySizeIsRightEvenWhereTheWindowOutgrowsTheImage) {
  for (int size = 1; size <= largest_median_size; size += 2) {
    check_each_type(1, 1, size);
    check_each_type(1 + random.below(20), 1 + random.below(9), size);
  }
  check_each_type(521, 3, 31);
  check_each_type(3, 70, 31);
  check_each_type(270, 35, 11);
  check_each_type(2, 600, 17);
  check_each_type(95, 95, 13);
}

TEST_P(Median, BordersAreOpenCvsAndSciPys) {
  const auto filtered = [&](Border border) {
    auto image = array(Bytes{9, 1, 2, 3});
    auto out = array(Bytes(4));
    run([&](auto at) {
      median_filter(image.image(at, 0, 4, 1, 4), out.image(at, 0, 4, 1, 4), {5, border}, at);
    });
    return out.read();
  };
  EXPECT_EQ(filtered(Border::replicate), (Bytes{9, 3, 3, 3}));
  EXPECT_EQ(filtered(Border::reflect), (Bytes{2, 3, 3, 2}));
}

TEST_P(Median, RefusesWrongOperandsButNotNeighbours) {
  auto pixels = array(Bytes{1, 1, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0});
  run([&](auto at) {
    const auto part = [&](int first, int width = 2) {
      return pixels.image(at, first, width, 2, 4);
    };
    for (const int size : {-1, 0, 2, 33}) {
      EXPECT_THROW(median_filter(part(0), part(2), {size}, at), ArgumentError);
    }
    for (const int first : {0, 1, 4, 5}) {
      EXPECT_THROW(median_filter(part(0), part(first), {}, at), ArgumentError);
    }
    EXPECT_THROW(median_filter(part(0), part(2, 1), {}, at), ArgumentError);
    median_filter(part(0, 0), part(0, 0), {}, at);
    median_filter(part(0), part(2), {}, at);
  });
  EXPECT_EQ(pixels.read(), (Bytes{1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0}));
}

}  // namespace
}  // namespace tamis::test
