#include "platform/machine.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string>

#include "platform/linux/system_files.hpp"

namespace tallyset {
namespace {

std::size_t page_size() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

}  // namespace

unsigned usable_cores() {
  cpu_set_t allowed;
  const auto cores = static_cast<std::size_t>(sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                                                  ? CPU_COUNT(&allowed)
                                                  : sysconf(_SC_NPROCESSORS_ONLN));
  const std::size_t within_quota = std::min(cores, quota_in_cores("").value_or(cores));
  return static_cast<unsigned>(std::max<std::size_t>(within_quota, 1));
}

std::size_t obtainable_memory() {
  const std::size_t installed = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * page_size();
  return std::min(installed, memory_available("").value_or(installed));
}

std::size_t private_memory() {
  // The fields are the pages mapped, resident, and resident but backed by a file.
  const std::string pages = read_system_file("/proc/self/statm");
  char* next = nullptr;
  static_cast<void>(std::strtoull(pages.c_str(), &next, 10));
  const std::size_t resident = std::strtoull(next, &next, 10);
  const std::size_t shared = std::strtoull(next, &next, 10);
  return (resident - std::min(resident, shared)) * page_size();
}

std::size_t peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::size_t>(usage.ru_maxrss) * 1024;
}

}  // namespace tallyset
