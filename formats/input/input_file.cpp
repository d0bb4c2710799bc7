#include "formats/input/input_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <system_error>
#include <utility>

#include "tamis/error.hpp"

namespace tamis::detail {

struct InputFile::State {
  ~State() {
    if (descriptor >= 0) close(descriptor);
  }

  /// Takes what a system call returned.
  std::int64_t checked(std::int64_t result) const {
    if (result >= 0) return result;
    const std::string cause = std::generic_category().message(errno);
    throw IoError(fmt::format("can't read {}: {}", name, cause));
  }

  std::size_t read_at(std::int64_t offset, std::span<char> buffer) {
    if (is_regular) {
      return checked(
          TEMP_FAILURE_RETRY(pread(descriptor, buffer.data(), buffer.size(), start + offset)));
    }
    const std::lock_guard lock(mutex);
    if (offset < std::ssize(kept)) {
      const std::size_t count = std::min<std::size_t>(buffer.size(), kept.size() - offset);
      std::copy_n(kept.begin() + offset, count, reinterpret_cast<std::uint8_t*>(buffer.data()));
      return count;
    }
    if (ended) return 0;
    const std::size_t count =
        rest ? rest->read(buffer)
             : checked(TEMP_FAILURE_RETRY(read(descriptor, buffer.data(), buffer.size())));
    ended = count == 0;
    if (keeping) {
      reserve_more(kept, count, name);
      kept.insert(kept.end(), buffer.begin(), buffer.begin() + count);
    }
    return count;
  }

  std::string name;
  int descriptor = -1;
  bool is_regular = false;
  std::int64_t start = 0;  ///< Standard input may have been read in part
  std::int64_t size = 0;

  std::mutex mutex;
  std::vector<std::uint8_t> kept;
  std::unique_ptr<ByteSource> rest;
  bool keeping = true;
  bool ended = false;
};

class InputFile::Reader final : public ByteSource {
 public:
  explicit Reader(std::shared_ptr<State> file) : ByteSource(false), file_(std::move(file)) {}

 private:
  std::size_t read_some(std::span<char> buffer) override {
    const std::size_t count = file_->read_at(offset_, buffer);
    offset_ += count;
    return count;
  }

  std::int64_t skip_some(std::int64_t bytes) override {
    bytes = std::max<std::int64_t>(0, std::min(bytes, file_->size - offset_));
    offset_ += bytes;
    return bytes;
  }

  std::shared_ptr<State> file_;
  std::int64_t offset_ = 0;
};

InputFile::InputFile(const std::filesystem::path& path) : state_(std::make_shared<State>()) {
  State& file = *state_;
  file.name = path.string();
  // Standard input may be a socket, or another user's pipe, which can't be opened by name.
  file.descriptor = file.checked(path == "/dev/stdin" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                      : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  file.checked(fstat(file.descriptor, &status));
  file.is_regular = S_ISREG(status.st_mode);
  if (!file.is_regular) return;
  file.start = file.checked(lseek(file.descriptor, 0, SEEK_CUR));
  file.size = std::max<std::int64_t>(0, status.st_size - file.start);
}

InputFile::InputFile(std::string name, std::vector<std::uint8_t> first,
                     std::unique_ptr<ByteSource> rest)
    : state_(std::make_shared<State>()) {
  state_->name = std::move(name);
  state_->kept = std::move(first);
  state_->ended = rest == nullptr;
  state_->rest = std::move(rest);
}

const std::string& InputFile::name() const { return state_->name; }

std::int64_t InputFile::size() const { return state_->size; }

std::unique_ptr<ByteSource> InputFile::from_start() const {
  return std::make_unique<Reader>(state_);
}

void InputFile::read_once() const { state_->keeping = false; }

std::vector<std::uint8_t> read_file(const std::string& path) {
  const InputFile file(path);
  file.read_once();
  const auto source = file.from_start();
  std::vector<std::uint8_t> bytes;
  std::size_t size = 0;
  // With a byte to spare, a regular file's first read also finds its end.
  for (std::size_t room = file.size() + 1; size == bytes.size(); room *= 2) {
    require_host_memory(room, path);
    bytes.resize(room);
    size += source->read({reinterpret_cast<char*>(&bytes[size]), room - size});
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace tamis::detail
