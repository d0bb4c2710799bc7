// Synthetic matrices that stand for the common classes of real ones. A spec gives the same bits on
// every machine and at any thread count.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tamis/csr.hpp"

namespace tamis {

/// Each comment says what the recipe makes of its size n.
enum class Recipe {
  stencil7,   ///< Finite differences: 7 points on an n^3 grid
  stencil27,  ///< 27 points on an n^3 grid
  fem3,       ///< n^3 scattered points joined to their neighbours, in 3 x 3 blocks
  mesh,       ///< The same with scalar entries
  road,       ///< The same on n^2 points in the plane
  circuit,    ///< n nodes with mostly local links, and 40 hubs
  rmat,       ///< A power-law graph of 2^n vertices
  uniform,    ///< n rows of 24 random columns
  wide,       ///< n x 125 n, with n / 2 random columns a row

  // The applications, whose natural values come from their own equations or data.
  poisson,     ///< Linear tetrahedra on 2n x n x n cells refined twice; reverse Cuthill-McKee order
  refined,     ///< The same, numbered as refinement leaves it
  convection,  ///< As `poisson`, with an upwinded flow. Only its pattern is symmetric
  elasticity,  ///< The mesh refined once, with three unknowns a node
  control,     ///< The saddle point [M K; K -M/100] on the mesh refined once
  reservoir,   ///< Finite volumes on an n^3 grid, with a permeability that spans six decades
  spins,       ///< A Heisenberg ring of n spins in a random field, with half of them up
  tomography,  ///< Parallel rays through n^2 pixels, from about n / 2 angles
  counts,      ///< n documents by n / 3 words, weighted by tf-idf
  pagerank,    ///< The transition matrix of a web of n pages
};

enum class GeneratedValues {
  natural,   ///< What the class usually holds: Laplacian coefficients, ones, small integers
  distinct,  ///< Every value drawn at random, with a full mantissa
  spd,       ///< Symmetric (Hermitian) positive definite, with variable coefficients
};

/// A parsed `gen:RECIPE:SIZE[:seed=N][:shuffled][:dense=N][:natural|:distinct|:spd]`.
struct GeneratorSpec {
  Recipe recipe = Recipe::stencil7;
  std::int64_t size = 1;
  std::uint64_t seed = 0;
  bool shuffled = false;   ///< Renumbers rows and columns at random, alike if the matrix is square
  std::int64_t dense = 0;  ///< Appends this many full rows and columns
  GeneratedValues values = GeneratedValues::natural;

  bool operator==(const GeneratorSpec&) const = default;
};

/// Whether `text` starts with "gen:".
bool is_generator_spec(std::string_view text);

/// `default_values` applies where the text names none, except to an application, which then keeps
/// its own. Throws ArgumentError.
GeneratorSpec parse_generator_spec(std::string_view text,
                                   GeneratedValues default_values = GeneratedValues::natural);

/// Text that parses back to `spec`.
std::string to_string(const GeneratorSpec& spec);

/// Whether the matrix may have too many rows, columns or entries for 32-bit indices. Generates
/// nothing. Throws ArgumentError.
bool needs_64_bit_indices(const GeneratorSpec& spec);

/// Builds the matrix on OpenMP threads. Each row's columns rise, and none repeats. Throws
/// ArgumentError for a bad spec or a size that doesn't fit `Idx`, and OutOfMemoryError, at once,
/// for one that doesn't fit the machine.
template <Scalar T, Index Idx = std::int32_t>
Csr<T, Idx> generate(const GeneratorSpec& spec);

/// The same from text, such as "gen:stencil7:200:distinct".
template <Scalar T, Index Idx = std::int32_t>
Csr<T, Idx> generate(std::string_view spec) {
  return generate<T, Idx>(parse_generator_spec(spec));
}

struct SuiteMatrix {
  std::string name;
  GeneratorSpec spec;
};

/// The benchmark's nine synthetic matrices, of 32 to 65 million entries each.
std::vector<SuiteMatrix> large_suite(GeneratedValues values = GeneratedValues::distinct);

/// The ten applications with their own values, of 20 to 60 million entries each.
std::vector<SuiteMatrix> application_suite();

}  // namespace tamis
