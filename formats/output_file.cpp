#include "formats/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <charconv>
#include <optional>
#include <system_error>
#include <utility>

#include "formats/file_names.hpp"
#include "tamis/error.hpp"

namespace tamis::detail {

namespace fs = std::filesystem;

namespace {

constexpr const char* descriptors = "/proc/self/fd";

std::optional<int> descriptor_named(const fs::path& path) {
  if (path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  std::error_code ignored;
  const fs::path folder = path.parent_path();
  if (folder != "/dev/fd" && !fs::equivalent(folder, descriptors, ignored)) return std::nullopt;
  const std::string name = path.filename();
  int number = -1;
  const char* end = name.data() + name.size();
  return std::from_chars(name.data(), end, number).ptr == end ? number : -1;
}

/// Unlike `canonical`, it also follows a link to a file that doesn't exist yet, and stops at a
/// descriptor's name.
fs::path follow_links(fs::path path) {
  std::error_code error;
  for (int hops = 0; hops < 40 && !descriptor_named(path) && fs::is_symlink(path, error); ++hops) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

}  // namespace

int open_to_append(const fs::path& path) {
  if (const auto descriptor = descriptor_named(follow_links(path))) {
    return fcntl(*descriptor, F_DUPFD_CLOEXEC, 0);
  }
  return open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
}

OutputFile::OutputFile(fs::path path, Gzip gzip) : path_(std::move(path)) {
  std::error_code error;
  const fs::file_status target = fs::status(path_, error);
  if (!fs::status_known(target)) {
    errno = error.value();
    fail();
  }
  const bool is_special = fs::exists(target) && !fs::is_regular_file(target);
  if (is_special || descriptor_named(follow_links(path_))) {
    descriptor_ = open_to_append(path_);
    if (descriptor_ < 0) fail();
  } else {
    open_draft(target);
  }
  // zlib closes the descriptor that it is given, and ours must outlive that to be synced.
  const bool compress = gzip == Gzip::by_name && has_extension(path_, {".gz"});
  stream_ = gzdopen(fcntl(descriptor_, F_DUPFD_CLOEXEC, 0), compress ? "w" : "wT");
  if (stream_ == nullptr) fail();
}

OutputFile::~OutputFile() { discard(); }

void OutputFile::open_draft(fs::file_status target) {
  const bool replacing = fs::exists(target);
  if (replacing && access(path_.c_str(), W_OK) != 0) fail();
  target_ = follow_links(path_);
  const auto mode = static_cast<mode_t>(replacing ? target.permissions() : fs::perms{0666});
  // A draft with no name vanishes even if the process is killed. NFS, for one, can't make it.
  if (access(descriptors, F_OK) == 0) {
    descriptor_ =
        open((target_.parent_path() / ".").c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
  }
  if (descriptor_ < 0) {
    name_draft([&](const char* name) {
      return descriptor_ = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    });
  }
  if (replacing) fchmod(descriptor_, mode);  // Undoes the umask, where the file system has modes.
}

void OutputFile::name_draft(const std::function<int(const char* name)>& create) {
  for (int attempt = 0; draft_.empty(); ++attempt) {
    const fs::path name = target_.parent_path() / fmt::format(".tamis-{}-{}", getpid(), attempt);
    if (create(name.c_str()) >= 0) {
      draft_ = name;
    } else if (errno != EEXIST) {
      fail();
    }
  }
}

void OutputFile::write(std::string_view text) {
  if (gzfwrite(text.data(), 1, text.size(), stream_) != text.size()) fail();
}

void OutputFile::commit() {
  if (gzclose(std::exchange(stream_, nullptr)) != Z_OK) fail();
  if (target_.empty()) return;
  if (fsync(descriptor_) != 0) fail();
  const std::string nameless = fmt::format("{}/{}", descriptors, descriptor_);
  name_draft([&](const char* name) {
    return linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW);
  });
  if (rename(draft_.c_str(), target_.c_str()) != 0) fail();
  draft_.clear();
}

void OutputFile::discard() noexcept {
  if (stream_ != nullptr) gzclose(std::exchange(stream_, nullptr));
  if (descriptor_ >= 0) close(std::exchange(descriptor_, -1));
  if (!draft_.empty()) unlink(draft_.c_str());
  draft_.clear();
}

void OutputFile::fail() {
  const std::string cause = std::generic_category().message(errno);
  discard();
  throw IoError(fmt::format("can't write {}: {}", path_.string(), cause));
}

}  // namespace tamis::detail
