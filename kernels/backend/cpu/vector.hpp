// The vector extension of GCC and Clang, which compiles for any processor.
#pragma once

namespace tamis::detail::cpu {

template <class Element, int Width>
using Vector [[gnu::vector_size(Width * sizeof(Element))]] = Element;

}  // namespace tamis::detail::cpu
