#include "runtime/parallel/cpus.h"

#include <climits>
#include <fstream>

#include "tests/support/temporary_folder.h"

namespace coppice {
namespace {

class Cgroups : public InScratchFolder {
 protected:
  void Put(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(folder + path).parent_path());
    std::ofstream(folder + path) << text << '\n';
  }
  void PutV1(const std::string& group, const std::string& quota) const {
    Put(group + "/cpu.cfs_quota_us", quota);
    Put(group + "/cpu.cfs_period_us", "100000");
  }
};

TEST_F(Cgroups, TheLeastQuotaOnTheWayToTheRootCounts) {
  EXPECT_EQ(CpuQuota(folder), INT_MAX);
  Put("/proc/self/mountinfo", "30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw");
  Put("/proc/self/cgroup", "0::/web.slice/a:b.service");
  Put("/sys/fs/cgroup/other.slice/cpu.max", "100000 100000");
  Put("/sys/fs/cgroup/web.slice/a:b.service/cpu.max", "max 100000");
  EXPECT_EQ(CpuQuota(folder), INT_MAX);
  Put("/sys/fs/cgroup/cpu.max", "800000 100000");
  EXPECT_EQ(CpuQuota(folder), 8);
  Put("/sys/fs/cgroup/web.slice/cpu.max", "250000 100000");
  EXPECT_EQ(CpuQuota(folder), 3);
  Put("/sys/fs/cgroup/web.slice/a:b.service/cpu.max", "400000 100000");
  EXPECT_EQ(CpuQuota(folder), 3);
  Put("/sys/fs/cgroup/web.slice/a:b.service/cpu.max", "1000 100000");
  EXPECT_EQ(CpuQuota(folder), 1);
}

TEST_F(Cgroups, VersionOneIsReadFromTheMountOfItsController) {
  Put("/proc/self/mountinfo",
      "31 30 0:27 / /cg/unified rw - cgroup2 cgroup2 rw\n"
      "32 30 0:28 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n"
      "33 30 0:29 / /cg/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct");
  Put("/proc/self/cgroup", "3:cpuset:/other\n2:cpu,cpuacct:/jobs/7\n0::/");
  PutV1("/cg/cpuset/jobs", "100000");
  PutV1("/cg/cpu,cpuacct/other", "100000");
  PutV1("/cg/cpu,cpuacct/jobs/7", "-1");
  EXPECT_EQ(CpuQuota(folder), INT_MAX);
  PutV1("/cg/cpu,cpuacct/jobs", "400000");
  EXPECT_EQ(CpuQuota(folder), 4);
}

TEST_F(Cgroups, AContainersMountStartsAtItsOwnGroup) {
  Put("/proc/self/mountinfo", R"(33 30 0:29 /pod\134x2d1 /my\040cpu ro - cgroup cgroup rw,cpu)");
  PutV1("/my cpu", "600000");
  PutV1("/my cpu/inner", "200000");
  Put("/proc/self/cgroup", R"(2:cpu:/pod\x2d1)");
  EXPECT_EQ(CpuQuota(folder), 6);
  Put("/proc/self/cgroup", R"(2:cpu:/pod\x2d1/inner)");
  EXPECT_EQ(CpuQuota(folder), 2);
  Put("/proc/self/cgroup", R"(2:cpu:/pod\x2d12)");
  EXPECT_EQ(CpuQuota(folder), INT_MAX);
}

}  // namespace
}  // namespace coppice
