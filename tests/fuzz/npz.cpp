// A changed zip fails its checksums before its arrays are looked at. So the input is also cut at
// each "PK\3\4", as an uncompressed .npz is between its members, and those are packed afresh.
#include "tests/formats/pack.hpp"
#include "tests/fuzz/readers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  tamis::fuzz::check_readers(bytes);

  constexpr std::size_t name_at = 30;
  std::vector<tamis::test::Member> members;
  for (std::size_t start = 0, end = 0; start < size; start = end) {
    end = std::min({bytes.find("PK\3\4", start + 1), bytes.find("PK\1\2", start + 1), size});
    const std::string_view member = bytes.substr(start, end - start);
    const std::size_t extension = member.find(".npy", name_at);
    const std::size_t array = member.find("\x93NUMPY");
    if (extension == member.npos || array == member.npos) continue;
    members.push_back({std::string(member.substr(name_at, extension - name_at)) + ".npy",
                       std::string(member.substr(array))});
  }
  tamis::fuzz::check_readers(tamis::test::pack(ARCHIVE_FORMAT_TAR, ARCHIVE_FILTER_NONE, members));
  return 0;
}
