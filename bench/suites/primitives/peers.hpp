// The same operations by NVIDIA's libraries, each at its best: nothing is allocated while timed.
#pragma once

#include "bench/suites/comparison.hpp"

namespace tamis::bench {

enum class Primitive { gather, scatter, reduce, segmented_reduce };

template <class Where>
struct Arrays {
  /// The input is `size` values, and then the indices.
  Arrays(std::size_t size, SpanOn<const std::uint8_t, Where> input,
         SpanOn<std::uint8_t, Where> output)
      : values(view_as<const double>(input).subspan(0, size)),
        indices(view_as<const int>(
            input.subspan(values.size_bytes(), input.size() - values.size_bytes()))),
        out(view_as<double>(output)) {}

  SpanOn<const double, Where> values;
  /// A permutation, or the offsets of segments that are never empty.
  SpanOn<const int, Where> indices;
  SpanOn<double, Where> out;
};

/// `gather`, `scatter`, or `reduce_by_key` with a key for each value made beforehand.
Work thrust_call(Primitive primitive, Arrays<Gpu> arrays, Gpu gpu);

/// Either sum. `thrust::reduce` is CUB's, followed by a copy to the host and a wait.
Work cub_call(Primitive primitive, Arrays<Gpu> arrays, Gpu gpu);

}  // namespace tamis::bench
