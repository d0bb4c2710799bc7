// How much more memory this process may use: what the system has, within the limit of every
// control group above the process. Slurm, systemd and containers all set their limits there.
#pragma once

#include <string>
#include <vector>

namespace tamis::detail {

class MemoryLimits {
 public:
  /// Finds where the control groups are mounted. `root` is put before every path, for tests.
  explicit MemoryLimits(std::string root = "");

  /// Reads the group, its limits and its use anew, as any of them may change.
  double available_bytes() const;

 private:
  struct Mount {
    bool unified;       ///< cgroup v2, or else v1's memory controller
    std::string group;  ///< The one at the top of the mount. In a container it isn't the root
    std::string folder;
  };

  std::string root_;
  std::vector<Mount> mounts_;
};

}  // namespace tamis::detail
