// A thread's strip of a row, as the values that its selection network works on.
//
// Hopper compares two 16-bit halves of a register in one instruction, and four bytes in six. So an
// integer strip is 8 pixels, and a value holds pixels i and i + 4, with bytes widened: one network
// then gives the medians of both halves of the strip. A strip of floats is 4 pixels, one a value.
#pragma once

#include <cuda_runtime.h>

#include "kernels/modules/median/network.hpp"
#include "kernels/modules/median/pixels.hpp"

namespace tamis::detail {

template <Pixel T>
struct Strip {
  static constexpr bool paired = std::is_integral_v<T>;
  static constexpr int pixels = (paired ? 2 : 1) * network::windows;
  static constexpr int word_pixels = sizeof(unsigned) / sizeof(T);
  static constexpr int words = pixels / word_pixels;

  struct alignas(words * sizeof(unsigned)) Words {
    unsigned at[words];
  };

  struct Value {
    unsigned keys;

    friend __device__ Value min(Value a, Value b) {
      return {paired ? __vminu2(a.keys, b.keys) : ::min(a.keys, b.keys)};
    }
    friend __device__ Value max(Value a, Value b) {
      return {paired ? __vmaxu2(a.keys, b.keys) : ::max(a.keys, b.keys)};
    }
  };

  /// A strip in shared memory, with the words that hold `Radius` pixels on either side.
  template <int Radius>
  class Reader {
   public:
    Reader() = default;
    __device__ explicit Reader(const PixelBits<T>* strip) {
      const Words own = *reinterpret_cast<const Words*>(strip);
#pragma unroll
      for (int i = -side; i < words + side; ++i) {
        at_[side + i] =
            i >= 0 && i < words ? own.at[i] : reinterpret_cast<const unsigned*>(strip)[i];
      }
    }

    /// `pixel` is a constant, from -Radius to 3 + Radius.
    __device__ Value value(int pixel) const {
      const int word = (side * word_pixels + pixel) / word_pixels;
      const int part = (side * word_pixels + pixel) % word_pixels;
      if constexpr (sizeof(T) == 1) {
        return {__byte_perm(at_[word], at_[word + 1], 0x4400 + 0x1111 * part)};
      } else if constexpr (sizeof(T) == 2) {
        return {__byte_perm(at_[word], at_[word + 2], 0x5410 + 0x2222 * part)};
      } else {
        return {key_of<T>(at_[word])};
      }
    }

   private:
    static constexpr int side = ceil_div(Radius, word_pixels);
    unsigned at_[side + words + side];
  };

  static __device__ Words pack(const Value (&values)[network::windows]) {
    const auto [a, b, c, d] = values;
    if constexpr (sizeof(T) == 1) {
      const unsigned ab = __byte_perm(a.keys, b.keys, 0x6240);
      const unsigned cd = __byte_perm(c.keys, d.keys, 0x6240);
      return {{__byte_perm(ab, cd, 0x5410), __byte_perm(ab, cd, 0x7632)}};
    } else if constexpr (sizeof(T) == 2) {
      return {{__byte_perm(a.keys, b.keys, 0x5410), __byte_perm(c.keys, d.keys, 0x5410),
               __byte_perm(a.keys, b.keys, 0x7632), __byte_perm(c.keys, d.keys, 0x7632)}};
    } else {
      return {{bits_of<T>(a.keys), bits_of<T>(b.keys), bits_of<T>(c.keys), bits_of<T>(d.keys)}};
    }
  }
};

}  // namespace tamis::detail
