#include "platform/machine.hpp"

#include <mach/mach.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

namespace tallyset {

// macOS has neither affinity nor quotas.
unsigned usable_cores() {
  return static_cast<unsigned>(std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L));
}

std::size_t obtainable_memory() {
  static const mach_port_t host = mach_host_self();
  const auto installed = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) *
                         static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  vm_statistics64_data_t pages{};
  mach_msg_type_number_t count = HOST_VM_INFO64_COUNT;
  if (host_statistics64(host, HOST_VM_INFO64, reinterpret_cast<host_info64_t>(&pages), &count) !=
      KERN_SUCCESS) {
    return installed;
  }
  // The system makes room by compressing the inactive pages of other programs, so those count as
  // obtainable, with the free ones and the cache of files that was read ahead.
  const std::size_t held =
      std::size_t{pages.wire_count} + pages.compressor_page_count + pages.active_count;
  return installed - std::min(installed, held * vm_kernel_page_size);
}

std::size_t private_memory() {
  // The footprint includes the pages that the system has compressed or swapped out.
  task_vm_info_data_t task{};
  mach_msg_type_number_t count = TASK_VM_INFO_COUNT;
  task_info(mach_task_self(), TASK_VM_INFO, reinterpret_cast<task_info_t>(&task), &count);
  return task.phys_footprint;
}

std::size_t peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::size_t>(usage.ru_maxrss);  // Bytes here, and kibibytes on Linux.
}

}  // namespace tallyset
