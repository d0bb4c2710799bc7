#include "formats/generators/pattern.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <utility>

#include "src/runtime/host_memory.hpp"

namespace tamis::detail {
namespace {

constexpr std::int64_t items_per_task = 4096;

// Threads drop edges into their rows in any order; sorting each row then makes the result the same.
class EdgePattern final : public RowPattern {
 public:
  EdgePattern(Node nodes, std::int64_t items, Edges kind, const Wanted& wanted,
              const EdgeSource& source)
      : RowPattern(nodes, nodes),
        starts_(host_array<std::int64_t>(std::uint64_t{nodes} + 1)),
        lengths_(host_array<Node>(nodes)) {
    const bool symmetric = kind == Edges::symmetric_with_diagonal;
    const auto for_each_batch = [&](auto visit) {
      parallel_for(items, items_per_task, [&](std::int64_t begin, std::int64_t end) {
        std::vector<Edge> edges;
        for (auto item = begin; item < end; ++item) source(item, edges);
        for (auto k = symmetric ? edges.size() : 0; k-- > 0;) {
          edges.push_back({edges[k].to, edges[k].from});
        }
        if (!wanted.empty()) std::erase_if(edges, [&](Edge edge) { return !wanted[edge.from]; });
        visit(edges);
      });
    };

    // Count, sum so that each row has its end, and then fill each row downwards to its start.
    if (symmetric) std::fill_n(starts_.begin(), nodes, 1);
    for_each_batch([&](const std::vector<Edge>& edges) {
      for (const Edge edge : edges) ++std::atomic_ref(starts_[edge.from]);
    });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    targets_ = host_array<Node>(starts_.back());
    for_each_batch([&](const std::vector<Edge>& edges) {
      // An atomic waits for the stores before it, so the scattered stores get a loop of their own.
      std::vector<std::int64_t> slots;
      slots.reserve(edges.size());
      for (const Edge edge : edges) slots.push_back(--std::atomic_ref(starts_[edge.from]));
      for (std::size_t k = 0; k < edges.size(); ++k) targets_[slots[k]] = edges[k].to;
    });
    if (symmetric) {
      for (Node node = 0; node < nodes; ++node) targets_[--starts_[node]] = node;
    }
    for_each_index(nodes, [&](Node row) {
      const auto first = targets_.begin() + starts_[row];
      const auto last = targets_.begin() + starts_[std::size_t{row} + 1];
      std::sort(first, last);
      lengths_[row] = static_cast<Node>(std::unique(first, last) - first);
    });
  }

  void row(Node row, Nodes& columns) const override {
    const auto first = targets_.begin() + starts_[row];
    columns.assign(first, first + lengths_[row]);
  }

  std::int64_t length(Node row, Nodes& /*scratch*/) const override { return lengths_[row]; }

 private:
  std::vector<std::int64_t> starts_;
  Nodes lengths_;
  Nodes targets_;
};

class BorderedPattern final : public RowPattern {
 public:
  BorderedPattern(PatternPtr inner, Node count)
      : RowPattern(inner->rows() + count, inner->cols() + count), inner_(std::move(inner)) {}

  void row(Node row, Nodes& columns) const override {
    const bool dense = row >= inner_->rows();
    columns.clear();
    if (!dense) inner_->row(row, columns);
    for (Node column = dense ? 0 : inner_->cols(); column < cols(); ++column) {
      columns.push_back(column);
    }
  }

 private:
  PatternPtr inner_;
};

class ShuffledPattern final : public RowPattern {
 public:
  ShuffledPattern(PatternPtr inner, std::uint64_t seed)
      : RowPattern(inner->rows(), inner->cols()),
        inner_(std::move(inner)),
        old_row_(random_permutation(rows(), {seed, Purpose::row_shuffle})) {
    if (rows() == cols()) {
      new_column_ = host_array<Node>(cols());
      for (Node row = 0; row < rows(); ++row) new_column_[old_row_[row]] = row;
    } else {
      new_column_ = random_permutation(cols(), {seed, Purpose::column_shuffle});
    }
  }

  void row(Node row, Nodes& columns) const override {
    inner_->row(old_row_[row], columns);
    for (Node& column : columns) column = new_column_[column];
    std::sort(columns.begin(), columns.end());
  }

  void list_entries(Node row, RowEntries& entries) const override {
    inner_->list_entries(old_row_[row], entries);
    for (RowEntry& entry : entries) entry.column = new_column_[entry.column];
  }

  std::int64_t length(Node row, Nodes& scratch) const override {
    return inner_->length(old_row_[row], scratch);
  }

 private:
  PatternPtr inner_;
  Nodes old_row_;
  Nodes new_column_;
};

}  // namespace

PatternPtr from_edges(Node nodes, std::int64_t items, Edges kind, const Wanted& wanted,
                      const EdgeSource& source) {
  return std::make_unique<EdgePattern>(nodes, items, kind, wanted, source);
}

PatternPtr with_dense_border(PatternPtr inner, Node count) {
  return std::make_unique<BorderedPattern>(std::move(inner), count);
}

PatternPtr shuffled(PatternPtr inner, std::uint64_t seed) {
  return std::make_unique<ShuffledPattern>(std::move(inner), seed);
}

// Not std::shuffle, whose result differs between standard libraries.
Nodes random_permutation(Node count, Random random) {
  Nodes order = host_array<Node>(count);
  for (Node k = 0; k < count; ++k) {
    order[k] = k;
    std::swap(order[k], order[random[k].below(k + 1)]);
  }
  return order;
}

}  // namespace tamis::detail
