// nvcc's host compiler compiles one half and the C++ compiler the other, as in the library. Newer
// compilers put a template's constraints in its symbol, so their code can't call an older
// compiler's.
#include <concepts>

template <std::integral T>
T twice(T value);

#ifdef KERNEL_HALF
template <std::integral T>
T twice(T value) {
  return 2 * value;
}
template int twice(int);
#else
int main() { return twice(0); }
#endif
