#include "search/ranking/collector.hpp"

#include <utility>

#include "base/tuning.hpp"

namespace tallyset {

class Collector::CopyLane final : public Lane {
 public:
  explicit CopyLane(Collector& collector) : collector_(collector) {}

  void prepare(const SetBatch& batch) override {
    batch_ = HeldBatch(collector_.with_bounds_ ? batch : SetBatch{batch.families, batch.items});
  }

  void commit() override {
    collector_.held_.add(std::move(batch_));
    collector_.check_memory();
  }

 private:
  Collector& collector_;
  HeldBatch batch_;
};

std::unique_ptr<Sink::Lane> Collector::open_lane() { return std::make_unique<CopyLane>(*this); }

void Collector::check_memory() {
  const std::size_t bytes =
      held_.extent().bytes(with_bounds_) + held_.size() * spare_bytes_per_set_;
  if (bytes < checked_bytes_ + tuning::kBytesBetweenMemoryChecks) return;
  checked_bytes_ = bytes;
  if (bytes > context_.memory_left()) throw TooLarge{held_.size()};
}

HeldSets Collector::take() && {
  checked_bytes_ = 0;
  check_memory();
  return std::move(held_);
}

}  // namespace tallyset
