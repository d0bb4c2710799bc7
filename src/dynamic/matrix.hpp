// A CSR matrix whose value type, index type and side are chosen at run time.
#pragma once

#include <cstdint>
#include <utility>
#include <variant>

#include "src/dynamic/types.hpp"
#include "tamis/csr.hpp"

namespace tamis::dynamic {

template <class T, class Where>
using CsrOfEitherWidth = std::variant<Csr<T, std::int32_t, Where>, Csr<T, std::int64_t, Where>>;

/// Owns its arrays. Move-only.
class Matrix {
 public:
  template <Scalar T, Index I, class Where>
  Matrix(Csr<T, I, Where> csr) : csr_(CsrOfEitherWidth<T, Where>(std::move(csr))) {}

  /// Calls `use` with a CsrView.
  auto visit(auto use) const {
    return std::visit(
        [&](const auto& widths) {
          return std::visit([&](const auto& csr) { return use(csr.view()); }, widths);
        },
        csr_);
  }

  /// Makes a `Result` by calling `make(view, where)`, with the matrix on that side. A host matrix
  /// is copied to the GPU for the call. Throws ArgumentError for a device matrix and the CPU.
  template <class Result>
  Result make_on(Side side, auto make) const {
    return visit([&]<class T, class I, class From>(CsrView<T, I, From> view) -> Result {
      if (const auto* gpu = std::get_if<Gpu>(&side))
        return make(detail::on_side(view, *gpu).view(), *gpu);
      if constexpr (std::is_same_v<From, Cpu>) return make(view, std::get<Cpu>(side));
      throw ArgumentError(
          "a matrix on the GPU can't be used on the CPU; copy it to the host first");
    });
  }

 private:
  Any<CsrOfEitherWidth> csr_;
};

}  // namespace tamis::dynamic
