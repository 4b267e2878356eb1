#include "search/ranking/set_frames.hpp"

#include <memory>
#include <utility>

namespace tallyset {
namespace {

/// Sends a frame for each batch of a search.
class SetFrames final : public Sink {
 public:
  SetFrames(const Source& source, bool bounds, const FrameSink& out)
      : ranks_(source.dictionary()),
        basket_count_(source.basket_count()),
        bounds_(bounds),
        out_(out) {}

  std::unique_ptr<Lane> open_lane() override { return std::make_unique<FrameLane>(*this); }

 private:
  class FrameLane final : public Lane {
   public:
    explicit FrameLane(SetFrames& sink) : sink_(sink) {}

    void prepare(const SetBatch& batch) override {
      Itemsets found;
      assign_batch(batch, sink_.ranks_, found);
      frame_ = sets_frame(std::move(found), sink_.basket_count_, sink_.bounds_);
    }

    void commit() override { sink_.out_(std::move(frame_)); }

   private:
    SetFrames& sink_;
    Frame frame_;
  };

  LabelRanks ranks_;
  Count basket_count_;
  bool bounds_;
  const FrameSink& out_;
};

}  // namespace

SearchStats mine_frames(const Source& source, const MinePlan& plan, const FrameSink& out,
                        Context& context) {
  bool any = false;
  const FrameSink counted = [&](Frame&& frame) {
    any = true;
    out(std::move(frame));
  };
  SetFrames sink(source, plan.search.bounds, counted);
  SearchStats stats = mine(source, plan, sink, context);
  if (!any) out(sets_frame({}, source.basket_count(), plan.search.bounds));
  return stats;
}

}  // namespace tallyset
