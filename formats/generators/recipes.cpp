// The nine synthetic recipes' patterns, and how large each comes out.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "formats/generators/pattern.hpp"
#include "src/runtime/host_memory.hpp"
#include "tamis/error.hpp"

namespace tamis::detail {
namespace {

constexpr double fem3_radius = 1.6;
constexpr double mesh_radius = 1.55;
constexpr double road_radius = 1.05;
constexpr int fem3_block = 3;
constexpr int rmat_edges_per_vertex = 16;
constexpr Node uniform_row_length = 24;
constexpr Node wide_aspect = 125;

/// `edge` x `edge` x `depth` cells, numbered with x fastest.
struct Grid {
  std::int64_t edge;
  std::int64_t depth;

  Node cells() const { return static_cast<Node>(edge * edge * depth); }
  Node cell(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return static_cast<Node>((z * edge + y) * edge + x);
  }
  std::array<std::int64_t, 3> place(Node cell) const {
    return {cell % edge, cell / edge % edge, cell / edge / edge};
  }
};

/// The steps of at most `reach` from `at` that stay within [0, size).
struct Steps {
  Steps(std::int64_t at, std::int64_t size, int reach)
      : first(static_cast<int>(std::max<std::int64_t>(-reach, -at))),
        last(static_cast<int>(std::min<std::int64_t>(reach, size - 1 - at))) {}

  int first;
  int last;
};

/// Joins each cell to those that differ by one in at most `axes` coordinates.
class Stencil final : public RowPattern {
 public:
  Stencil(Grid grid, int axes) : RowPattern(grid.cells(), grid.cells()), grid_(grid), axes_(axes) {}

  void row(Node row, Nodes& columns) const override {
    columns.clear();
    const auto [x, y, z] = grid_.place(row);
    const Steps xs(x, grid_.edge, 1), ys(y, grid_.edge, 1), zs(z, grid_.depth, 1);
    for (int dz = zs.first; dz <= zs.last; ++dz) {
      for (int dy = ys.first; dy <= ys.last; ++dy) {
        for (int dx = xs.first; dx <= xs.last; ++dx) {
          if (dx * dx + dy * dy + dz * dz > axes_) continue;
          columns.push_back(grid_.cell(x + dx, y + dy, z + dz));
        }
      }
    }
  }

 private:
  Grid grid_;
  int axes_;
};

/// One random point in each cell, joined to those within `radius` cells, itself included. Each
/// point has `block` rows and columns. Positions are integers, so no rounding decides a link.
class ScatteredPoints final : public RowPattern {
 public:
  struct Point {
    std::int16_t x, y, z;  ///< Within the cell
  };

  ScatteredPoints(Grid grid, double radius, Node block, Random random)
      : RowPattern(grid.cells() * block, grid.cells() * block),
        grid_(grid),
        reach_(static_cast<int>(std::ceil(radius))),
        radius_squared_(square(static_cast<int>(radius * cell_width))),
        block_(block),
        points_(host_array<Point>(grid.cells())) {
    for_each_index(grid.cells(), [&](Node cell) {
      const auto draw = [&](int axis) {
        return static_cast<std::int16_t>(random[cell][axis].below(cell_width));
      };
      points_[cell] = {draw(0), draw(1), grid.depth > 1 ? draw(2) : std::int16_t{0}};
    });
  }

  void row(Node row, Nodes& columns) const override {
    const Point own = points_[row / block_];
    const auto [x, y, z] = grid_.place(row / block_);
    const Steps xs(x, grid_.edge, reach_), ys(y, grid_.edge, reach_), zs(z, grid_.depth, reach_);
    // Whether a point is near is a coin toss, so every candidate is written and only the count
    // depends on it.
    std::array<Node, max_candidates> near;
    int count = 0;
    for (int dz = zs.first; dz <= zs.last; ++dz) {
      for (int dy = ys.first; dy <= ys.last; ++dy) {
        if (square(gap(own.y, dy)) + square(gap(own.z, dz)) > radius_squared_) continue;
        for (int dx = xs.first; dx <= xs.last; ++dx) {
          const Node cell = grid_.cell(x + dx, y + dy, z + dz);
          const Point other = points_[cell];
          near[count] = cell;
          count += square(dx * cell_width + other.x - own.x) +
                       square(dy * cell_width + other.y - own.y) +
                       square(dz * cell_width + other.z - own.z) <=
                   radius_squared_;
        }
      }
    }
    columns.clear();
    for (int k = 0; k < count; ++k) {
      for (Node part = 0; part < block_; ++part) columns.push_back(near[k] * block_ + part);
    }
  }

