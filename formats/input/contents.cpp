// SuiteSparse keeps a matrix in NAME/NAME.mtx, beside right-hand sides and coordinates. That member
// is read as soon as it is met. Any other is known to be the only matrix only after a first pass.
#include "formats/input/contents.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>
#include <utility>
#include <vector>

#include "formats/file_names.hpp"
#include "formats/input/unpack.hpp"
#include "src/runtime/text.hpp"
#include "tamis/error.hpp"

namespace tamis::detail {
namespace {

namespace fs = std::filesystem;

/// "a/cant" for "./a/cant.mtx.gz".
fs::path without_extensions(const fs::path& member) {
  return uncompressed_name(member).replace_extension().lexically_normal();
}

bool is_named_as_its_folder(const fs::path& member) {
  return without_extensions(member).filename() == member.parent_path().filename();
}

fs::path right_hand_side_of(const fs::path& matrix) { return without_extensions(matrix) += "_b"; }

/// Notes the matrices that it passes. At the end of a member, it checks the rest of the archive.
class MatrixArchive final : public ArchiveReader {
 public:
  using ArchiveReader::ArchiveReader;

  std::optional<fs::path> find(const std::function<bool(const fs::path&)>& is_wanted) {
    constexpr std::size_t max_name_bytes = 1 << 20;
    while (const auto member = next_member()) {
      has_arrays_ = has_arrays_ || has_extension(*member, {".npy"});
      // macOS adds a hidden "._NAME" beside each file.
      if (!is_matrix_name(*member) || member->filename().string().starts_with("._")) continue;
      matrices_.push_back(*member);
      name_bytes_ += member->native().size();
      if (name_bytes_ > max_name_bytes) refuse_several(matrices_);
      if (is_wanted(*member)) return member;
    }
    return std::nullopt;
  }

  bool is_npz() const { return has_arrays_ && matrices_.empty(); }

  /// Goes to the archive's end. Throws ParseError unless it holds just one matrix.
  fs::path only_matrix() {
    find([](const fs::path&) { return false; });
    std::set<fs::path> right_hand_sides;
    for (const fs::path& member : matrices_) right_hand_sides.insert(right_hand_side_of(member));
    const bool is_suitesparse = std::ranges::any_of(matrices_, is_named_as_its_folder);
    std::vector<fs::path> found = matrices_;
    std::erase_if(found, [&](const fs::path& member) {
      return is_suitesparse ? !is_named_as_its_folder(member)
                            : right_hand_sides.contains(without_extensions(member));
    });
    if (found.empty()) throw ParseError(name(), 0, "the archive holds no .mtx file and no .npz");
    if (found.size() > 1) refuse_several(found);
    return found[0];
  }

 private:
  std::size_t read_some(std::span<char> buffer) override {
    const std::size_t count = ArchiveReader::read_some(buffer);
    if (count == 0) only_matrix();
    return count;
  }

  [[noreturn]] void refuse_several(const std::vector<fs::path>& matrices) const {
    constexpr std::size_t shown = 10;
    std::string list;
    for (std::size_t k = 0; k < std::min(matrices.size(), shown + 1); ++k) {
      list += (k > 0 ? ", " : "") + (k < shown ? text::quote(matrices[k].string()) : "...");
    }
    throw ParseError(
        name(), 0,
        fmt::format("the archive holds several matrices ({}); unpack it and name one", list));
  }

  std::vector<fs::path> matrices_;
  std::size_t name_bytes_ = 0;
  bool has_arrays_ = false;
};

Contents of_member(const std::string& name, std::unique_ptr<ByteSource> bytes, fs::path member) {
  bytes = decompress(name, std::move(bytes));
  if (!is_archive(*bytes)) return {name, std::move(bytes), std::nullopt, std::move(member)};
  return {name, nullptr, InputFile(name, {}, std::move(bytes)), std::move(member)};
}

}  // namespace

Contents open_contents(const InputFile& file) {
  const std::string& name = file.name();
  auto bytes = decompress(name, file.from_start());
  if (!is_archive(*bytes)) {
    file.read_once();
    return {name, std::move(bytes)};
  }
  auto members =
      std::make_unique<MatrixArchive>(name, ArchiveReader::Layer::archive, std::move(bytes));
  auto matrix = members->find(is_named_as_its_folder);
  if (!matrix) {
    if (members->is_npz()) return {name, nullptr, file};
    matrix = members->only_matrix();
    members = std::make_unique<MatrixArchive>(file);
    members->find([&](const fs::path& member) { return member == *matrix; });
  }
  return of_member(name, std::move(members), *matrix);
}

std::optional<Contents> open_right_hand_side(const InputFile& file, const fs::path& matrix) {
  if (matrix.empty()) return std::nullopt;
  auto members = std::make_unique<MatrixArchive>(file);
  const auto found = members->find([&](const fs::path& member) {
    return without_extensions(member) == right_hand_side_of(matrix);
  });
  if (found) return of_member(file.name() + " (its right-hand side)", std::move(members), *found);
  members->only_matrix();
  return std::nullopt;
}

}  // namespace tamis::detail
