// The manual shows only code that the build compiles, and links only to what exists.
#include <gtest/gtest.h>

#include <cctype>
#include <filesystem>
#include <fstream>
#include <set>
#include <string>
#include <vector>

namespace {

namespace fs = std::filesystem;

std::set<fs::path> pages() {
  std::set<fs::path> found{"README.md", "CHANGELOG.md"};
  for (const auto& file : fs::recursive_directory_iterator("docs")) {
    if (file.path().extension() == ".md") found.insert(file);
  }
  return found;
}

/// The lines of the blocks that open with `fence`; for no fence, those outside all blocks.
std::vector<std::string> lines_of(const fs::path& page, const std::string& fence = "") {
  std::vector<std::string> lines;
  std::ifstream file(page);
  for (std::string line, open; std::getline(file, line);) {
    if (line.starts_with("```")) {
      open = open.empty() ? line : "";
    } else if (open == fence) {
      lines.push_back(line);
    }
  }
  return lines;
}

std::string code_of(const std::string& line) {
  std::string code = line.substr(0, line.find("//"));
  std::erase(code, ' ');
  return code;
}

/// The names that GitHub gives a page's headings.
std::set<std::string> anchors_of(const fs::path& page) {
  std::set<std::string> anchors;
  for (const std::string& line : lines_of(page)) {
    if (!line.starts_with('#')) continue;
    std::string anchor;
    for (const unsigned char c : line.substr(line.find(' ') + 1)) {
      if (c == ' ' || c == '-') anchor += '-';
      if (std::isalnum(c) != 0 || c == '_') anchor += static_cast<char>(std::tolower(c));
    }
    anchors.insert(anchor);
  }
  return anchors;
}

struct Link {
  fs::path file;
  std::string anchor;
};

std::vector<Link> relative_links_of(const fs::path& page) {
  std::vector<Link> links;
  for (const std::string& line : lines_of(page)) {
    for (auto at = line.find("]("); at != std::string::npos; at = line.find("](", at + 2)) {
      const std::string target = line.substr(at + 2, line.find(')', at) - at - 2);
      if (target.find("://") != std::string::npos) continue;
      const auto hash = target.find('#');
      const std::string file = target.substr(0, hash);
      links.push_back({file.empty() ? page : (page.parent_path() / file).lexically_normal(),
                       hash == std::string::npos ? "" : target.substr(hash + 1)});
    }
  }
  return links;
}

TEST(Manual, EveryLineOfItsSnippetsIsInAnExample) {
  std::set<std::string> compiled;
  for (const auto& example : fs::recursive_directory_iterator("examples")) {
    if (example.is_directory()) continue;
    std::ifstream file(example.path());
    for (std::string line; std::getline(file, line);) compiled.insert(code_of(line));
  }
  int checked = 0;
  for (const fs::path& page : pages()) {
    for (const char* fence : {"```cpp", "```c", "```fortran"}) {
      for (const std::string& line : lines_of(page, fence)) {
        ++checked;
        EXPECT_TRUE(compiled.contains(code_of(line))) << page << ": " << line;
      }
    }
  }
  EXPECT_GT(checked, 0);
}

TEST(Manual, EveryRelativeLinkResolves) {
  for (const fs::path& page : pages()) {
    for (const auto& [file, anchor] : relative_links_of(page)) {
      EXPECT_TRUE(fs::exists(file)) << page << " links to " << file;
      EXPECT_TRUE(anchor.empty() || anchors_of(file).contains(anchor))
          << page << " links to #" << anchor << " in " << file;
    }
  }
}

TEST(Manual, TheReadmeListsEveryPage) {
  std::set<fs::path> listed{"README.md"};
  for (const Link& link : relative_links_of("README.md")) listed.insert(link.file);
  for (const fs::path& page : pages()) EXPECT_TRUE(listed.contains(page)) << page;
}

}  // namespace
