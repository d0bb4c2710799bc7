// Where a generated matrix has entries, told a row at a time so that threads can share the rows.
// Recipes make a pattern; modifiers wrap one.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "formats/generators/random.hpp"
#include "src/runtime/threads.hpp"
#include "tamis/generators.hpp"

namespace tamis::detail {

/// A row's or a column's number. The limit on a spec's size keeps it in range.
using Node = std::uint32_t;
using Nodes = std::vector<Node>;

/// Calls `visit(i)` for each i below `count`, on all threads.
void for_each_index(std::size_t count, const auto& visit) {
  parallel_for(static_cast<std::int64_t>(count), 4096, [&](std::int64_t begin, std::int64_t end) {
    for (auto i = begin; i < end; ++i) visit(i);
  });
}

/// Which rows will be asked for, so that a pattern needn't store the others. Empty means all.
using Wanted = std::vector<bool>;

struct RowEntry {
  Node column;
  double value;
};
using RowEntries = std::vector<RowEntry>;

class RowPattern {
 public:
  RowPattern(Node rows, Node cols) : rows_(rows), cols_(cols) {}
  virtual ~RowPattern() = default;

  Node rows() const { return rows_; }
  Node cols() const { return cols_; }

  /// Replaces `columns` with the row's, strictly rising.
  virtual void row(Node row, Nodes& columns) const = 0;

  /// Overridden where counting is much cheaper than listing.
  virtual std::int64_t length(Node index, Nodes& scratch) const {
    row(index, scratch);
    return std::ssize(scratch);
  }

  /// Fills an empty list with the row's entries, in any order, if it has values of its own.
  virtual void list_entries(Node /*row*/, RowEntries& /*entries*/) const {}

 private:
  Node rows_;
  Node cols_;
};

using PatternPtr = std::unique_ptr<const RowPattern>;

/// What is known of a matrix before it is made. Doubles, so that an absurd size can't wrap.
struct Extent {
  double rows = 0;
  double cols = 0;
  double entries = 0;        ///< A slight overestimate
  double scratch_bytes = 0;  ///< Held by the pattern
};

/// A recipe at one size, without the spec's modifiers.
struct Blueprint {
  Extent extent;
  std::function<PatternPtr(const Wanted&)> make;  ///< Only once the extent has been checked
};

Blueprint synthetic_blueprint(const GeneratorSpec& spec);

/// With the modifiers. Throws ArgumentError for a spec that describes no matrix.
Extent checked_extent(const GeneratorSpec& spec);

struct Edge {
  Node from;
  Node to;
};

/// Appends the edges that one item of work makes, the same each time it is asked.
using EdgeSource = std::function<void(std::int64_t item, std::vector<Edge>& edges)>;

enum class Edges { directed, symmetric_with_diagonal };

/// The square pattern of the edges of all `items`, with repeats dropped.
PatternPtr from_edges(Node nodes, std::int64_t items, Edges kind, const Wanted& wanted,
                      const EdgeSource& source);

/// Appends `count` full rows and columns.
PatternPtr with_dense_border(PatternPtr inner, Node count);

/// Renumbers rows and columns; by one permutation if the pattern is square.
PatternPtr shuffled(PatternPtr inner, std::uint64_t seed);

Nodes random_permutation(Node count, Random random);

}  // namespace tamis::detail
