// Gather, scatter and sums, on either side.
//
// On a GPU each call enqueues its work on a stream, never synchronises, and can be captured in a
// graph. The same input, build and device give the same bits, however the arrays are aligned. Each
// throws ArgumentError if lengths disagree or the output overlaps an input. T is deduced from the
// output.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <variant>
#include <vector>

#include "tamis/buffer.hpp"
#include "tamis/hidden.hpp"
#include "tamis/types.hpp"
#include "tamis/where.hpp"

namespace tamis {
namespace detail {
struct ReduceScratch;
}

/// Converts from a device span or buffer of either index type.
using DeviceIndices = std::variant<DeviceSpan<const std::int32_t>, DeviceSpan<const std::int64_t>>;

/// out[k] = source[indices[k]], or 0 where that index is out of range. Doesn't allocate.
template <Scalar T>
void gather(DeviceSpan<const std::type_identity_t<T>> source, DeviceIndices indices,
            DeviceSpan<T> out, Stream stream);

template <Scalar T, std::same_as<Gpu> Where>
void gather(DeviceSpan<const std::type_identity_t<T>> source, DeviceIndices indices,
            DeviceSpan<T> out, Where gpu) {
  gather(source, indices, out, gpu.stream);
}

/// out[indices[k]] = values[k]. An index out of range is skipped, and of repeated ones the last
/// wins. Allocates 4 bytes for each element of `out`, and frees them, in the stream's order.
template <Scalar T>
void scatter(DeviceSpan<const std::type_identity_t<T>> values, DeviceIndices indices,
             DeviceSpan<T> out, Gpu gpu);

/// The same in one pass, for indices that don't repeat. Where one does, its element comes from any
/// of its values, and may differ between calls. Doesn't allocate.
template <Scalar T>
void scatter_unique(DeviceSpan<const std::type_identity_t<T>> values, DeviceIndices indices,
                    DeviceSpan<T> out, Stream stream);

/// The stream and the scratch memory for sums of any type and size. Threads may share it; graphs
/// that share it must not run at once. Move-only.
class ReduceWorkspace {
 public:
  /// Allocates about a kilobyte for each multiprocessor; doesn't synchronise. Throws
  /// OutOfMemoryError or NoDeviceError.
  explicit ReduceWorkspace(Gpu gpu);

  std::size_t bytes() const;

 private:
  friend detail::ReduceScratch;
  detail::Hidden<detail::ReduceScratch> scratch_;
};

/// Sets the one element of `sum` to the sum of `values`, or 0 if there are none. Doesn't allocate.
template <Scalar T>
void reduce(DeviceSpan<const std::type_identity_t<T>> values, DeviceSpan<T> sum,
            const ReduceWorkspace& workspace);

/// sums[s] = the sum of `values[offsets[s]]` up to `values[offsets[s + 1]]`, or 0 if there are
/// none. Offsets outside `values` are clamped to it. If they fall, the sums are unspecified, but
/// nothing else is touched. Doesn't allocate.
template <Scalar T>
void segmented_reduce(DeviceSpan<const std::type_identity_t<T>> values, DeviceIndices offsets,
                      DeviceSpan<T> sums, const ReduceWorkspace& workspace);

// The same on the CPU, where sums are taken in double precision, with the same bits at any thread
// count. None allocates. `scatter` runs on one thread.

using HostIndices = std::variant<std::span<const std::int32_t>, std::span<const std::int64_t>>;

template <Scalar T>
void gather(std::span<const std::type_identity_t<T>> source, HostIndices indices, std::span<T> out,
            Cpu cpu);
template <Scalar T>
void scatter(std::span<const std::type_identity_t<T>> values, HostIndices indices, std::span<T> out,
             Cpu cpu);
template <Scalar T>
void reduce(std::span<const std::type_identity_t<T>> values, std::span<T> sum, Cpu cpu);
template <Scalar T>
void segmented_reduce(std::span<const std::type_identity_t<T>> values, HostIndices offsets,
                      std::span<T> sums, Cpu cpu);

// The same with a DeviceBuffer or a std::vector as the output.

namespace detail {
template <class T>
DeviceSpan<T> whole(DeviceBuffer<T>& buffer) {
  return buffer;
}
template <class T>
std::span<T> whole(std::vector<T>& vector) {
  return vector;
}
template <class Out>
concept Owner = requires(Out& out) { detail::whole(out); };
}  // namespace detail

// Not with `Owner auto&`, whose constraint nvcc 12.0 forgets.

template <class Source, class Indices, detail::Owner Out, class Where>
void gather(const Source& source, const Indices& indices, Out& out, const Where& where) {
  gather(source, indices, detail::whole(out), where);
}
template <class Values, class Indices, detail::Owner Out, class Where>
void scatter(const Values& values, const Indices& indices, Out& out, const Where& where) {
  scatter(values, indices, detail::whole(out), where);
}
template <class Values, class Indices, detail::Owner Out>
void scatter_unique(const Values& values, const Indices& indices, Out& out, Stream stream) {
  scatter_unique(values, indices, detail::whole(out), stream);
}
template <class Values, detail::Owner Out, class Where>
void reduce(const Values& values, Out& sum, const Where& where) {
  tamis::reduce(values, detail::whole(sum), where);
}
template <class Values, class Offsets, detail::Owner Out, class Where>
void segmented_reduce(const Values& values, const Offsets& offsets, Out& sums, const Where& where) {
  segmented_reduce(values, offsets, detail::whole(sums), where);
}

}  // namespace tamis
