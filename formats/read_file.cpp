#include "formats/read_file.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "formats/host_memory.hpp"
#include "tamis/error.hpp"

namespace tamis::detail {

std::vector<std::uint8_t> read_file(const std::string& path) {
  const auto fail = [&] {
    throw IoError(fmt::format("can't read {}: {}", path, std::generic_category().message(errno)));
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             std::fclose);
  struct stat status{};
  if (!file || fstat(fileno(file.get()), &status) != 0) fail();

  std::vector<std::uint8_t> bytes;
  std::size_t size = 0;
  // With a byte to spare, a regular file's first read also finds its end.
  for (std::size_t room = status.st_size + 1; size == bytes.size(); room *= 2) {
    require_host_memory(room, path);
    bytes.resize(room);
    size += std::fread(&bytes[size], 1, room - size, file.get());
    if (std::ferror(file.get()) != 0) fail();
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace tamis::detail
