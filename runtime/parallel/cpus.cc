#include "runtime/parallel/cpus.h"

#include <sched.h>

#include <algorithm>
#include <charconv>
#include <climits>
#include <cstdint>
#include <fstream>
#include <sstream>
#include <vector>

namespace coppice {
namespace {

/// The lines of a file, which has none if it cannot be read.
std::vector<std::string> LinesOf(const std::string& path) {
  std::ifstream file(path);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

bool ListsCpu(const std::string& controllers) {
  return ("," + controllers + ",").find(",cpu,") != std::string::npos;
}

/// The table of mounts writes a space or a backslash as a backslash and three octal digits.
std::string UnescapeMountPath(std::string path) {
  for (size_t at = 0; (at = path.find('\\', at)) != std::string::npos && at + 3 < path.size();) {
    int code = 0;
    std::from_chars(&path[at + 1], &path[at + 4], code, 8);
    path.replace(at++, 4, 1, static_cast<char>(code));
  }
  return path;
}

int QuotaOfGroup(const std::string& folder, bool is_v1) {
  std::stringstream numbers;
  numbers.imbue(std::locale::classic());
  for (const char* name :
       is_v1 ? std::vector{"/cpu.cfs_quota_us", "/cpu.cfs_period_us"} : std::vector{"/cpu.max"}) {
    for (const std::string& line : LinesOf(folder + name)) numbers << line << ' ';
  }
  int64_t quota = 0;
  int64_t period = 0;
  // No limit is written as "max" or as -1.
  if (!(numbers >> quota >> period) || quota <= 0 || period <= 0) return INT_MAX;
  return static_cast<int>(std::min<int64_t>((quota - 1) / period + 1, INT_MAX));
}

/// The least quota from `group` upwards that a line of the table of mounts shows.
int QuotaInMount(const std::string& root, const std::string& mount, const std::string& group,
                 bool is_v1) {
  std::istringstream fields(mount);
  std::string other;
  std::string top;
  std::string point;
  std::string type;
  std::string options;
  fields >> other >> other >> other >> top >> point;
  while (other != "-" && fields) fields >> other;
  fields >> type >> other >> options;
  if (is_v1 ? type != "cgroup" || !ListsCpu(options) : type != "cgroup2") return INT_MAX;

  // A container's mount shows only the groups from its own downwards.
  top = top == "/" ? "" : UnescapeMountPath(top);
  if (!(group + "/").starts_with(top + "/")) return INT_MAX;
  const std::string folder = root + UnescapeMountPath(point);
  int least = QuotaOfGroup(folder, is_v1);
  for (std::string below = group.substr(top.size()); below.size() > 1;
       below.resize(below.rfind('/'))) {
    least = std::min(least, QuotaOfGroup(folder + below, is_v1));
  }
  return least;
}

}  // namespace

int CpuQuota(const std::string& root) {
  const std::vector<std::string> mounts = LinesOf(root + "/proc/self/mountinfo");
  int least = INT_MAX;
  for (const std::string& line : LinesOf(root + "/proc/self/cgroup")) {
    std::istringstream fields(line);
    std::string hierarchy;
    std::string controllers;
    std::string group;
    std::getline(std::getline(std::getline(fields, hierarchy, ':'), controllers, ':'), group);
    const bool is_v1 = hierarchy != "0";
    if (is_v1 && !ListsCpu(controllers)) continue;
    for (const std::string& mount : mounts) {
      if (mount.find(" - cgroup") != std::string::npos)
        least = std::min(least, QuotaInMount(root, mount, group, is_v1));
    }
  }
  return least;
}

// oneTBB 2021.8 reads the affinity mask, but not the quota.
int AvailableCpus() {
  cpu_set_t mask;
  const int allowed =
      sched_getaffinity(0, sizeof(mask), &mask) == 0 ? CPU_COUNT(&mask) : CPU_SETSIZE;
  return std::min(allowed, CpuQuota());
}

}  // namespace coppice
