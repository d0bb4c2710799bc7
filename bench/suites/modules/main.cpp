// Times the histogram, median, byte and LZSS modules beside their peers and the naive kernels.
#include "bench/suites/modules/inputs.hpp"

int main(int argc, char** argv) {
  using namespace tamis::bench;
  std::vector<Comparison> all;
  for (const auto& suite :
       {histogram_comparisons(), median_comparisons(), byte_comparisons(), lzss_comparisons()}) {
    all.insert(all.end(), suite.begin(), suite.end());
  }
  return run_comparisons(argc, argv, all);
}
