// The histogram, median, byte and LZSS modules.
#include <nanobind/stl/vector.h>

#include "bindings/python/core/parts.hpp"
#include "src/runtime/arguments.hpp"
#include "tamis/bytes.hpp"
#include "tamis/histogram.hpp"
#include "tamis/lzss.hpp"
#include "tamis/median.hpp"

namespace tamis::python {
namespace {

using Byte = std::uint8_t;

/// Counts are signed in Python, where PyTorch can do little with any other kind.
template <class Count, class Where, class Array>
SpanOn<Count, Where> counts_of(const Array& array) {
  using Signed = std::conditional_t<std::is_const_v<Count>, const std::int64_t, std::int64_t>;
  return {reinterpret_cast<Count*>(span_of<Signed, Where>(array).data()), array.size()};
}

template <class T, class Where, class Array>
ImageOn<T, Where> image_of(const Array& array) {
  if (array.ndim() != 2) throw ArgumentError("an image must have two dimensions");
  return {span_of<T, Where>(array).data(), array.shape(1), array.shape(0),
          array.shape(1) * sizeof(T)};
}

void bind_histogram(nb::module_& module) {
  module.def("byte_histogram", [](const Input& samples, const Output& counts, Place place) {
    place.visit([&]<class Where>(Where where) {
      histogram(span_of<const Byte, Where>(samples), counts_of<std::uint64_t, Where>(counts),
                where);
    });
  });
  module.def("histogram", [](const Input& samples, double lower, double upper, const Output& counts,
                             Place place) {
    place.visit([&]<class Where>(Where where) {
      with_element_type<std::uint16_t, std::int16_t, std::uint32_t, std::int32_t, float>(
          samples, [&]<class T>(T) {
            histogram(span_of<const T, Where>(samples), {lower, upper},
                      counts_of<std::uint64_t, Where>(counts), where);
          });
    });
  });
  module.def("quantiles", [](const Input& counts, const std::vector<double>& shares,
                             const Output& bins, Place place) {
    place.visit([&]<class Where>(Where where) {
      quantiles(counts_of<const std::uint64_t, Where>(counts), shares,
                span_of<std::int64_t, Where>(bins), where);
    });
  });
}

void bind_median(nb::module_& module) {
  nb::enum_<Border>(module, "Border")
      .value("replicate", Border::replicate)
      .value("reflect", Border::reflect);
  module.def("median_filter",
             [](const Input& image, const Output& out, int size, Border border, Place place) {
               place.visit([&]<class Where>(Where where) {
                 with_element_type<Byte, std::uint16_t, float>(image, [&]<class T>(T) {
                   median_filter<T>(image_of<const T, Where>(image), image_of<T, Where>(out),
                                    {size, border}, where);
                 });
               });
             });
}

void bind_bytes(nb::module_& module) {
  nb::enum_<UnaryByteOp>(module, "UnaryByteOp")
      .value("bit_not", UnaryByteOp::bit_not)
      .value("popcount", UnaryByteOp::popcount);
  using enum BinaryByteOp;
  nb::enum_<BinaryByteOp>(module, "BinaryByteOp")
      .value("bit_and", bit_and)
      .value("bit_or", bit_or)
      .value("bit_xor", bit_xor)
      .value("bit_and_not", bit_and_not)
      .value("saturating_add", saturating_add)
      .value("saturating_subtract", saturating_subtract)
      .value("min", min)
      .value("max", max)
      .value("absolute_difference", absolute_difference)
      .value("average", average)
      .value("equal", equal)
      .value("not_equal", not_equal)
      .value("less", less)
      .value("less_equal", less_equal)
      .value("greater", greater)
      .value("greater_equal", greater_equal);
  module.def("transform_one", [](UnaryByteOp op, const Input& a, const Output& out, Place place) {
    place.visit([&]<class Where>(Where where) {
      transform_bytes(op, span_of<const Byte, Where>(a), span_of<Byte, Where>(out), where);
    });
  });
  module.def("transform_two",
             [](BinaryByteOp op, const Input& a, const Input& b, const Output& out, Place place) {
               place.visit([&]<class Where>(Where where) {
                 transform_bytes(op, span_of<const Byte, Where>(a), span_of<const Byte, Where>(b),
                                 span_of<Byte, Where>(out), where);
               });
             });
  module.def("select_bytes",
             [](const Input& mask, const Input& a, const Input& b, const Output& out, Place place) {
               place.visit([&]<class Where>(Where where) {
                 select_bytes(span_of<const Byte, Where>(mask), span_of<const Byte, Where>(a),
                              span_of<const Byte, Where>(b), span_of<Byte, Where>(out), where);
               });
             });
  module.def("count_bits", [](const Input& bytes, const Output& total, Place place) {
    place.visit([&]<class Where>(Where where) {
      count_bits(span_of<const Byte, Where>(bytes), counts_of<std::uint64_t, Where>(total), where);
    });
  });
}

nb::bytes bytes_from(const Input& input, auto convert) {
  const auto result =
      Place{}.run([&](dynamic::Side) { return convert(span_of<const Byte, Cpu>(input)); });
  return nb::bytes(result.data(), result.size());
}

void bind_lzss(nb::module_& module) {
  module.def("lzss_encode", [](const Input& data, Byte fill) {
    return bytes_from(data, [&](auto bytes) { return lzss_encode(bytes, {}, fill); });
  });
  module.def("lzss_decode", [](const Input& stream, Byte fill) {
    return bytes_from(stream, [&](auto bytes) { return lzss_decode(bytes, fill); });
  });
  module.def("lzss_compress", [](const Input& data, std::size_t block_bytes) {
    return bytes_from(data, [&](auto bytes) { return lzss_compress(bytes, {block_bytes}); });
  });
  module.def("lzss_decompress", [](const Input& container) {
    return bytes_from(container, [](auto bytes) { return lzss_decompress(bytes); });
  });
  module.def("lzss_size", [](const Input& container) {
    return lzss_index(span_of<const Byte, Cpu>(container)).output_bytes;
  });
  module.def("lzss_decompress_into", [](const Input& container, const Output& out, Place place) {
    place.visit([&]<class Where>(Where where) {
      const auto bytes = lzss_decompress(span_of<const Byte, Cpu>(container), where);
      const auto to = span_of<Byte, Where>(out);
      detail::require_length("out", to.size(), bytes.size());
      dynamic::copy_to(where, bytes.data(), is_on_gpu(out), to.size(), to.data());
    });
  });
}

}  // namespace

void bind_modules(nb::module_& module) {
  bind_histogram(module);
  bind_median(module);
  bind_bytes(module);
  bind_lzss(module);
}

}  // namespace tamis::python
