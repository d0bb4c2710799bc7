// An unstructured tetrahedral mesh of a bar, and its reverse Cuthill-McKee order.
#pragma once

#include <array>
#include <span>

#include "formats/generators/pattern.hpp"

namespace tamis::detail {

using Vector3 = std::array<double, 3>;
using Tetrahedron = std::array<Node, 4>;

inline double inner(const Vector3& u, const Vector3& v) {
  return u[0] * v[0] + u[1] * v[1] + u[2] * v[2];
}
inline Vector3 difference(const Vector3& u, const Vector3& v) {
  return {u[0] - v[0], u[1] - v[1], u[2] - v[2]};
}

class TetrahedralMesh {
 public:
  /// The bar [0, 2] x [0, 1] x [0, 1] in 2n x n x n jittered cells, each cut into six along random
  /// diagonals. Its nodes are numbered at random, as a mesher's nearly are.
  TetrahedralMesh(Node n, std::uint64_t seed);

  /// Each tetrahedron becomes eight. As in most codes, the new nodes are numbered last.
  void refine();

  /// Those that have the node, in rising order.
  std::span<const Node> tetrahedra_at(Node node) const {
    return {incident_.data() + starts_[node], incident_.data() + starts_[node + 1]};
  }

  /// In rising order, and with the node itself.
  std::span<const Node> neighbours(Node node) const {
    return {neighbours_.data() + neighbours_start(node), degrees_[node]};
  }

  Nodes reverse_cuthill_mckee() const;

  std::vector<Vector3> points;
  std::vector<Tetrahedron> tetrahedra;

 private:
  void connect();

  /// A node's first tetrahedron brings four nodes, and each further one at most one more.
  std::int64_t neighbours_start(Node node) const { return starts_[node] + std::int64_t{3} * node; }

  std::vector<std::int64_t> starts_;
  Nodes incident_;
  Nodes neighbours_;
  Nodes degrees_;
};

}  // namespace tamis::detail
