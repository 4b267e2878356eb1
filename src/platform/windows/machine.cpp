#include "platform/machine.hpp"

#include <algorithm>
#include <bit>

#include "platform/windows/win32.hpp"

// It needs <windows.h> first.
#include <psapi.h>

namespace tallyset {
namespace {

PROCESS_MEMORY_COUNTERS memory_counters() {
  PROCESS_MEMORY_COUNTERS counters{};
  K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof(counters));
  return counters;
}

/// A limit of the job that this process runs in, as containers and schedulers set them. It is all
/// zeros when there is no job.
template <typename Limits>
Limits job_limits(JOBOBJECTINFOCLASS kind) {
  Limits limits{};
  const bool known =
      QueryInformationJobObject(nullptr, kind, &limits, sizeof(limits), nullptr) != 0;
  return known ? limits : Limits{};
}

}  // namespace

unsigned usable_cores() {
  const unsigned installed = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
  unsigned cores = installed;
  // The masks cover one group of up to 64 cores, so they count only where they exclude some.
  DWORD_PTR allowed = 0;
  DWORD_PTR all = 0;
  if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) != 0 && allowed != all) {
    cores = std::popcount(allowed);
  }
  const auto rate =
      job_limits<JOBOBJECT_CPU_RATE_CONTROL_INFORMATION>(JobObjectCpuRateControlInformation);
  if ((rate.ControlFlags & JOB_OBJECT_CPU_RATE_CONTROL_HARD_CAP) != 0) {
    constexpr unsigned kWholeMachine = 10'000;
    cores =
        std::min<unsigned>(cores, (installed * rate.CpuRate + kWholeMachine - 1) / kWholeMachine);
  }
  return std::max(cores, 1U);
}

std::size_t obtainable_memory() {
  MEMORYSTATUSEX status{.dwLength = sizeof(MEMORYSTATUSEX)};
  GlobalMemoryStatusEx(&status);
  // The second figure is what this process may still commit.
  std::size_t memory = std::min(status.ullAvailPhys, status.ullAvailPageFile);
  const auto job =
      job_limits<JOBOBJECT_EXTENDED_LIMIT_INFORMATION>(JobObjectExtendedLimitInformation);
  const auto apply = [&](DWORD flag, std::size_t limit) {
    if ((job.BasicLimitInformation.LimitFlags & flag) == 0) return;
    memory =
        std::min(memory, limit - std::min<std::size_t>(limit, memory_counters().PagefileUsage));
  };
  apply(JOB_OBJECT_LIMIT_PROCESS_MEMORY, job.ProcessMemoryLimit);
  apply(JOB_OBJECT_LIMIT_JOB_MEMORY, job.JobMemoryLimit);
  return memory;
}

std::size_t private_memory() {
  // The first figure includes the program's code, and the second pages that were never touched.
  const PROCESS_MEMORY_COUNTERS counters = memory_counters();
  return std::min(counters.WorkingSetSize, counters.PagefileUsage);
}

std::size_t peak_memory() { return memory_counters().PeakWorkingSetSize; }

}  // namespace tallyset
