// The recipes that are made as applications make their matrices, values and all.
#pragma once

#include <algorithm>

#include "formats/generators/pattern.hpp"

namespace tamis::detail {

inline bool is_application(Recipe recipe) { return recipe >= Recipe::poisson; }

Blueprint application_blueprint(const GeneratorSpec& spec);
/// For those on a tetrahedral mesh.
Blueprint finite_element_blueprint(const GeneratorSpec& spec);

inline Blueprint blueprint_of(const GeneratorSpec& spec) {
  return is_application(spec.recipe) ? application_blueprint(spec) : synthetic_blueprint(spec);
}

/// A pattern that follows from its entries.
class Application : public RowPattern {
 public:
  explicit Application(const Extent& extent)
      : RowPattern(static_cast<Node>(extent.rows), static_cast<Node>(extent.cols)) {}

  void row(Node row, Nodes& columns) const final {
    RowEntries entries;
    entries.reserve(columns.capacity());
    list_entries(row, entries);
    columns.resize(entries.size());
    std::ranges::transform(entries, columns.begin(), &RowEntry::column);
    std::ranges::sort(columns);
  }
};

}  // namespace tamis::detail
