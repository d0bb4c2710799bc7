// Times the histogram, median, byte and LZSS modules beside their peers and the naive kernels.
// Every GPU result is checked first. A time is the median of device events around replays of a
// graph; `launched_us` is the host's clock over plain launches, back to back.
#include <algorithm>
#include <cstring>
#include <iostream>
#include <memory>
#include <optional>

#include "bench/suites/fill_repeating.hpp"
#include "bench/suites/modules/comparison.hpp"
#include "bench/suites/program.hpp"
#include "tamis/buffer.hpp"
#include "tamis/bytes.hpp"
#include "tamis/device.hpp"

namespace tamis::modules {
namespace {

/// One comparison's data.
class Arena {
 public:
  Arena(const Comparison& comparison, Stream stream)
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
      bench::fill_repeating(input_.span(), workload_.input, gpu_.stream);
      output_memory_ = {workload_.output_misalignment + output_bytes, gpu_};
      output_ = output_memory_.span().subspan(workload_.output_misalignment, output_bytes);
      scratch_ = PinnedBuffer<std::uint8_t>(expected_.size());
    }
    transform_bytes(UnaryByteOp::bit_not, expected_, scratch_, Cpu{});
    bench::fill_repeating(output_, scratch_, gpu_.stream);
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

class Session {
 public:
  Session() {
    if (!gpu_available()) return;
    stream_ = own_stream_.emplace();
    gpu_timer_ = bench::make_timer(Gpu{stream_});
    benchmark::AddCustomContext("gpu", device_info().name);
    benchmark::AddCustomContext("copy GB/s", std::to_string(gpu_timer_->copy_gb_s()));
  }

  void add(const Comparison& comparison) {
    for (const Candidate& candidate : comparison.candidates) {
      if (!gpu_timer_) break;
      add(comparison, candidate.name, [&](Arena& arena, benchmark::State& state) {
        return time_on_gpu(candidate, arena, state);
      });
    }
    add(comparison, "cpu", [this](Arena& arena, benchmark::State& /*state*/) {
      const Work work = arena.cpu_work();
      return Figure{bench::time_warm(*cpu_timer_, work, bench::wall_us(work)).median_us,
                    arena.workload().cpu_items};
    });
  }

 private:
  struct Figure {
    double us;
    double items;
  };

  void add(const Comparison& comparison, const std::string& candidate,
           const std::function<Figure(Arena&, benchmark::State&)>& measure) {
    bench::add_benchmark(
        comparison.name + "/" + candidate, [this, &comparison, measure](benchmark::State& state) {
          auto& arena = bench::fixture(comparison.name, [&] { return Arena(comparison, stream_); });
          const Figure figure = measure(arena, state);
          state.SetLabel(arena.workload().label);
          state.counters["G" + comparison.unit + "/s"] = 1e-3 * figure.items / figure.us;
          return figure.us;
        });
  }

  Figure time_on_gpu(const Candidate& candidate, Arena& arena, benchmark::State& state) {
    const Work work = candidate.prepare(arena.poisoned_operands());
    const auto launched_us = [&](int calls) {
      return bench::wall_us([&] {
               for (int call = 0; call < calls; ++call) work();
               stream_.synchronize();
             }) /
             calls;
    };
    work();
    if (!arena.gpu_output_is_right()) throw Error("wrong result");
    const double estimate_us = launched_us(1);
    if (estimate_us < 100) {
      std::vector<double> samples(9);
      std::ranges::generate(samples, [&] { return launched_us(100); });
      state.counters["launched_us"] = bench::summarize(samples).median_us;
    }
    return {bench::time_warm(*gpu_timer_, work, estimate_us).median_us, arena.workload().gpu_items};
  }

  std::optional<OwnedStream> own_stream_;
  Stream stream_;
  std::unique_ptr<bench::Timer> gpu_timer_;
  std::unique_ptr<bench::Timer> cpu_timer_ = bench::make_timer(Cpu{});
};

void run(const bench::Arguments& arguments) {
  if (!arguments.empty()) throw ArgumentError("unexpected argument " + arguments.front());
  const std::vector suites{histogram_comparisons(), median_comparisons(), byte_comparisons(),
                           lzss_comparisons()};
  Session session;
  for (const auto& suite : suites) {
    for (const Comparison& comparison : suite) session.add(comparison);
  }
  bench::run_benchmarks();
  if (const auto why = why_no_gpu()) std::cerr << "Only the CPU versions ran: " << *why << '\n';
}

}  // namespace

void Comparison::add(const std::string& candidate,
                     const std::function<Work(const Operands&)>& prepare) {
  candidates.push_back({candidate, prepare});
}

void Comparison::add_call(const std::string& candidate,
                          const std::function<void(const Operands&)>& call) {
  add(candidate, [=](const Operands& on) -> Work { return [=] { call(on); }; });
}

}  // namespace tamis::modules

int main(int argc, char** argv) {
  return tamis::bench::run_program(argc, argv, tamis::modules::run);
}
