// Every public header includes this, directly or not, before it declares anything.
#pragma once

#if __cplusplus < 202002L
// A missing file stops the compiler at once, where #error would be followed by hundreds of errors.
#include "Tamis needs C++20, so compile with -std=c++20"
#endif
