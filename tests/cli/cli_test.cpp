// The command and the examples, end to end.
#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "tamis/matrix_market.hpp"
#include "tests/cli/sandbox.hpp"
#include "tests/support/gpu.hpp"

namespace tamis {
namespace {

using Json = nlohmann::json;
using test::Outcome;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* hide_gpu = "CUDA_VISIBLE_DEVICES= ";

class Command : public test::Sandbox {
 protected:
  void SetUp() override {
    Sandbox::SetUp();
    write("a.mtx",
          "%%MatrixMarket matrix coordinate real symmetric\n3 3 3\n1 1 2\n3 1 0.5\n3 3 -1\n");
    write("x.mtx", "%%MatrixMarket matrix array real general\n3 1\n1\n2\n4\n");
    write("z.mtx", "%%MatrixMarket matrix coordinate complex general\n1 3 2\n1 1 0 1\n1 3 2 0\n");
    write("bad.mtx", "%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 oops\n");
  }

  std::vector<Json> records(const std::string& name) const {
    std::istringstream lines(read(name));
    std::vector<Json> all;
    for (std::string line; std::getline(lines, line);) all.push_back(Json::parse(line));
    return all;
  }

  /// "matrix kernel status" for each record.
  std::vector<std::string> outcomes(const std::string& name) const {
    std::vector<std::string> all;
    for (const Json& record : records(name)) {
      all.push_back(record.value("matrix", "") + ' ' + record.value("kernel", "") + ' ' +
                    record.value("status", ""));
    }
    return all;
  }
};

TEST_F(Command, AnOutputNeverReplacesAnInputOfAnotherKind) {
  succeed("tar -czf a.tar.gz a.mtx && cp a.tar.gz a.mtx.tgz");
  const std::string before = read("a.mtx") + read("x.mtx");
  for (const char* command : {"convert a.tar.gz -o ./a.tar.gz", "convert a.mtx.tgz -o a.mtx.tgz",
                              "multiply a.mtx --x x.mtx -o a.mtx", "solve a.mtx -o a.mtx",
                              "solve a.mtx --rhs x.mtx -o x.mtx"}) {
    expect_refusal(std::string("tamis ") + command, 2, "would overwrite the input");
  }
  EXPECT_EQ(read("a.mtx") + read("x.mtx"), before);
  expect_refusal("tamis solve bad.mtx -o absent/x.mtx", 1, "can't write absent/x.mtx");
  expect_refusal("tamis solve bad.mtx -o " + std::string(256, 'n'), 1, "name too long");
}

TEST_F(Command, StandardOutputHoldsTheFileAlone) {
  for (const std::string command :
       {"convert a.mtx", "multiply a.mtx --x x.mtx", "solve gen:stencil7:2"}) {
    succeed("tamis " + command + " -o file.mtx");
    EXPECT_EQ(run("tamis " + command + " -o /dev/stdout").out, read("file.mtx"));
    EXPECT_EQ(run("tamis " + command + " -o - | cat").out, read("file.mtx"));
  }
}

TEST_F(Command, OutputsFollowLinksAndLeaveNoDraft) {
  succeed("ln -s new.mtx link.mtx; tamis convert a.mtx -o link.mtx; test -L link.mtx");
  succeed("echo kept >log; tamis convert a.mtx -o /dev/stderr 2>>log");
  EXPECT_EQ(read("log"), "kept\n" + read("new.mtx"));
  succeed("echo kept >log; ln -s /dev/stderr errors; tamis convert a.mtx -o errors 2>>log");
  EXPECT_EQ(read("log"), "kept\n" + read("new.mtx"));
  succeed("echo kept >log; ln -s /dev/fd open; tamis convert a.mtx -o open/3 3>>log");
  EXPECT_EQ(read("log"), "kept\n" + read("new.mtx"));
  // The limit's signal kills it in the middle of the file.
  EXPECT_EQ(
      run("mkdir d; (ulimit -c 0; ulimit -f 1; tamis convert gen:mesh:5 -o d/m.mtx); ls -A d").out,
      "");
}

TEST_F(Command, TakesWordsAsTheyAreMeant) {
  expect_refusal("tamis solve a.mtx --rhs ''", 2, "the argument after --rhs is empty");
  expect_refusal("tamis bench a.mtx --out '' --resume", 2, "after --out is empty");
  expect_refusal("tamis solve a.mtx --out= --json", 2, "after --out= is empty");
  expect_refusal("tamis solve a.mtx -o --json", 2, "no file's name before --json");
  EXPECT_THAT(run("tamis solve gen:stencil7:20 --max-iterations 011 --json").out,
              HasSubstr(R"("iterations": 11,)"));
  succeed("tamis bench a.mtx --threads 1 --kernels 'cpu eigen' --out run.jsonl");
  EXPECT_THAT(outcomes("run.jsonl"), ElementsAre("a cpu ok", "a eigen ok"));
}

TEST_F(Command, HelpsAndTellsItsVersion) {
  EXPECT_THAT(succeed("tamis --help"), HasSubstr("multiply"));
  EXPECT_THAT(succeed("tamis bench --help"), HasSubstr("--suite"));
  EXPECT_EQ(succeed("tamis --version"), "tamis " TAMIS_VERSION "\n");
}

TEST_F(Command, ExitsWith2ForWrongUsage) {
  expect_refusal("tamis", 2, "Usage");
  expect_refusal("tamis transmute", 2, "transmute");
  expect_refusal("tamis info", 2, "MATRIX");
  expect_refusal("tamis info gen:stencil9:4", 2, "stencil9");
  expect_refusal("tamis info a.mtx --device tpu", 2, "tpu");
  expect_refusal("tamis convert a.mtx", 2, "--out");
  expect_refusal("tamis multiply a.mtx --x x.mtx -o y.mtx --kernel fast", 2, "eigen");
  expect_refusal("tamis bench a.mtx --kernels cpu,fast", 2, "'fast'");
  expect_refusal("tamis bench a.mtx --kernels ''", 2, "--kernels");
  expect_refusal("tamis bench a.mtx --threads 0", 2, "--threads");
  expect_refusal("tamis bench --suite huge", 2, "huge");
}

TEST_F(Command, ExitsWith1ForAFailureAndLeavesNoFile) {
  expect_refusal("tamis info missing.mtx", 1, "missing.mtx");
  expect_refusal("tamis info a.mtx >/dev/full", 1, "standard output");
  expect_refusal("tamis convert bad.mtx -o out", 1, "bad.mtx:3:");
  expect_refusal("tamis convert a.mtx -o nowhere/out", 1, "nowhere");
  expect_refusal("tamis multiply gen:stencil7:2 --x x.mtx -o out", 1, "3 elements");
  expect_refusal("tamis bench a.mtx missing.mtx --out out", 1, "missing.mtx");
  expect_refusal("mkdir empty && tamis bench empty --out out", 1, "no matrix");
  for (const char* command : {"info a.mtx", "multiply a.mtx --x x.mtx -o out", "bench -o out"}) {
    expect_refusal(hide_gpu + std::string("tamis ") + command + " --device gpu", 1, "no GPU");
  }
  EXPECT_FALSE(exists("out"));
}

TEST_F(Command, InfoDescribesAMatrixAndItsPlan) {
  const std::string text = succeed(hide_gpu + std::string("tamis info a.mtx"));
  EXPECT_THAT(text, HasSubstr("a: 3 x 3, 4 entries, real"));
  EXPECT_THAT(text, HasSubstr("The plan on the CPU (no GPU: "));

  const Json json = Json::parse(succeed("cat a.mtx | tamis info /dev/stdin --json"));
  EXPECT_EQ(json["rows"], 3);
  EXPECT_EQ(json["cols"], 3);
  EXPECT_EQ(json["nnz"], 4);
  EXPECT_EQ(json["distinct_values"], 3);
  EXPECT_EQ(json["formats"]["ell"]["padding"], 2);
  EXPECT_EQ(json["plan"]["runs_on"], gpu_available() ? "gpu" : "cpu");
  EXPECT_FALSE(json["plan"]["regions"].empty());
  EXPECT_EQ(Json::parse(succeed("tamis info z.mtx --json"))["complex"], true);
}

TEST_F(Command, TakesSizesPast32Bits) {
  const std::string wide =
      "%%MatrixMarket matrix coordinate real general\n1 5000000000000 1\n1 4999999999999 7\n";
  write("wide.mtx", wide);
  EXPECT_EQ(Json::parse(succeed("tamis info wide.mtx --json"))["cols"], 5'000'000'000'000);
  succeed("tamis convert wide.mtx -o out.mtx");
  EXPECT_EQ(read("out.mtx"), wide);
  const Outcome bench = run("tamis bench wide.mtx --kernels eigen");  // x would take 40 TB.
  EXPECT_EQ(bench.status, 1);
  EXPECT_THAT(bench.err, HasSubstr("memory"));
}

TEST_F(Command, ConvertWritesGeneralFormEvenInPlace) {
  succeed("tamis convert a.mtx -o a.mtx");
  EXPECT_EQ(read("a.mtx"),
            "%%MatrixMarket matrix coordinate real general\n3 3 4\n"
            "1 1 2\n1 3 0.5\n3 1 0.5\n3 3 -1\n");
}

TEST_F(Command, MultiplySaysWhereItRan) {
  const std::string command = "tamis multiply a.mtx --x x.mtx -o y.mtx";
  const std::map<std::string, std::string> cases = {
      {command, gpu_available() ? "auto on the GPU" : "cpu on the CPU (no GPU"},
      {command + " --device cpu --threads 3", "cpu on the CPU"},
      {command + " --kernel eigen", "eigen on the CPU"},
      {hide_gpu + command + " --kernel auto", "cpu on the CPU (no GPU"}};
  for (const auto& [line, place] : cases) {
    EXPECT_THAT(succeed("rm -f y.mtx; " + line), HasSubstr(place));
    EXPECT_THAT(read_matrix_market_vector<double>(path("y.mtx")), ElementsAre(4, 0, -3.5));
  }
}

TEST_F(Command, MultiplyIsComplexIfEitherFileIs) {
  using Z = std::complex<double>;
  succeed("tamis multiply z.mtx --x x.mtx -o y.mtx");
  EXPECT_THAT(read_matrix_market_vector<Z>(path("y.mtx")), ElementsAre(Z{8, 1}));
  succeed("tamis multiply a.mtx --x z.mtx -o y.mtx");
  EXPECT_THAT(read_matrix_market_vector<Z>(path("y.mtx")), ElementsAre(Z{1, 2}, Z{}, Z{-2, 0.5}));
}

TEST_F(Command, AComplexVectorMeetsTheSameGeneratedMatrix) {
  succeed("tamis convert gen:mesh:2 -o mesh.mtx; seq -f %gj 8 >x.txt");
  succeed(
      "tamis multiply gen:mesh:2 --x x.txt -o y.mtx; tamis multiply mesh.mtx --x x.txt -o w.mtx");
  EXPECT_EQ(read_matrix_market_vector<std::complex<double>>(path("y.mtx")),
            read_matrix_market_vector<std::complex<double>>(path("w.mtx")));
}

TEST_F(Command, BenchWorksWithoutAGpuAndSaysSo) {
  const std::string text =
      succeed(hide_gpu + std::string("tamis bench gen:mesh:8 z.mtx --threads 1 --out run.jsonl"));
  EXPECT_THAT(text, HasSubstr("GPU: none, so no GPU kernel runs"));
  EXPECT_THAT(text, HasSubstr("Verdict: "));
  EXPECT_THAT(text, HasSubstr("\nSummary\n"));
  EXPECT_THAT(outcomes("run.jsonl"), testing::IsSupersetOf({"gen:mesh:8 cpu ok", "z eigen ok"}));
  for (const Json& record : records("run.jsonl")) {
    const bool ran = record["runs_on"] == "cpu";
    EXPECT_EQ(record["status"], ran ? "ok" : "skipped") << record;
    EXPECT_EQ(record["median_us"].is_number(), ran) << record;
    EXPECT_EQ(record.contains("reason"), !ran) << record;
    EXPECT_EQ(record["threads"], 1);
  }
  EXPECT_THAT(records("run.jsonl").at(0).value("source", ""), HasSubstr("distinct"));
}

TEST_F(Command, BenchTakesAFolderAndGoesOnPastADamagedFile) {
  write("set/1.mtx", read("bad.mtx"));
  write("set/2 \033[31m.MTX", "%%MatrixMarket matrix array real general\n3 1\ninf\nnan\n1\n");
  write("set/deeper/3.v2.mtx", read("a.mtx"));
  write("set/._2.mtx", "not a matrix");
  write("set/notes.txt", "not a matrix");
  const Outcome outcome =
      run("gzip set/deeper/3.v2.mtx && tamis bench --kernels 'eig*' set --precision f32 --out "
          "run.jsonl");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("1.mtx:3:"));
  EXPECT_THAT(outcome.out, testing::Not(HasSubstr("\033")));
  EXPECT_THAT(outcomes("run.jsonl"),
              ElementsAre("1 eigen error", "2 \033[31m eigen ok", "3.v2 eigen ok"));
  for (const Json& record : records("run.jsonl")) EXPECT_EQ(record["precision"], "f32");
}

TEST_F(Command, BenchNeverOverwritesARunOrLeavesHalfARecord) {
  write("run.jsonl", "last night's\n");
  expect_refusal("tamis bench a.mtx --out run.jsonl", 1, "already exists");
  EXPECT_EQ(read("run.jsonl"), "last night's\n");

  const Outcome outcome =
      run("ulimit -f 1; trap '' XFSZ; tamis bench a.mtx --device cpu --out cut.jsonl");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("could not write cut.jsonl"));
  EXPECT_EQ(read("cut.jsonl"), "");
}

