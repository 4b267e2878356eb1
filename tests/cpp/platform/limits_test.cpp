#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

#include "platform/linux/system_files.hpp"
#include "platform/machine.hpp"
#include "platform/pages.hpp"
#include "platform/process.hpp"
#include "platform/processor.hpp"

namespace tallyset {
namespace {

TEST(Machine, CountsThePagesThatAreTouchedUntilTheyAreFreed) {
  constexpr std::size_t kBytes = 32 * kMebibyte;
  const std::size_t before = private_memory();
  auto* const pages = static_cast<char*>(map_pages(kBytes));
  EXPECT_LT(private_memory(), before + kBytes / 2);
  std::fill_n(pages, kBytes, 1);
  const std::size_t filled = private_memory();
  EXPECT_GT(filled, before + kBytes * 3 / 4);
  EXPECT_GT(peak_memory(), kBytes * 3 / 4);
  unmap_pages(pages, kBytes);
  EXPECT_LT(private_memory(), filled - kBytes * 3 / 4);
  EXPECT_GT(obtainable_memory(), kBytes);
}

#if defined(__linux__) && defined(__x86_64__)

TEST(Processor, AgreesWithTheCompilersRuntime) {
  EXPECT_EQ(runs_avx2_kernels(), __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"));
  EXPECT_EQ(runs_avx512_kernels(), __builtin_cpu_supports("avx512vbmi2") != 0);
  EXPECT_EQ(has_slow_bit_extraction(), __builtin_cpu_is("amdfam17h") != 0);
}

#endif

#ifdef __linux__

/// A folder that stands for the root of a machine with 8 GB available.
class Cgroups : public testing::Test {
 protected:
  void SetUp() override { write("/proc/meminfo", "MemTotal: 9 kB\nMemAvailable:    8388608 kB\n"); }
  void TearDown() override { std::filesystem::remove_all(root_); }

  void write(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(root_ + path).parent_path());
    std::ofstream(root_ + path) << text;
  }
  void join(const std::string& lines) const { write("/proc/self/cgroup", lines); }
  void set(const std::string& file, const std::string& text) const {
    write("/sys/fs/cgroup/" + file, text + "\n");
  }
  [[nodiscard]] std::optional<std::size_t> cores() const { return quota_in_cores(root_); }
  [[nodiscard]] std::optional<std::size_t> memory() const { return memory_available(root_); }

 private:
  std::string root_ = testing::TempDir() + "tallyset-cgroups-" + std::to_string(process_id());
};

TEST_F(Cgroups, WithoutLimitsTheMachineDecides) {
  join("3:cpu,cpuacct:/\n2:memory:/\n0::/job\n");
  set("job/cpu.max", "max 100000");
  set("job/memory.max", "max");
  set("job/memory.high", "max");
  set("cpu,cpuacct/cpu.cfs_quota_us", "-1");
  set("cpu,cpuacct/cpu.cfs_period_us", "100000");
  set("memory/memory.limit_in_bytes", "9223372036854771712");
  EXPECT_EQ(cores(), std::nullopt);
  EXPECT_EQ(memory(), 8192 * kMebibyte);
}

TEST_F(Cgroups, AVersion1QuotaHoldsUnderEveryNameOfItsController) {
  int job = 0;
  for (const std::string controllers : {"cpu", "cpu,cpuacct", "cpuacct,cpu", "cpuset,cpu,blkio"}) {
    for (const std::string& mount : {controllers, std::string("cpu")}) {
      const std::string path = "/job" + std::to_string(++job);
      join("5:cpuset:/other\n4:" + controllers + ":" + path + "\n");
      set(mount + path + "/cpu.cfs_quota_us", "250000");
      set(mount + path + "/cpu.cfs_period_us", "100000");
      EXPECT_EQ(cores(), 3U) << controllers << " mounted at " << mount;
    }
  }
}

TEST_F(Cgroups, TheTightestAncestorDecides) {
  join("0::/pod/job\n");
  set("pod/job/cpu.max", "800000 100000");
  set("pod/cpu.max", "150000 100000");
  set("pod/job/memory.max", "900");
  set("memory.max", "700");
  EXPECT_EQ(cores(), 2U);
  EXPECT_EQ(memory(), 700U);
}

TEST_F(Cgroups, TheThrottlingLimitHolds) {
  join("0::/job\n");
  set("job/memory.max", "max");
  set("job/memory.high", "500");
  EXPECT_EQ(memory(), 500U);
  set("job/memory.max", "400");
  EXPECT_EQ(memory(), 400U);
}

TEST_F(Cgroups, SharedMemoryIsTakenAndTheCacheOfFilesIsNot) {
  join("0::/\n");
  set("memory.max", "1000");
  set("memory.stat", "anon 100\nfile 800\nshmem 300\nshmem_thp 7\ninactive_anon 400");
  EXPECT_EQ(memory(), 600U);

  join("7:hugetlb,memory:/seen/only/by/the/host\n");
  set("memory/memory.limit_in_bytes", "1000");
  set("memory/memory.stat", "rss 1\nshmem 2\ntotal_cache 800\ntotal_rss 100\ntotal_shmem 350");
  EXPECT_EQ(memory(), 550U);
}

#endif

}  // namespace
}  // namespace tallyset
