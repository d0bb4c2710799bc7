// The commands, apart from the parsing of their arguments. Each throws to fail.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "src/dynamic/settings.hpp"

namespace tamis::cli {

/// The command line is wrong, whatever the files hold and whatever the machine is.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// For a step that reads only the command line, so that its ArgumentError is the user's typing.
auto as_usage(const auto& interpret) {
  try {
    return interpret();
  } catch (const ArgumentError& error) {
    throw UsageError(error.what());
  }
}

struct Hardware {
  std::string device = "auto";  ///< auto, cpu or gpu
  int threads = 0;
};

struct InfoArguments {
  std::string matrix;
  bool json = false;
  Hardware hardware;
};
void info(const InfoArguments& arguments);

struct ConvertArguments {
  std::string matrix;
  std::string output;
};
void convert(const ConvertArguments& arguments);

struct MultiplyArguments {
  std::string matrix;
  std::string x;
  std::string output;
  std::string kernel;
  Hardware hardware;
};
void multiply(const MultiplyArguments& arguments);

struct HistogramArguments {
  std::string image;
  bool json = false;
  Hardware hardware;
};
void histogram(const HistogramArguments& arguments);

struct MedianArguments {
  std::string image;
  std::string output;
  int size = 3;
  std::string border = "replicate";
  Hardware hardware;
};
void median(const MedianArguments& arguments);

struct LzssArguments {
  std::string direction;  ///< compress or decompress
  std::string input;
  std::string output;
  bool raw = false;
  std::size_t block_bytes = 0;  ///< 0 is the library's default
  int fill = ' ';
  Hardware hardware;
};
void lzss(const LzssArguments& arguments);

struct SolveArguments {
  std::string matrix;
  std::string rhs;
  std::string first_guess;
  std::string coordinates;
  dynamic::Settings settings;
  std::string output;
  bool json = false;
  Hardware hardware;
};
void solve(const SolveArguments& arguments);
/// The same on all ranks of MPI_COMM_WORLD.
void solve_on_ranks(const SolveArguments& arguments);

struct BenchArguments {
  std::vector<std::string> matrices;
  std::string suite;
  int seed = 0;
  std::string values;  ///< Empty means distinct, except in applications
  std::string precision = "f64";
  std::vector<std::string> kernels;
  std::string output;
  bool resume = false;
  bool retry = false;
  double time_limit = 1800;  ///< Seconds for each matrix; 0 is none
  Hardware hardware;
};
void benchmark(BenchArguments arguments);

struct ReportArguments {
  std::vector<std::string> runs;
  std::string output;
  std::string title = "SpMV benchmark";
};
void report(const ReportArguments& arguments);

}  // namespace tamis::cli
