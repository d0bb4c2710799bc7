#include "bench/report/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/output_file.hpp"
#include "src/cli/commands.hpp"
#include "src/cli/console.hpp"
#include "src/cli/output.hpp"
#include "src/runtime/text.hpp"

namespace tamis::cli {
namespace {

namespace fs = std::filesystem;

bool wants_csv(const ReportArguments& arguments) {
  if (arguments.output == "/dev/stdout") return false;
  if (!detail::has_extension(arguments.output, {".csv", ".html", ".htm"})) {
    throw UsageError(fmt::format("--out must end in .html or .csv, unlike {}", arguments.output));
  }
  return detail::has_extension(arguments.output, {".csv"});
}

/// A run takes its file's stem for a name, or the path if two files share one.
std::vector<bench::Run> read_runs(const std::vector<std::string>& files) {
  std::vector<bench::Run> all;
  for (const std::string& file : files) {
    const auto [records, torn_line] = bench::read_records(file);
    if (records.empty()) throw ParseError(file, 0, "it holds no whole record");
    if (torn_line != 0) {
      print_error(fmt::format("{}:{}: left out, as it is cut short", file, torn_line));
    }
    const auto stem = [](const fs::path& path) { return path.stem().string(); };
    const std::string name = std::ranges::count(files, stem(file), stem) > 1 ? file : stem(file);
    std::vector<bench::Run> runs = bench::gather_runs(records);
    for (std::size_t i = 0; i < runs.size(); ++i) {
      runs[i].name = runs.size() > 1 ? fmt::format("{} ({})", name, i + 1) : name;
      all.push_back(std::move(runs[i]));
    }
  }
  return all;
}

}  // namespace

void report(const ReportArguments& arguments) {
  prepare_output(arguments.output, arguments.runs, std::nullopt);
  const bool csv = wants_csv(arguments);
  const std::vector<bench::Run> runs = read_runs(arguments.runs);
  detail::OutputFile file(arguments.output);
  file.write(csv ? bench::report::format_csv(runs)
                 : bench::report::format_page(runs, arguments.title));
  file.commit();

  std::int64_t records = 0;
  for (const bench::Run& run : runs) {
    for (const bench::Result& result : run.results) records += std::ssize(result.measurements);
  }
  print_wrote(arguments.output, fmt::format("{} of {}", text::counted(records, "record", "records"),
                                            text::counted(std::ssize(runs), "run", "runs")));
}

}  // namespace tamis::cli