 private:
  static constexpr int cell_width = 4096;
  static constexpr int max_candidates = 5 * 5 * 5;
  static_assert(std::max({fem3_radius, mesh_radius, road_radius}) <= 2);

  static int square(int x) { return x * x; }

  /// The distance along one axis from `position` to the cell `step` away.
  static int gap(int position, int step) {
    return std::max({0, step * cell_width - position, position - (step + 1) * cell_width});
  }

  Grid grid_;
  int reach_;
  int radius_squared_;
  Node block_;
  std::vector<Point> points_;
};

/// Exactly `length` different random columns in every row.
class RandomRows final : public RowPattern {
 public:
  RandomRows(Node rows, Node cols, Node length, Random random)
      : RowPattern(rows, cols), length_(std::min(length, cols)), random_(random) {}

  void row(Node row, Nodes& columns) const override {
    columns.clear();
    const Random random = random_[row];
    for (Node draw = 0; draw < length_; ++draw) columns.push_back(random[draw].below(cols()));
    std::sort(columns.begin(), columns.end());
    columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
    for (std::uint64_t draw = length_; columns.size() < length_; ++draw) {
      const Node column = random[draw].below(cols());
      const auto place = std::ranges::lower_bound(columns, column);
      if (place == columns.end() || *place != column) columns.insert(place, column);
    }
  }

  std::int64_t length(Node /*row*/, Nodes& /*scratch*/) const override { return length_; }

