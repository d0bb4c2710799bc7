// Whole solves by the host's clock, over their iterations. Tamis solves to 1e-8 or to a cap, and
// checks its true residual; the baselines are then given just as many iterations.
#include <algorithm>
#include <cmath>

#include "bench/suites/solvers/cublas_solvers.hpp"
#include "bench/suites/solvers/sections.hpp"
#include "src/runtime/graph.hpp"
#include "tamis/cusparse.hpp"
#include "tamis/solvers.hpp"

namespace tamis::bench {
namespace {

using Product = CublasSolvers::Product;
using UsualMethod = void (CublasSolvers::*)(const Product&, int);

class Trial {
 public:
  explicit Trial(const Csr<double>& a)
      : calls_(a.nnz() < 5'000'000 ? 15 : 3),
        plan_(a, gpu_),
        b_(to_device(std::vector<double>(plan_.rows(), 1), gpu_)),
        x_(b_.size(), gpu_),
        peers_(b_, x_, gpu_) {
    const auto on_device = to_device(a, gpu_);
    const auto timer = make_timer(gpu_);
    double least = HUGE_VAL;
    for (const auto& entry : cusparse_kernels<double>()) {
      std::shared_ptr<Product> product;
      try {
        product = std::get<0>(entry.maker)({a.view(), on_device.view(), gpu_});
      } catch (const UnsuitableFormatError&) {
        continue;
      }
      if (entry.name == "cusparse-csr-alg1") usual_ = product;
      const double us = median_us(*timer, [&] { product->apply(1, b_, 0, x_); }, 10, 5);
      if (us < least) std::tie(least, fastest_, fastest_name_) = std::tie(us, product, entry.name);
    }
  }

  double compare(Method method, int most_iterations, UsualMethod usual_method, State& state) {
    Solver solver(plan_, method, NoPreconditioner{});
    SolveResult result;
    const auto solve = [&] {
      fill_zero(x_.span(), gpu_.stream);
      result = solver.solve(b_, x_, {.max_iterations = most_iterations});
    };
    solve();  // GMRES may record its graphs only in its second solve.
    const auto host_clock = make_timer(Cpu{});
    const double ours = median_us(*host_clock, solve, 1, calls_);
    const auto iterations = static_cast<int>(result.iterations);
    state.counters = {{"iterations_run", iterations}, {"residual", result.residual}};

    // Rounding sets the paths of a hard problem apart, so a peer is checked after a few iterations.
    const int few = std::min(iterations, 8);
    fill_zero(x_.span(), gpu_.stream);
    const double after_few =
        solver.solve(b_, x_, {.max_iterations = few, .keep_history = true}).history.back();
    const auto check_peer = [&] {
      const double residual = solver.solve(b_, x_, {.max_iterations = 0}).residual;
      require_same_residual("cuBLAS", residual, after_few);
    };
    const auto peer_us = [&](const Work& work) {
      return median_us(*host_clock, [&] { work(), gpu_.stream.synchronize(); }, 1, calls_);
    };
    const auto report = [&](const std::string& peer, double us) {
      state.counters[peer + "_us"] = us / iterations;
      state.counters["over_" + peer] = us / ours;
    };
    (peers_.*usual_method)(*usual_, few);
    check_peer();
    report("usual", peer_us([&] { (peers_.*usual_method)(*usual_, iterations); }));
    if (std::holds_alternative<Cg>(method)) {
      const auto graph_us = [&](bool use_geam) {
        peers_.cg_with_device_scalars(*fastest_, few, use_geam);
        check_peer();
        const detail::Graph graph(detail::Graph::Recording::by_capture, gpu_.stream, [&] {
          peers_.cg_with_device_scalars(*fastest_, iterations, use_geam);
        });
        return peer_us([&] { graph.launch(gpu_.stream); });
      };
      report("best", std::min(graph_us(false), graph_us(true)));
      state.SetLabel(fastest_name_);
    }
    return ours / iterations;
  }

 private:
  OwnedStream stream_;
  Gpu gpu_{stream_};
  int calls_;
  SpmvPlan<double, Gpu> plan_;
  DeviceBuffer<double> b_, x_;
  CublasSolvers peers_;
  std::shared_ptr<Product> usual_, fastest_;
  std::string fastest_name_;
};

}  // namespace

void add_gpu_solvers(const Case& matrix) {
  const auto add = [&](const char* name, Method method, int most_iterations, UsualMethod usual) {
    add_benchmark(matrix.name + "/" + name, [=](State& state) {
      return fixture(matrix.source_text(), [&] { return Trial(load<double>(matrix)); })
          .compare(method, most_iterations, usual, state);
    });
  };
  add("cg", Cg{}, 200, &CublasSolvers::cg);
  add("bicgstab", Bicgstab{}, 60, &CublasSolvers::bicgstab);
  add("gmres", Gmres{CublasSolvers::restart}, 60, &CublasSolvers::gmres);
}

}  // namespace tamis::bench
