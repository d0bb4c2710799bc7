// Which vector instructions the processor has.
#pragma once

#include <cstdint>

namespace tamis::detail::cpu {

/// Code that is built for several gives the same bits in all.
enum class Isa : std::uint8_t { portable, avx2, avx512, avx512_with_gathers };

/// The last that the processor runs, which runs those before it too.
Isa last_isa();

}  // namespace tamis::detail::cpu
