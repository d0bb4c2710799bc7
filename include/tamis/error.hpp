// The exceptions Tamis throws. The library never prints or exits.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "tamis/require_cpp20.hpp"

namespace tamis {

/// The base of every exception below.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A file's content is damaged or ambiguous. `what()` reads "FILE:LINE: cause".
class ParseError : public Error {
 public:
  /// `line` counts from 1; 0 means that no single line is at fault.
  ParseError(std::string file, std::int64_t line, std::string cause);

  const std::string& file() const noexcept { return file_; }
  std::int64_t line() const noexcept { return line_; }
  const std::string& cause() const noexcept { return cause_; }

 private:
  std::string file_;
  std::int64_t line_;
  std::string cause_;
};

/// A file could not be opened, read or written.
class IoError : public Error {
 public:
  using Error::Error;
};

/// A call's arguments are wrong: lengths, overlap, malformed arrays, a size that doesn't fit.
class ArgumentError : public Error {
 public:
  using Error::Error;
};

/// The matrix is valid, but this format or kernel doesn't suit it. The message names one that does.
class UnsuitableFormatError : public ArgumentError {
 public:
  using ArgumentError::ArgumentError;
};

/// The host or the device lacks the memory. The library stays usable.
class OutOfMemoryError : public Error {
 public:
  using Error::Error;
};

/// GPU work was asked of a machine with no usable GPU, or of a build without CUDA.
class NoDeviceError : public Error {
 public:
  using Error::Error;
};

/// Any other failure that CUDA or one of its libraries reports.
class CudaError : public Error {
 public:
  using Error::Error;
};

}  // namespace tamis
