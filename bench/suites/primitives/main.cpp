// Times the utilities beside Thrust and CUB on the GPU, and Eigen on the CPU.
#include <Eigen/Core>
#include <algorithm>
#include <memory>

#include "bench/suites/primitives/peers.hpp"
#include "tamis/primitives.hpp"

namespace tamis::bench {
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

int power_law(int segment) {
  constexpr int longest = 1 << 20;
  return longest / (longest - shuffled(segment, longest) % longest);
}

/// On one thread, as Eigen does all four.
void run_eigen(Primitive primitive, Arrays<Cpu> on) {
  const Eigen::Map<const Eigen::VectorXd> values(on.values.data(), std::ssize(on.values));
  const Eigen::Map<const Eigen::VectorXi> indices(on.indices.data(), std::ssize(on.indices));
  Eigen::Map<Eigen::VectorXd> out(on.out.data(), std::ssize(on.out));
  if (primitive == Primitive::gather) {
    out = values(indices);
  } else if (primitive == Primitive::scatter) {
    out(indices) = values;
  } else {
    for (Eigen::Index s = 0; s < out.size(); ++s) {
      out[s] = values.segment(indices[s], indices[s + 1] - indices[s]).sum();
    }
  }
}

Work tamis_call(Primitive primitive, Arrays<Gpu> on, Gpu gpu) {
  return [=, workspace = std::make_shared<ReduceWorkspace>(gpu)] {
    if (primitive == Primitive::gather) return gather(on.values, on.indices, on.out, gpu.stream);
    if (primitive == Primitive::scatter)
      return scatter_unique(on.values, on.indices, on.out, gpu.stream);
    if (primitive == Primitive::reduce) return reduce(on.values, on.out, *workspace);
    segmented_reduce(on.values, on.indices, on.out, *workspace);
  };
}

/// Thrust has nothing like it: its scatter is undefined where indices repeat.
Work last_wins_call(Primitive /*scatter*/, Arrays<Gpu> on, Gpu gpu) {
  return [=] { scatter(on.values, on.indices, on.out, gpu); };
}

/// `shape(k)` is the k-th index, or for a sum the k-th segment's length.
Comparison comparison(Primitive primitive, const std::string& name, int size, int (*shape)(int)) {
  const bool sums = primitive >= Primitive::reduce;
  const auto make = [=] {
    std::vector<int> indices(sums ? 1 : 0);
    for (int k = 0; sums ? indices.back() < size : k < size; ++k) {
      indices.push_back(sums ? std::min(size, indices.back() + shape(k)) : shape(k));
    }
    Workload workload{.input = Bytes(size * sizeof(double) + indices.size() * sizeof(int)),
                      .output_bytes = (sums ? indices.size() - 1 : size) * sizeof(double),
                      .on_cpu = [=](auto input, auto output) {
                        run_eigen(primitive, Arrays<Cpu>(size, input, output));
                      }};
    workload.cpu_items = workload.gpu_items = workload.input.size() + workload.output_bytes;
    // Small integers, so that every order of summing gives the same bits.
    const auto values = view_as<double>(std::span(workload.input));
    for (int k = 0; k < size; ++k) values[k] = 1 + shuffled(k, large) % 1000;
    std::ranges::copy(indices,
                      view_as<int>(std::span(workload.input)).last(indices.size()).begin());
    return workload;
  };
  constexpr const char* names[] = {"gather/", "scatter/", "reduce/", "segmented_reduce/"};
  Comparison all{names[static_cast<int>(primitive)] + name, "B", make, "eigen", true};
  const auto add = [&](const char* candidate, Work (*prepare)(Primitive, Arrays<Gpu>, Gpu)) {
    all.add(candidate, [=](const Operands& on) {
      return prepare(primitive, Arrays<Gpu>(size, on.input, on.output), on.gpu);
    });
  };
  add("tamis", tamis_call);
  if (primitive == Primitive::scatter) add("tamis_last_wins", last_wins_call);
#if TAMIS_HAS_CUDA
  if (primitive != Primitive::reduce) add("thrust", thrust_call);
  if (sums) add("cub", cub_call);
#endif
  return all;
}

std::vector<Comparison> comparisons() {
  constexpr Primitive segments = Primitive::segmented_reduce;
  std::vector<Comparison> all;
  for (const Primitive move : {Primitive::gather, Primitive::scatter}) {
    all.push_back(comparison(move, "64K", small, [](int k) { return shuffled(k, small); }));
    all.push_back(comparison(move, "16M_local", large, [](int k) { return shuffled(k, 256); }));
    all.push_back(comparison(move, "16M_random", large, [](int k) { return shuffled(k, large); }));
  }
  all.push_back(comparison(Primitive::reduce, "64K", small, [](int) { return small; }));
  all.push_back(comparison(Primitive::reduce, "16M", large, [](int) { return large; }));
  all.push_back(comparison(segments, "64K_by_32", small, [](int) { return 32; }));
  all.push_back(comparison(segments, "16M_by_4", large, [](int) { return 4; }));
  all.push_back(comparison(segments, "16M_by_256", large, [](int) { return 256; }));
  all.push_back(comparison(segments, "16M_by_4K", large, [](int) { return 1 << 12; }));
  all.push_back(comparison(segments, "16M_by_4M", large, [](int) { return 1 << 22; }));
  all.push_back(comparison(segments, "16M_skewed", large, power_law));
  return all;
}

}  // namespace
}  // namespace tamis::bench

int main(int argc, char** argv) {
  return tamis::bench::run_comparisons(argc, argv, tamis::bench::comparisons());
}
