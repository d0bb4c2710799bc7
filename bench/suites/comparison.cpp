// Every GPU result is checked first. A time is the median of device events around replays of a
// graph; `launched_us` is the host's clock over plain launches, back to back.
#include "bench/suites/comparison.hpp"

#include <cstring>
#include <iostream>
#include <memory>
#include <optional>

#include "bench/suites/fill_repeating.hpp"
#include "bench/suites/program.hpp"
#include "tamis/buffer.hpp"
#include "tamis/bytes.hpp"
#include "tamis/device.hpp"

namespace tamis::bench {
namespace {

/// One comparison's data.
class Buffers {
 public:
  Buffers(const Comparison& comparison, Stream stream)
      : workload_(comparison.make()), expected_(workload_.output_bytes), gpu_{stream} {
    workload_.on_cpu(workload_.input, expected_);
  }

  const Workload& workload() const { return workload_; }
  Work cpu_work() {
    return [this] { workload_.on_cpu(workload_.input, expected_); };
  }

  /// Every byte of the output starts out wrong.
  Operands poisoned_operands() {
    const std::size_t output_bytes = expected_.size() * workload_.output_repeats;
    if (input_.empty()) {
      input_ = {workload_.input.size() * workload_.input_repeats, gpu_};
      fill_repeating(input_.span(), workload_.input, gpu_.stream);
      output_memory_ = {workload_.output_misalignment + output_bytes, gpu_};
      output_ = output_memory_.span().subspan(workload_.output_misalignment, output_bytes);
      scratch_ = PinnedBuffer<std::uint8_t>(expected_.size());
    }
    transform_bytes(UnaryByteOp::bit_not, expected_, scratch_, Cpu{});
    fill_repeating(output_, scratch_, gpu_.stream);
    return {workload_, expected_, input_, output_, gpu_};
  }

  bool gpu_output_is_right() {
    for (std::size_t at = 0; at < output_.size(); at += expected_.size()) {
      copy(output_.subspan(at, expected_.size()), scratch_, gpu_.stream);
      gpu_.stream.synchronize();
      if (std::memcmp(scratch_.data(), expected_.data(), expected_.size()) != 0) return false;
    }
    return true;
  }

 private:
  Workload workload_;
  Bytes expected_;
  PinnedBuffer<std::uint8_t> scratch_;
  Gpu gpu_;
  DeviceBuffer<std::uint8_t> input_;
  DeviceBuffer<std::uint8_t> output_memory_;
  DeviceSpan<std::uint8_t> output_;
};

class ComparisonTimer {
 public:
  ComparisonTimer() {
    if (!gpu_available()) return;
    stream_ = own_stream_.emplace();
    gpu_timer_ = make_timer(Gpu{stream_});
    benchmark::AddCustomContext("gpu", device_info().name);
    benchmark::AddCustomContext("copy GB/s", std::to_string(gpu_timer_->copy_gb_s()));
  }

  void add(const Comparison& comparison) {
    for (const Candidate& candidate : comparison.candidates) {
      if (!gpu_timer_) break;
      add(comparison, candidate.name, &Workload::gpu_items, [&](Buffers& buffers, State& state) {
        const Work work = candidate.prepare(buffers.poisoned_operands());
        work();
        if (!buffers.gpu_output_is_right()) throw Error("wrong result");
        return comparison.by_host_clock ? launched_us(work, 100, 9) : replayed_us(work, state);
      });
    }
    add(comparison, comparison.cpu_name, &Workload::cpu_items, [this](Buffers& buffers, State&) {
      const Work work = buffers.cpu_work();
      return time_warm(*cpu_timer_, work, wall_us(work)).median_us;
    });
  }

 private:
  void add(const Comparison& comparison, const std::string& candidate, double Workload::* items,
           const std::function<double(Buffers&, State&)>& measure_us) {
    add_benchmark(comparison.name + "/" + candidate, [=, this, &comparison](State& state) {
      auto& buffers = fixture(comparison.name, [&] { return Buffers(comparison, stream_); });
      const double us = measure_us(buffers, state);
      state.SetLabel(buffers.workload().label);
      state.counters["G" + comparison.unit + "/s"] = 1e-3 * buffers.workload().*items / us;
      return us;
    });
  }

  double launched_us(const Work& work, int calls, int samples) {
    const Work batch = [&] {
      for (int call = 0; call < calls; ++call) work();
      stream_.synchronize();
    };
    return summarize(cpu_timer_->sample(batch, 1, samples, {})).median_us / calls;
  }

  double replayed_us(const Work& work, State& state) {
    const double estimate_us = launched_us(work, 1, 1);
    if (estimate_us < 100) state.counters["launched_us"] = launched_us(work, 100, 9);
    return time_warm(*gpu_timer_, work, estimate_us).median_us;
  }

  std::optional<OwnedStream> own_stream_;
  Stream stream_;
  std::unique_ptr<Timer> gpu_timer_;
  std::unique_ptr<Timer> cpu_timer_ = make_timer(Cpu{});
};

}  // namespace

int run_comparisons(int argc, char** argv, const std::vector<Comparison>& comparisons) {
  return run_program(argc, argv, [&](const Arguments& arguments) {
    if (!arguments.empty()) throw ArgumentError("unexpected argument " + arguments.front());
    ComparisonTimer timer;
    for (const Comparison& comparison : comparisons) timer.add(comparison);
    run_benchmarks();
    if (const auto why = why_no_gpu()) std::cerr << "Only the CPU versions ran: " << *why << '\n';
  });
}

}  // namespace tamis::bench
