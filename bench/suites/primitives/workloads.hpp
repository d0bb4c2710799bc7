// The inputs that the utilities and their peers are timed on, with the right answers.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace tamis::micro {

enum class Operation { gather, scatter, reduce, segmented_reduce };

/// The values are small integers, so that every order of summing gives exactly `expected`.
struct Data {
  std::vector<double> values{};
  std::vector<int> indices{};  ///< a permutation, or the offsets of segments that are never empty
  std::vector<double> expected{};
};

struct Workload {
  std::string name;
  Operation operation;
  std::function<Data()> make;
};

std::vector<Workload> workloads();

}  // namespace tamis::micro
