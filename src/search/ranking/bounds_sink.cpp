#include "search/ranking/bounds_sink.hpp"

#include <algorithm>
#include <vector>

namespace tallyset {

class BoundsSink::BoundsLane final : public Lane {
 public:
  explicit BoundsLane(BoundsSink& sink) : sink_(sink), next_(sink.next_.open_lane()) {}

  void prepare(const SetBatch& batch) override {
    if (!batch.bounds.empty()) return next_->prepare(batch);
    families_.clear();
    items_.clear();
    bounds_.clear();
    previous_.clear();
    sink_.readers_.use([&](SupportReader& reader) {
      batch.for_each_set([&](ItemSpan set, Count count, std::size_t /*family*/) {
        sink_.context_.checkpoint();
        add(set, count);
        bounds_.push_back(reader.bounds(set, sink_.depth_));
      });
    });
    next_->prepare({families_, items_, bounds_});
  }

  [[nodiscard]] std::size_t held_bytes() const override { return next_->held_bytes(); }

  void commit() override { next_->commit(); }

 private:
  void add(ItemSpan set, Count count) {
    const auto added = std::ranges::mismatch(set, previous_).in1;
    families_.push_back({count, static_cast<std::uint32_t>(added - set.begin()),
                         static_cast<std::uint32_t>(set.end() - added), 0});
    items_.insert(items_.end(), added, set.end());
    previous_.assign(set.begin(), set.end());
  }

  BoundsSink& sink_;
  std::unique_ptr<Lane> next_;
  std::vector<Family> families_;
  std::vector<Item> items_;
  std::vector<Interval> bounds_;
  std::vector<Item> previous_;
};

std::unique_ptr<Sink::Lane> BoundsSink::open_lane() { return std::make_unique<BoundsLane>(*this); }

}  // namespace tallyset
