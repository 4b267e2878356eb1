#include "tallyset/context.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "tallyset/error.hpp"

namespace tallyset {
namespace {

TEST(Context, RunsEveryTaskOnce) {
  Context context({.threads = 3});
  std::vector<int> runs(1000);
  context.parallel_for(runs.size(), [&](std::size_t task, unsigned worker) {
    EXPECT_LT(worker, 3U);
    ++runs[task];
  });
  EXPECT_EQ(runs, std::vector<int>(1000, 1));
}

TEST(Context, NestedLoopsShareItsThreads) {
  Context context({.threads = 3});
  std::atomic<int> at_work{0};
  std::atomic<int> crowded{0};
  std::atomic<int> done{0};
  const auto work = [&](std::size_t /*task*/, unsigned /*worker*/) {
    if (++at_work > 3) ++crowded;
    std::this_thread::sleep_for(std::chrono::microseconds(300));
    --at_work;
    ++done;
  };
  context.parallel_for(4, [&](std::size_t outer, unsigned /*worker*/) {
    context.parallel_for(1 + outer, [&](std::size_t, unsigned) { context.parallel_for(9, work); });
  });
  EXPECT_EQ(done, 90);
  EXPECT_EQ(crowded, 0);
}

TEST(Context, ANestedLoopGetsTheThreadsThatTheOuterOneLeavesIdle) {
  Context context({.threads = 3});
  context.parallel_for(2, [&](std::size_t outer, unsigned /*worker*/) {
    if (outer == 0) return;
    std::atomic<int> arrived{0};
    context.parallel_for(3, [&](std::size_t, unsigned) {
      ++arrived;
      for (int tries = 0; arrived < 3 && tries < 60'000; ++tries) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      }
      EXPECT_EQ(arrived, 3);
    });
  });
}

TEST(Context, AFailureStopsTheOtherWorkersAndReachesTheCaller) {
  Context context({.threads = 2});
  const auto work = [&](std::size_t task, unsigned /*worker*/) {
    if (task == 1) throw DataError("broken");
    for (;;) context.checkpoint();
  };
  EXPECT_THROW(context.parallel_for(2, work), DataError);
  EXPECT_NO_THROW(context.checkpoint());
}

TEST(Context, CancellingInterrupts) {
  std::atomic<bool> cancel{false};
  Context context({.cancel = &cancel});
  EXPECT_NO_THROW(context.checkpoint());
  cancel = true;
  EXPECT_THROW(context.checkpoint(), Interrupted);
}

TEST(Context, RefusesMemoryPastTheLimit) {
  Context context({.memory_limit = std::size_t{64} << 20U});
  EXPECT_NO_THROW(context.require_memory(std::size_t{8} << 20U, "a test"));
  EXPECT_THROW(context.require_memory(std::size_t{65} << 20U, "a test"), LimitError);
}

TEST(Context, AdvisesAThresholdOnlyWhereItSavesMemory) {
  Context context({.memory_limit = std::size_t{64} << 20U});
  const auto advice_while = [&](const char* phase) {
    context.begin_phase(phase);
    try {
      context.require_memory(std::size_t{65} << 20U, "a test");
    } catch (const LimitError& error) {
      return error.message();
    }
    return Message();
  };
  EXPECT_TRUE(advice_while("mining").names("max-size"));
  EXPECT_FALSE(advice_while("reading").names("max-size"));
  EXPECT_TRUE(advice_while("reading").names("memory-limit"));
}

}  // namespace
}  // namespace tallyset
