// The primitives of a build without CUDA.
#include "kernels/vector/instantiate.hpp"
