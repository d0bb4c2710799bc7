#include "formats/generators/applications/mesh.hpp"

#include <algorithm>
#include <numeric>

#include "src/runtime/host_memory.hpp"

namespace tamis::detail {
namespace {

constexpr double jitter = 0.15;  // In cells. At a sixth, a tetrahedron could be flat.

// At 0 every cell would be cut alike. This spreads the degrees a little more than Gmsh does.
constexpr double disorder = 3;

// A tetrahedron's corners are 0 to 3, and the midpoints of these edges are 4 to 9.
constexpr int edges[6][2] = {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}};
constexpr int corner_children[4][4] = {{0, 4, 5, 6}, {1, 4, 7, 8}, {2, 5, 7, 9}, {3, 6, 8, 9}};
// The octahedron between those is cut around one of its axes: two ends, then the ring about them.
constexpr int axes[3][6] = {{4, 9, 5, 6, 8, 7}, {5, 8, 4, 6, 9, 7}, {6, 7, 4, 5, 9, 8}};

}  // namespace

TetrahedralMesh::TetrahedralMesh(Node n, std::uint64_t seed)
    : points(host_array<Vector3>(std::uint64_t{2 * n + 1} * (n + 1) * (n + 1))),
      tetrahedra(host_array<Tetrahedron>(std::uint64_t{12} * n * n * n)) {
  const Random random(seed, Purpose::pattern);
  const Nodes labels =
      random_permutation(static_cast<Node>(points.size()), {seed, Purpose::labels});
  auto priority = host_array<double>(points.size());
  for_each_index(points.size(), [&](Node site) {
    const Node node = labels[site];
    const Node place[] = {site / (n + 1) / (n + 1), site / (n + 1) % (n + 1), site % (n + 1)};
    for (int axis = 0; axis < 3; ++axis) {
      points[node][axis] = (place[axis] + jitter * random[site][axis].signed_unit()) / n;
    }
    if (place[0] == 0) points[node][0] = 0;
    priority[node] = place[0] + place[1] + place[2] + disorder * random[site][3].unit();
  });

  // Every face is cut through its first corner by priority, so the cells on its two sides agree. A
  // cell is then the cones from its own first corner to the three faces that lack that corner.
  for_each_index(tetrahedra.size() / 6, [&](Node cell) {
    const auto node = [&](int corner) {
      const Node x = cell / n / n + corner / 4, y = cell / n % n + corner / 2 % 2;
      return labels[(x * (n + 1) + y) * (n + 1) + cell % n + corner % 2];
    };
    const auto first_of = [&](std::initializer_list<int> corners) {
      return std::ranges::min(corners, {},
                              [&](int c) { return std::pair(priority[node(c)], node(c)); });
    };
    const int apex = first_of({0, 1, 2, 3, 4, 5, 6, 7});
    const int far = apex ^ 7;
    Tetrahedron* next = &tetrahedra[std::size_t{6} * cell];
    for (const auto& [u, v] : {std::pair(1, 2), {1, 4}, {2, 4}}) {
      const int pivot = first_of({far, far ^ u, far ^ v, far ^ u ^ v});
      for (const int side : {u, v}) {
        *next++ = {node(apex), node(pivot), node(pivot ^ side), node(pivot ^ u ^ v)};
      }
    }
  });
  connect();
}

void TetrahedralMesh::connect() {
  starts_ = host_array<std::int64_t>(points.size() + 1);
  for (const Tetrahedron& corners : tetrahedra) {
    for (const Node node : corners) ++starts_[node];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  incident_ = host_array<Node>(starts_.back());
  for (auto t = static_cast<Node>(tetrahedra.size()); t-- > 0;) {
    for (const Node node : tetrahedra[t]) incident_[--starts_[node]] = t;
  }

  neighbours_ = host_array<Node>(neighbours_start(static_cast<Node>(points.size())));
  degrees_ = host_array<Node>(points.size());
  for_each_index(points.size(), [&](Node node) {
    Node* const first = &neighbours_[neighbours_start(node)];
    Node* last = first;
    for (const Node t : tetrahedra_at(node)) {
      for (const Node other : tetrahedra[t]) {
        if (std::find(first, last, other) == last) *last++ = other;
      }
    }
    std::sort(first, last);
    degrees_[node] = static_cast<Node>(last - first);
  });
}

void TetrahedralMesh::refine() {
  // Edges are numbered by their lower node, then by their higher.
  Nodes ends = host_array<Node>(points.size());
  auto nodes = static_cast<Node>(points.size());
  const auto neighbours_after = [&](Node node, Node other) {
    const auto all = neighbours(node);
    return std::span(std::ranges::upper_bound(all, other), all.end());
  };
  for (Node a = 0; a < ends.size(); ++a) ends[a] = nodes += neighbours_after(a, a).size();
  const auto midpoint = [&](Node a, Node b) -> Node {
    return ends[std::min(a, b)] - 1 - neighbours_after(std::min(a, b), std::max(a, b)).size();
  };

  points.resize(nodes);
  for_each_index(ends.size(), [&](Node a) {
    for (const Node b : neighbours_after(a, a)) {
      Vector3& middle = points[midpoint(a, b)];
      for (int axis = 0; axis < 3; ++axis) middle[axis] = (points[a][axis] + points[b][axis]) / 2;
    }
  });
  auto children = host_array<Tetrahedron>(8 * tetrahedra.size());
  for_each_index(tetrahedra.size(), [&](std::size_t t) {
    std::array<Node, 10> at{};
    std::ranges::copy(tetrahedra[t], at.begin());
    for (int e = 0; e < 6; ++e) at[4 + e] = midpoint(at[edges[e][0]], at[edges[e][1]]);
    const int* const shortest = *std::ranges::min_element(axes, {}, [&](const int* axis) {
      const Vector3 along = difference(points[at[axis[0]]], points[at[axis[1]]]);
      return inner(along, along);
    });
    for (int k = 0; k < 4; ++k) {
      for (int c = 0; c < 4; ++c) children[8 * t + k][c] = at[corner_children[k][c]];
      children[8 * t + 4 + k] = {at[shortest[0]], at[shortest[1]], at[shortest[2 + k]],
                                 at[shortest[2 + (k + 1) % 4]]};
    }
  });
  tetrahedra = std::move(children);
  connect();
}

Nodes TetrahedralMesh::reverse_cuthill_mckee() const {
  Nodes order = host_array<Node>(points.size());
  std::vector<bool> seen(points.size());
  order[0] = static_cast<Node>(std::ranges::min_element(degrees_) - degrees_.begin());
  seen[order[0]] = true;
  auto last = order.begin() + 1;
  for (const Node node : order) {  // The mesh is connected, so `last` stays ahead.
    const auto first = last;
    for (const Node other : neighbours(node)) {
      if (!seen[other]) *last++ = other;
      seen[other] = true;
    }
    std::ranges::sort(first, last, {},
                      [&](Node other) { return std::pair(degrees_[other], other); });
  }
  std::ranges::reverse(order);
  return order;
}

}  // namespace tamis::detail
