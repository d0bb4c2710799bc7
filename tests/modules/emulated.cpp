// The emulator stands for the GPU alone.
#include "tests/modules/sides.hpp"

std::vector<tamis::test::Side> tamis::test::sides() { return {Side::gpu}; }
