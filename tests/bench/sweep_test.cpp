// `tamis bench` over a folder, stopped and resumed. A named pipe is a matrix that never arrives.
#include <gmock/gmock.h>

#include <csignal>

#include "bench/harness/records/runs.hpp"
#include "bench/harness/summary/figures.hpp"
#include "tests/cli/sandbox.hpp"

namespace tamis::bench {
namespace {

using test::Outcome;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* column = "%%MatrixMarket matrix array real general\n2 1\n1\n2\n";

std::string square(const std::string& comment = "") {
  return "%%MatrixMarket matrix coordinate real general\n" + comment + "2 2 1\n1 2 3\n";
}

std::string sweep(const std::string& arguments) {
  return "tamis bench --threads 1 --device cpu --out run.jsonl " + arguments;
}

class Sweeping : public test::Sandbox {
 protected:
  /// "matrix kernel status" for each record.
  std::vector<std::string> outcomes() const {
    const auto [records, torn_line] = read_records(path("run.jsonl"));
    EXPECT_EQ(torn_line, 0);
    std::vector<std::string> all;
    for (const auto& [line, result] : records) {
      const Measurement& m = result.measurements.at(0);
      all.push_back(result.matrix.name + ' ' + m.kernel + ' ' + to_string(m.status));
    }
    return all;
  }

