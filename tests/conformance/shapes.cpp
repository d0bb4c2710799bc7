#include "tests/conformance/shapes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <limits>
#include <utility>

#include "tamis/generators.hpp"
#include "tamis/matrix_market.hpp"
#include "tests/support/seeded.hpp"

namespace tamis::test {
namespace {

using Int = std::int64_t;
using Columns = std::vector<Int>;

Shape from_rows(std::string name, Int rows, Int cols, const std::function<Columns(Int)>& row_at) {
  Seeded random(rows * 31 + cols);
  Matrix a{rows, cols};
  for (Int row = 0; row < rows; ++row) {
    for (const Int column : row_at(row)) {
      a.columns.push_back(column);
      a.values.push_back(Value{random.real(), random.real()});
    }
    a.row_offsets.push_back(a.nnz());
  }
  return {std::move(name), std::move(a)};
}

/// `length` rising columns, one from each equal part of `first` up to `end`.
Columns spread(Int length, Int first, Int end, Seeded& random) {
  length = std::min(length, end - first);
  Columns columns(length);
  for (Int k = 0; k < length; ++k) {
    const Int from = k * (end - first) / length;
    columns[k] = first + from + random.below((k + 1) * (end - first) / length - from);
  }
  return columns;
}

Shape scattered(std::string name, Int rows, Int cols, const std::function<Int(Int)>& length_at) {
  Seeded random(rows + cols);
  return from_rows(std::move(name), rows, cols,
                   [&](Int row) { return spread(length_at(row), 0, cols, random); });
}

Shape constant_rows(std::string name, Int rows, Int cols, Int length) {
  return scattered(std::move(name), rows, cols, [&](Int) { return length; });
}

Shape skewed(std::string name, Int rows, Int longest) {
  Seeded random(longest);
  return scattered(std::move(name), rows, rows, [&](Int) { return random.skewed(longest); });
}

/// Rows `together` at a time share the `width` columns that start near them.
Shape band(std::string name, Int size, Int width, Int together) {
  return from_rows(std::move(name), size, size, [&](Int row) {
    Columns columns;
    const Int first = row - row % together - (width - together) / 2 / together * together;
    for (Int k = std::max<Int>(first, 0); k < std::min(first + width, size); ++k) {
      columns.push_back(k);
    }
    return columns;
  });
}

Shape blocks_with_holes(Int block_rows) {
  Seeded random(3);
  Columns blocks;
  return from_rows("3 x 3 blocks with holes", 3 * block_rows, 3 * block_rows, [&](Int row) {
    if (row % 3 == 0) blocks = spread(random.below(9), 0, block_rows, random);
    Columns columns;
    for (const Int block : blocks) {
      for (Int k = 0; k < 3; ++k) {
        if (random.below(12) != 0) columns.push_back(3 * block + k);
      }
    }
    return columns;
  });
}

Shape one_huge_row(Int rows, Int length) {
  return scattered("one huge row", rows, length,
                   [&](Int row) { return row == rows / 3 ? length : row % 4; });
}

Shape random_shape(int seed) {
  Seeded random(seed);
  const Int rows = 1 + random.below(Int{4} << random.below(10));
  const Int cols = 1 + random.below(Int{4} << random.below(13));
  const Int longest = Int{2} << random.below(7);
  const Int reach = Int{4} << random.below(14);
  return from_rows(fmt::format("random shape {}", seed), rows, cols, [&](Int row) {
    const Int length = seed % 2 == 0 ? random.below(longest + 1) : random.skewed(8 * longest);
    const Int centre = row * cols / rows;
    return spread(length, std::max<Int>(centre - reach, 0), std::min(centre + reach, cols), random);
  });
}

Shapes extreme_shapes() {
  return {
      constant_rows("one entry", 1, 1, 1),
      constant_rows("one row", 1, 5000, 3001),
      scattered("one column", 3000, 1, [](Int row) { return row % 5 != 0; }),
      constant_rows("dense", 70, 70, 70),
      constant_rows("few long rows", 9, 40'000, 2500),
      band("diagonal", 1500, 1, 1),
      scattered("mostly empty", 20'000, 300, [](Int row) { return row % 997 == 500 ? 40 : 0; }),
      scattered("only the first row", 2000, 50, [](Int row) { return row == 0 ? 7 : 0; }),
      scattered("only the last row", 2000, 50, [](Int row) { return row == 1999 ? 7 : 0; }),
      scattered("rising lengths", 300, 300, [](Int row) { return row; }),
      from_rows("arrow", 600, 600,
                [random = Seeded(0)](Int row) mutable {
                  return row == 0 ? spread(600, 0, 600, random) : Columns{0, row};
                }),
  };
}

Shapes typical_with(const std::function<void(Matrix&, Int begin, Int end, Seeded&)>& change_row) {
  Shapes shapes = typical_shapes();
  Seeded random(5);
  for (Shape& shape : shapes) {
    Matrix& a = shape.matrix;
    for (Int row = 0; row < a.rows; ++row) {
      change_row(a, a.row_offsets[row], a.row_offsets[row + 1], random);
    }
  }
  return shapes;
}

Shape generated(const std::string& spec) { return {spec, generate<Value, Int>(spec)}; }

}  // namespace

Shapes typical_shapes() {
  return {band("band", 1001, 7, 1), blocks_with_holes(230), skewed("skewed", 1500, 700),
          constant_rows("scattered", 333, 5000, 24), one_huge_row(40, 20'000)};
}

Shapes varied_shapes() {
  Shapes shapes = typical_shapes();
  std::ranges::move(extreme_shapes(), std::back_inserter(shapes));
  for (int seed = 0; seed < 16; ++seed) shapes.push_back(random_shape(seed));
  for (const Int size : {2, 4, 5, 8}) {
    shapes.push_back(band(fmt::format("{0} x {0} blocks", size), 37 * size, 3 * size, size));
  }
  return shapes;
}

Shapes boundary_shapes() {
  Shapes shapes;
  for (const Int off_by : {-1, 0, 1}) {
    for (const Int tile : {32, 64, 128, 256, 512, 1024, 2048, 4096}) {
      const Int n = tile + off_by;
      shapes.push_back(scattered(fmt::format("{} rows", n), n, n, [](Int r) { return 1 + r % 3; }));
      shapes.push_back(constant_rows(fmt::format("rows of {}", n), 4, 2 * tile, n));
    }
    for (const Int reach : {128, 256, 32'768, 65'536}) {  // What 8- and 16-bit columns can span.
      const Int n = reach + off_by;
      shapes.push_back(from_rows(fmt::format("columns {} apart", n), 40, n + 2,
                                 [&](Int row) { return Columns{1, 2 + row, 1 + n}; }));
    }
  }
  return shapes;
}

Shapes smoke_shapes() {
  return {band("band", 300, 7, 1), blocks_with_holes(40),       skewed("skewed", 600, 400),
          one_huge_row(8, 3000),   generated("gen:stencil7:7"), generated("gen:wide:40")};
}

Shapes large_shapes() {
  Shapes shapes;
  shapes.push_back(skewed("large and skewed", 240'000, 30'000));
  shapes.push_back(band("large band of blocks", 30'000, 24, 4));
  return shapes;
}

Shapes empty_shapes() {
  Shapes shapes;
  for (const auto& [rows, cols] : {std::pair{0, 0}, {0, 7}, {7, 0}, {300, 200}}) {
    shapes.push_back(constant_rows("no entries", rows, cols, 0));
    shapes.push_back({"null arrays", Matrix{rows, cols, {}}});
  }
  shapes.push_back(from_rows("empty rows around two blocks", 1200, 4, [](Int row) {
    return row / 2 == 300 ? Columns{0, 1, 2, 3} : Columns{};
  }));
  return shapes;
}

Shapes unsorted_shapes() {
  return typical_with([](Matrix& a, Int begin, Int end, Seeded& random) {
    for (Int k = begin; k < end; ++k) std::swap(a.columns[k], a.columns[k + random.below(end - k)]);
  });
}

Shapes repeated_column_shapes() {
  Shapes shapes = typical_with([](Matrix& a, Int begin, Int end, Seeded& random) {
    for (Int k = begin + 1; k < end; ++k) {
      if (random.below(10) == 0) a.columns[k] = a.columns[begin + random.below(k - begin)];
    }
  });
  shapes.push_back(from_rows("more entries than places", 35, 3,
                             [](Int row) { return Columns(row == 20 ? 700 : 9, row % 3); }));
  return shapes;
}

Shapes stored_zero_shapes() {
  Shapes shapes = typical_with([](Matrix& a, Int begin, Int end, Seeded& random) {
    for (Int k = begin; k < end; ++k) {
      if (random.below(2) == 0) a.values[k] = 0;
    }
  });
  shapes.push_back(band("only zeros", 300, 6, 2));
  std::ranges::fill(shapes.back().matrix.values, Value{});
  return shapes;
}

Shapes band_shapes() {
  const Value nudge{1 + 0x1p-52, 0};
  const double awkward[] = {0x1p-149, 0x1p-1074,   1 + 0x1p-23, 1 + 0x1p-52,
                            0x1p+127, 0x1p+24 + 1, -0x1p-126,   1};
  const std::pair<const char*, std::function<Value(Int, Value)>> kinds[] = {
      {"distinct values", [](Int, Value v) { return v; }},
      {"one value", [](Int, Value) { return Value{0.1, -0.3}; }},
      {"one value but for one", [&](Int k, Value) { return k == 777 ? nudge : Value{1}; }},
      {"256 values", [](Int k, Value) { return Value{0.1 * static_cast<double>(1 + k % 256)}; }},
      {"257 values", [](Int k, Value) { return Value{0.1 * static_cast<double>(1 + k % 257)}; }},
      {"floats", [](Int, Value v) { return Value{std::complex<float>(v)}; }},
      {"floats but for one",
       [&](Int k, Value v) { return k == 777 ? nudge : Value{std::complex<float>(v)}; }},
      {"subnormal and huge values", [&](Int k, Value) { return Value{awkward[k % 8]}; }},
  };
  Shapes shapes;
  for (const auto& [name, value_at] : kinds) {
    shapes.push_back(band(name, 600, band_width, 2));
    auto& values = shapes.back().matrix.values;
    for (Int k = 0; k < std::ssize(values); ++k) values[k] = value_at(k, values[k]);
  }
  return shapes;
}

Shapes blow_up_shapes() { return {one_huge_row(100'000, 400'000)}; }

Shapes generated_shapes() {
  Shapes shapes;
  for (const char* recipe : {"stencil7:17", "stencil27:11", "fem3:7", "mesh:13", "road:70",
                             "circuit:4000", "rmat:11", "uniform:1300", "wide:200"}) {
    for (const char* values : {"natural", "distinct"}) {
      shapes.push_back(generated(fmt::format("gen:{}:{}", recipe, values)));
    }
  }
  return shapes;
}

Shapes real_shapes() {
  Shapes shapes;
  for (const RealMatrix& facts : real_matrices()) {
    shapes.push_back({facts.name, read_matrix_market<Value, Int>(facts.path), facts});
  }
  return shapes;
}

}  // namespace tamis::test
