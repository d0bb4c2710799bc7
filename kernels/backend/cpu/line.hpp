// A cache line of each vector, which is what a pass works on at once on a CPU.
#pragma once

#include <concepts>
#include <cstring>

#include "kernels/backend/cpu/prefetch.hpp"
#include "kernels/backend/cpu/vector.hpp"
#include "kernels/backend/pass.hpp"

namespace tamis::detail::passes {

template <class V>
inline constexpr int line_values = cache_line / sizeof(V);

/// Real values whose arithmetic is spelt out in vector registers, to the same bits as a Pack's. A
/// compiler finds those by itself only in a pass with no branches, and most have some.
template <class V>
struct LinePack : Pack<V, line_values<V>> {
  static constexpr int width = packet_values<V>;
  static constexpr int registers = line_values<V> / width;
  using Register = cpu::Vector<V, width>;
  using Doubles = cpu::Vector<double, width>;

  static LinePack of_registers(auto register_at) {
    LinePack result;
    for (int r = 0; r < registers; ++r) write(register_at(r), result.values + r * width);
    return result;
  }
  static LinePack generate(auto value_of) {
    return of_registers([&](int r) {
      Register one{};
      for (int i = 0; i < width; ++i) one[i] = value_of(r * width + i);
      return one;
    });
  }

  static Register read(const V* from) {
    Register one;
    std::memcpy(&one, from, sizeof one);
    return one;
  }
  static void write(Register one, V* to) { std::memcpy(to, &one, sizeof one); }
  Register part(int r) const { return read(this->values + r * width); }

  friend LinePack operator+(const LinePack& a, const LinePack& b) {
    return of_registers([&](int r) { return a.part(r) + b.part(r); });
  }
  friend LinePack operator-(const LinePack& a, const LinePack& b) {
    return of_registers([&](int r) { return a.part(r) - b.part(r); });
  }
  friend LinePack operator*(const LinePack& a, const LinePack& b) {
    return of_registers([&](int r) { return a.part(r) * b.part(r); });
  }
  friend LinePack operator*(std::same_as<V> auto a, const LinePack& b) {
    return of_registers([&](int r) { return a * b.part(r); });
  }

  friend double dot(const LinePack& a, const LinePack& b) {
    Doubles terms[registers];
    for (int r = 0; r < registers; ++r) {
      terms[r] =
          __builtin_convertvector(a.part(r), Doubles) * __builtin_convertvector(b.part(r), Doubles);
    }
    static_assert(registers == 4);
    const Doubles sums = (terms[0] + terms[2]) + (terms[1] + terms[3]);
    return sum_of<width>([&](int i) { return sums[i]; });
  }
  friend double squared_norm(const LinePack& a) { return dot(a, a); }
};

template <class V>
struct Line : Consecutive<V, line_values<V>> {
  auto load(const V* vector) const {
    cpu::prefetch_ahead(vector + this->first);
    return Consecutive<V, line_values<V>>::load(vector);
  }
};

template <std::floating_point V>
struct Line<V> : Consecutive<V, line_values<V>> {
  using Values = LinePack<V>;

  Values load(const V* vector) const {
    vector += this->first;
    cpu::prefetch_ahead(vector);
    return Values::of_registers([&](int r) { return Values::read(vector + r * Values::width); });
  }
  void store(V* vector, const Pack<V, line_values<V>>& pack) const {
    for (int i = 0; i < line_values<V>; i += Values::width)
      Values::write(Values::read(pack.values + i), vector + this->first + i);
  }
};

}  // namespace tamis::detail::passes
