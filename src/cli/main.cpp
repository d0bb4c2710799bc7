// The grammar of the command line, and the exit status.
#include "src/cli/commands.hpp"
#include "src/cli/console.hpp"
#include "src/cli/grammar.hpp"

namespace tamis::cli {
namespace {

void add_info(CLI::App& app, InfoArguments& arguments) {
  CLI::App& command =
      add_command(app, "info", "Describe a matrix, and the plan made for it", "A.mtx");
  add_input(command, "MATRIX", arguments.matrix, matrix_help)->required();
  command.add_flag("--json", arguments.json, "Write JSON");
  add_hardware(command, arguments.hardware);
  command.callback([&] { info(arguments); });
}

void add_convert(CLI::App& app, ConvertArguments& arguments) {
  CLI::App& command =
      add_command(app, "convert", "Write a matrix in general coordinate form", "A.npz -o A.mtx.gz");
  add_input(command, "MATRIX", arguments.matrix, matrix_help)->required();
  command.add_option("-o,--out", arguments.output, "The .mtx file to write")->required();
  // Taken so that a script can pass the same --device to every command; converting needs none.
  command.add_option("--device")->check(CLI::IsMember({"auto", "cpu", "gpu"}))->group("");
  command.callback([&] { convert(arguments); });
}

void add_multiply(CLI::App& app, MultiplyArguments& arguments) {
  CLI::App& command = add_command(app, "multiply", "Compute y = A x", "A.mtx --x x.txt -o y.mtx");
  add_input(command, "MATRIX", arguments.matrix, matrix_help)->required();
  add_input(command, "--x", arguments.x,
            "x, as Matrix Market or a list of numbers; a vector a column")
      ->required();
  command.add_option("-o,--out", arguments.output, "The .mtx file to write y to")->required();
  command.add_option("--kernel", arguments.kernel, "A kernel's name (default: the device's plan)");
  add_hardware(command, arguments.hardware);
  command.callback([&] { multiply(arguments); });
}

void add_bench(CLI::App& app, BenchArguments& arguments) {
  CLI::App& command =
      add_command(app, "bench", "Check, then time, every kernel", "matrices/ -o run.jsonl");
  add_input(command, "MATRIX", arguments.matrices,
            std::string(matrix_help) + ", or a folder (default: the quick suite)");
  command.add_option("--suite", arguments.suite, "A built-in set of matrices")
      ->check(CLI::IsMember({"quick", "large", "applications"}));
  command.add_option("--seed", arguments.seed, "Another draw of that suite's matrices")
      ->check(between(0, std::numeric_limits<int>::max()))
      ->needs("--suite");
  command
      .add_option(
          "--values", arguments.values,
          "The values of generated matrices (default: distinct); applications keep their own")
      ->check(CLI::IsMember({"distinct", "natural"}));
  command.add_option("--precision", arguments.precision, "Double or single precision")
      ->check(CLI::IsMember({"f64", "f32"}))
      ->capture_default_str();
  command
      .add_option("--kernels", arguments.kernels,
                  "Names or patterns, such as 'auto,cusparse-*' (default: all)")
      ->type_name("NAMES");
  command.add_option("-o,--out", arguments.output, "A new file for the records, as JSON lines");
  command.add_flag("--resume", arguments.resume, "Go on with that file: measure what it lacks")
      ->needs("--out");
  command
      .add_flag("--retry", arguments.retry,
                "Also measure again what it records as failed or in doubt")
      ->needs("--resume");
  command.add_option("--time-limit", arguments.time_limit, "For each matrix; 0 is none")
      ->type_name("SECONDS")
      ->capture_default_str();
  add_hardware(command, arguments.hardware);
  command.callback([&] { benchmark(arguments); });
}

void add_report(CLI::App& app, ReportArguments& arguments) {
  CLI::App& command = add_command(app, "report", "Make tables and plots of benchmark runs",
                                  "run.jsonl -o report.html");
  add_input(command, "RUN", arguments.runs,
            "Files from bench --out; others are compared with the first")
      ->required();
  command.add_option("-o,--out", arguments.output, "The .html or .csv file to write")->required();
  command.add_option("--title", arguments.title, "The page's heading")->capture_default_str();
  command.callback([&] { report(arguments); });
}

void add_histogram(CLI::App& app, HistogramArguments& arguments) {
  CLI::App& command =
      add_command(app, "histogram", "Count the values in each channel of a PNG", "photo.png");
  add_input(command, "IMAGE", arguments.image, "A PNG file")->required();
  command.add_flag("--json", arguments.json, "Write JSON, with every count");
  add_hardware(command, arguments.hardware);
  command.callback([&] { histogram(arguments); });
}

void add_median(CLI::App& app, MedianArguments& arguments) {
  CLI::App& command = add_command(app, "median", "Median-filter each channel of a PNG",
                                  "photo.png --size 5 -o smooth.png");
  add_input(command, "IMAGE", arguments.image, "A PNG file")->required();
  command.add_option("-o,--out", arguments.output, "The PNG file to write")->required();
  command.add_option("--size", arguments.size, "The window's side: odd, up to 31")
      ->capture_default_str();
  command.add_option("--border", arguments.border, "What lies past the edge")
      ->check(CLI::IsMember({"replicate", "reflect"}))
      ->capture_default_str();
  add_hardware(command, arguments.hardware);
  command.callback([&] { median(arguments); });
}

void add_lzss(CLI::App& app, LzssArguments& arguments) {
  CLI::App& command =
      add_command(app, "lzss", "Compress or decompress a file", "compress notes.txt -o notes.lzss");
  command.add_option("DIRECTION", arguments.direction)
      ->check(CLI::IsMember({"compress", "decompress"}))
      ->required();
  add_input(command, "IN", arguments.input, "The file to read")->required();
  command.add_option("-o,--out", arguments.output, "The file to write")->required();
  auto* raw =
      command.add_flag("--raw", arguments.raw, "One bare classic stream, with no container");
  command.add_option("--block-bytes", arguments.block_bytes, "To compress with (default: 32768)")
      ->check(between(1, 1 << 30))
      ->excludes(raw);
  command
      .add_option("--fill", arguments.fill,
                  "The byte, 0 to 255, that a bare stream's ring starts full of")
      ->check(between(0, 255))
      ->capture_default_str()
      ->needs(raw);
  add_hardware(command, arguments.hardware);
  command.callback([&] { lzss(arguments); });
}

int run(int argc, char** argv) {
  CLI::App app("Sparse linear algebra for GPUs and CPUs", "tamis");
  app.set_version_flag("--version", "tamis " TAMIS_VERSION);
  app.require_subcommand(0, 1);
  InfoArguments info_arguments;
  ConvertArguments convert_arguments;
  MultiplyArguments multiply_arguments;
  SolveArguments solve_arguments;
  BenchArguments bench_arguments;
  ReportArguments report_arguments;
  HistogramArguments histogram_arguments;
  MedianArguments median_arguments;
  LzssArguments lzss_arguments;
  add_info(app, info_arguments);
  add_convert(app, convert_arguments);
  add_multiply(app, multiply_arguments);
  add_solve(app, solve_arguments, solve);
  add_bench(app, bench_arguments);
  add_report(app, report_arguments);
  add_histogram(app, histogram_arguments);
  add_median(app, median_arguments);
  add_lzss(app, lzss_arguments);
  return parse_and_run(app, argc, argv, std::cout, std::cerr);
}

}  // namespace
}  // namespace tamis::cli

int main(int argc, char** argv) {
  using namespace tamis::cli;
  reserve_standard_descriptors();
  try {
    return run(argc, argv);
  } catch (const UsageError& error) {
    print_error(error);
    return wrong_usage;
  } catch (const std::exception& error) {
    print_error(error);
    return failure;
  }
}
