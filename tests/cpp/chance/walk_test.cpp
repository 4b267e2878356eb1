#include "analyses/dependence/walk.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <memory>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "tallyset/source.hpp"

namespace tallyset {
namespace {

/// Counts on this machine, but asks to be treated as a cluster and notes how it is called.
class RemoteCounter final : public Counter {
 public:
  RemoteCounter(const Dataset& data, Context& context)
      : local_(make_source(std::make_shared<Dataset>(data))),
        counter_(local_->open_counter(1, context)) {}

  PairCounts count_pairs(std::size_t item_count, Count min_count) override {
    return counter_->count_pairs(item_count, min_count);
  }
  void count(const CandidateBatch& batch, std::span<Count> supports, unsigned worker) override {
    ++calls;
    if (std::this_thread::get_id() != owner_) ++foreign_calls;
    counter_->count(batch, supports, worker);
  }
  [[nodiscard]] std::size_t remote_batch_size() const override { return 1'000'000; }

  std::atomic<int> calls = 0;
  std::atomic<int> foreign_calls = 0;

 private:
  std::thread::id owner_ = std::this_thread::get_id();
  std::shared_ptr<const Source> local_;
  std::unique_ptr<Counter> counter_;
};

TEST(Walk, ARemoteCounterGetsWholeBatchesOnTheCallingThread) {
  constexpr int kItems = 14;
  std::mt19937 random(1);
  std::vector<std::vector<std::string>> baskets(400);
  for (auto& basket : baskets) {
    for (int item = 0; item < kItems; ++item) {
      if (random() % 4 != 0) basket.push_back(std::to_string(item));
    }
  }
  const Dataset data = make_dataset(baskets);
  Context context({.threads = 4});
  RemoteCounter counter(data, context);
  std::atomic<int> visited = 0;
  const auto visit = [&](ItemSpan /*items*/, std::span<Count> /*supports*/, unsigned /*worker*/) {
    ++visited;
    return true;
  };
  walk_sets(data.dictionary().counts(), data.basket_count(), counter, {.max_size = 5}, visit,
            context);
  EXPECT_EQ(visited, 91 + 364 + 1001 + 2002);
  EXPECT_EQ(counter.foreign_calls, 0);
  EXPECT_EQ(counter.calls, 3);
}

}  // namespace
}  // namespace tallyset
