// Converting values to a type that holds them all.
#pragma once

#include <cstddef>

namespace tamis::detail {

/// Enqueues the conversion. The types are different DeviceScalars, and `To` holds every `From`.
template <class From, class To, class Where>
void widen_elements(const From* from, std::size_t count, To* to, Where where);

}  // namespace tamis::detail
