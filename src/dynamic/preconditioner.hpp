// A preconditioner that is chosen by name, for a matrix whose types are chosen at run time.
#pragma once

#include <optional>
#include <string>

#include "src/dynamic/plan.hpp"
#include "tamis/factorisations.hpp"
#include "tamis/multigrid.hpp"

namespace tamis::dynamic {

/// As KindSettings.
struct PreconditionerSettings {
  std::string name;  ///< jacobi, block-jacobi, ilu, ilut or multigrid
  std::optional<int> block_rows{};
  IluOptions ilu{};
  IlutOptions ilut{};
  In coordinates{};  ///< doubles
  In near_null{};    ///< of the matrix's value type
};

/// Coordinates or near-null vectors as multigrid takes them, which on a GPU is from either side.
template <Scalar T, class Where>
MultiVectorView<const T, Cpu> hint(const std::string& name, In vectors, Where /*where*/) {
  if (vectors.data == nullptr) return {};
  if (vectors.type != value_type_of<T>)
    throw ArgumentError("the " + name + " have the wrong value type");
  if (vectors.on_gpu && std::is_same_v<Where, Cpu>)
    throw ArgumentError("the " + name + " must be on the host");
  return vectors.view_of<Cpu>(vectors.span<const T, Cpu>());
}

/// Takes vectors as `with_operands` does. Threads may share it, and take turns.
class Preconditioner {
 public:
  /// Throws as the function of that name does, and ArgumentError if there is none.
  Preconditioner(const Matrix& matrix, Side side, const PreconditionerSettings& settings);
  ~Preconditioner() { home_.retire(); }

  /// z = M r, for one vector.
  void apply(In r, Out z, Stream caller = {});
  void update(In values, Stream caller = {});

  /// For use in `home().run_on`.
  const AnyOperator& as_operator() const { return operator_; }
  std::uint64_t pattern_hash() const;
  const std::optional<MultigridReport>& multigrid_report() const { return report_; }
  Home& home() { return home_; }

 private:
  Home home_;
  AnyOperator operator_;
  std::optional<MultigridReport> report_;
};

}  // namespace tamis::dynamic
