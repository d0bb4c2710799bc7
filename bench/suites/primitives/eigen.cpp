#include <Eigen/Core>

#include "bench/suites/primitives/peers.hpp"

namespace tamis::micro {

void run_eigen(Operation operation, const Data& data, std::span<double> out) {
  const Eigen::Map<const Eigen::VectorXd> values(data.values.data(), std::ssize(data.values));
  const Eigen::Map<const Eigen::VectorXi> indices(data.indices.data(), std::ssize(data.indices));
  Eigen::Map<Eigen::VectorXd> result(out.data(), std::ssize(out));
  switch (operation) {
    case Operation::gather:
      result = values(indices);
      break;
    case Operation::scatter:
      result(indices) = values;
      break;
    case Operation::reduce:
      result[0] = values.sum();
      break;
    case Operation::segmented_reduce:
      for (Eigen::Index s = 0; s < result.size(); ++s) {
        result[s] = values.segment(indices[s], indices[s + 1] - indices[s]).sum();
      }
      break;
  }
}

}  // namespace tamis::micro
