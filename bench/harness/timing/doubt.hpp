// Signs that other work disturbed a measurement. They follow from a record's own fields, so they
// apply to a run of any age.
#pragma once

#include <string>

#include "tamis/bench.hpp"

namespace tamis::bench {

/// Whether products back to back took far longer than one with empty caches.
bool is_slower_than_cold(const Measurement& m);

/// How many times as fast as the roofline the kernel must have read the matrix with empty caches.
/// A warm product may pass the roofline honestly, by any factor, where the matrix fits a cache.
double cold_roofline_share(const Measurement& m, const Result& result);

/// Why the time can't be trusted, as "its ..."; nothing if it can, or if there is no time.
std::string doubt(const Measurement& m, const Result& result);

/// The median, or `unmeasured` if it is in doubt. Every comparison is made from this.
double trusted_us(const Measurement& m, const Result& result);

/// The median, or if it is in doubt, the least that the true time may be.
double best_case_us(const Measurement& m, const Result& result);

}  // namespace tamis::bench
