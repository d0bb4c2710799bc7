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

/// A single real value.
template <class V, int Count, int Bytes>
struct Lanes {
  static_assert(Count == 1);
  V lane;

  [[gnu::always_inline]] static Lanes load(const V* values) { return {*values}; }
  [[gnu::always_inline]] void add_product(V a, const Lanes& b) { lane += a * b.lane; }
  [[gnu::always_inline]] void store(V* values) const { *values = lane; }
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
#pragma GCC unroll 32
    for (int r = 0; r < registers; ++r) result.part[r] = build<Register>(value_of, r * width);
    return result;
  }
  template <class Stored>
  [[gnu::always_inline]] static Lanes load(const Stored* values) {
    if constexpr (std::is_same_v<Stored, V>) {
      Lanes result;
#pragma GCC unroll 32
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

  [[gnu::always_inline]] Lanes times(const Lanes& other) const {
    Lanes result;
#pragma GCC unroll 32
    for (int r = 0; r < registers; ++r) result.part[r] = part[r] * other.part[r];
    return result;
  }

  /// Adds the terms whose bit is set. Each bit serves `Spread` lanes.
  template <int Spread = 1>
  [[gnu::always_inline]] void add(const Lanes& terms, std::uint32_t bits) {
    const Integers all_bits = Integers{} + static_cast<Integer>(bits);
#pragma GCC unroll 32
    for (int r = 0; r < registers; ++r) {
      const auto own = build<Integers>([](int i) { return Integer{1} << i / Spread; }, r * width);
      part[r] += (all_bits & own) != 0 ? terms.part[r] : Register{};
    }
  }
  /// Adds the terms whose length is over `step`.
  template <int Spread = 1>
  [[gnu::always_inline]] void add(const Lanes& terms, const std::uint8_t* lengths, int step) {
#pragma GCC unroll 32
    for (int r = 0; r < registers; ++r) {
      const auto own =
          build<Integers>([&](int i) { return Integer{lengths[i / Spread]}; }, r * width);
      part[r] += own > step ? terms.part[r] : Register{};
    }
  }
  /// Adds a * b in the lanes that `chosen` names, as for `add`.
  [[gnu::always_inline]] void add_product(const Lanes& a, const Lanes& b, auto... chosen) {
    add(a.times(b), chosen...);
  }
  [[gnu::always_inline]] void add_scaled_to(V* y, V alpha) const {
    const Lanes before = load(y);
#pragma GCC unroll 32
    for (int r = 0; r < registers; ++r) {
      const Register after = before.part[r] + alpha * part[r];
      __builtin_memcpy(y + r * width, &after, sizeof after);
    }
  }
  [[gnu::always_inline]] void add_product(V a, const Lanes& b) {
#pragma GCC unroll 32
    for (int r = 0; r < registers; ++r) part[r] += a * b.part[r];
  }
  [[gnu::always_inline]] void store(V* values) const {
#pragma GCC unroll 32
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

/// Complex values, with their parts interleaved in registers. Rounded as Complex is.
template <class Real, int Count, int Bytes>
struct Lanes<Complex<Real>, Count, Bytes> {
  using V = Complex<Real>;
  using Parts = Lanes<Real, 2 * Count, Bytes>;
  Parts parts;

  template <class Function>
  [[gnu::always_inline]] static Lanes generate(Function value_of) {
    return {Parts::generate(
        [&](int i) { return i % 2 == 0 ? value_of(i / 2).re : value_of(i / 2).im; })};
  }
  [[gnu::always_inline]] static Lanes load(const V* values) {
    return {Parts::load(reinterpret_cast<const Real*>(values))};
  }
  [[gnu::always_inline]] void store(V* values) const {
    parts.store(reinterpret_cast<Real*>(values));
  }
  [[gnu::always_inline]] V operator[](int i) const { return {parts[2 * i], parts[2 * i + 1]}; }

  [[gnu::always_inline]] void add_product(const Lanes& a, const Lanes& b, auto... chosen) {
    parts.template add<2>(a.times(b), chosen...);
  }
  [[gnu::always_inline]] void add_product(V a, const Lanes& b) {
    const Parts terms = generate([&](int) { return a; }).times(b);
#pragma GCC unroll 32
    for (int r = 0; r < Parts::registers; ++r) parts.part[r] += terms.part[r];
  }
  [[gnu::always_inline]] void add_scaled_to(V* y, V alpha) const {
    Lanes sums = load(y);
    sums.add_product(alpha, *this);
    sums.store(y);
  }

 private:
  [[gnu::always_inline]] Parts times(const Lanes& b) const {
    const Parts re = Parts::generate([&](int i) { return parts[i & ~1]; });
    const Parts im = Parts::generate([&](int i) { return parts[i | 1]; });
    const Parts signs = Parts::generate([](int i) { return Real(i % 2 == 0 ? -1 : 1); });
    const Parts swapped = Parts::generate([&](int i) { return b.parts[i ^ 1]; });
    Parts result;
#pragma GCC unroll 32
    for (int r = 0; r < Parts::registers; ++r)
      result.part[r] = re.part[r] * b.parts.part[r] + signs.part[r] * im.part[r] * swapped.part[r];
    return result;
  }
};

}  // namespace tamis::detail::cpu
