// Approximate minimum degree (Amestoy, Davis and Duff, 1996). Eliminating a node joins all of its
// neighbours. Such a clique is kept as a list of its members, under the node's own number, so the
// graph never grows. Nodes that come to have the same neighbours are merged, and go together.
#include "src/preconditioners/minimum_degree.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "src/runtime/hash.hpp"
#include "src/runtime/interruption.hpp"

namespace tamis::detail {
namespace {

using List = std::vector<u32>;
constexpr u32 no_node = ~0U;

struct Node {
  List neighbours;  ///< those that no clique joins it to; once eliminated, its clique's members
  List cliques{};
  u32 weight = 1;  ///< how many nodes it stands for; 0 once it is merged or eliminated
  u32 degree = 0;
  u32 next_merged = no_node;
  u32 last_merged = no_node;
  u32 clique_weight = 0;  ///< 0 once a larger clique has absorbed it
  u32 outside = 0;        ///< of that weight, what isn't in the newest clique
  u32 seen_by = no_node;  ///< the last pivot whose clique held it or, as a clique, met it
};

class QuotientGraph {
 public:
  explicit QuotientGraph(std::vector<List> graph) : by_degree_(graph.size() + 1) {
    // Hubs go last, or they would make every step slow.
    const double most_links = std::max(16.0, 10 * std::sqrt(static_cast<double>(graph.size())));
    nodes_.reserve(graph.size());
    for (List& links : graph) {
      const auto id = static_cast<u32>(nodes_.size());
      std::ranges::sort(links);
      links.erase(std::unique(links.begin(), links.end()), links.end());
      std::erase(links, id);
      Node& node = nodes_.emplace_back(Node{std::move(links)});
      node.last_merged = id;
      if (static_cast<double>(node.neighbours.size()) <= most_links) continue;
      node.weight = 0;
      hubs_.push_back(id);
    }
    for (auto id = static_cast<u32>(nodes_.size()); id-- > 0;) {
      if (nodes_[id].weight > 0) set_degree(id, weight_of(nodes_[id].neighbours));
    }
  }

  List order() && {
    while (nodes_left() > 0) {
      allow_interruption();
      while (by_degree_[least_degree_].empty()) ++least_degree_;
      const u32 id = by_degree_[least_degree_].back();
      by_degree_[least_degree_].pop_back();
      if (nodes_[id].weight > 0 && nodes_[id].degree == least_degree_) eliminate(id);
    }
    order_.insert(order_.end(), hubs_.begin(), hubs_.end());
    return std::move(order_);
  }

 private:
  u32 nodes_left() const { return nodes_.size() - hubs_.size() - order_.size(); }

  u32 weight_of(const List& list) const {
    u32 weight = 0;
    for (const u32 id : list) weight += nodes_[id].weight;
    return weight;
  }

  void set_degree(u32 id, u32 degree) {
    nodes_[id].degree = degree;
    by_degree_[degree].push_back(id);
    least_degree_ = std::min(least_degree_, degree);
  }

  void put_in_order(u32 id) {
    nodes_[id].weight = 0;
    for (; id != no_node; id = nodes_[id].next_merged) order_.push_back(id);
  }

  void eliminate(u32 pivot) {
    put_in_order(pivot);
    List members = absorb_cliques(pivot);
    for (const u32 id : members) {
      for (const u32 other : nodes_[id].cliques) {
        Node& clique = nodes_[other];
        if (std::exchange(clique.seen_by, pivot) != pivot) clique.outside = clique.clique_weight;
        if (clique.clique_weight > 0) clique.outside -= nodes_[id].weight;
      }
    }
    fingerprints_.clear();
    for (const u32 id : members) join_clique(id, pivot);
    merge_twins();

    std::erase_if(members, [&](u32 id) { return nodes_[id].weight == 0; });
    const u32 weight = weight_of(members);
    for (const u32 id : members)
      set_degree(id, std::min(nodes_[id].degree + weight, nodes_left()) - nodes_[id].weight);
    nodes_[pivot].neighbours = std::move(members);
    nodes_[pivot].clique_weight = weight;
  }

  /// Returns all of the pivot's neighbours.
  List absorb_cliques(u32 pivot) {
    List members;
    List sources = std::move(nodes_[pivot].cliques);
    sources.push_back(pivot);
    for (const u32 source : sources) {
      nodes_[source].clique_weight = 0;
      for (const u32 id : std::exchange(nodes_[source].neighbours, List{})) {
        if (nodes_[id].weight > 0 && std::exchange(nodes_[id].seen_by, pivot) != pivot)
          members.push_back(id);
      }
    }
    return members;
  }

  /// Drops what the new clique covers, and leaves in `degree` a bound on the neighbours outside it.
  void join_clique(u32 id, u32 pivot) {
    Node& node = nodes_[id];
    std::erase_if(node.cliques, [&](u32 other) { return nodes_[other].outside == 0; });
    std::erase_if(node.neighbours, [&](u32 other) {
      return nodes_[other].weight == 0 || nodes_[other].seen_by == pivot;
    });
    if (node.cliques.empty() && node.neighbours.empty()) return put_in_order(id);
    u64 outside = weight_of(node.neighbours);
    u64 fingerprint = 0;
    for (const u32 other : node.cliques) {
      outside += nodes_[other].outside;
      fingerprint += hash(other);
    }
    for (const u32 other : node.neighbours) fingerprint += hash(other);
    node.degree = std::min<u64>(node.degree, outside);
    node.cliques.push_back(pivot);
    fingerprints_.emplace_back(fingerprint, id);
  }

  /// Neighbours are in rising order and cliques in that of their making, so equal sets are equal
  /// lists.
  void merge_twins() {
    std::ranges::sort(fingerprints_);
    for (std::size_t first = 0, k = 1; k < fingerprints_.size(); ++k) {
      Node& kept = nodes_[fingerprints_[first].second];
      Node& twin = nodes_[fingerprints_[k].second];
      if (fingerprints_[first].first != fingerprints_[k].first || kept.cliques != twin.cliques ||
          kept.neighbours != twin.neighbours) {
        first = k;
        continue;
      }
      kept.weight += std::exchange(twin.weight, 0);
      nodes_[kept.last_merged].next_merged = fingerprints_[k].second;
      kept.last_merged = twin.last_merged;
      twin.cliques = List{};
      twin.neighbours = List{};
    }
  }

  std::vector<Node> nodes_;
  std::vector<List> by_degree_;  ///< a node stays listed under its earlier degrees
  u32 least_degree_ = 0;
  List hubs_;
  List order_;
  std::vector<std::pair<u64, u32>> fingerprints_;
};

}  // namespace

std::vector<u32> minimum_degree_order(std::vector<std::vector<u32>> neighbours) {
  return QuotientGraph(std::move(neighbours)).order();
}

}  // namespace tamis::detail
