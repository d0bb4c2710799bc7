#include "src/runtime/memory_limits.hpp"

#include <gmock/gmock.h>

#include "tests/cli/sandbox.hpp"

namespace tamis::detail {
namespace {

constexpr double system_room = 900 * 1024;

/// A made-up /proc and /sys, with 900 KiB available of 1000.
class MemoryLimitsTest : public test::Sandbox {
 protected:
  MemoryLimits machine(const std::string& mounts, const std::string& groups) {
    write("proc/meminfo", "MemTotal:    1000 kB\nMemFree:      10 kB\nMemAvailable:   900 kB");
    write("proc/self/mountinfo", "22 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n" + mounts);
    write("proc/self/cgroup", groups);
    return MemoryLimits(path(""));
  }

  MemoryLimits version_2(const std::string& group) {
    return machine("30 22 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw,nsdelegate", "0::" + group);
  }
};

TEST_F(MemoryLimitsTest, AreTheSystemsWhereNoGroupHasOne) {
  EXPECT_EQ(MemoryLimits(path("nothing")).available_bytes(), 0x1p48);
  write("cg/user.slice/memory.max", "max");
  write("cg/other.slice/memory.max", "5");
  EXPECT_EQ(version_2("/user.slice").available_bytes(), system_room);
}

TEST_F(MemoryLimitsTest, ComeFromWhicheverGroupAboveHasTheLeastRoom) {
  write("cg/job/step/task/memory.max", "max");
  write("cg/job/step/memory.max", "5000");
  write("cg/job/step/memory.stat", "active_anon 1000");
  write("cg/job/memory.max", "8000");
  write("cg/job/memory.stat", "active_anon 1000");
  const MemoryLimits limits = version_2("/job/step/task");
  EXPECT_EQ(limits.available_bytes(), 4000);
  write("cg/job/memory.stat", "active_anon 7000");  // Another step has grown.
  EXPECT_EQ(limits.available_bytes(), 1000);
  write("cg/job/memory.stat", "active_anon 9000");
  EXPECT_EQ(limits.available_bytes(), 0);
  write("proc/self/cgroup", "0::/elsewhere");
  EXPECT_EQ(limits.available_bytes(), system_room);
}

TEST_F(MemoryLimitsTest, CountSharedMemoryAndNotCachedFiles) {
  write("cg/memory.max", "10000");
  write(
      "cg/memory.stat",
      "anon 1000\nfile 8000\nkernel_stack 1\npagetables 2\nsec_pagetables 0\nsock 4\nshmem 2000\n"
      "inactive_anon 2500\nactive_anon 500\ninactive_file 4000\nactive_file 2000\nunevictable 100\n"
      "slab_reclaimable 700\nslab_unreclaimable 8\nworkingset_activate_anon 77");
  EXPECT_EQ(version_2("/").available_bytes(), 10000 - 3000 - 100 - 15);
}

TEST_F(MemoryLimitsTest, NeverPassWhatTheSystemHas) {
  write("cg/memory.max", "1000000");
  EXPECT_EQ(version_2("/").available_bytes(), system_room);
  write("cg/memory.stat", "active_anon 100000");
  EXPECT_EQ(version_2("/").available_bytes(), 900000);
}

TEST_F(MemoryLimitsTest, FollowVersion1sMemoryControllerBesideOtherHierarchies) {
  write("cg/cpu/slurm/memory.limit_in_bytes", "1");
  write("cg/memory/other/memory.limit_in_bytes", "2");
  write("cg/memory/memory.limit_in_bytes", "9223372036854771712");
  write("cg/memory/slurm/job/step/memory.limit_in_bytes", "9223372036854771712");
  write("cg/memory/slurm/job/step/memory.stat",
        "hierarchical_memory_limit 8000\ntotal_active_anon 1");
  write("cg/memory/slurm/job/memory.limit_in_bytes", "8000");
  write("cg/memory/slurm/job/memory.stat",
        "active_anon 5\ntotal_cache 4000\ntotal_inactive_anon 1000\ntotal_active_anon 2000\n"
        "total_inactive_file 4000\ntotal_unevictable 10");
  const MemoryLimits limits = machine(
      "31 22 0:27 / /cg/unified rw - cgroup2 cgroup2 rw\n"
      "32 22 0:28 / /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
      "33 22 0:29 / /cg/memory rw shared:9 master:2 - cgroup cgroup rw,hugetlb,memory",
      "5:cpu,cpuacct:/other\n4:hugetlb,memory:/slurm/job/step\n1:name=systemd:/other\n0::/");
  EXPECT_EQ(limits.available_bytes(), 8000 - 3010);
}

TEST_F(MemoryLimitsTest, StartAtTheGroupThatAContainerHasMounted) {
  const std::string mount = R"(33 22 0:29 /box\134x2d1 /my\040cg rw - cgroup cgroup rw,memory)";
  write("my cg/memory.limit_in_bytes", "7000");
  write("my cg/a:b/memory.limit_in_bytes", "6000");
  EXPECT_EQ(machine(mount, R"(4:memory:/box\x2d1)").available_bytes(), 7000);
  EXPECT_EQ(machine(mount, R"(4:memory:/box\x2d1/a:b)").available_bytes(), 6000);
  EXPECT_EQ(machine(mount, R"(4:memory:/box\x2d12)").available_bytes(), system_room);
  // The limit of a pod, which is above the mount
  write("my cg/memory.stat", "hierarchical_memory_limit 3000\ntotal_active_anon 500");
  EXPECT_EQ(machine(mount, R"(4:memory:/box\x2d1)").available_bytes(), 2500);
}

TEST_F(MemoryLimitsTest, IgnoreANamespaceThatTheProcessHasLeft) {
  write("cg/memory.max", "5000");
  EXPECT_EQ(version_2("/../sibling").available_bytes(), system_room);
}

}  // namespace
}  // namespace tamis::detail
