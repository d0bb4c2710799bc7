// A test for each contract in each of OursOnCpu, PeersOnCpu, OursOnGpu and PeersOnGpu, and then a
// table of every kernel against every contract. TAMIS_KERNELS=a,b limits the run to those kernels.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <string>

#include "tests/conformance/contracts.hpp"
#include "tests/conformance/known_breaches.hpp"
#include "tests/support/gpu.hpp"

namespace tamis::test {
namespace {

struct Group {
  const char* name;
  bool peers;
  bool on_gpu;
};

// A fault on the GPU can't be undone, so the peers there go last.
constexpr Group groups[] = {{"OursOnCpu", false, false},
                            {"PeersOnCpu", true, false},
                            {"OursOnGpu", false, true},
                            {"PeersOnGpu", true, true}};

struct Record {
  std::vector<std::string> kernels;
  std::map<std::pair<std::string, std::string>, char> marks;  ///< by kernel and contract
  std::optional<std::string> gpu_fault;
};

std::vector<Subject> chosen_subjects(const Group& group) {
  const char* only = std::getenv("TAMIS_KERNELS");
  std::vector<Subject> subjects = group.peers ? peer_subjects() : our_subjects();
  std::erase_if(subjects, [&](const Subject& subject) {
    return subject.on_gpu != group.on_gpu ||
           (only != nullptr &&
            fmt::format(",{},", only).find("," + subject.name + ",") == std::string::npos);
  });
  return subjects;
}

/// Fails the test if the finding calls for it, and returns its mark in the table.
char judge(const Finding& finding, const Contract& contract, bool is_peer) {
  if (finding.broken == 0) {
    if (finding.kept > 0) return '.';
    ADD_FAILURE() << finding.kernel << " declined every matrix, so nothing was checked";
    return '0';
  }
  const auto tally = fmt::format("{} broke {} in {} of {} trials", finding.kernel, contract.name,
                                 finding.broken, finding.broken + finding.kept);
  for (const KnownBreach& known : known_breaches) {
    if (is_peer && known.contract == contract.name &&
        finding.kernel.starts_with(known.kernel_prefix)) {
      fmt::print("known: {} ({}): {}\n", tally, known.cause, finding.examples.front());
      return 'k';
    }
  }
  std::string examples;
  for (const std::string& example : finding.examples) examples += "\n  " + example;
  ADD_FAILURE() << tally << examples;
  return 'X';
}

class ContractTest : public testing::Test {
 public:
  ContractTest(const Group& group, const Contract& contract, Record& record)
      : group_(group), contract_(contract), record_(record) {}

  void TestBody() override {
    if (!group_.on_gpu) return run({});
    TAMIS_NEEDS_GPU();
    if (record_.gpu_fault) GTEST_SKIP() << "CUDA is unusable since an earlier fault";
    const OwnedStream stream;
    run({Gpu{stream}});
  }

 private:
  void run(const Place& place) {
    const auto subjects = chosen_subjects(group_);
    if (subjects.empty()) GTEST_SKIP() << "TAMIS_KERNELS names none of these kernels";
    const Findings findings = run_contract(contract_, subjects, place);
    if (findings.kernels.empty()) GTEST_SKIP() << "no matrices; set TAMIS_SHARED_DIR";
    for (const Finding& finding : findings.kernels) {
      if (std::ranges::count(record_.kernels, finding.kernel) == 0) {
        record_.kernels.push_back(finding.kernel);
      }
      record_.marks[{finding.kernel, contract_.name}] = judge(finding, contract_, group_.peers);
    }
    if (findings.fatal) {
      record_.gpu_fault = findings.fatal;
      ADD_FAILURE() << "CUDA is unusable after " << *findings.fatal;
    }
  }

  const Group& group_;
  const Contract& contract_;
  Record& record_;
};

void print_table(const Record& record) {
  if (record.kernels.empty()) return;
  std::string numbers;
  fmt::print("\n. kept   k known breach   X breach   0 declined every matrix   - not run\n");
  for (std::size_t k = 0; k < record.kernels.size(); ++k) {
    fmt::print("{:>3} {:<18}{}", k + 1, record.kernels[k], k % 4 == 3 ? "\n" : "");
    numbers += fmt::format("{:>3}", k + 1);
  }
  fmt::print("\n{:<18}{}\n", "", numbers);
  for (const Contract& contract : contracts()) {
    std::string marks;
    for (const std::string& kernel : record.kernels) {
      const auto mark = record.marks.find({kernel, contract.name});
      marks += fmt::format("{:>3}", mark == record.marks.end() ? '-' : mark->second);
    }
    if (marks.find_first_not_of(" -") != std::string::npos) {
      fmt::print("{:<18}{}\n", contract.name, marks);
    }
  }
  if (record.gpu_fault) fmt::print("The GPU tests stopped at a fault in {}\n", *record.gpu_fault);
}

}  // namespace
}  // namespace tamis::test

// NOLINTNEXTLINE(bugprone-exception-escape): GoogleTest catches what the tests throw.
int main(int argc, char** argv) {
  using namespace tamis::test;
  testing::InitGoogleTest(&argc, argv);
  Record record;
  for (const Group& group : groups) {
    for (const Contract& contract : contracts()) {
      if (contract.gpu_only && !group.on_gpu) continue;
      testing::RegisterTest(group.name, contract.name, nullptr, nullptr, __FILE__, __LINE__,
                            [&] { return new ContractTest(group, contract, record); });
    }
  }
  const int status = RUN_ALL_TESTS();
  print_table(record);
  return status;
}
