// Times the distributed product on GPUs beside each rank's plain plan of its own rows, both by the
// host's clock. Usage: mpirun -n RANKS bench_mpi [GENERATOR_SPEC]
#include "bench/harness/timing/timer.hpp"
#include "bench/suites/program.hpp"
#include "tamis/device.hpp"
#include "tamis/mpi.hpp"

namespace tamis::bench {
namespace {

double product_us(const Work& product) {
  constexpr int calls = 100;
  const Work batch = [&] {
    for (int call = 0; call < calls; ++call) product();
    Stream{}.synchronize();
    MPI_Barrier(MPI_COMM_WORLD);
  };
  return median_us(*make_timer(Cpu{}), batch, 1, 7) / calls;
}

/// Collective. Rank 0 gives the spec, or the size 0 to dismiss the others, who then get false.
bool measure(GeneratorSpec spec, double& plain_us, double& distributed_us) {
  MPI_Bcast(&spec, sizeof spec, MPI_BYTE, 0, MPI_COMM_WORLD);
  if (spec.size == 0) return false;
  const auto own = mpi::generate<double>(MPI_COMM_WORLD, spec);
  const mpi::DistributedMatrix matrix(MPI_COMM_WORLD, own, Gpu{});
  const SpmvPlan plan(own, Gpu{});
  const auto x = to_device(std::vector<double>(own.cols, 0.7));
  const auto own_x = x.span().subspan(matrix.cols().first, matrix.cols().count);
  DeviceBuffer<double> y(own.rows, Gpu{});
  plain_us = product_us([&] { plan.apply(x, y); });
  distributed_us = product_us([&] { matrix.apply(own_x, y); });
  return true;
}

void run(const Arguments& arguments) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  mpi::select_gpu(MPI_COMM_WORLD);
  double plain_us = 0;
  double us = 0;
  if (rank == 0) {  // The others only follow, so that there is one report.
    const std::string spec = arguments.empty() ? "gen:stencil7:200" : arguments[0];
    benchmark::AddCustomContext("gpu", device_info().name);
    add_benchmark(spec, [&](State& state) {
      measure(parse_generator_spec(spec), plain_us, us);
      state.counters["plain_us"] = plain_us;
      return us;
    });
    run_benchmarks();
  }
  while (measure({.size = 0}, plain_us, us)) continue;
}

}  // namespace
}  // namespace tamis::bench

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int status = tamis::bench::run_program(argc, argv, tamis::bench::run);
  return status == 0 ? MPI_Finalize() : MPI_Abort(MPI_COMM_WORLD, status);
}
