// The assignment of least cost, where an entry costs the logarithm of how far it is below its row's
// largest (Duff and Koster, 2001). Each unmatched row is joined to a free column by a shortest
// augmenting path. The prices that keep all costs from being negative are also the scaling.
#include "src/preconditioners/matching.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "src/runtime/interruption.hpp"

namespace tamis::detail {
namespace {

constexpr u32 nobody = ~0U;

class Assignment {
 public:
  Assignment(CsrPattern<u32> pattern, std::span<const double> sizes) : pattern_(pattern) {
    for (u32 row = 0; row < rows_; ++row) {
      double least = INFINITY;
      for (u32 entry = pattern.offsets[row]; entry < pattern.offsets[row + 1]; ++entry) {
        costs_[entry] = std::isfinite(sizes[entry]) ? -std::log2(sizes[entry]) : INFINITY;
        least = std::min(least, costs_[entry]);
      }
      if (std::isfinite(least)) row_prices_[row] = least;
      for_each_link(row, [&](u32 column, double cost) {
        distances_[column] = std::min(distances_[column], cost);
      });
    }
    for (u32 column = 0; column < rows_; ++column) {
      const double least = std::exchange(distances_[column], INFINITY);
      if (std::isfinite(least)) column_prices_[column] = least;
    }
  }

  Matching solve() && {
    // Most rows need no search. Among equals, the diagonal keeps the matrix's own structure.
    for (const bool only_diagonal : {true, false}) {
      for (u32 row = 0; row < rows_; ++row) {
        for_each_link(row, [&](u32 column, double cost) {
          if (cost > 0 || (only_diagonal && column != row)) return;
          if (column_of_[row] == nobody && row_of_[column] == nobody) pair(row, column);
        });
      }
    }
    for (u32 row = 0; row < rows_; ++row) {
      if (column_of_[row] == nobody) augment_from(row);
    }
    for (u32 row = 0, column = 0; row < rows_; ++row) {
      if (column_of_[row] != nobody) continue;
      while (row_of_[column] != nobody) ++column;
      pair(row, column);
    }
    return {std::move(row_of_), as_scales(std::move(row_prices_)),
            as_scales(std::move(column_prices_))};
  }

 private:
  using Reached = std::pair<double, u32>;  ///< a distance and its column

  /// Visits the row's usable entries, with their costs less the prices.
  template <class Visit>
  void for_each_link(u32 row, Visit visit) const {
    for (u32 entry = pattern_.offsets[row]; entry < pattern_.offsets[row + 1]; ++entry) {
      const u32 column = pattern_.columns[entry];
      const double cost = costs_[entry] - row_prices_[row] - column_prices_[column];
      if (std::isfinite(cost)) visit(column, std::max(cost, 0.0));
    }
  }

  void pair(u32 row, u32 column) {
    column_of_[row] = column;
    row_of_[column] = row;
  }

  /// Dijkstra's search, through matched entries. Returns the nearest free column, if there is one.
  u32 search_from(u32 row) {
    u32 nearest = nobody;
    double bound = INFINITY;
    heap_.clear();
    allow_interruption();
    for (double distance = 0;;) {
      for_each_link(row, [&](u32 column, double cost) {
        if (distance + cost >= std::min(distances_[column], bound)) return;
        if (std::isinf(distances_[column])) reached_.push_back(column);
        distances_[column] = distance + cost;
        reached_from_[column] = row;
        if (row_of_[column] == nobody) {
          nearest = column;
          bound = distance + cost;
        } else {
          heap_.emplace_back(distance + cost, column);
          std::ranges::push_heap(heap_, std::greater{});
        }
      });
      u32 column = nobody;
      do {
        if (heap_.empty() || heap_.front().first >= bound) return nearest;
        std::tie(distance, column) = heap_.front();
        std::ranges::pop_heap(heap_, std::greater{});
        heap_.pop_back();
      } while (distance > distances_[column]);
      row = row_of_[column];
    }
  }

  void augment_from(u32 root) {
    reached_.clear();
    u32 column = search_from(root);
    if (column == nobody) {
      // No later path can lead through these either, so no search need enter them again.
      for (const u32 reached : reached_) distances_[reached] = -1;
      return;
    }
    const double length = distances_[column];
    row_prices_[root] += length;
    for (const u32 reached : reached_) {
      const double gain = length - std::exchange(distances_[reached], INFINITY);
      if (gain <= 0) continue;
      column_prices_[reached] -= gain;
      row_prices_[row_of_[reached]] += gain;
    }
    while (column != nobody) {
      const u32 row = reached_from_[column];
      const u32 given_up = column_of_[row];
      pair(row, column);
      column = given_up;
    }
  }

  static std::vector<double> as_scales(std::vector<double> prices) {
    for (double& price : prices) price = std::exp2(std::clamp(std::round(price), -1000.0, 1000.0));
    return prices;
  }

  CsrPattern<u32> pattern_;
  u32 rows_ = pattern_.rows;
  std::vector<double> costs_ = host_array<double>(pattern_.entries);
  std::vector<double> row_prices_ = host_array<double>(rows_);
  std::vector<double> column_prices_ = host_array<double>(rows_);
  std::vector<u32> column_of_ = host_array(rows_, nobody);
  std::vector<u32> row_of_ = host_array(rows_, nobody);

  // Of one search.
  std::vector<double> distances_ = host_array<double>(rows_, INFINITY);
  std::vector<u32> reached_from_ = host_array<u32>(rows_);
  std::vector<u32> reached_;
  std::vector<Reached> heap_;
};

}  // namespace

Matching match_rows(CsrPattern<u32> pattern, std::span<const double> sizes) {
  return Assignment(pattern, sizes).solve();
}

}  // namespace tamis::detail