 private:
  Node length_;
  Random random_;
};

/// The pattern of A + A' + I.
PatternPtr symmetrised(const RowPattern& pattern, const Wanted& wanted) {
  return from_edges(pattern.rows(), pattern.rows(), Edges::symmetric_with_diagonal, wanted,
                    [&](std::int64_t row, std::vector<Edge>& edges) {
                      Nodes columns;
                      pattern.row(row, columns);
                      for (const Node to : columns) edges.push_back({static_cast<Node>(row), to});
                    });
}

PatternPtr circuit(Node nodes, Random random, const Wanted& wanted) {
  constexpr Node max_links = 4;
  constexpr double local_share = 0.95;
  constexpr Node local_reach = 200;
  constexpr double hubs = 40;
  const auto links_of = [&](std::int64_t node, std::vector<Edge>& edges) {
    const auto link_to = [&](std::int64_t other) {
      edges.push_back({static_cast<Node>(node), static_cast<Node>(other % nodes)});
    };
    const Random links = random[node][0];
    for (Node k = 0; k <= links.below(max_links); ++k) {
      const bool local = links[k][0].unit() < local_share;
      link_to(local ? node + 1 + links[k][1].below(local_reach) : links[k][1].below(nodes));
    }
    if (const Random hub = random[node][1]; hub.below(2) == 0) {
      const double u = hub[0].unit();
      link_to(static_cast<std::int64_t>(hubs * (u * u) * (u * u)));
    }
  };
  return from_edges(nodes, nodes, Edges::symmetric_with_diagonal, wanted, links_of);
}

/// R-MAT (Chakrabarti, Zhan and Faloutsos, 2004): each edge picks a quadrant `scale` times over.
PatternPtr rmat(int scale, Edges kind, std::uint64_t seed, const Wanted& wanted) {
  // The quadrants' cumulative chances, out of the 16 bits that one choice takes.
  constexpr auto top_left = static_cast<Node>(0.57 * 0x1p16);
  constexpr auto top = static_cast<Node>((0.57 + 0.19) * 0x1p16);
  constexpr auto all_but_bottom_right = static_cast<Node>((0.57 + 0.19 + 0.19) * 0x1p16);
  const Node vertices = Node{1} << scale;
  const Nodes labels = random_permutation(vertices, {seed, Purpose::labels});
  const Random random(seed, Purpose::pattern);

  const auto batch_of_edges = [&](std::int64_t batch, std::vector<Edge>& edges) {
    // A batch descends together, which lets the compiler use vectors.
    std::array<Node, rmat_edges_per_vertex> rows{}, columns{};
    std::array<std::uint16_t, rmat_edges_per_vertex> draws{};
    for (int level = 0; level < scale; ++level) {
      for (int k = 0; k < rmat_edges_per_vertex; k += 4) {
        const std::uint64_t bits = random[batch][level * rmat_edges_per_vertex + k].bits();
        for (int part = 0; part < 4; ++part) draws[k + part] = bits >> (16 * part);
      }
#pragma omp simd
      for (int k = 0; k < rmat_edges_per_vertex; ++k) {
        const bool bottom = draws[k] >= top;
        const bool right = (draws[k] >= top_left) ^ bottom ^ (draws[k] >= all_but_bottom_right);
        rows[k] = 2 * rows[k] + bottom;
        columns[k] = 2 * columns[k] + right;
      }
    }
    for (int k = 0; k < rmat_edges_per_vertex; ++k) {
      edges.push_back({labels[rows[k]], labels[columns[k]]});
    }
  };
  return from_edges(vertices, vertices, kind, wanted, batch_of_edges);
}

}  // namespace

Blueprint synthetic_blueprint(const GeneratorSpec& spec) {
  const auto n = static_cast<double>(spec.size);
  const auto size = static_cast<Node>(spec.size);
  const bool symmetric = spec.values == GeneratedValues::spd;
  const Random random(spec.seed, Purpose::pattern);
  constexpr double margin = 1.01;  // Over the mean, where the count is random.

  const auto stencil = [&](int axes, double entries) -> Blueprint {
    return {{n * n * n, n * n * n, entries},
            [=](const Wanted&) { return std::make_unique<Stencil>(Grid{size, size}, axes); }};
  };
  const auto points = [&](bool flat, double radius, Node block) -> Blueprint {
    const double cells = n * n * (flat ? 1 : n);
    const double neighbours = std::numbers::pi * radius * radius * (flat ? 1 : radius * 4 / 3);
    return {{cells * block, cells * block, margin * cells * neighbours * block * block,
             cells * sizeof(ScatteredPoints::Point)},
            [=](const Wanted&) {
              return std::make_unique<ScatteredPoints>(Grid{size, flat ? 1 : size}, radius, block,
                                                       random);
            }};
  };
  const auto random_rows = [&](Node aspect, double length) -> Blueprint {
    return {{n, n * aspect, n * length}, [=](const Wanted&) {
              return std::make_unique<RandomRows>(size, size * aspect, length, random);
            }};
  };
  const auto graph = [](double nodes, double degree) {
    return Extent{nodes, nodes, nodes * degree, nodes * (degree + 4) * sizeof(Node)};
  };
  switch (spec.recipe) {
    case Recipe::stencil7:
      return stencil(1, n * n * (7 * n - 6));
    case Recipe::stencil27:
      return stencil(3, std::pow(3 * n - 2, 3));
    case Recipe::fem3:
      return points(false, fem3_radius, fem3_block);
    case Recipe::mesh:
      return points(false, mesh_radius, 1);
    case Recipe::road:
      return points(true, road_radius, 1);
    case Recipe::circuit:  // The diagonal, the links and the hubs.
      return {graph(n, margin * (1 + 2 * (2.5 + 0.5))), std::bind_front(circuit, size, random)};
    case Recipe::rmat:
      return {
          graph(std::exp2(n), symmetric ? 2 * rmat_edges_per_vertex + 1 : rmat_edges_per_vertex),
          std::bind_front(rmat, size, symmetric ? Edges::symmetric_with_diagonal : Edges::directed,
                          spec.seed)};
    case Recipe::uniform:
      if (!symmetric) return random_rows(1, uniform_row_length);
      return {graph(n, 2 * uniform_row_length + 1),
              std::bind_front(symmetrised, RandomRows(size, size, uniform_row_length, random))};
    case Recipe::wide:
      return random_rows(wide_aspect, std::ceil(n / 2));
    default:
      throw ArgumentError("unknown generator recipe");
  }
}

}  // namespace tamis::detail
