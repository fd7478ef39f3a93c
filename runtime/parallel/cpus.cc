#include <sched.h>

#include <algorithm>
#include <fstream>

#include "runtime/parallel/parallel.h"

namespace coppice {

// oneTBB 2021.8 reads the affinity mask, but not the quota.
int AvailableCpus() {
  cpu_set_t mask;
  const int allowed =
      sched_getaffinity(0, sizeof(mask), &mask) == 0 ? CPU_COUNT(&mask) : CPU_SETSIZE;
  std::ifstream limit;
  limit.imbue(std::locale::classic());
  limit.open("/sys/fs/cgroup/cpu.max");
  int64_t quota = 0;
  int64_t period = 0;
  if (!(limit >> quota >> period) || quota <= 0 || period <= 0) return allowed;
  return static_cast<int>(std::min<int64_t>(allowed, (quota + period - 1) / period));
}

}  // namespace coppice
