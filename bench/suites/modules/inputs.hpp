// The modules' workloads, and what they are made of.
#pragma once

#include "bench/suites/comparison.hpp"

namespace tamis::bench {

std::vector<Comparison> histogram_comparisons();
std::vector<Comparison> median_comparisons();
std::vector<Comparison> byte_comparisons();
std::vector<Comparison> lzss_comparisons();

inline constexpr std::size_t mebibyte = 1 << 20;

Bytes random_bytes(std::size_t size);

/// Whether $TAMIS_SHARED_DIR/samples exists. The next two read it, and their comparisons are left
/// out without it.
bool have_samples();

/// camera.png, side by side.
Bytes tiled_photograph(std::size_t width, std::size_t height);

/// Three English texts of the Canterbury corpus, joined and repeated.
Bytes english_text(std::size_t size);

/// The offsets, columns and values of a generated FEM matrix, cut or repeated to size.
Bytes csr_arrays(std::size_t size);

}  // namespace tamis::bench