TEST_F(Command, BenchComparesWithCusparseOnAGpu) {
  TAMIS_NEEDS_GPU();
  const std::string text = succeed("tamis bench gen:rmat:10 z.mtx --device gpu --out run.jsonl");
  EXPECT_THAT(text, ContainsRegex("gen:rmat:10 +cusparse-"));
  EXPECT_THAT(outcomes("run.jsonl"), testing::IsSupersetOf({"gen:rmat:10 auto ok", "z auto ok"}));
  EXPECT_EQ(records("run.jsonl").at(0)["device"], device_info().name);
}

using Example = Command;

TEST_F(Example, QuickStartSaysWhenThereIsNoGpu) {
  const Outcome outcome = run(hide_gpu + std::string("quick_start a.mtx"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, ContainsRegex("GPU|without CUDA"));
}

TEST_F(Example, QuickStartPrintsTheRowSums) {
  TAMIS_NEEDS_GPU();
  EXPECT_EQ(succeed("quick_start a.mtx"), "2.5\n0\n-0.5\n");
}

TEST_F(Example, OwnKernelJoinsTheTable) {
  if (TAMIS_HAS_CUDA) {
    EXPECT_THAT(succeed("own_kernel a.mtx"), HasSubstr("four-lanes"));
  }
  TAMIS_NEEDS_GPU();
  EXPECT_THAT(succeed("own_kernel"), ContainsRegex("four-lanes +GPU"));
}

}  // namespace
}  // namespace tamis
