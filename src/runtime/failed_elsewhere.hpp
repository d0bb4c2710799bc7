#pragma once

#include "tamis/error.hpp"

namespace tamis::detail {

/// Thrown in step with another process, whose own error names the cause.
class FailedElsewhere : public ArgumentError {
 public:
  using ArgumentError::ArgumentError;
};

}  // namespace tamis::detail
