// What follows from measurements. A figure whose inputs are missing is `unmeasured`.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bench/harness/timing/doubt.hpp"
#include "tamis/bench.hpp"

namespace tamis::bench {

inline bool is_cusparse(std::string_view kernel) { return kernel.starts_with("cusparse-"); }
inline int real_bytes(std::string_view precision) { return precision == "f32" ? 4 : 8; }

// Each gives the fastest `ok` measurement of its kind, or one with no name and no figures. One in
// doubt is given if it may be the fastest, so that a slower one never stands in for it.
const Measurement& fastest_named(const Result& result, std::string_view kernel);
const Measurement& fastest_cusparse(const Result& result);
const Measurement& fastest_on_gpu(const Result& result);
const Measurement& fastest_on_cpu(const Result& result);

/// `unmeasured` if either time is in doubt.
double speed_up(const Measurement& m, const Measurement& peer, const Result& result);

double operations(const Matrix& matrix);    ///< Of one product; padding doesn't count
double vector_bytes(const Matrix& matrix);  ///< Of x and y

/// The products that gain as much as this cost; `unmeasured` if there is no gain.
double products_to_repay(double cost_us, double gain_us);

/// The same for the upload and set-up of the fastest GPU kernel, against the fastest CPU kernel.
/// x and y cross the bus either for every product, or once.
double products_to_repay_gpu(const Result& result, bool vectors_move);

struct Figures {
  double gflops;
  double roofline_share;  ///< The bytes in use, x and y, each moved once, against a copy's speed
  double bytes_per_entry;
  double over_eigen;
  double over_cusparse;
};

Figures figures_of(const Measurement& measurement, const Result& result);

/// The ratios of the matrices that have one.
class Ratios {
 public:
  /// Returns its argument.
  double add(double ratio);

  bool empty() const { return values_.empty(); }
  std::int64_t count() const { return std::ssize(values_); }
  std::int64_t count_above_one() const;
  double geometric_mean() const;
  double minimum() const;
  double maximum() const;

 private:
  std::vector<double> values_;
};

/// Why some kernels have no time, or none to trust.
struct MissingTimes {
  Status status;        ///< `ok` for a time in doubt
  std::string kernels;  ///< Such as "ell, padded-csr" or "auto and 19 more"
  std::string reason;

  const char* label() const;
};

std::vector<MissingTimes> missing_times(const Result& result);

bool has_doubt(const Result& result);

/// Each matrix's name, or its source if another source has the same name.
std::vector<std::string> matrix_labels(std::span<const Result> results);

/// Which kernel to use, and when it pays: a sentence or two, a line each.
std::string verdict(const Result& result);

const char* to_string(Status status);

}  // namespace tamis::bench
