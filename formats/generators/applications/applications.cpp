// The applications that need no mesh, and how large each comes out.
#include "formats/generators/applications/applications.hpp"

#include <bit>
#include <span>

#include "formats/generators/applications/portable_math.hpp"
#include "src/runtime/host_memory.hpp"

namespace tamis::detail {
namespace {

/// Permeability varies by five decades between blocks of 8^3 cells, and by one within them. The
/// pressure is held at the face z = 0.
class Reservoir final : public Application {
 public:
  Reservoir(const GeneratorSpec& spec, const Extent& extent)
      : Application(extent),
        n_(static_cast<Node>(spec.size)),
        permeability_(host_array<double>(rows())) {
    const Random random(spec.seed, Purpose::values);
    for_each_index(rows(), [&](Node cell) {
      const Random block = random[0][cell % n_ / 8][cell / n_ % n_ / 8][cell / n_ / n_ / 8];
      const double decades = 5 * block.unit() + random[1][cell].unit();
      permeability_[cell] = portable::exp(std::numbers::ln10 * decades);
    });
  }

  void list_entries(Node cell, RowEntries& entries) const override {
    double diagonal = cell < n_ * n_ ? permeability_[cell] : 0;
    const auto link = [&](Node other) {
      const double transmissibility = 2 / (1 / permeability_[cell] + 1 / permeability_[other]);
      entries.push_back({other, -transmissibility});
      diagonal += transmissibility;
    };
    for (const Node stride : {Node{1}, n_, n_ * n_}) {
      if (cell / stride % n_ > 0) link(cell - stride);
      if (cell / stride % n_ < n_ - 1) link(cell + stride);
    }
    entries.push_back({cell, diagonal});
  }

 private:
  Node n_;
  std::vector<double> permeability_;
};

/// A state has a bit for each spin, and the states are in rising order.
class Spins final : public Application {
 public:
  Spins(const GeneratorSpec& spec, const Extent& extent)
      : Application(extent), n_(static_cast<int>(spec.size)), field_(spec.seed, Purpose::values) {
    for (int m = 0; m < n_; ++m) {
      choose_[m][0] = 1;
      for (int k = 1; k <= m; ++k) choose_[m][k] = choose_[m - 1][k - 1] + choose_[m - 1][k];
    }
  }

  void list_entries(Node row, RowEntries& entries) const override {
    const std::uint64_t state = state_of(row);
    double energy = 0;
    for (int k = 0; k < n_; ++k) {
      const std::uint64_t pair = (1ULL << k) ^ (1ULL << (k + 1) % n_);
      const bool opposed = std::popcount(state & pair) == 1;
      energy += (opposed ? -0.25 : 0.25) + field_[k].signed_unit() * (state >> k & 1 ? 0.5 : -0.5);
      // A ring of two has the same bond twice, and stores it once.
      if (opposed && (n_ > 2 || k == 0))
        entries.push_back({row_of(state ^ pair), n_ > 2 ? 0.5 : 1});
    }
    entries.push_back({row, energy});
  }

 private:
  // The combinatorial number system, in both directions.
  Node row_of(std::uint64_t state) const {
    Node row = 0;
    for (int up = 1; state != 0; ++up, state &= state - 1)
      row += choose_[std::countr_zero(state)][up];
    return row;
  }
  std::uint64_t state_of(Node row) const {
    std::uint64_t state = 0;
    for (int k = n_ - 1, up = n_ / 2; up > 0; --k) {
      if (row < choose_[k][up]) continue;
      row -= choose_[k][up--];
      state |= 1ULL << k;
    }
    return state;
  }

  static constexpr int most_spins = 34;  // More would pass the limit on rows.
  int n_;
  Random field_;
  Node choose_[most_spins][most_spins]{};
};

/// Each pixel is shared between the two rays nearest to it, in every view.
class Tomography final : public Application {
 public:
  static double views(double n) { return std::ceil(n * 15 / 32); }
  static double rays(double n) { return std::ceil(1.5 * n) + 4; }

  Tomography(const GeneratorSpec& spec, const Extent& extent)
      : Application(extent),
        n_(static_cast<Node>(spec.size)),
        first_view_(0.2 + 0.2 * Random(spec.seed, Purpose::pattern).unit()) {}

  void list_entries(Node row, RowEntries& entries) const override {
    const auto per_view = static_cast<Node>(rays(n_));
    const Node view = row / per_view;
    const double ray = row % per_view, half = 0.5 * n_;
    const double angle = std::numbers::pi * (view + first_view_) / views(n_);
    const double cosine = portable::cos(angle), sine = portable::sin(angle);
    for (Node y = 0; y < n_; ++y) {
      const double offset = (y - half) * sine + 0.5 * per_view;
      const double crossing = half + (ray - offset) / cosine, reach = 1 + 1 / std::abs(cosine);
      const auto within = [&](double x) { return static_cast<Node>(std::clamp<double>(x, 0, n_)); };
      for (Node x = within(crossing - reach), end = within(crossing + reach); x < end; ++x) {
        const double distance = std::abs((x - half) * cosine + offset - ray);
        if (distance < 1) entries.push_back({y * n_ + x, 1 - distance});
      }
    }
  }

 private:
  Node n_;
  double first_view_;  ///< Keeps every view off the axes
};

/// Words follow Zipf's law, a few documents are very long, and each row has unit length.
class WordCounts final : public Application {
 public:
  static constexpr double mean_words = 100;

