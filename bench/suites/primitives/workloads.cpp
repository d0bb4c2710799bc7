#include "bench/suites/primitives/workloads.hpp"

#include <algorithm>
#include <numeric>

namespace tamis::micro {
namespace {

constexpr int large = 1 << 24;  // 128 MiB of values: more than any cache holds.
constexpr int small = 1 << 16;

/// Permutes each aligned run of `window` numbers, a power of two.
int shuffled(int k, unsigned window) {
  unsigned low = k * 0x9e3779b1U % window;
  low ^= low >> 7;
  low = low * 0x85ebca6bU % window;
  return static_cast<int>(k - k % window + low);
}

std::vector<double> integers(int size) {
  std::vector<double> values(size);
  for (int k = 0; k < size; ++k) values[k] = 1 + shuffled(k, large) % 1000;
  return values;
}

Data permutation(Operation operation, int size, int window) {
  Data data{integers(size), std::vector<int>(size), std::vector<double>(size)};
  for (int k = 0; k < size; ++k) data.indices[k] = shuffled(k, window);
  for (int k = 0; k < size; ++k) {
    if (operation == Operation::gather) {
      data.expected[k] = data.values[data.indices[k]];
    } else {
      data.expected[data.indices[k]] = data.values[k];
    }
  }
  return data;
}

Data one_sum(int size) {
  Data data{integers(size)};
  data.expected = {std::accumulate(data.values.begin(), data.values.end(), 0.0)};
  return data;
}

Data segments(int size, const std::function<int(int)>& length_of) {
  Data data{integers(size), {0}};
  for (int begin = 0; begin < size; begin = data.indices.back()) {
    const int end = std::min(size, begin + length_of(static_cast<int>(data.expected.size())));
    data.indices.push_back(end);
    data.expected.push_back(std::accumulate(&data.values[begin], data.values.data() + end, 0.0));
  }
  return data;
}

int power_law(int segment) {
  constexpr int longest = 1 << 20;
  return longest / (longest - shuffled(segment, longest) % longest);
}

}  // namespace

std::vector<Workload> workloads() {
  std::vector<Workload> all;
  for (const Operation operation : {Operation::gather, Operation::scatter}) {
    const std::string name = operation == Operation::gather ? "gather/" : "scatter/";
    all.push_back({name + "64K", operation, [=] { return permutation(operation, small, small); }});
    all.push_back(
        {name + "16M_local", operation, [=] { return permutation(operation, large, 256); }});
    all.push_back(
        {name + "16M_random", operation, [=] { return permutation(operation, large, large); }});
  }
  all.push_back({"reduce/64K", Operation::reduce, [] { return one_sum(small); }});
  all.push_back({"reduce/16M", Operation::reduce, [] { return one_sum(large); }});
  const auto add_segments = [&](const char* name, int size, int (*length_of)(int)) {
    all.push_back({std::string("segmented_reduce/") + name, Operation::segmented_reduce,
                   [=] { return segments(size, length_of); }});
  };
  add_segments("64K_by_32", small, [](int) { return 32; });
  add_segments("16M_by_4", large, [](int) { return 4; });
  add_segments("16M_by_256", large, [](int) { return 256; });
  add_segments("16M_by_4K", large, [](int) { return 1 << 12; });
  add_segments("16M_by_4M", large, [](int) { return 1 << 22; });
  add_segments("16M_skewed", large, power_law);
  return all;
}

}  // namespace tamis::micro
