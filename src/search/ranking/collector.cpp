#include "search/ranking/collector.hpp"

#include <utility>

#include "base/tuning.hpp"

namespace tallyset {
namespace {}  // namespace

class Collector::CopyLane final : public Lane {
 public:
  explicit CopyLane(Collector& collector) : collector_(collector) {}

  void prepare(const SetBatch& batch) override {
    held_ = {{batch.families.begin(), batch.families.end()},
             {batch.items.begin(), batch.items.end()}};
    if (collector_.with_bounds_) held_.bounds.assign(batch.bounds.begin(), batch.bounds.end());
    extent_ = extent_of(batch);
  }

  void commit() override { collector_.add(std::move(held_), extent_); }

 private:
  Collector& collector_;
  Held held_;
  Extent extent_;
};

std::unique_ptr<Sink::Lane> Collector::open_lane() { return std::make_unique<CopyLane>(*this); }

void Collector::add(Held batch, Extent extent) {
  batch.place = total_;
  batches_.push_back(std::move(batch));
  total_ += extent;
  check_memory();
}

void Collector::check_memory() {
  const std::size_t bytes = total_.bytes(with_bounds_) + total_.sets * spare_bytes_per_set_;
  if (bytes < checked_bytes_ + tuning::kBytesBetweenMemoryChecks) return;
  checked_bytes_ = bytes;
  if (bytes > context_.memory_left()) throw TooLarge{total_.sets};
}

Itemsets Collector::expand(LabelRanks& ranks) {
  checked_bytes_ = 0;
  check_memory();
  Itemsets sets;
  resize(sets, total_, with_bounds_);
  context_.parallel_for(batches_.size(), [&](std::size_t index, unsigned /*worker*/) {
    const Held held = std::move(batches_[index]);
    expand_batch({held.families, held.items, held.bounds}, *ranks.covering(held.items), sets,
                 held.place);
  });
  return sets;
}

}  // namespace tallyset
