#pragma once

#include <string>

namespace coppice {

/// The CPUs that the process may use, within its affinity mask and its quota.
int AvailableCpus();

/// The least quota of the process's cgroup and those above it, rounded up to whole CPUs, or
/// `INT_MAX` if none has one. `root` is the folder that holds `proc` and the mounts.
int CpuQuota(const std::string& root = "");

}  // namespace coppice
