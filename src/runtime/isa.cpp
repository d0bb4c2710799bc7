#include "src/runtime/isa.hpp"

namespace tamis::detail::cpu {

Isa last_isa() {
#ifdef __x86_64__
  __builtin_cpu_init();  // in case a plan is made before main()
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2")) return Isa::portable;
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  return avx512 ? Isa::avx512_with_gathers : Isa::avx2;
#else
  return Isa::portable;
#endif
}

}  // namespace tamis::detail::cpu
