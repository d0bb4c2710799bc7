// Whole solves by the host's clock. Tamis solves to 1e-8 or to a cap, and checks its true residual;
// the baselines are then given just as many iterations.
#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "bench/suites/solvers/cublas_solvers.hpp"
#include "bench/suites/solvers/sections.hpp"
#include "src/runtime/graph.hpp"
#include "src/runtime/text.hpp"
#include "tamis/cusparse.hpp"
#include "tamis/device.hpp"
#include "tamis/solvers.hpp"

namespace tamis::bench {
namespace {

using Product = CublasSolvers::Product;

struct CusparseProducts {
  std::shared_ptr<Product> usual;
  std::shared_ptr<Product> fastest;
  std::string fastest_name;
};

CusparseProducts find_products(const Csr<double>& a, DeviceSpan<const double> x,
                               DeviceSpan<double> y, Gpu gpu) {
  const auto on_device = to_device(a, gpu);
  const auto timer = make_timer(gpu);
  CusparseProducts products;
  double least = std::numeric_limits<double>::infinity();
  for (const auto& entry : cusparse_kernels<double>()) {
    std::shared_ptr<Product> product;
    try {
      product = std::get<0>(entry.maker)({a.view(), on_device.view(), gpu});
    } catch (const UnsuitableFormatError&) {
      continue;
    }
    if (entry.name == "cusparse-csr-alg1") products.usual = product;
    const double us =
        summarize(timer->sample([&] { product->apply(1, x, 0, y); }, 10, 5, {})).median_us;
    if (us < least) products = {products.usual, product, entry.name};
    least = std::min(least, us);
  }
  return products;
}

class Comparison {
 public:
  Comparison(const Named& named, Gpu gpu)
      : name_(named.name),
        gpu_(gpu),
        calls_(named.matrix.nnz() < 5'000'000 ? 15 : 3),
        plan_(named.matrix, gpu),
        b_(to_device(std::vector<double>(plan_.rows(), 1), gpu)),
        x_(b_.size(), gpu),
        products_(find_products(named.matrix, b_, x_, gpu)),
        peers_(b_, x_, gpu) {}

  void add_rows(text::Table& table) {
    add_row(table, "CG", Cg{}, 200, &CublasSolvers::cg);
    add_row(table, "BiCGSTAB", Bicgstab{}, 60, &CublasSolvers::bicgstab);
    add_row(table, "GMRES(30)", Gmres{CublasSolvers::restart}, 60, &CublasSolvers::gmres);
  }

 private:
  void add_row(text::Table& table, const std::string& label, Method method, int most_iterations,
               void (CublasSolvers::*usual_method)(const Product&, int)) {
    Solver solver(plan_, method, NoPreconditioner{});
    SolveResult result;
    const auto solve = [&] {
      fill_zero(x_.span(), gpu_.stream);
      result = solver.solve(b_, x_, {.max_iterations = most_iterations});
    };
    solve();  // GMRES may record its graphs only in its second solve.
    const double ours = median_wall_us(solve, calls_);
    const auto iterations = static_cast<int>(result.iterations);

    double peer_residual = 0;
    const auto time_peer = [&](const Work& work) {
      const double us = median_wall_us([&] { work(), gpu_.stream.synchronize(); }, calls_);
      peer_residual = solver.solve(b_, x_, {.max_iterations = 0}).residual;
      // BiCGSTAB's path swings with rounding, so its residuals are only shown.
      if (!std::holds_alternative<Bicgstab>(method)) {
        require_same_residual("cuBLAS's " + label, peer_residual, result.residual);
      }
      return us;
    };
    const double usual = time_peer([&] { (peers_.*usual_method)(*products_.usual, iterations); });
    std::vector<std::string> row = {name_,
                                    label,
                                    text::grouped(iterations),
                                    fmt::format("{:.1e}", result.residual),
                                    fmt::format("{:.1e}", peer_residual),
                                    text::rounded(ours / iterations),
                                    text::rounded(usual / iterations),
                                    text::times(usual / ours),
                                    "",
                                    "",
                                    ""};
    if (std::holds_alternative<Cg>(method)) {
      double best = std::numeric_limits<double>::infinity();
      for (const bool use_geam : {false, true}) {
        peers_.cg_with_device_scalars(*products_.fastest, 1, use_geam);  // loads its kernels
        const detail::Graph graph(detail::Graph::Recording::by_capture, gpu_.stream, [&] {
          peers_.cg_with_device_scalars(*products_.fastest, iterations, use_geam);
        });
        best = std::min(best, time_peer([&] { graph.launch(gpu_.stream); }));
      }
      row.resize(row.size() - 3);
      row.insert(row.end(), {text::rounded(best / iterations), text::times(best / ours),
                             products_.fastest_name});
    }
    table.add_row(row);
  }

  std::string name_;
  Gpu gpu_;
  int calls_;
  SpmvPlan<double, Gpu> plan_;
  DeviceBuffer<double> b_;
  DeviceBuffer<double> x_;
  CusparseProducts products_;
  CublasSolvers peers_;
};

}  // namespace

void time_gpu_solvers(const std::vector<Named>& matrices) {
  const OwnedStream stream;
  text::Table table({"<matrix", "<method", "iterations", "residual", "theirs", "Tamis us",
                     "usual us", "speed-up", "best us", "speed-up", "<best path"});
  for (const Named& named : matrices) Comparison(named, Gpu{stream}).add_rows(table);
  fmt::print("{}, cuSPARSE {}: a whole solve's time, over its iterations\n{}", device_info().name,
             cusparse_version(), table.text());
}

}  // namespace tamis::bench
