// A solver's preconditioner M, set up for its matrix.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>
#include <variant>
#include <vector>

#include "kernels/solvers/preconditioner_passes.hpp"
#include "src/runtime/arguments.hpp"
#include "src/solvers/engine.hpp"
#include "src/solvers/failed_elsewhere.hpp"
#include "tamis/preconditioners.hpp"

namespace tamis::detail {

/// Jacobi, or none, is fused: a method applies `scaling()` in its own passes. For any other that is
/// empty, and the method calls `apply`.
template <Scalar T, class Where>
class Preconditioning {
 public:
  using V = DeviceScalar<T>;

  Preconditioning(Preconditioner<T, Where> choice, Engine<T, Where>& engine)
      : choice_(std::move(choice)), engine_(engine) {
    std::visit([this](const auto& chosen) { this->prepare(chosen); }, choice_);
  }

  bool is_fused() const { return is<Jacobi>() || is<NoPreconditioner>(); }
  bool is_identity() const { return is<NoPreconditioner>(); }
  bool is_capturable() const { return !is<Own>() || std::get<Own>(choice_).capturable; }
  passes::Scaling<V> scaling() const { return {is<Jacobi>() ? inverse_diagonal_ : nullptr}; }

  /// z = M r, unless M is fused.
  void apply(const V* r, V* z) {
    if (is<Chebyshev>()) apply_chebyshev(r, z);
    if (is<Own>()) std::get<Own>(choice_).apply(engine_.span(r), engine_.span(z), engine_.on());
  }

  /// Reads the matrix as it is now. Returns whether `apply` has changed what it enqueues.
  bool update(V* scratch) {
    if (inverse_diagonal_ != nullptr) invert_diagonal(scratch);
    if (!is<Chebyshev>()) return false;
    const auto& settings = std::get<Chebyshev>(choice_);
    largest_ = settings.largest > 0 ? settings.largest : 1.1 * estimate_largest_eigenvalue();
    smallest_ = settings.smallest > 0 ? std::min(settings.smallest, largest_) : largest_ / 30;
    return true;
  }

 private:
  using Own = Operator<T, Where>;
  using Real = RealOf<T>;

  template <class Kind>
  bool is() const {
    return std::holds_alternative<Kind>(choice_);
  }

  void prepare(NoPreconditioner) {}
  void prepare(Jacobi) {
    if (!engine_.matrix().diagonal) {
      throw ArgumentError(
          "Jacobi needs the operator's diagonal; give it one, or ask for NoPreconditioner");
    }
    inverse_diagonal_ = engine_.new_vector();
  }
  void prepare(const Chebyshev& settings) {
    const auto [degree, largest, smallest] = settings;
    if (degree < 0 || !std::isfinite(largest + smallest) || largest < 0 || smallest < 0 ||
        (largest > 0 && smallest > largest)) {
      throw ArgumentError(
          fmt::format("Chebyshev can't have degree {} and eigenvalues from {} to {}", degree,
                      smallest, largest));
    }
    if (engine_.matrix().diagonal) inverse_diagonal_ = engine_.new_vector();
    step_ = engine_.new_vector();
    product_ = engine_.new_vector();
  }
  void prepare(const Own& own) {
    if (!own.apply) throw ArgumentError("the preconditioner has no `apply`");
    require_length("the preconditioner", own.size, engine_.size());
  }

  void invert_diagonal(V* diagonal) {
    engine_.matrix().diagonal(engine_.span(diagonal));
    engine_.run(passes::InvertDiagonal<V>{{}, engine_.progress(), diagonal, inverse_diagonal_});
    if (is<Jacobi>() && std::get<Jacobi>(choice_).allow_zeros) return;
    if (engine_.report().faults == 0) return;

    std::vector<V> entries(engine_.size());
    engine_.storage().download(diagonal, entries.size(), entries.data());
    const auto bad = std::ranges::find_if(entries, passes::is_too_small_to_invert<V>);
    if (bad == entries.end()) throw FailedElsewhere("another process can't divide by its diagonal");
    throw ArgumentError(
        fmt::format("{} divides by the diagonal, whose entry in row {} (counting from 0) is {}",
                    is<Jacobi>() ? "Jacobi" : "Chebyshev",
                    engine_.matrix().distribution.first_row + (bad - entries.begin()),
                    *bad == V{} ? "zero or missing" : "too small"));
  }

  /// The power method. It approaches from below, so its caller adds a margin.
  double estimate_largest_eigenvalue() {
    constexpr int steps = 20;
    engine_.run_task(passes::FillWithNoise<V>{engine_.matrix().distribution.first_row, step_},
                     engine_.size());
    double norm = std::sqrt(static_cast<double>(engine_.total_size()));
    for (int i = 0; i < steps && norm > 0; ++i) {
      engine_.apply(step_, product_);
      engine_.run(passes::PowerStep<V>{
          {}, engine_.progress(), Real(1 / norm), {inverse_diagonal_}, product_, step_});
      norm = engine_.report().r_norm;
    }
    return norm;
  }

  /// Saad, Iterative Methods for Sparse Linear Systems, algorithm 12.1.
  void apply_chebyshev(const V* r, V* z) {
    const double centre = (largest_ + smallest_) / 2;
    const double radius = (largest_ - smallest_) / 2;
    const auto step = [&](double keep, double gain, const V* az) {
      engine_.run(passes::ChebyshevStep<V>{
          {}, Real(keep), Real(gain), {inverse_diagonal_}, r, az, step_, z});
    };
    step(0, 1 / centre, nullptr);
    double rho = radius / centre;
    for (int k = 0; k < std::get<Chebyshev>(choice_).degree; ++k) {
      const double divisor = 2 * centre - radius * rho;
      engine_.apply(z, product_);
      step(rho * radius / divisor, 2 / divisor, product_);
      rho = radius / divisor;
    }
  }

  Preconditioner<T, Where> choice_;
  Engine<T, Where>& engine_;
  V* inverse_diagonal_ = nullptr;
  V* step_ = nullptr;
  V* product_ = nullptr;
  double largest_ = 0;
  double smallest_ = 0;
};

}  // namespace tamis::detail
