#include <gmock/gmock.h>

#include <fstream>
#include <sstream>

#include "bench/harness/records/json.hpp"
#include "bench/harness/records/runs.hpp"
#include "bench/harness/records/structure.hpp"
#include "bench/harness/serialize.hpp"
#include "bench/harness/summary/figures.hpp"
#include "bench/harness/sweep.hpp"
#include "src/runtime/text.hpp"

namespace tamis::bench {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

Measurement timed(const char* kernel, bool on_gpu, double median_us) {
  return {.kernel = kernel,
          .on_gpu = on_gpu,
          .median_us = median_us,
          .spread = 0.015625,
          .cold_us = median_us + 5,
          .setup_us = 1000,
          .first_setup_us = 4000,
          .bytes = 8'000'000,
          .error = 0x1p-52};
}

/// Made-up figures, round enough to check by hand.
Result sample() {
  return {{"Test CPU", 16, 100, "Test GPU", "", 2000, "1.2.3", "g++ 12", "3.4.0", "13.0", "13.1",
           "12.6.3"},
          {"cant",
           "data/cant.mtx",
           "f64",
           false,
           32,
           125'000,
           125'000,
           1'000'000,
           12'500'004,
           2000,
           90,
           30'000'000,
           {9, {0, 0, 1000, 24'000, 100'000}, {"920", "292", "029"}}},
          {timed("auto", true, 10),
           timed("cusparse-csr", true, 25),
           timed("cusparse-coo", true, 20),
           {"cusparse-bsr", true, Status::wrong, "y[3] is \"off\""},
           {"ell", true, Status::skipped, "too ragged"},
           timed("cpu", false, 200),
           timed("eigen", false, 400)}};
}

Measurement disturbed(const char* kernel, bool on_gpu, double median_us, double spread) {
  Measurement m = timed(kernel, on_gpu, median_us);
  m.spread = spread;
  return m;
}

Result sample_with(std::vector<Measurement> measurements) {
  Result result = sample();
  result.measurements = std::move(measurements);
  return result;
}

// People keep their runs. If this fails for more than a new field, raise format_version.
TEST(Records, MatchTheGoldenFile) {
  std::ostringstream golden;
  golden << std::ifstream("tests/bench/golden.jsonl").rdbuf();
  EXPECT_EQ(format_records(sample()), golden.str());
}

TEST(Records, SurviveTheTripFromAChild) {
  EXPECT_EQ(format_records(deserialize(serialize(sample()))), format_records(sample()));
}

TEST(Records, ReadBackAsTheyWereWritten) {
  const auto read_back = [](const char* file) {
    return format_records(gather_runs(read_records(file).records).at(0).results.at(0));
  };
  Result result = sample();
  EXPECT_EQ(read_back("tests/bench/golden.jsonl"), format_records(result));
  result.matrix.file_bytes = 0;
  result.matrix.structure = {};
  EXPECT_EQ(read_back("tests/bench/golden-without-structure.jsonl"), format_records(result));
}

Structure structure_of_csr(const Csr<double>& a) {
  return structure_of<std::int32_t>(a.rows, a.cols, a.row_offsets, a.columns);
}

TEST(Structure, ShowsASmallMatrixEntryForEntry) {
  const Structure structure =
      structure_of_csr({3, 5, {0, 1, 1, 5}, {4, 3, 0, 1, 2}, {1, 1, 1, 1, 1}});
  EXPECT_THAT(structure.sparsity, ElementsAre("00009", "00000", "99990"));
  EXPECT_THAT(structure.row_lengths, ElementsAre(1, 1, 0, 1));
  EXPECT_EQ(structure.longest_row, 4);
  EXPECT_THAT(structure_of_csr({2, 1, {}}).sparsity, ElementsAre("0", "0"));
  EXPECT_THAT(structure_of_csr({0, 7}).row_lengths, ElementsAre(0));
}

TEST(Structure, KeepsADiagonalThinAndAStrayEntryInSight) {
  for (const int size : {65, 96, 1000, 4099}) {
    Csr<double> a{size, size, {0}, {size - 1}};
    for (int row = 0; row < size; ++row) {
      a.columns.push_back(row);
      a.row_offsets.push_back(row + 2);
    }
    const std::vector<std::string> picture = structure_of_csr(a).sparsity;
    ASSERT_EQ(picture.size(), 64U);
    EXPECT_EQ(picture[0].back(), '1');
    for (std::size_t line = 1; line < 64; ++line) {
      EXPECT_EQ(picture[line].find_first_not_of('0'), line) << size;
      EXPECT_EQ(picture[line].find_last_not_of('0'), line) << size;
    }
  }
}

TEST(Suites, TakeASeedAndApplicationsKeepTheirValues) {
  const auto first_of = [](const char* suite) {
    return suite_cases(suite, GeneratedValues::distinct, 2).at(0).source_text();
  };
  EXPECT_EQ(first_of("applications"), "gen:poisson:29:seed=2:natural");
  EXPECT_EQ(first_of("large"), "gen:stencil7:200:seed=2:distinct");
  EXPECT_EQ(first_of("quick"), "gen:stencil7:100:seed=2:distinct");
}

TEST(TimeLeft, WeighsFilesByTheirSizeAndIgnoresFailures) {
  const Case small{"a", "a.mtx", 10'000'000};
  const Case large{"b", "b.tar.gz", 240'000'000};
  TimeLeft left;
  for (const Case& matrix : {small, small, large}) left.expect(matrix);
  left.finish(small, 1800, false);
  EXPECT_EQ(text::roughly(left.seconds()), "-");
  left.finish(small, 200, true);
  EXPECT_EQ(text::roughly(left.seconds()), "1 h 7 min");  // 1000 MB of work at 50 MB in 200 s
}

TEST(Figures, FollowFromTheMeasurements) {
  Result result = sample();
  const Figures figures = figures_of(result.measurements[0], result);
  EXPECT_DOUBLE_EQ(figures.gflops, 200);
  EXPECT_DOUBLE_EQ(figures.roofline_share, 0.5);
  EXPECT_DOUBLE_EQ(figures.bytes_per_entry, 8);
  EXPECT_DOUBLE_EQ(figures.over_eigen, 40);
  EXPECT_DOUBLE_EQ(figures.over_cusparse, 2);
  result.matrix.complex = true;
  EXPECT_DOUBLE_EQ(figures_of(result.measurements[0], result).gflops, 800);
}

TEST(Figures, CountIdleBytesAsHeldButNotAsMoved) {
  Result result = sample();
  result.measurements[0].idle_bytes = 2'000'000;
  const Figures figures = figures_of(result.measurements[0], result);
  EXPECT_DOUBLE_EQ(figures.roofline_share, 0.4);
  EXPECT_DOUBLE_EQ(figures.bytes_per_entry, 8);
  EXPECT_THAT(format_records(result), HasSubstr(R"("idle_bytes":2000000,)"));
}

TEST(Verdict, CountsTheProductsThatRepayTheGpu) {
  // (2000 + 1000 + 90) / 190, then (2000 + 1000) / (190 - 90).
  EXPECT_EQ(verdict(sample()),
            "Verdict: auto wins, at 10.0 us a product.\n"
            "It is 20.0x as fast as cpu, and repays its set-up and transfers after 17 products.\n"
            "If x and y must cross the bus for every product, that takes 30 products.\n");
}

TEST(Verdict, SaysWhenTheCpuIsBetter) {
  EXPECT_THAT(verdict(sample_with({timed("auto", true, 10), timed("cpu", false, 50)})),
              HasSubstr("for every product, the CPU is the better choice"));
  EXPECT_THAT(verdict(sample_with({timed("auto", true, 100), timed("cpu", false, 50)})),
              HasSubstr("the CPU is the better choice for this matrix: cpu wins"));
}

TEST(Verdict, ClaimsNothingOfASideThatDidNotRun) {
  EXPECT_EQ(verdict(sample_with({timed("cpu", false, 100), timed("eigen", false, 400)})),
            "Verdict: cpu wins, at 100 us a product; no GPU kernel ran.\n"
            "It is 4.00x as fast as eigen, and repays its set-up after 4 products.\n");
  EXPECT_THAT(verdict(sample_with({timed("auto", true, 10)})), HasSubstr("no CPU kernel ran"));
  EXPECT_THAT(verdict(sample_with({})), HasSubstr("no kernel ran"));
}

TEST(Verdict, CannotTellIfADisturbedKernelMayBeTheFastest) {
  EXPECT_THAT(verdict(sample_with({disturbed("cpu", false, 100, 27.46)})),
              HasSubstr("Verdict: can't tell. cpu may be the fastest, but its times have a spread "
                        "of 2746.0%.\n"));
  EXPECT_THAT(verdict(sample_with({timed("auto", true, 10), disturbed("cpu", false, 50, 0.9)})),
              HasSubstr("can't tell. cpu may be"));
  EXPECT_THAT(verdict(sample_with({timed("auto", true, 10), disturbed("ell", true, 12, 0.3)})),
              HasSubstr("can't tell. ell may be"));
  Result result = sample();
  result.machine.gpu_copy_gb_s = 30;
  EXPECT_THAT(verdict(result), HasSubstr("can't tell. auto may be the fastest, but its speed"));
}

TEST(Verdict, NamesAClearWinnerButNotItsLeadOverADisturbedPeer) {
  EXPECT_EQ(verdict(sample_with({timed("auto", true, 10), disturbed("cpu", false, 200, 0.5)})),
            "Verdict: auto wins, at 10.0 us a product.\n"
            "Can't tell its lead over cpu: its times have a spread of 50.0%.\n");
  EXPECT_THAT(verdict(sample_with({timed("cpu", false, 100), disturbed("eigen", false, 400, 0.5)})),
              HasSubstr("no GPU kernel ran.\nCan't tell its lead over eigen"));
  Result result = sample();
  result.measurements.push_back(disturbed("csr-scalar", true, 500, 0.5));
  EXPECT_EQ(verdict(result), verdict(sample()));
}

TEST(Tables, LetNoSlowerPathStandInForADisturbedOne) {
  Result result = sample();
  result.measurements[2].spread = 3;
  EXPECT_THAT(format_result(result), ContainsRegex("2.2e-16 +40.0x\n"));
  EXPECT_THAT(format_result(result),
              HasSubstr("in doubt (cusparse-coo): its times have a spread of 300.0%\n"));
  EXPECT_THAT(format_records(result), testing::Not(ContainsRegex("over_cusparse.:[0-9]")));
  EXPECT_THAT(format_records(result), HasSubstr(R"("doubt":"its times have a spread of 300.0%")"));

  const std::string summary = format_summary(std::vector{
      sample(), sample_with({timed("auto", true, 5), disturbed("cusparse-csr", true, 40, 3)})});
  EXPECT_THAT(summary, ContainsRegex("40.0 +5.00 +- +- .* times in doubt"));
  EXPECT_THAT(summary, ContainsRegex("geometric mean +2.00x +50.0"));
}

TEST(Tables, ShowEveryKernelOrWhyNot) {
  const std::string text = format_result(sample());
  EXPECT_THAT(text,
              ContainsRegex(
                  "auto +GPU +10.0 +1.6% +15.0 +200 +50.0% +8.00 +1.00 ms +2.2e-16 +40.0x +2.00x"));
  EXPECT_THAT(text, HasSubstr("the matrix 2.00 ms; x there and y back 90.0 us"));
  EXPECT_THAT(text, HasSubstr("wrong (cusparse-bsr): y[3] is \"off\"\n"));
  EXPECT_THAT(text, HasSubstr("skipped (ell): too ragged\n"));
}

TEST(Tables, SummariseByGeometricMeanAndMinimum) {
  const std::string text = format_summary(std::vector{
      sample(), sample_with({timed("auto", true, 5), timed("cusparse-csr", true, 40)})});
  EXPECT_THAT(
      text,
      ContainsRegex("cant +cusparse-coo +20.0 +10.0 +2.00x +50.0 +0.64x +400 +200 +2.00x +FAILED"));
  EXPECT_THAT(text, ContainsRegex("geometric mean +4.00x +35.4 +0.64x +2.00x"));
  EXPECT_THAT(text, ContainsRegex("minimum +2.00x +25.0"));
}

TEST(Text, KeepsANameFromDrivingTheTerminal) {
  EXPECT_EQ(text::printable("a\033[2J\n\xff"), R"(a\x1b[2J\n\xff)");
  EXPECT_EQ(text::printable("größe \"1\" \\n"), "größe \"1\" \\n");
}

TEST(Text, ScalesUnits) {
  EXPECT_EQ(text::duration(999.7), "1.00 ms");
  EXPECT_EQ(text::duration(5e9), "5000 s");
  EXPECT_EQ(text::duration(unmeasured), "-");
  EXPECT_EQ(text::data_size(76), "76 B");
  EXPECT_EQ(text::data_size(12.34e6), "12.3 MB");
}

}  // namespace
}  // namespace tamis::bench
