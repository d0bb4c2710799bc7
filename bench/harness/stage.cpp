#include "bench/harness/stage.hpp"

#include <algorithm>

#include "src/runtime/host_memory.hpp"
#include "src/runtime/instantiate.hpp"
#include "tamis/device.hpp"

namespace tamis::bench {
namespace {

template <Scalar T, Index I>
struct Problem {
  CsrView<T, I> matrix;
  const KernelList<T, I>& kernels;
  Reference<T> reference{matrix};
};

template <Scalar T, Index I>
class CpuStage final : public Stage {
 public:
  CpuStage(const Problem<T, I>& work, Cpu cpu)
      : work_(work),
        cpu_(cpu),
        timer_(make_timer(cpu)),
        y_(detail::host_array<T>(work.matrix.rows)) {}

  void make(std::size_t kernel) override {
    using Make = KernelEntry<T, I>::MakeCpu;
    kernel_ = std::get<Make>(work_.kernels[kernel].maker)(work_.matrix, cpu_);
  }
  void drop() override { kernel_.reset(); }
  std::size_t bytes() const override { return kernel_->bytes(); }
  std::size_t idle_bytes() const override { return kernel_->idle_bytes(); }

  void poison() override { work_.reference.poison(y_); }
  void multiply() override { kernel_->apply(T{1}, work_.reference.x(), T{0}, y_); }
  Check check() override { return work_.reference.check(y_); }

  Timer& timer() override { return *timer_; }

 private:
  const Problem<T, I>& work_;
  Cpu cpu_;
  std::unique_ptr<Timer> timer_;
  std::vector<T> y_;
  std::unique_ptr<SpmvKernel<T, Cpu>> kernel_;
};

/// Maps memory into the pool, so that no kernel's set-up pays for the pool's first growth.
void grow_pool(std::size_t csr_bytes, Gpu gpu) {
  const std::size_t wanted = 4 * csr_bytes + (std::size_t{64} << 20);
  try {
    const DeviceBuffer<std::byte> room(std::min(wanted, device_info().memory_bytes / 8), gpu);
  } catch (const OutOfMemoryError&) {  // NOLINT(bugprone-empty-catch): kernels may need less
  }
  gpu.stream.synchronize();
}

/// The least time that `enqueue` and the wait for it take, over a few tries if it is quick.
double transfer_us(const Work& enqueue, Stream stream) {
  double least = wall_us(enqueue, stream);
  for (int tries = 1; tries < 3 && least < 20e3; ++tries)
    least = std::min(least, wall_us(enqueue, stream));
  return least;
}

template <Scalar T, Index I>
class GpuStage final : public Stage {
 public:
  /// Uploads the matrix, and notes the transfer times in `facts`.
  GpuStage(const Problem<T, I>& work, Matrix& facts)
      : work_(work),
        timer_(make_timer(gpu_)),
        matrix_{work.matrix.rows, work.matrix.cols, like(work.matrix.row_offsets),
                like(work.matrix.columns), like(work.matrix.values)},
        x_(work.matrix.cols, gpu_),
        y_(work.matrix.rows, gpu_),
        poison_(y_.size(), gpu_),
        pinned_(std::max({x_.size(), y_.size(), std::size_t{1}})) {
    work.reference.poison(host_y());
    tamis::copy(host_y(), poison_, stream_);
    tamis::copy(poison_, y_, stream_);
    stream_.synchronize();

    const std::span host_x(pinned_.data(), x_.size());
    const Work move_vectors = [&] {
      tamis::copy(host_x, x_, stream_);
      tamis::copy(y_, host_y(), stream_);
    };
    facts.vectors_us = transfer_us(move_vectors, stream_);
    tamis::copy(work.reference.x(), x_, stream_);
    stream_.synchronize();

    const Work upload = [&] {
      tamis::copy(work.matrix.row_offsets, matrix_.row_offsets, stream_);
      tamis::copy(work.matrix.columns, matrix_.columns, stream_);
      tamis::copy(work.matrix.values, matrix_.values, stream_);
    };
    facts.upload_us = transfer_us(upload, stream_);
    grow_pool(facts.csr_bytes, gpu_);
  }

  void make(std::size_t kernel) override {
    using Make = KernelEntry<T, I>::MakeGpu;
    kernel_ = std::get<Make>(work_.kernels[kernel].maker)({work_.matrix, matrix_.view(), gpu_});
    stream_.synchronize();
  }
  void drop() override { kernel_.reset(); }
  std::size_t bytes() const override { return kernel_->bytes(); }
  std::size_t idle_bytes() const override { return kernel_->idle_bytes(); }

  void poison() override { tamis::copy(poison_, y_, stream_); }
  void multiply() override { kernel_->apply(T{1}, x_, T{0}, y_); }
  Check check() override {
    tamis::copy(y_, host_y(), stream_);
    stream_.synchronize();
    return work_.reference.check(host_y());
  }

  Timer& timer() override { return *timer_; }

 private:
  template <class Element>
  DeviceBuffer<Element> like(std::span<const Element> host) const {
    return {host.size(), gpu_};
  }
  std::span<T> host_y() { return {pinned_.data(), y_.size()}; }

  const Problem<T, I>& work_;
  OwnedStream stream_;
  Gpu gpu_{stream_};
  std::unique_ptr<Timer> timer_;
  DeviceCsr<T, I> matrix_;
  DeviceBuffer<T> x_;
  DeviceBuffer<T> y_;
  DeviceBuffer<T> poison_;
  PinnedBuffer<T> pinned_;
  std::unique_ptr<SpmvKernel<T, Gpu>> kernel_;
};

}  // namespace

template <Scalar T, Index I>
MakeStage stages_for(CsrView<T, I> matrix, const KernelList<T, I>& kernels, Result& result) {
  const std::shared_ptr<const Problem<T, I>> work(new Problem<T, I>{matrix, kernels});
  return [work, &result](bool on_gpu) -> std::unique_ptr<Stage> {
    if (on_gpu) return std::make_unique<GpuStage<T, I>>(*work, result.matrix);
    return std::make_unique<CpuStage<T, I>>(*work, Cpu{result.machine.threads});
  };
}

#define TAMIS_INSTANTIATE(T, I) \
  template MakeStage stages_for(CsrView<T, I>, const KernelList<T, I>&, Result&);
TAMIS_FOR_EACH_SCALAR_AND_INDEX(TAMIS_INSTANTIATE)

}  // namespace tamis::bench
