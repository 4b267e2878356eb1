#include "platform/machine.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tallyset {
namespace {

/// The start of a file under /proc or /sys; empty when there is none.
std::string read_system_file(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  std::array<char, 4096> bytes{};
  const ssize_t size = read(file, bytes.data(), bytes.size());
  close(file);
  return {bytes.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

/// The unsigned number that follows `key`; nothing for "max", "-1" or a missing key.
std::optional<std::size_t> number_after(const std::string& text, std::string_view key = "") {
  const std::size_t at = text.find(key);
  if (at == std::string::npos) return std::nullopt;
  const char* const start = text.c_str() + at + key.size();
  char* end = nullptr;
  const long long number = std::strtoll(start, &end, 10);
  if (end == start || number < 0) return std::nullopt;
  return number;
}

/// This process's cgroup folder and its ancestors, since each of them may set a limit.
/// `controller` is empty for version 2.
std::vector<std::string> cgroup_folders(const std::string& controller) {
  const std::string groups = read_system_file("/proc/self/cgroup");
  const std::string key = ":" + controller + ":";
  const std::size_t at = groups.find(key);
  if (at == std::string::npos) return {};
  const std::size_t start = at + key.size();
  std::string path = groups.substr(start, groups.find('\n', start) - start);
  const std::string root = "/sys/fs/cgroup/" + controller;
  std::vector<std::string> folders{root + "/"};
  for (; path.size() > 1 && path[0] == '/'; path.erase(path.rfind('/'))) {
    folders.push_back(root + path + "/");
  }
  return folders;
}

}  // namespace

unsigned usable_cores() {
  cpu_set_t allowed;
  auto cores = static_cast<std::size_t>(sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                                            ? CPU_COUNT(&allowed)
                                            : sysconf(_SC_NPROCESSORS_ONLN));
  const auto apply_quota = [&](std::optional<std::size_t> quota,
                               std::optional<std::size_t> period) {
    if (quota && period && *period > 0) cores = std::min(cores, (*quota + *period - 1) / *period);
  };
  for (const std::string& folder : cgroup_folders("")) {
    const std::string limit = read_system_file(folder + "cpu.max");
    apply_quota(number_after(limit), number_after(limit, " "));
  }
  for (const std::string& folder : cgroup_folders("cpu,cpuacct")) {
    apply_quota(number_after(read_system_file(folder + "cpu.cfs_quota_us")),
                number_after(read_system_file(folder + "cpu.cfs_period_us")));
  }
  return static_cast<unsigned>(std::max<std::size_t>(cores, 1));
}

std::size_t obtainable_memory() {
  const auto kibibytes = number_after(read_system_file("/proc/meminfo"), "MemAvailable:");
  std::size_t memory = kibibytes ? *kibibytes * 1024
                                 : static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) *
                                       static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const auto apply_limit = [&](const std::string& folder, const char* file, const char* used_key) {
    const auto limit = number_after(read_system_file(folder + file));
    if (!limit) return;
    const auto used = number_after(read_system_file(folder + "memory.stat"), used_key).value_or(0);
    memory = std::min(memory, *limit - std::min(*limit, used));
  };
  for (const std::string& folder : cgroup_folders("")) apply_limit(folder, "memory.max", "anon ");
  for (const std::string& folder : cgroup_folders("memory")) {
    apply_limit(folder, "memory.limit_in_bytes", "total_rss ");
  }
  return memory;
}

std::size_t private_memory() {
  // The fields are the pages mapped, resident, and resident but backed by a file.
  const std::string pages = read_system_file("/proc/self/statm");
  char* next = nullptr;
  static_cast<void>(std::strtoull(pages.c_str(), &next, 10));
  const std::size_t resident = std::strtoull(next, &next, 10);
  const std::size_t shared = std::strtoull(next, &next, 10);
  return (resident - std::min(resident, shared)) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

std::size_t peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::size_t>(usage.ru_maxrss) * 1024;
}

}  // namespace tallyset