  /// Runs `commands` once a sweep of a, b and c is waiting for b. `$!` is that sweep.
  Outcome while_waiting_for_b(const std::string& commands) const {
    write("set/a.mtx", square());
    write("set/c.mtx", square());
    // A shell starts its background jobs deaf to Ctrl-C.
    return run("rm -f run.jsonl set/b.mtx; mkfifo set/b.mtx; env --default-signal " +
               sweep("set --kernels eigen & exec 3>set/b.mtx; ") + commands);
  }
};

TEST_F(Sweeping, PassesOverCompanionsAndTakesEachMatrixOnce) {
  write("set/lp/lp.mtx", square("% name: LP/lp\n"));
  write("set/lp/lp_b.mtx", column);
  write("set/lp/lp_A_01.mtx", square("% name: LP/lp : A_01 matrix\r\n"));
  write("set/orphan_M.mtx", square("% name: G/orphan : M matrix\n"));
  write("set/gyro.mtx", square());
  write("set/gyro_k.mtx", square());
  write("set/gyro_rhs1.mtx", column);
  write("set/lone_column.mtx", column);
  write("elsewhere/gyro.mtx", square());
  const std::string text = succeed(
      "(cd set && tar czf lp.tar.gz lp && gzip orphan_M.mtx && ln -s . loop && ln -s ../elsewhere "
      "z)"
      " && " +
      sweep("set ./set/gyro.mtx --kernels eigen"));
  EXPECT_THAT(outcomes(), ElementsAre("gyro eigen ok", "gyro_k eigen ok", "lone_column eigen ok",
                                      "lp eigen ok", "gyro eigen ok"));
  EXPECT_THAT(text, HasSubstr("Passed over 4 companions of matrices, such as set/gyro_rhs1.mtx"));
  EXPECT_THAT(text, HasSubstr("Passed over 1 archive that is already unpacked: set/lp.tar.gz"));
  EXPECT_THAT(text, testing::ContainsRegex("Recorded 4 of 5, about .* left"));
}

TEST_F(Sweeping, GoesOnAfterCtrlCOrAKill) {
  for (const int signal : {SIGINT, SIGKILL}) {
    const Outcome stopped = while_waiting_for_b("kill -" + std::to_string(signal) + " $!; wait $!");
    EXPECT_EQ(stopped.status, 128 + signal);
    EXPECT_EQ(stopped.err.find("--resume") != std::string::npos, signal == SIGINT);
    EXPECT_THAT(outcomes(), ElementsAre("a eigen ok"));
    const std::string before = read("run.jsonl");

    EXPECT_THAT(
        succeed("rm set/b.mtx; cp set/a.mtx set/b.mtx; " + sweep("set --kernels eigen --resume")),
        HasSubstr("has 1 of 3 matrices"));
    EXPECT_THAT(outcomes(), ElementsAre("a eigen ok", "b eigen ok", "c eigen ok"));
    EXPECT_THAT(read("run.jsonl"), StartsWith(before));
  }
}

TEST_F(Sweeping, RetriesATimeInDoubt) {
  write("a.mtx", square());
  const std::string command = sweep("a.mtx --kernels eigen --resume");
  succeed(command + R"( && sed -i 's/"spread":[^,]*/"spread":27.4625/' run.jsonl && )" + command);
  EXPECT_THAT(read("run.jsonl"), HasSubstr("27.4625,"));
  succeed(command + " --retry");
  EXPECT_THAT(read("run.jsonl"), testing::Not(HasSubstr("27.4625,")));
  EXPECT_THAT(outcomes(), ElementsAre("a eigen ok"));
}

TEST_F(Sweeping, KeepsASecondRunOutOfItsFile) {
  const Outcome outcome = while_waiting_for_b(sweep("set/c.mtx --resume; kill $!; wait"));
  EXPECT_THAT(outcome.err, HasSubstr("another run is still writing run.jsonl"));
  EXPECT_THAT(outcomes(), ElementsAre("a eigen ok"));
}

TEST_F(Sweeping, MendsAFileThatWasCutAnywhere) {
  write("set/a.mtx", square());
  write("set/b\xff.mtx", square());
  succeed(sweep("set --resume"));
  const std::string whole = read("run.jsonl");
  const auto all = outcomes();
  ASSERT_EQ(all.size(), 4U);
  const std::size_t last_line = whole.rfind('\n', whole.size() - 2) + 1;
  for (const std::string& cut :
       {whole.substr(0, 5), whole.substr(0, last_line), whole.substr(0, last_line + 200),
        whole.substr(0, last_line) + std::string(99, '\0'), whole.substr(0, whole.size() - 1)}) {
    write("run.jsonl", cut);
    succeed(sweep("set --resume"));
    EXPECT_EQ(outcomes(), all);
    EXPECT_THAT(read("run.jsonl"), StartsWith(cut.substr(0, cut.rfind('\n') + 1)));
    EXPECT_EQ(gather_runs(read_records(path("run.jsonl")).records).at(0).results.size(), 2U);
  }
  EXPECT_EQ(read("run.jsonl"), whole);
}

TEST_F(Sweeping, KnowsEveryStartOfARecordForATornLine) {
  const std::string record = format_records(
      {{}, {.name = "größe \"\033", .precision = "f64"}, {{.kernel = "cpu", .median_us = 1.5e-9}}});
  for (std::size_t size = 1; size + 1 < record.size(); ++size) {
    write("run.jsonl", record + record.substr(0, size));
    EXPECT_EQ(read_records(path("run.jsonl")).torn_line, 2) << record.substr(0, size);
  }
}

TEST_F(Sweeping, KnowsItsMatricesInAMovedFolderButNotTheirNamesakes) {
  write("set/x/m.mtx", square());
  write("set/y/m.mtx", square());
  succeed(sweep("set/y --kernels eigen"));
  succeed(sweep("./set --kernels eigen --resume"));
  write("set/a/m.mtx", square("% another\n"));
  succeed("mv set moved && " + sweep("moved --kernels eigen --resume"));
  std::vector<std::string> sources;
  for (const Record& record : read_records(path("run.jsonl")).records)
    sources.push_back(record.result.matrix.source);
  EXPECT_THAT(sources, ElementsAre("set/y/m.mtx", "./set/x/m.mtx", "moved/a/m.mtx"));
}

TEST_F(Sweeping, TakesNoOtherFileForOneThatItMeasured) {
  write("t1/k.mtx", square());
  write("t2/k.mtx", square());
  succeed(sweep("t1 --kernels eigen"));
  EXPECT_THAT(succeed(sweep("t2 t1 --kernels eigen --resume")), HasSubstr("\nt2/k.mtx "));
  EXPECT_THAT(outcomes(), ElementsAre("k eigen ok", "k eigen ok"));

  write("t1/k.mtx", column);
  expect_refusal(sweep("t1 --resume"), 1, "t1/k.mtx had 58 bytes, and now has 49");
  succeed("tamis bench t1 --threads 1 --kernels cpu --out - 2>log | cat >>run.jsonl");
  EXPECT_EQ(gather_runs(read_records(path("run.jsonl")).records).size(), 2U);
}

TEST_F(Sweeping, RecordsAndTheTableBothReachOneLog) {
  write("a.mtx", square());
  succeed("tamis bench a.mtx --threads 1 --kernels cpu,eigen --out - >log 2>&1");
  succeed("grep -q Verdict log && grep '^{' log >run.jsonl");
  EXPECT_THAT(outcomes(), ElementsAre("a cpu ok", "a eigen ok"));
}

TEST_F(Sweeping, RemembersAFailureUntilItIsRetried) {
  write("a.mtx", square());
  const Outcome late = run("mkfifo b.mtx; " + sweep("b.mtx --kernels eigen --time-limit 0.1"));
  EXPECT_EQ(late.status, 1);
  EXPECT_THAT(late.err, HasSubstr("the time limit of 0.1 s ran out while the matrix was loading"));

  const std::string again = sweep("a.mtx b.mtx --kernels eigen --resume");
  EXPECT_EQ(run("rm b.mtx; cp a.mtx b.mtx; " + again).status, 1);
  EXPECT_THAT(outcomes(), ElementsAre("b eigen error", "a eigen ok"));
  succeed(again + " --retry");
  EXPECT_THAT(outcomes(), testing::UnorderedElementsAre("a eigen ok", "b eigen ok"));
}

TEST_F(Sweeping, RefusesToMixRunsOrToTouchWhatIsNotOne) {
  succeed(sweep("gen:mesh:3"));
  const std::string before = read("run.jsonl");
  expect_refusal(sweep("gen:mesh:3 --resume --precision f32"), 1, "--precision was f64");
  expect_refusal(sweep("gen:mesh:3 --resume --values natural"), 1, "is now gen:mesh:3:natural");
  EXPECT_EQ(read("run.jsonl"), before);
  expect_refusal("sed -i '/cpu/s/\"device\":\"/&old /' run.jsonl; " + sweep("gen:mesh:3 --resume"),
                 1, "the CPU was old ");

  std::string one_line = before;
  std::ranges::replace(one_line, '\n', '\r');
  for (const std::string& text :
       {std::string("last night's"), one_line, before.substr(0, 99) + '\n' + before}) {
    write("run.jsonl", text);
    expect_refusal(sweep("gen:mesh:3 --resume"), 1, "run.jsonl:1: not a");
    EXPECT_EQ(read("run.jsonl"), text);
  }
  expect_refusal("tamis bench --resume", 2, "--out");
  expect_refusal(sweep("--retry"), 2, "--resume");
  expect_refusal(sweep("--time-limit -1"), 2, "--time-limit");
}

}  // namespace
}  // namespace tamis::bench
