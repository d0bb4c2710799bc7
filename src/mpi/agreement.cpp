#include "src/mpi/agreement.hpp"

#include <fmt/format.h>

#include <array>
#include <climits>
#include <new>
#include <string>

#include "src/mpi/communicator.hpp"
#include "src/runtime/failed_elsewhere.hpp"
#include "tamis/mpi.hpp"

namespace tamis::mpi {
namespace detail {
namespace {

template <class E>
struct Shared : E, OnAllRanks {
  using E::E;
};

// An exception as plain bytes, which a rank that is out of memory can still send.
struct Failure {
  enum class Kind { other, parse, io, unsuitable, argument, memory, no_device, cuda, elsewhere };
  using Text = std::array<char, 4096>;

  Kind kind = Kind::other;
  Text message{};
  Text file{};
  std::int64_t line = 0;

  static Text text(std::string_view from) {
    Text to{};
    from.copy(to.data(), to.size() - 1);
    return to;
  }

  static Failure of(const std::exception_ptr& error) {
    try {
      std::rethrow_exception(error);
    } catch (const ParseError& parse) {
      return {Kind::parse, text(parse.cause()), text(parse.file()), parse.line()};
    } catch (const std::bad_alloc&) {
      return {Kind::memory, text("out of host memory")};
    } catch (const std::exception& any) {
      return {kind_of(any), text(any.what())};
    } catch (...) {
      return {Kind::other, text("an exception of unknown type")};
    }
  }

  static Kind kind_of(const std::exception& error) {
    if (dynamic_cast<const tamis::detail::FailedElsewhere*>(&error)) return Kind::elsewhere;
    if (dynamic_cast<const IoError*>(&error)) return Kind::io;
    if (dynamic_cast<const UnsuitableFormatError*>(&error)) return Kind::unsuitable;
    if (dynamic_cast<const ArgumentError*>(&error)) return Kind::argument;
    if (dynamic_cast<const OutOfMemoryError*>(&error)) return Kind::memory;
    if (dynamic_cast<const NoDeviceError*>(&error)) return Kind::no_device;
    return dynamic_cast<const CudaError*>(&error) ? Kind::cuda : Kind::other;
  }

  [[noreturn]] void raise(int rank) const {
    const std::string what = fmt::format("rank {}: {}", rank, message.data());
    switch (kind) {
      case Kind::parse:
        throw Shared<ParseError>(file.data(), line, message.data());
      case Kind::io:
        throw Shared<IoError>(what);
      case Kind::unsuitable:
        throw Shared<UnsuitableFormatError>(what);
      case Kind::argument:
        throw Shared<ArgumentError>(what);
      case Kind::memory:
        throw Shared<OutOfMemoryError>(what);
      case Kind::no_device:
        throw Shared<NoDeviceError>(what);
      case Kind::cuda:
        throw Shared<CudaError>(what);
      default:
        throw Shared<Error>(what);
    }
  }
};

}  // namespace

void Agreement::settle(const std::exception_ptr& own) {
  Failure failure = own ? Failure::of(own) : Failure{};
  int speaker = INT_MAX;
  if (own && failure.kind != Failure::Kind::elsewhere) check(MPI_Comm_rank(comm_, &speaker));
  check(MPI_Allreduce(MPI_IN_PLACE, &speaker, 1, MPI_INT, MPI_MIN, comm_));
  if (speaker == INT_MAX) return;
  check(MPI_Bcast(&failure, sizeof failure, MPI_BYTE, speaker, comm_));
  failed_ = true;
  failure.raise(speaker);
}

void Agreement::fail() {
  if (!failed_) settle(std::current_exception());
  throw;
}

void Agreement::run(const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    fail();
  }
  checkpoint();
}

}  // namespace detail

void all_or_none(MPI_Comm comm, const std::function<void()>& work) {
  detail::Agreement(comm).run(work);
}

}  // namespace tamis::mpi
