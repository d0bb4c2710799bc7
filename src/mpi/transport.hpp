// How a CPU's or a GPU's halo and sums reach MPI.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "src/mpi/halo.hpp"
#include "src/runtime/graph.hpp"
#include "tamis/primitives.hpp"

namespace tamis::mpi::detail {

/// Sums over all ranks. MPI promises no order for its own, so each rank adds everyone's in turn.
class OrderedSum {
 public:
  static constexpr std::size_t most_sums = 128;

  explicit OrderedSum(const Communicator& comm) : comm_(comm), all_(most_sums * comm.size()) {}

  void sum(std::span<double> sums) {
    const int count = static_cast<int>(sums.size());
    check(MPI_Allgather(sums.data(), count, MPI_DOUBLE, all_.data(), count, MPI_DOUBLE, comm_));
    std::ranges::fill(sums, 0);
    for (std::size_t i = 0; i < sums.size() * comm_.size(); ++i) sums[i % sums.size()] += all_[i];
  }

 private:
  const Communicator& comm_;
  std::vector<double> all_;
};

/// `begin` and `finish` enclose the local product, which hides the messages.
template <Scalar T, class Where>
class Transport;

template <Scalar T>
class Transport<T, Cpu> {
 public:
  Transport(Halo& halo, std::size_t ghosts, Cpu)
      : halo_(halo), packed_(halo.wanted().size()), ghosts_(ghosts) {}

  /// Elements that already lie side by side, as a stencil's do, are sent from where they are.
  void begin(std::span<const T> x, Traffic& traffic) {
    halo_.expect(ghosts_.data());
    for (const Halo::Message& message : halo_.sends()) {
      const auto wanted = std::span(halo_.wanted()).subspan(message.first, message.count);
      const T* elements = &x[wanted.front()];
      if (wanted.back() - wanted.front() >= message.count) {
        elements = &packed_[message.first];
        std::ranges::transform(wanted, &packed_[message.first], [&](int i) { return x[i]; });
      }
      halo_.send(message, elements, traffic);
    }
  }
  std::span<const T> finish(Traffic&) {
    halo_.wait();
    return ghosts_;
  }

  void sum(std::span<double> sums, OrderedSum& ordered_sum) { ordered_sum.sum(sums); }

 private:
  Halo& halo_;
  std::vector<T> packed_;
  std::vector<T> ghosts_;
};

/// Everything is staged through pinned memory, so MPI needn't know of CUDA.
template <Scalar T>
class Transport<T, Gpu> {
 public:
  Transport(Halo& halo, std::size_t ghosts, Gpu gpu)
      : halo_(halo),
        stream_(gpu.stream),
        wanted_(to_device(halo.wanted(), gpu)),
        packed_(wanted_.size(), gpu),
        ghosts_(ghosts, gpu),
        outbox_(packed_.size()),
        inbox_(ghosts) {}

  void begin(DeviceSpan<const T> x, Traffic&) {
    gather(x, wanted_, packed_.span(), stream_);
    tamis::copy(packed_, outbox_, stream_);
    outbox_full_.record(stream_);
  }
  DeviceSpan<const T> finish(Traffic& traffic) {
    outbox_full_.wait();  // By then the last product has emptied the inbox too.
    halo_.expect(inbox_.data());
    for (const Halo::Message& message : halo_.sends()) {
      halo_.send(message, outbox_.data() + message.first, traffic);
    }
    halo_.wait();
    tamis::copy(inbox_, ghosts_, stream_);
    return ghosts_;
  }

  void sum(DeviceSpan<double> sums, OrderedSum& ordered_sum) {
    const std::span staged(staged_sums_.data(), sums.size());
    tamis::copy(sums, staged, stream_);
    stream_.synchronize();
    ordered_sum.sum(staged);
    tamis::copy(staged, sums, stream_);
  }

 private:
  Halo& halo_;
  Stream stream_;
  DeviceBuffer<std::int32_t> wanted_;
  DeviceBuffer<T> packed_;
  DeviceBuffer<T> ghosts_;
  PinnedBuffer<T> outbox_;
  PinnedBuffer<T> inbox_;
  PinnedBuffer<double> staged_sums_{OrderedSum::most_sums};
  tamis::detail::Event outbox_full_;
};

}  // namespace tamis::mpi::detail
