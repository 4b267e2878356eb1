#include "platform/linux/system_files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>
#include <vector>

namespace tallyset {
namespace {

/// Removes the text up to the first `separator`, and that too, and gives the former.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

/// The unsigned number that `text` starts with, after any spaces; nothing for "max" or "-1".
std::optional<std::size_t> leading_number(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(' ')));
  std::size_t number = 0;
  const auto error = std::from_chars(text.data(), text.data() + text.size(), number).ec;
  return error == std::errc() ? std::optional(number) : std::nullopt;
}

/// The number on the line whose first word is `key`.
std::optional<std::size_t> number_named(std::string_view lines, std::string_view key) {
  while (!lines.empty()) {
    std::string_view line = take_until(lines, '\n');
    if (take_until(line, ' ') == key) return leading_number(line);
  }
  return std::nullopt;
}

void lower(std::optional<std::size_t>& least, std::size_t value) {
  least = std::min(least.value_or(value), value);
}

struct Cgroup {
  /// With its trailing slash.
  std::string folder;
  bool is_version_1;
};

/// The cgroups of this process that `controller` may limit, with their ancestors, since each of
/// those may set a limit too. A container may see only the top folder, which is then its own.
std::vector<Cgroup> find_cgroups(const std::string& root, const std::string& controller) {
  std::vector<Cgroup> groups;
  const auto add_with_ancestors = [&](const std::string& mount, std::string_view path) {
    const std::string top = root + "/sys/fs/cgroup/" + mount;
    groups.push_back({top + "/", !mount.empty()});
    for (; path.size() > 1 && path[0] == '/'; path = path.substr(0, path.rfind('/'))) {
      groups.push_back({top + std::string(path) + "/", !mount.empty()});
    }
  };
  // A line is NUMBER:CONTROLLERS:PATH. Version 2 lists no controller, and version 1 lists those
  // that share a mount, in any order. The mount is named after the list, or linked from each name.
  const std::string listing = read_system_file(root + "/proc/self/cgroup");
  for (std::string_view lines = listing; !lines.empty();) {
    std::string_view line = take_until(lines, '\n');
    take_until(line, ':');
    const std::string controllers(take_until(line, ':'));
    const bool listed = ("," + controllers + ",").find("," + controller + ",") != std::string::npos;
    if (listed || controllers.empty()) add_with_ancestors(controllers, line);
    if (listed && controllers != controller) add_with_ancestors(controller, line);
  }
  return groups;
}

std::optional<std::size_t> memory_limit_of(const Cgroup& group) {
  if (group.is_version_1) {
    return leading_number(read_system_file(group.folder + "memory.limit_in_bytes"));
  }
  // Past memory.high the system does not kill a process, but slows it to a crawl.
  std::optional<std::size_t> least;
  for (const char* const file : {"memory.max", "memory.high"}) {
    if (const auto limit = leading_number(read_system_file(group.folder + file))) {
      lower(least, *limit);
    }
  }
  return least;
}

/// What the system cannot reclaim. Shared memory, such as the files in /dev/shm, is booked with the
/// cache of files, but has no disk to go back to.
std::size_t memory_held_by(const Cgroup& group) {
  const std::string figures = read_system_file(group.folder + "memory.stat");
  return number_named(figures, group.is_version_1 ? "total_rss" : "anon").value_or(0) +
         number_named(figures, group.is_version_1 ? "total_shmem" : "shmem").value_or(0);
}

}  // namespace

std::string read_system_file(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  std::array<char, 4096> bytes{};
  const ssize_t size = read(file, bytes.data(), bytes.size());
  close(file);
  return {bytes.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

std::optional<std::size_t> quota_in_cores(const std::string& root) {
  std::optional<std::size_t> least;
  for (const auto& [folder, is_version_1] : find_cgroups(root, "cpu")) {
    const std::string both = is_version_1 ? read_system_file(folder + "cpu.cfs_quota_us") + " " +
                                                read_system_file(folder + "cpu.cfs_period_us")
                                          : read_system_file(folder + "cpu.max");
    std::string_view rest = both;
    const auto quota = leading_number(take_until(rest, ' '));
    const std::size_t period = leading_number(rest).value_or(0);
    if (quota && period > 0) lower(least, (*quota + period - 1) / period);
  }
  return least;
}

std::optional<std::size_t> memory_available(const std::string& root) {
  std::optional<std::size_t> least;
  const auto kibibytes = number_named(read_system_file(root + "/proc/meminfo"), "MemAvailable:");
  if (kibibytes) least = *kibibytes * 1024;
  for (const Cgroup& group : find_cgroups(root, "memory")) {
    if (const auto limit = memory_limit_of(group)) {
      lower(least, *limit - std::min(*limit, memory_held_by(group)));
    }
  }
  return least;
}

}  // namespace tallyset
