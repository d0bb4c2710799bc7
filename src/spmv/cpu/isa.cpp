#include "src/spmv/cpu/isa.hpp"

#include <type_traits>

#include "kernels/backend/scalar.hpp"
#include "src/runtime/instantiate.hpp"

namespace tamis::detail::cpu {

Isa best_isa() {
  const Isa last = last_isa();
#if TAMIS_HAS_X86_KERNELS
  // The gather instruction beats single loads on Intel's processors from Sapphire Rapids on, which
  // these features mark. It is slower on AMD's, and on earlier ones with current microcode.
  const bool gathers_fast = __builtin_cpu_is("intel") && __builtin_cpu_supports("avx512bf16") &&
                            __builtin_cpu_supports("avx512vbmi2");
  if (last == Isa::avx512_with_gathers && !gathers_fast) return Isa::avx512;
#endif
  return last;
}

template <class V>
Kernels<V> kernels_for([[maybe_unused]] Isa isa) {
#if TAMIS_HAS_X86_KERNELS
  if constexpr (std::is_same_v<V, double>) {
    if (isa == Isa::avx512_with_gathers) return kernels_of_width<V, 64, Gather::by_instruction>();
  }
  if constexpr (std::is_floating_point_v<V>) {
    if (isa >= Isa::avx512) return kernels_of_width<V, 64>();
    if (isa == Isa::avx2) return kernels_of_width<V, 32>();
  } else if (isa >= Isa::avx2) {
    return {part_kernel_of_width<V, 32>(), kernels_of_width<V, 16>().batch};
  }
#endif
  return kernels_of_width<V, 16>();
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): T is a type
#define TAMIS_INSTANTIATE(T) template Kernels<DeviceScalar<T>> kernels_for(Isa);
TAMIS_FOR_EACH_SCALAR(TAMIS_INSTANTIATE)

}  // namespace tamis::detail::cpu
