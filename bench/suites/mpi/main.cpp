// Times the distributed product on GPUs beside each rank's plain plan of its own rows, both by the
// host's clock. Usage: mpirun -n RANKS bench_mpi [GENERATOR_SPEC]
#include <fmt/format.h>

#include "bench/harness/timing/timer.hpp"
#include "tamis/device.hpp"
#include "tamis/mpi.hpp"

namespace tamis::bench {
namespace {

double median_us(const Work& product) {
  constexpr int calls = 100;
  std::vector<double> samples(7);
  for (double& sample : samples) {
    MPI_Barrier(MPI_COMM_WORLD);
    sample = wall_us([&] {
               for (int call = 0; call < calls; ++call) product();
               Stream{}.synchronize();
               MPI_Barrier(MPI_COMM_WORLD);
             }) /
             calls;
  }
  return summarize(samples).median_us;
}

void run(const std::string& spec, bool speaks) {
  mpi::select_gpu(MPI_COMM_WORLD);
  const auto own = mpi::generate<double>(MPI_COMM_WORLD, parse_generator_spec(spec));
  const mpi::DistributedMatrix matrix(MPI_COMM_WORLD, own, Gpu{});
  const SpmvPlan plan(own, Gpu{});
  const auto x = to_device(std::vector<double>(own.cols, 0.7));
  const auto own_x = x.span().subspan(matrix.cols().first, matrix.cols().count);
  DeviceBuffer<double> y(own.rows, Gpu{});
  const double plain = median_us([&] { plan.apply(x, y); });
  const double distributed = median_us([&] { matrix.apply(own_x, y); });
  if (!speaks) return;
  fmt::print("{} on {}: plain plans {:.1f} us, distributed {:.1f} us\n", spec, device_info().name,
             plain, distributed);
}

}  // namespace
}  // namespace tamis::bench

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  tamis::bench::run(argc > 1 ? argv[1] : "gen:stencil7:200", rank == 0);
  return MPI_Finalize();
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return MPI_Abort(MPI_COMM_WORLD, 1);
}
