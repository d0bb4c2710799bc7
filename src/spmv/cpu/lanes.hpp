// A row of values that is worked on at once, held in vector registers of `Bytes` bytes.
//
// Each lane is rounded as a scalar would be, so the width of the registers never shows in a result.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "kernels/backend/cpu/vector.hpp"
#include "kernels/backend/scalar.hpp"

namespace tamis::detail::cpu {

/// Complex values, or a single real one, a lane at a time.
template <class V, int Count, int Bytes>
struct Lanes {
  V lane[Count];

  template <class Function>
  [[gnu::always_inline]] static Lanes generate(Function value_of) {
    Lanes result;
#pragma GCC unroll 32
    for (int i = 0; i < Count; ++i) result.lane[i] = value_of(i);
    return result;
  }
  [[gnu::always_inline]] static Lanes load(const V* values) {
    return generate([&](int i) { return values[i]; });
  }

  [[gnu::always_inline]] V operator[](int i) const { return lane[i]; }

  /// Adds a * b in the lanes whose bit is set.
  [[gnu::always_inline]] void add_product(const Lanes& a, const Lanes& b, std::uint32_t bits) {
#pragma GCC unroll 32  // or a and b are first copied to the stack
    for (int i = 0; i < Count; ++i) {
      if ((bits >> i & 1) != 0) lane[i] += a[i] * b[i];
    }
  }
  /// Adds a * b in the lanes whose length is over `step`.
  [[gnu::always_inline]] void add_product(const Lanes& a, const Lanes& b,
                                          const std::uint8_t* lengths, int step) {
    for (int i = 0; i < Count; ++i) {
      if (step < lengths[i]) lane[i] += a[i] * b[i];
    }
  }
  [[gnu::always_inline]] void add_scaled_to(V* y, V alpha) const {
    for (int i = 0; i < Count; ++i) y[i] += alpha * lane[i];
  }
  [[gnu::always_inline]] void add_product(V a, const Lanes& b) {
    for (int i = 0; i < Count; ++i) lane[i] += a * b[i];
  }
  [[gnu::always_inline]] void store(V* values) const {
    for (int i = 0; i < Count; ++i) values[i] = lane[i];
  }
};

/// Real values, a register at a time.
template <class V, int Count, int Bytes>
  requires(std::is_floating_point_v<V> && Count > 1)
struct Lanes<V, Count, Bytes> {
  static constexpr int width = Bytes / sizeof(V) < Count ? Bytes / sizeof(V) : Count;
  static constexpr int registers = Count / width;
  using Register = Vector<V, width>;
  using Integer = std::conditional_t<sizeof(V) == 4, std::int32_t, std::int64_t>;
  using Integers = Vector<Integer, width>;

  Register part[registers];

  template <class Function>
  [[gnu::always_inline]] static Lanes generate(Function value_of) {
    Lanes result;
#pragma GCC unroll 16
    for (int r = 0; r < registers; ++r) result.part[r] = build<Register>(value_of, r * width);
    return result;
  }
  template <class Stored>
  [[gnu::always_inline]] static Lanes load(const Stored* values) {
    if constexpr (std::is_same_v<Stored, V>) {
      Lanes result;
#pragma GCC unroll 16
      for (int r = 0; r < registers; ++r) {
        Register one;
        __builtin_memcpy(&one, values + r * width, sizeof one);
        result.part[r] = one;
      }
      return result;
    } else {
      return generate([&](int i) { return static_cast<V>(values[i]); });
    }
  }

  [[gnu::always_inline]] V operator[](int i) const { return part[i / width][i % width]; }

  [[gnu::always_inline]] void add_product(const Lanes& a, const Lanes& b, std::uint32_t bits) {
    const Integers all_bits = Integers{} + static_cast<Integer>(bits);
#pragma GCC unroll 16
    for (int r = 0; r < registers; ++r) {
      const auto own_bit = build<Integers>([](int i) { return Integer{1} << i; }, r * width);
      part[r] += (all_bits & own_bit) != 0 ? a.part[r] * b.part[r] : Register{};
    }
  }
  [[gnu::always_inline]] void add_product(const Lanes& a, const Lanes& b,
                                          const std::uint8_t* lengths, int step) {
#pragma GCC unroll 16
    for (int r = 0; r < registers; ++r) {
      const auto length = build<Integers>([&](int i) { return Integer{lengths[i]}; }, r * width);
      part[r] += length > step ? a.part[r] * b.part[r] : Register{};
    }
  }
  [[gnu::always_inline]] void add_scaled_to(V* y, V alpha) const {
    const Lanes before = load(y);
#pragma GCC unroll 16
    for (int r = 0; r < registers; ++r) {
      const Register after = before.part[r] + alpha * part[r];
      __builtin_memcpy(y + r * width, &after, sizeof after);
    }
  }
  [[gnu::always_inline]] void add_product(V a, const Lanes& b) {
#pragma GCC unroll 16
    for (int r = 0; r < registers; ++r) part[r] += a * b.part[r];
  }
  [[gnu::always_inline]] void store(V* values) const {
#pragma GCC unroll 16
    for (int r = 0; r < registers; ++r) {
      const Register one = part[r];
      __builtin_memcpy(values + r * width, &one, sizeof one);
    }
  }

 private:
  template <class Result, class Function>
  [[gnu::always_inline]] static Result build(Function value_of, int first) {
    return [&]<int... I>(std::integer_sequence<int, I...>) {
      return Result{value_of(first + I)...};
    }(std::make_integer_sequence<int, width>{});
  }
};

/// Complex values with their parts interleaved in registers, for products with one value. Rounded
/// as Complex is.
template <class Real, int Count, int Bytes>
struct InterleavedLanes {
  using Parts = Lanes<Real, 2 * Count, Bytes>;
  Parts parts;

  [[gnu::always_inline]] static InterleavedLanes load(const Complex<Real>* values) {
    return {Parts::load(reinterpret_cast<const Real*>(values))};
  }
  [[gnu::always_inline]] void store(Complex<Real>* values) const {
    parts.store(reinterpret_cast<Real*>(values));
  }
  [[gnu::always_inline]] void add_product(Complex<Real> a, const InterleavedLanes& b) {
    const Parts signed_im = Parts::generate([&](int i) { return i % 2 == 0 ? -a.im : a.im; });
    const Parts swapped = Parts::generate([&](int i) { return b.parts[i ^ 1]; });
#pragma GCC unroll 16
    for (int r = 0; r < Parts::registers; ++r) {
      parts.part[r] += a.re * b.parts.part[r] + signed_im.part[r] * swapped.part[r];
    }
  }
};

}  // namespace tamis::detail::cpu
