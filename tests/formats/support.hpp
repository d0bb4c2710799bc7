#pragma once

#include <gtest/gtest.h>
#include <omp.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <functional>
#include <sstream>
#include <string>
#include <string_view>

#include "tamis/error.hpp"

namespace tamis::test {

/// Whether `action` throws an `E` whose message holds `words`.
template <class E>
testing::AssertionResult refuses(const std::function<void()>& action, std::string_view words) {
  try {
    action();
  } catch (const E& error) {
    if (std::string_view(error.what()).find(words) != std::string_view::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "the message is: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

/// Sets OpenMP's thread count for a scope.
class Threads {
 public:
  explicit Threads(int count) { omp_set_num_threads(count); }
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  ~Threads() { omp_set_num_threads(before_); }

 private:
  int before_ = omp_get_max_threads();
};

inline std::string content_of(const std::filesystem::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

inline std::filesystem::path file_case(const char* name) {
  return std::filesystem::path(TAMIS_DATA_DIR) / "cases/files" / name;
}

/// A fixture with an empty folder.
class FolderTest : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directories(folder); }
  void TearDown() override { std::filesystem::remove_all(folder); }

  std::filesystem::path file_with(std::string_view content) const {
    std::filesystem::remove(folder / "a.mtx");  // Truncating it would wait for the disk.
    std::ofstream(folder / "a.mtx", std::ios::binary) << content;
    return folder / "a.mtx";
  }

  std::filesystem::path folder = testing::TempDir() + "tamis_formats_" + std::to_string(getpid());
};

}  // namespace tamis::test
