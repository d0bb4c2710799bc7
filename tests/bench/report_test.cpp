#include "bench/report/report.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "bench/report/axis.hpp"
#include "bench/report/sections.hpp"
#include "tests/cli/sandbox.hpp"

namespace tamis::bench::report {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

/// One matrix, on which auto takes 10 us, the best cuSPARSE path 20, cpu 200 and eigen 400.
bench::Run golden(const char* file = "tests/bench/golden.jsonl") {
  bench::Run run = gather_runs(read_records(file).records).at(0);
  run.name = "golden";
  return run;
}

bench::Run with_names(const std::vector<std::string>& names) {
  bench::Run run = golden();
  run.results.resize(names.size(), run.results[0]);
  for (std::size_t i = 0; i < names.size(); ++i) run.results[i].matrix.name = names[i];
  return run;
}

std::string page_of(const std::vector<bench::Run>& runs) { return format_page(runs, "Title"); }

/// What a reader sees: a space for each run of tags.
std::string text_of(const std::string& html) {
  std::string text;
  bool in_tag = false;
  for (const char c : html) {
    if (c == '<' && !text.ends_with(' ')) text += ' ';
    if (!in_tag && c != '<') text += c;
    in_tag = c == '<' || (in_tag && c != '>');
  }
  return text;
}

TEST(Page, ShowsWhatFollowsFromTheRecords) {
  const std::string page = page_of({golden()});
  for (const char* fact :
       {"auto best cuSPARSE Test GPU 1 1 2.00 2.00 2.00", "cusparse-csr, cant: 0.80×",
        "f64 Test GPU 2,000 Test CPU 16 100 1.2.3 13.0 13.1 12.6.3 3.4.0 g++ 12", "cant: 200 ",
        "GPU roofline, 333", "cant: 1450 ",           // GFLOP/s, and (12.5 + 2) MB in 10 us
        "cant: 20.0 ", "cant: 17.0 ", "cant: 30.0 ",  // CPU over GPU, and products to repay
        "cant wrong cusparse-bsr y[3] is &quot;off&quot;", "Always skipped: ell (too ragged)",
        "24,000 rows of 4 to 7"}) {
    EXPECT_THAT(text_of(page), HasSubstr(fact));
  }
  EXPECT_THAT(page, HasSubstr("<b>Table 1.</b>"));
  EXPECT_THAT(page, HasSubstr("src=\"data:image/png,%89%50%4e%47"));
  EXPECT_THAT(page, Not(ContainsRegex("//[a-z]|@import|url\\(")));
}

TEST(Page, DoesWithoutStructures) {
  const std::string page = page_of({golden("tests/bench/golden-without-structure.jsonl")});
  EXPECT_THAT(text_of(page), HasSubstr("cant 125,000 125,000 1,000,000 real 8.00"));
  EXPECT_THAT(page, Not(HasSubstr("<img")));
}

TEST(Page, KeepsNamesAsText) {
  const std::string name = "</title><x y=\"'&\033";
  for (const int matrices : {1, 50}) {
    bench::Run run = with_names(std::vector(matrices, name));
    run.name = run.precision = run.machine.gpu = run.machine.cusparse_version = name;
    for (Result& result : run.results) {
      result.matrix.source = result.measurements[0].kernel = result.measurements[3].reason = name;
    }
    const std::string page = format_page(std::vector{run, run}, name);
    EXPECT_THAT(page, HasSubstr("&lt;/title&gt;&lt;x y=&quot;&#39;&amp;\\x1b"));
    EXPECT_THAT(page, Not(ContainsRegex("<x|y=\"'|\033")));
  }
}

TEST(Page, HasOnlyFiniteFiguresWhicheverKernelsRan) {
  for (unsigned subset = 1; subset < 128; ++subset) {
    bench::Run run = with_names({"a", "empty"});
    run.results[1].matrix = {.name = "empty", .index_bits = 32};
    for (Result& result : run.results) {
      std::erase_if(result.measurements,
                    [&, bit = 0](auto&) mutable { return (subset >> bit++ & 1) == 0; });
    }
    run.results[1].measurements[0].median_us = 0;
    const std::string page = page_of({run, golden()});
    EXPECT_THAT(page, Not(testing::AnyOf(HasSubstr("nan"), HasSubstr("inf")))) << subset;
  }
}

TEST(Page, ComparesRunsOnTheMatricesThatTheyShare) {
  bench::Run later = with_names({"new", "c", "b", "a"});
  later.name = "later";
  later.results[1].matrix.nnz += 1;  // Only a namesake
  later.results[2].measurements[0].median_us = 1.25;
  later.results[3].measurements[0].median_us = 20;
  const std::string text = text_of(page_of({with_names({"a", "b", "c"}), later}));
  EXPECT_THAT(text, HasSubstr("b, cusparse-csr: 0.80×"));
  EXPECT_THAT(text, HasSubstr("later auto 2 1 2.00 0.50 8.00"));
  EXPECT_THAT(text, HasSubstr("b 10.0 1.25 8.00 200 200 1.00"));
}

TEST(Page, ComparesTheBestOfCusparseOnlyAmongTheSamePaths) {
  bench::Run later = golden();
  later.name = "later";
  EXPECT_THAT(text_of(page_of({golden(), later})), HasSubstr("later best cuSPARSE 1 0 1.00"));
  for (Measurement& m : later.results[0].measurements) {
    if (m.kernel == "cusparse-csr") m.kernel = "cusparse-coo";
  }
  EXPECT_THAT(text_of(page_of({golden(), later})), Not(HasSubstr("later best cuSPARSE")));
}

TEST(Page, KeepsAPlanThatAlwaysFailsInTheLead) {
  bench::Run run = golden();
  auto& measurements = run.results[0].measurements;
  measurements.push_back(measurements[0]);
  measurements.back().kernel = "csr-vector";
  measurements[0] = {"auto", true, Status::wrong};
  const std::string text = text_of(page_of({run}));
  EXPECT_THAT(text, HasSubstr("auto GPU 0 1 0"));
  EXPECT_THAT(text, HasSubstr("auto best cuSPARSE Test GPU 0 0"));
  EXPECT_THAT(text, Not(HasSubstr("nan")));
}

TEST(Page, ProfilesCountAKernelWithNoTimeAsNeverFastEnough) {
  bench::Run run = with_names({"a", "b"});
  run.results[1].measurements[0] = {"auto", true, Status::error};
  const RunView view(run);
  Captions captions;
  const std::string figure = profile_figure(captions, view, view.sides.at(0));
  // The plot spans 290 pixels up to 102%, from 315. auto climbs to half; the baseline, to all.
  EXPECT_THAT(figure, ContainsRegex(R"(315.0H[0-9.]+V172.8H468.0" [^>]*#0063a6)"));
  EXPECT_THAT(figure, ContainsRegex(R"(V172.8H[0-9.]+V30.7H468.0" [^>]*#222222)"));
}

TEST(Page, ClaimsNothingFromTimesInDoubt) {
  bench::Run run = with_names({"calm", "busy"});
  run.results[1].measurements[0].median_us = 1;
  run.results[1].measurements[0].spread = 27.46;
  const std::string text = text_of(page_of({run}));
  for (const char* fact :
       {"and 1 with times that are in doubt", "auto best cuSPARSE Test GPU 1 1 2.00 2.00 2.00",
        "busy in doubt auto its times have a spread of 2746.0%", "on the GPU, over 1 matrix:",
        "on the CPU, over 2 matrices:", "auto GPU 1 1 2.00 2.00 2.00 200 "}) {
    EXPECT_THAT(text, HasSubstr(fact));
  }
  EXPECT_THAT(text, Not(ContainsRegex("busy, auto|busy: (200|2000) ")));
  EXPECT_THAT(format_csv(std::vector{run}), HasSubstr(R"(,"its times have a spread of 2746.0%",)"));
}

TEST(Crossover, IsTheSplitWithTheFewestExceptions) {
  using testing::FieldsAre;
  EXPECT_THAT(find_crossover({{50, 3}, {10, 2}, {20, 0.5}, {30, 0.9}, {40, 1.1}}),
              FieldsAre(40, 1));
  EXPECT_THAT(find_crossover({{10, 2}, {20, 2}}), FieldsAre(10, 0));
  EXPECT_THAT(find_crossover({{10, 0.5}, {10, 2}, {10, 0.7}}), FieldsAre(INFINITY, 1));
}

TEST(Axes, HoldTheirValuesAndAFewTicks) {
  for (const double least : {1e-7, 0.3, 1.0, 3e7}) {
    for (const double spread : {1.0, 1.5, 30.0, 600.0, 1e12}) {
      Ratios values;
      values.add(least);
      values.add(least * spread);
      const Axis axis = log_axis("", values);
      EXPECT_GT(axis.place(least), 0);
      EXPECT_LT(axis.place(least * spread), 1);
      EXPECT_THAT(axis.ticks, testing::SizeIs(testing::AllOf(testing::Ge(2), testing::Le(11))));
    }
  }
}

TEST(Csv, HasARowForEachRecord) {
  const std::string csv = format_csv(std::vector{golden()});
  EXPECT_THAT(csv,
              StartsWith("run,format_version,matrix,kernel,precision,status,reason,median_us,"));
  EXPECT_THAT(csv, HasSubstr(R"("golden",1,"cant","auto","f64","ok","",10.0,0.015625,)"));
  EXPECT_THAT(csv, HasSubstr(R"("wrong","y[3] is ""off""",,,)"));
  EXPECT_EQ(std::ranges::count(csv, '\n'), 8);
  EXPECT_EQ(std::ranges::count(csv, ','),
            8 * std::ranges::count(csv.substr(0, csv.find('\n')), ','));
}

TEST(Csv, KeepsNamesAsText) {
  const auto csv_of = [](const std::string& name) {
    return format_csv(std::vector{with_names({name})});
  };
  for (const std::string name :
       {"=1+2", "+x", "-x", "@x", " =x", "\tx", "007", "1e5", "3-4", "Mar1", "TRUE"}) {
    EXPECT_THAT(csv_of(name), HasSubstr(",\"'" + name + "\","));
  }
  for (const std::string name : {"144", "1138_bus", "c-18", "4elt", "mark3jac020", "a,b\nc"}) {
    EXPECT_THAT(csv_of(name), HasSubstr(",\"" + name + "\","));
  }
  EXPECT_THAT(csv_of("größe"), StartsWith("\xEF\xBB\xBFrun,"));
}

class ReportCommand : public test::Sandbox {
 protected:
  void SetUp() override {
    Sandbox::SetUp();
    std::filesystem::copy_file("tests/bench/golden.jsonl", path("golden"));
  }
};

TEST_F(ReportCommand, ReadsARunAsEditorsAndScriptsSaveIt) {
  for (const char* saved :
       {"cat golden", R"(printf '\357\273\277'; sed 's/$/\r\n/' golden)", "head -c -1 golden",
        R"(sed 's/"nnz":1000000/"note": 1, "nnz": 1000000.0/' golden)",
        "cat golden; head -c 99 golden"}) {
    const test::Outcome outcome =
        run("(" + std::string(saved) + ") >golden.jsonl; tamis report golden.jsonl -o r.CSV");
    EXPECT_EQ(outcome.out, "Wrote r.CSV: 7 records of 1 run\n") << outcome.err;
    EXPECT_EQ(read("r.CSV"), format_csv(std::vector{golden()})) << saved;
    EXPECT_EQ(outcome.err.find(":8: left out") != std::string::npos,
              std::string(saved).ends_with("99 golden"));
  }
}

TEST_F(ReportCommand, WritesThePageToStandardOutput) {
  succeed("tamis report golden -o r.html");
  const test::Outcome outcome = run("tamis report golden -o -");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(outcome.out == read("r.html"));
}

TEST_F(ReportCommand, PartsJoinedFilesIntoTheirRuns) {
  EXPECT_EQ(
      succeed("(cat golden golden; sed s/f64/f32/ golden) >all; tamis report all golden -o r.html"),
      "Wrote r.html: 28 records of 4 runs\n");
  EXPECT_THAT(read("r.html"), HasSubstr("Run: all (3)"));
}

TEST_F(ReportCommand, RefusesWhatIsNotARunAndWritesNothing) {
  const auto expect = [&](const std::string& make, const std::string& cause) {
    expect_refusal(make + " >bad; tamis report golden bad -o r.html", 1, cause);
  };
  expect("true", "no whole record");
  expect("sed '2s/:1,/:2,/' golden", "bad:2: the record has format_version 2");
  expect("sed '3s/20.0/null/' golden", "bad:3: the record has no median_us");
  expect("sed '3s/20.0/-1/' golden", "bad:3: median_us can't be -1");
  expect("sed s/skipped/lost/ golden", "bad:5: status can't be \"lost\"");
  expect(R"(sed 's/"error"/"idle_bytes":8000001,&/' golden)", "bad:1: idle_bytes can't be 8000001");
  expect("sed s/292/2/ golden", "bad:1: sparsity");
  expect("iconv -t UTF-16 golden", "UTF-8");
  expect_refusal("tamis report /dev/zero -o r.html", 1, "over 1 MiB");
  expect_refusal("tamis report missing -o r.html", 1, "can't read missing");
  expect_refusal("tamis report . -o r.html", 1, "directory");
  expect_refusal("tamis report golden -o r.pdf", 2, ".html or .csv");
  expect_refusal("ln golden run.csv; tamis report golden -o run.csv", 2, "overwrite");
  EXPECT_FALSE(exists("r.html"));
}

}  // namespace
}  // namespace tamis::bench::report
