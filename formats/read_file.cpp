#include "formats/read_file.hpp"

#include "formats/input/input_file.hpp"
#include "src/runtime/host_memory.hpp"

namespace tamis::detail {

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
