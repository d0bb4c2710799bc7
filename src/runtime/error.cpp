#include "tamis/error.hpp"

#include <fmt/format.h>

#include <utility>

namespace tamis {

ParseError::ParseError(std::string file, std::int64_t line, std::string cause)
    : Error(line > 0 ? fmt::format("{}:{}: {}", file, line, cause)
                     : fmt::format("{}: {}", file, cause)),
      file_(std::move(file)),
      line_(line),
      cause_(std::move(cause)) {}

}  // namespace tamis
