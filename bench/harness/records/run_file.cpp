#include "bench/harness/records/run_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <tuple>
#include <utility>

#include "bench/harness/records/json.hpp"
#include "formats/output_file.hpp"
#include "src/runtime/write_all.hpp"

namespace tamis::bench {
namespace {

[[noreturn]] void throw_write_error(const std::filesystem::path& path, int cause) {
  throw IoError(fmt::format("could not write {}: {}", path.string(), std::strerror(cause)));
}

}  // namespace

RunFile::RunFile(std::filesystem::path path) : path_(std::move(path)) {
  open_and_lock();
  if (size() > 0) {
    throw IoError(
        fmt::format("{} already exists, and a run never overwrites a file; add --resume to go on "
                    "with it, or choose another name",
                    path_.string()));
  }
}

RunFile::RunFile(std::filesystem::path path, std::span<const Record> kept)
    : path_(std::move(path)) {
  open_and_lock();
  std::string text;
  for (const Record& record : kept) text += record.line + '\n';
  if (size() == std::ssize(text)) return;
  detail::OutputFile mended(path_);
  mended.write(text);
  mended.commit();
  open_and_lock();
}

RunFile::Descriptor::~Descriptor() { close(number); }

// A child doesn't inherit this kind of lock, so one that outlives a kill can't keep a resume out.
void RunFile::open_and_lock() {
  close(std::exchange(descriptor_.number, -1));
  descriptor_.number = detail::open_to_append(path_);
  if (descriptor_.number < 0) throw_write_error(path_, errno);
  if (std::filesystem::is_regular_file(path_) && lockf(descriptor_.number, F_TLOCK, 0) != 0 &&
      (errno == EAGAIN || errno == EACCES)) {
    throw IoError(fmt::format("another run is still writing {}", path_.string()));
  }
}

std::int64_t RunFile::size() const { return lseek(descriptor_.number, 0, SEEK_END); }

void RunFile::append(const Result& result, std::size_t first) {
  const std::int64_t size_before = size();
  // A driver that hangs takes the machine with it, so the records can't wait in memory.
  if (detail::write_all(descriptor_.number, format_records(result, first)) &&
      (fdatasync(descriptor_.number) == 0 || errno == EINVAL)) {
    return;
  }
  const int cause = errno;
  std::ignore = ftruncate(descriptor_.number, size_before);
  throw_write_error(path_, cause);
}

}  // namespace tamis::bench
