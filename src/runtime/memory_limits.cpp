#include "src/runtime/memory_limits.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <utility>

namespace tamis::detail {
namespace {

constexpr double no_limit = 0x1p48;  // The address space

/// A file of lines such as "MemTotal: 123 kB".
class Counters {
 public:
  explicit Counters(const std::string& path) {
    std::ostringstream text;
    text << '\n' << std::ifstream(path).rdbuf();
    text_ = text.str();
  }

  double get(const std::string& name, double otherwise = 0) const {
    const auto line = text_.find('\n' + name + ' ');
    return line == text_.npos ? otherwise : std::strtod(&text_[line + name.size() + 1], nullptr);
  }

 private:
  std::string text_;
};

/// What a group and those below it hold, and the kernel can't take back. Cached files count against
/// the limit too, but give way. Shared memory and tmpfs don't, and are among the `anon` pages.
double held_bytes(const Counters& stat, bool unified) {
  double bytes = 0;
  for (const std::string name : {"active_anon", "inactive_anon", "unevictable",
                                 "slab_unreclaimable", "pagetables", "kernel_stack", "sock"}) {
    bytes += stat.get(unified ? name : "total_" + name);
  }
  return bytes;
}

/// The least room in the group at `top + below` and those above it, up to `top`.
double room_in_groups(const std::string& top, std::string below, bool unified,
                      double system_bytes) {
  double room = no_limit;
  if (!unified) {  // Version 1 also tells of limits above the mount.
    const Counters stat(top + below + "/memory.stat");
    room = stat.get("hierarchical_memory_limit", no_limit) - held_bytes(stat, unified);
  }
  for (;; below.resize(below.rfind('/'))) {
    const std::string folder = top + below;
    std::ifstream file(folder + (unified ? "/memory.max" : "/memory.limit_in_bytes"));
    // A group's counters are slow to read, and most groups have no limit.
    if (double limit = 0; file >> limit && limit < system_bytes) {
      room = std::min(room, limit - held_bytes(Counters(folder + "/memory.stat"), unified));
    }
    if (below.empty()) return room;
  }
}

bool lists_memory(const std::string& names) {
  return (',' + names + ',').find(",memory,") != names.npos;
}

/// mountinfo writes a space or a backslash, which systemd's names have, in octal.
std::string unescaped(std::string path) {
  for (auto at = path.find('\\'); at != path.npos; at = path.find('\\', at + 1)) {
    const auto byte = std::strtol(path.substr(at + 1, 3).c_str(), nullptr, 8);
    path.replace(at, 4, 1, static_cast<char>(byte));
  }
  return path;
}

}  // namespace

MemoryLimits::MemoryLimits(std::string root) : root_(std::move(root)) {
  std::ifstream mounts(root_ + "/proc/self/mountinfo");
  // ID PARENT DEVICE GROUP FOLDER OPTIONS... - TYPE SOURCE CONTROLLERS
  for (std::string line; std::getline(mounts, line);) {
    const bool unified = line.find(" - cgroup2 ") != line.npos;
    const bool version_1 = line.find(" - cgroup ") != line.npos;
    if (!unified && !(version_1 && lists_memory(line.substr(line.rfind(' ') + 1)))) continue;
    std::string skipped, group, folder;
    std::istringstream(line) >> skipped >> skipped >> skipped >> group >> folder;
    mounts_.push_back({unified, group == "/" ? "" : unescaped(group), root_ + unescaped(folder)});
  }
}

double MemoryLimits::available_bytes() const {
  const Counters system(root_ + "/proc/meminfo");
  const double system_bytes = 1024 * system.get("MemTotal:", no_limit / 1024);
  double bytes = 1024 * system.get("MemAvailable:", no_limit / 1024);

  std::ifstream groups(root_ + "/proc/self/cgroup");
  for (std::string id, controllers, group; std::getline(groups, id, ':') &&
                                           std::getline(groups, controllers, ':') &&
                                           std::getline(groups, group);) {
    const bool unified = id == "0";
    // A process outside its namespace's groups is under none of their limits.
    if (!(unified || lists_memory(controllers)) || group.starts_with("/..")) continue;
    if (group == "/") group.clear();
    for (const Mount& mount : mounts_) {
      if (mount.unified != unified || !(group + '/').starts_with(mount.group + '/')) continue;
      bytes = std::min(bytes, room_in_groups(mount.folder, group.substr(mount.group.size()),
                                             unified, system_bytes));
    }
  }
  return std::max(bytes, 0.0);
}

}  // namespace tamis::detail