  WordCounts(const GeneratorSpec& spec, const Extent& extent)
      : Application(extent),
        starts_(host_array<std::int64_t>(std::uint64_t{rows()} + 1)),
        rarity_(host_array<double>(cols())) {
    const Random random(spec.seed, Purpose::pattern);
    const Nodes ranks = random_permutation(rows(), random[0]);
    for (Node row = 0; row < rows(); ++row) {
      const double share =
          std::sqrt((ranks[row] + 1.0) / rows()) - std::sqrt(1.0 * ranks[row] / rows());
      const double mean = mean_words * rows() * share;
      const double noise =
          std::sqrt(3 * mean) * random[1][row].signed_unit();  // Poisson's variance
      starts_[row + 1] = starts_[row] + std::llround(mean + noise);
    }
    words_ = host_array<Node>(starts_.back());
    const Nodes labels = random_permutation(cols(), {spec.seed, Purpose::labels});
    const double log_cols = portable::log(cols());
    parallel_for(rows(), 256, [&](Node begin, Node end) {
      for (auto k = starts_[begin]; k < starts_[end]; ++k) {
        words_[k] = labels[static_cast<Node>(portable::exp(log_cols * random[2][k].unit()) - 1)];
      }
      for (Node row = begin; row < end; ++row) {
        std::sort(words_.begin() + starts_[row], words_.begin() + starts_[row + 1]);
      }
    });
    for (Node row = 0; row < rows(); ++row) {
      for (auto k = starts_[row]; k < starts_[row + 1]; ++k) rarity_[words_[k]] += is_new(row, k);
    }
    for (double& documents : rarity_) documents = portable::log(1 + rows() / (1 + documents));
  }

  void list_entries(Node row, RowEntries& entries) const override {
    for (auto k = starts_[row]; k < starts_[row + 1]; ++k) {
      if (is_new(row, k)) entries.push_back({words_[k], 0});
      entries.back().value += rarity_[words_[k]];
    }
    double squares = 0;
    for (const RowEntry& entry : entries) squares += entry.value * entry.value;
    for (RowEntry& entry : entries) entry.value /= std::sqrt(squares);
  }

 private:
  bool is_new(Node row, std::int64_t k) const {
    return k == starts_[row] || words_[k] != words_[k - 1];
  }

  std::vector<std::int64_t> starts_;
  Nodes words_;  ///< Each document's, sorted, with repeats
  std::vector<double> rarity_;
};

/// Four links in five stay on their site of 512 pages, and the rest favour hubs. A row holds the
/// links to its page, so each column sums to one.
class PageRank final : public Application {
 public:
  PageRank(const GeneratorSpec& spec, const Extent& extent, const Wanted& wanted)
      : Application(extent), degrees_(host_array<Node>(rows())) {
    const Random random(spec.seed, Purpose::pattern);
    const Nodes by_fame = random_permutation(rows(), {spec.seed, Purpose::labels});
    const auto links_from = [&](Node page, std::vector<Edge>& edges) {
      const auto first = std::ssize(edges);
      const double links = 4 * portable::exp(-0.65 * portable::log(1 - random[page].unit()));
      for (int k = 1; k <= std::min(links, 5000.0); ++k) {
        const double u = random[page][k].unit(), cube = u * u * u;
        edges.push_back({random[page][k][0].unit() < 0.8
                             ? (page / 512 * 512 + static_cast<Node>(512 * cube)) % rows()
                             : by_fame[static_cast<Node>(rows() * (cube * u))],
                         page});
      }
      const auto own = std::span(edges).subspan(first);
      std::ranges::sort(own, {}, &Edge::from);
      edges.resize(edges.size() - std::ranges::unique(own, {}, &Edge::from).size());
      degrees_[page] = static_cast<Node>(edges.size() - first);
    };
    links_ = from_edges(rows(), rows(), Edges::directed, wanted, links_from);
  }

  std::int64_t length(Node row, Nodes& scratch) const override {
    return links_->length(row, scratch);
  }

  void list_entries(Node row, RowEntries& entries) const override {
    Nodes sources;
    links_->row(row, sources);
    for (const Node source : sources) entries.push_back({source, 1.0 / degrees_[source]});
  }

 private:
  Nodes degrees_;
  PatternPtr links_;
};

template <class Pattern>
Blueprint blueprint(const GeneratorSpec& spec, Extent extent) {
  return {extent, [=](const Wanted&) { return std::make_unique<Pattern>(spec, extent); }};
}

}  // namespace

Blueprint application_blueprint(const GeneratorSpec& spec) {
  const auto n = static_cast<double>(spec.size);
  switch (spec.recipe) {
    case Recipe::reservoir:
      return blueprint<Reservoir>(
          spec, {n * n * n, n * n * n, n * n * (7 * n - 6), n * n * n * sizeof(double)});
    case Recipe::spins: {
      double states = 1;
      for (int k = 0; k < spec.size / 2 && std::isfinite(states); ++k)
        states = states * (n - k) / (k + 1);
      return blueprint<Spins>(spec, {states, states, states * (n / 2 + 2)});
    }
    case Recipe::tomography: {
      const double views = Tomography::views(n);
      return blueprint<Tomography>(spec, {views * Tomography::rays(n), n * n, views * 2 * n * n});
    }
    case Recipe::counts:
      return blueprint<WordCounts>(spec, {n, std::ceil(n / 3), n * WordCounts::mean_words,
                                          n * (WordCounts::mean_words + 5) * sizeof(Node)});
    case Recipe::pagerank: {
      const Extent extent{n, n, 11 * n, 16 * n * sizeof(Node)};
      return {extent, [=](const Wanted& wanted) {
                return std::make_unique<PageRank>(spec, extent, wanted);
              }};
    }
    default:
      return finite_element_blueprint(spec);
  }
}

}  // namespace tamis::detail
