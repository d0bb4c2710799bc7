// Linear finite elements on the bar, whose end x = 0 is fixed. An entry and its mirror image add
// the same terms in the same order, so a symmetric operator is symmetric to the bit.
#include <limits>
#include <numeric>

#include "formats/generators/applications/applications.hpp"
#include "formats/generators/applications/mesh.hpp"
#include "formats/generators/applications/portable_math.hpp"
#include "src/runtime/host_memory.hpp"
#include "tamis/error.hpp"

namespace tamis::detail {
namespace {

constexpr Node fixed = std::numeric_limits<Node>::max();

Node unknowns_per_node(Recipe recipe) {
  return recipe == Recipe::elasticity ? 3 : recipe == Recipe::control ? 2 : 1;
}
int refinements(Recipe recipe) { return unknowns_per_node(recipe) == 1 ? 2 : 1; }

Vector3 cross(const Vector3& u, const Vector3& v) {
  return {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
}

struct Element {
  Element(const std::vector<Vector3>& points, const Tetrahedron& corners) {
    const auto side = [&](int k) { return difference(points[corners[k]], points[corners[0]]); };
    const Vector3 u = side(1), v = side(2), w = side(3);
    gradients = {Vector3{}, cross(v, w), cross(w, u), cross(u, v)};
    const double determinant = inner(u, gradients[1]);
    volume = std::abs(determinant) * (1.0 / 6);
    for (int axis = 0; axis < 3; ++axis) {
      for (int k = 1; k < 4; ++k) gradients[0][axis] -= gradients[k][axis] *= 1 / determinant;
      centre[axis] = points[corners[0]][axis] + (u[axis] + v[axis] + w[axis]) / 4;
    }
  }

  std::array<Vector3, 4> gradients;  ///< Of the corners' hat functions
  Vector3 centre;
  double volume;
};

class FiniteElements final : public Application {
 public:
  FiniteElements(const GeneratorSpec& spec, const Extent& extent)
      : Application(extent),
        recipe_(spec.recipe),
        unknowns_(unknowns_per_node(recipe_)),
        mesh_(static_cast<Node>(spec.size), spec.seed) {
    for (int k = 0; k < refinements(recipe_); ++k) mesh_.refine();
    if (recipe_ == Recipe::refined) {
      free_ = host_array<Node>(mesh_.points.size());
      std::iota(free_.begin(), free_.end(), Node{0});
    } else {
      free_ = mesh_.reverse_cuthill_mckee();
    }
    std::erase_if(free_, [&](Node node) { return mesh_.points[node][0] == 0; });
    numbers_ = host_array<Node>(mesh_.points.size(), fixed);
    for (Node k = 0; k < free_.size(); ++k) numbers_[free_[k]] = k;

    // Bent, or refinement would leave whole families of tetrahedra alike.
    const double phase = 6 * Random(spec.seed, Purpose::values).unit();
    const auto bend = [&](double at) { return 0.02 * portable::sin(3 * at + phase); };
    for (Vector3& p : mesh_.points) p = {p[0] + bend(p[1]), p[1] + bend(p[2]), p[2] + bend(p[0])};
  }

  std::int64_t length(Node row, Nodes& /*scratch*/) const override {
    const auto is_free = [&](Node node) { return numbers_[node] != fixed; };
    return unknowns_ * std::ranges::count_if(mesh_.neighbours(locate(row).first), is_free);
  }

  void list_entries(Node row, RowEntries& entries) const override {
    const auto [node, unknown] = locate(row);
    const auto neighbours = mesh_.neighbours(node);
    const auto position = [](const auto& nodes, Node wanted) {
      return static_cast<int>(std::ranges::find(nodes, wanted) - nodes.begin());
    };
    std::vector<Vector3> sums(neighbours.size());
    for (const Node t : mesh_.tetrahedra_at(node)) {
      const Tetrahedron& corners = mesh_.tetrahedra[t];
      const auto row_terms = terms({mesh_.points, corners}, position(corners, node), unknown);
      for (int b = 0; b < 4; ++b) {
        Vector3& sum = sums[position(neighbours, corners[b])];
        for (int k = 0; k < 3; ++k) sum[k] += row_terms[b][k];
      }
    }
    if (recipe_ == Recipe::convection) upwind(sums, position(neighbours, node));
    for (std::size_t k = 0; k < sums.size(); ++k) {
      const Node number = numbers_[neighbours[k]];
      if (number == fixed) continue;
      for (Node q = 0; q < unknowns_; ++q) entries.push_back({index(number, q), sums[k][q]});
    }
  }

 private:
  // A node's unknowns are adjacent, except in the saddle point's blocks.
  Node index(Node number, Node unknown) const {
    return recipe_ == Recipe::control ? unknown * (rows() / 2) + number
                                      : number * unknowns_ + unknown;
  }
  std::pair<Node, Node> locate(Node row) const {
    if (recipe_ == Recipe::control) return {free_[row % free_.size()], row / free_.size()};
    return {free_[row / unknowns_], row % unknowns_};
  }

  /// What joins unknown `p` of corner `a` to each corner's unknowns. For convection, the three are
  /// diffusion, and the flow's term in this row and in its mirror image.
  std::array<Vector3, 4> terms(const Element& element, int a, Node p) const {
    const auto& [g, centre, volume] = element;
    Vector3 flow{};
    if (recipe_ == Recipe::convection) {
      flow = {1, portable::sin(4 * centre[2]), portable::cos(4 * centre[1])};
    }
    std::array<Vector3, 4> result{};
    for (int b = 0; b < 4; ++b) {
      const double stiffness = volume * inner(g[a], g[b]);
      if (recipe_ == Recipe::elasticity) {  // With Poisson's ratio 0.3
        for (int q = 0; q < 3; ++q) {
          result[b][q] = volume * (1.5 * (g[a][p] * g[b][q]) + g[a][q] * g[b][p]);
        }
        result[b][p] += stiffness;
      } else if (recipe_ == Recipe::control) {
        const double mass = volume / (a == b ? 10 : 20);
        result[b] = p == 0 ? Vector3{mass, stiffness} : Vector3{stiffness, -mass / 100};
      } else {
        result[b] = {stiffness, volume / 4 * inner(flow, g[b]), volume / 4 * inner(flow, g[a])};
      }
    }
    return result;
  }

  /// Adds to each edge the diffusion that cancels its downwind term, keeping the row's sum zero.
  static void upwind(std::vector<Vector3>& sums, int diagonal) {
    sums[diagonal] = {};
    double total = 0;
    for (auto& [value, along, against] : sums) {
      value = along + (1e-3 * value - std::max({along, against, 0.0}));
      total += value;
    }
    sums[diagonal][0] = -total;
  }

  Recipe recipe_;
  Node unknowns_;
  TetrahedralMesh mesh_;
  Nodes free_;     ///< The nodes that have unknowns, in the matrix's order
  Nodes numbers_;  ///< Each node's place among those
};

}  // namespace

Blueprint finite_element_blueprint(const GeneratorSpec& spec) {
  // However the cells are cut, there are as many nodes and edges as in a grid of this side.
  const double side = std::ldexp(static_cast<double>(spec.size), refinements(spec.recipe));
  const double nodes = 2 * side * (side + 1) * (side + 1);
  const double unknowns = unknowns_per_node(spec.recipe);
  constexpr double mesh_bytes_per_node = 400;
  const Extent extent{nodes * unknowns, nodes * unknowns, 15 * nodes * unknowns * unknowns,
                      mesh_bytes_per_node * nodes};
  return {extent, [=](const Wanted&) {
            if (12 * side * side * side > std::numeric_limits<Node>::max()) {
              throw ArgumentError(to_string(spec) + " would have more than 2^32 tetrahedra");
            }
            return std::make_unique<FiniteElements>(spec, extent);
          }};
}

}  // namespace tamis::detail
