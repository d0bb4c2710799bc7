// Medians of small windows on the CPU, by the GPU's selection networks on vectors.
//
// A host compiler keeps the networks' nested arrays in memory and copies them about. So a network
// is traced at compile time, and only its list of comparisons is compiled.
#pragma once

#include <array>
#include <cstring>
#include <utility>

#include "kernels/backend/cpu/vector.hpp"
#include "src/modules/median/tile.hpp"
#include "src/runtime/widest_vectors.hpp"

namespace tamis::detail::median {

/// A network for K x K windows. Its values are numbered: first the keys of its lines, and then the
/// result of each step.
template <int K>
struct Trace {
  static constexpr int lines = K + network::windows - 1;
  static constexpr int inputs = lines * K;

  struct Step {
    bool is_max;
    int left;
    int right;
  };

  struct Value {
    Trace* trace;
    int number;

    friend constexpr Value min(Value a, Value b) {
      return a.trace->add({false, a.number, b.number});
    }
    friend constexpr Value max(Value a, Value b) {
      return a.trace->add({true, a.number, b.number});
    }
  };

  constexpr Trace() {
    network::Run<Value, K> sorted[lines]{};
    for (int line = 0; line < lines; ++line) {
      network::Run<Value, 1> keys[K]{};
      for (int i = 0; i < K; ++i) keys[i] = {{{this, line * K + i}}};
      sorted[line] = network::merge_all<K>(keys);
    }
    Value found[network::windows]{};
    network::find_medians(sorted, found);
    for (int i = 0; i < network::windows; ++i) medians[i] = found[i].number;
  }

  constexpr Value add(Step step) {
    steps[values - inputs] = step;
    return {this, values++};
  }

  std::array<Step, std::size_t{8} * K * K * K> steps{};
  int values = inputs;
  std::array<int, network::windows> medians{};
};

template <int K>
inline constexpr Trace<K> trace_of;

// As constants, so that no optimiser is needed to see that the values can stay in registers.
template <int K, int Step>
inline constexpr int left_of = trace_of<K>.steps[Step].left;
template <int K, int Step>
inline constexpr int right_of = trace_of<K>.steps[Step].right;
template <int K, int Step>
inline constexpr int if_less =
    trace_of<K>.steps[Step].is_max ? right_of<K, Step> : left_of<K, Step>;
template <int K, int Step>
inline constexpr int otherwise =
    trace_of<K>.steps[Step].is_max ? left_of<K, Step> : right_of<K, Step>;
template <int K, int Window>
inline constexpr int median_of = trace_of<K>.medians[Window];

template <int... Numbers>
using Each = std::integer_sequence<int, Numbers...>;

/// A vector's lanes lie across a row, so here the windows that share lines lie one above another.
template <int K, class Vector, class Key, int... Inputs, int... Steps, int... Windows>
void filter_vectors(const Tile<Key>& tile, int x, int y, Each<Inputs...> /*inputs*/,
                    Each<Steps...> /*steps*/, Each<Windows...> /*windows*/) {
  const auto load = [keys = tile.keys.row(y) + x, pitch = tile.keys.pitch()](int input) {
    Vector loaded;
    std::memcpy(&loaded, keys + input / K * pitch + input % K, sizeof loaded);
    return loaded;
  };
  const auto store = [&](int window, Vector medians) {
    std::memcpy(tile.medians.row(y + window) + x, &medians, sizeof medians);
  };
  Vector values[trace_of<K>.values];
  // Lists, because folds would nest too deeply for clang.
  [[maybe_unused]] const int in_order[] = {
      (values[Inputs] = load(Inputs), 0)...,
      (values[Trace<K>::inputs + Steps] = values[left_of<K, Steps>] < values[right_of<K, Steps>]
                                              ? values[if_less<K, Steps>]
                                              : values[otherwise<K, Steps>],
       0)...};
  (store(Windows, values[median_of<K, Windows>]), ...);
}

template <int K, int Bytes, class Key>
void filter_by_network(const Tile<Key>& tile) {
  constexpr int inputs = Trace<K>::inputs;
  for (int y = 0; y < tile.height; y += network::windows) {
    for (int x = 0; x < tile.width; x += Bytes / sizeof(Key)) {
      filter_vectors<K, cpu::Vector<Key, Bytes / sizeof(Key)>>(
          tile, x, y, std::make_integer_sequence<int, inputs>{},
          std::make_integer_sequence<int, trace_of<K>.values - inputs>{},
          std::make_integer_sequence<int, network::windows>{});
    }
  }
}

}  // namespace tamis::detail::median
