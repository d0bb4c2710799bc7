// This process only directs: it forks, so it must leave CUDA and OpenMP to its children.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <sstream>
#include <utility>

#include "bench/harness/child.hpp"
#include "bench/harness/isolated.hpp"
#include "bench/harness/records/run_file.hpp"
#include "bench/harness/sweep.hpp"
#include "src/cli/choices.hpp"
#include "src/cli/console.hpp"
#include "src/cli/output.hpp"
#include "src/runtime/stopwatch.hpp"
#include "src/runtime/text.hpp"
#include "src/runtime/write_all.hpp"

namespace tamis::cli {
namespace {

/// `--kernels` takes every word after it, so that commas and spaces both part names. A word that
/// can only be a matrix, as in `--kernels cpu a.mtx`, goes back to the matrices.
void sort_out_kernel_words(BenchArguments& arguments) {
  const auto words = std::exchange(arguments.kernels, {});
  const auto all = bench::select_kernels(std::vector<std::string>{"*"});
  for (const std::string& word : words) {
    const bool is_kernel = std::ranges::find(all, word, &bench::KernelName::name) != all.end();
    const bool is_matrix =
        word == "-" || word.find_first_of("./:") != word.npos || std::filesystem::exists(word);
    if (is_matrix && !is_kernel && &word != words.data()) {
      arguments.matrices.push_back(word == "-" ? "/dev/stdin" : word);
      continue;
    }
    std::string spaced = word;
    std::ranges::replace(spaced, ',', ' ');
    std::istringstream names(spaced);
    for (std::string name; names >> name;) arguments.kernels.push_back(name);
  }
  if (words.empty()) arguments.kernels = {"*"};
}

std::vector<bench::Case> choose_cases(const BenchArguments& arguments,
                                      bench::PassedOver& passed_over) {
  if (arguments.suite == "applications" && arguments.values == "distinct") {
    throw ArgumentError(
        "applications keep their own values; for others, name gen:poisson:29:distinct");
  }
  const auto values =
      arguments.values == "natural" ? GeneratedValues::natural : GeneratedValues::distinct;
  auto cases = bench::make_cases(arguments.matrices, values, &passed_over);
  if (cases.empty() || !arguments.suite.empty()) {
    const auto suite = bench::suite_cases(arguments.suite.empty() ? "quick" : arguments.suite,
                                          values, arguments.seed);
    cases.insert(cases.end(), suite.begin(), suite.end());
  }
  return cases;
}

std::vector<bench::KernelName> choose_kernels(const BenchArguments& arguments) {
  if (arguments.kernels.empty()) throw ArgumentError("--kernels needs a name");
  auto kernels = bench::select_kernels(arguments.kernels);
  if (arguments.hardware.device == "cpu") std::erase_if(kernels, [](auto& k) { return k.on_gpu; });
  if (kernels.empty()) throw ArgumentError("none of these kernels runs on --device cpu");
  return kernels;
}

void print_passed_over(std::span<const std::filesystem::path> files, const char* one,
                       const char* many) {
  if (files.empty()) return;
  print(fmt::format("Passed over {}{} {}\n", text::counted(std::ssize(files), one, many),
                    files.size() > 1 ? ", such as" : ":", text::printable(files[0].string())));
}

/// Takes what is already recorded out of the sweep, if it is to be resumed.
std::unique_ptr<bench::RunFile> open_run_file(const BenchArguments& arguments,
                                              bench::Sweep& sweep) {
  const std::string& path = arguments.output;
  if (path.empty()) return nullptr;
  if (!arguments.resume || !std::filesystem::is_regular_file(path)) {
    return std::make_unique<bench::RunFile>(path);
  }
  auto [records, torn_line] = bench::read_records(path);
  try {
    sweep.resume(records, arguments.retry);
  } catch (const ArgumentError& error) {
    throw Error(fmt::format("can't resume {}: {}; a new run needs a new file", path, error.what()));
  }
  auto file = std::make_unique<bench::RunFile>(path, records);
  const auto is_done = [](const auto& task) { return task.kernels_left.empty(); };
  print(fmt::format("Resuming {}, which has {} of {}{}\n", text::printable(path),
                    std::ranges::count_if(sweep.tasks, is_done),
                    text::counted(std::ssize(sweep.tasks), "matrix", "matrices"),
                    torn_line != 0 ? "; its last line was cut short, and is dropped" : ""));
  return file;
}

/// A handled signal also lets a write to the run file finish, where a fatal one would tear it.
void explain_resuming_when_stopped() {
  const auto stop = [](int request) {
    detail::write_all(STDERR_FILENO,
                      "\ntamis: stopped. Finished matrices are recorded; add --resume to go on\n");
    std::signal(request, SIG_DFL);
    std::raise(request);
  };
  for (const int request : bench::stop_signals) {
    if (std::signal(request, stop) == SIG_IGN) std::signal(request, SIG_IGN);  // As under nohup
  }
}

void measure_what_is_left(bench::Sweep& sweep, const BenchArguments& arguments,
                          bench::RunFile* run_file) {
  bench::TimeLeft time_left;
  const std::size_t total = sweep.tasks.size();
  std::size_t done = 0;
  for (const auto& task : sweep.tasks) {
    if (task.kernels_left.empty()) {
      ++done;
    } else {
      time_left.expect(task.matrix);
    }
  }
  const auto outlook = [&] {
    const double seconds = time_left.seconds();
    return std::isnan(seconds) ? "" : fmt::format(", about {} left", text::roughly(seconds));
  };

  for (bench::Sweep::Task& task : sweep.tasks) {
    const std::span kernels = task.kernels_left;
    if (kernels.empty()) continue;
    const auto show_step = [&](const std::string& step) {
      show_progress(
          fmt::format("[{}/{}{}] {}: {}", done + 1, total, outlook(), task.matrix.name, step));
    };
    const std::size_t first = task.result.measurements.size();
    const auto show_next_kernel = [&](const bench::Result& so_far) {
      const std::size_t next = so_far.measurements.size() - first;
      if (next < kernels.size()) show_step(kernels[next].name);
    };

    show_step("loading");
    const detail::Stopwatch watch;
    task.result.machine = sweep.machine;
    bench::measure_in_children(task.result, kernels,
                               bench::job_for(task.matrix, arguments.precision == "f32"),
                               show_next_kernel, arguments.time_limit);
    bench::keep_faster_rooflines(sweep.machine, task.result.machine);
    if (run_file != nullptr) run_file->append(task.result, first);
    time_left.finish(task.matrix, watch.seconds(), task.result.passed());
    print('\n' + bench::format_result(task.result));
    // For the log of a run that has no terminal.
    if (++done < total && run_file != nullptr) {
      print(fmt::format("Recorded {} of {}{}\n", done, total, outlook()));
    }
  }
}

void conclude(const bench::Sweep& sweep) {
  std::vector<bench::Result> results;
  results.reserve(sweep.tasks.size());
  for (const auto& task : sweep.tasks) results.push_back(task.result);
  if (results.size() > 1) {
    print(fmt::format("\nSummary\n{}{}", bench::format_machine(sweep.machine),
                      bench::format_summary(results)));
  }

  std::int64_t failed = 0;
  for (const bench::Result& result : results) {
    const auto first = std::ranges::find_if(result.measurements, &bench::Measurement::failed);
    if (first == result.measurements.end()) continue;
    ++failed;
    print_error(fmt::format("{}, {}: {}", result.matrix.name, first->kernel, first->reason));
  }
  if (failed > 0) {
    throw Error(fmt::format("{} of {} failed", failed,
                            text::counted(std::ssize(results), "matrix", "matrices")));
  }
}

}  // namespace

void benchmark(BenchArguments arguments) {
  if (!(arguments.time_limit >= 0 && arguments.time_limit <= 1e9)) {
    throw UsageError("--time-limit must be from 0 to 1e9 seconds");
  }
  leave_standard_output_to(arguments.output);
  as_usage([&] { detail::require_name_fits(arguments.output, {".jsonl"}); });
  sort_out_kernel_words(arguments);
  bench::PassedOver passed_over;
  const auto kernels = as_usage([&] { return choose_kernels(arguments); });
  const auto cases = as_usage([&] { return choose_cases(arguments, passed_over); });

  show_progress("Measuring the rooflines");
  const auto& [device, threads] = arguments.hardware;
  const bench::Machine machine = bench::measure_machine_in_child({threads, device != "cpu"});
  if (device == "gpu" && machine.gpu.empty()) throw_no_gpu(machine.why_no_gpu);

  bench::Sweep sweep{machine, arguments.precision};
  sweep.plan(cases, kernels);
  const auto run_file = open_run_file(arguments, sweep);
  if (run_file) explain_resuming_when_stopped();
  print(bench::format_machine(machine));
  print_passed_over(passed_over.companions, "companion of a matrix", "companions of matrices");
  print_passed_over(passed_over.archives, "archive that is already unpacked",
                    "archives that are already unpacked");
  measure_what_is_left(sweep, arguments, run_file.get());
  conclude(sweep);
}

}  // namespace tamis::cli
