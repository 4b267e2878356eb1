#include <algorithm>
#include <utility>

#include "search/ranking/itemsets.hpp"
#include "write/frame_writer.hpp"
#include "write/set_writer.hpp"

namespace tallyset {
namespace {

/// The items come last, since their width varies most.
Frame table_frame(Itemsets sets, Count basket_count, bool with_bounds) {
  Frame frame = sets_frame(std::move(sets), basket_count, with_bounds);
  std::ranges::rotate(frame.columns, frame.columns.begin() + 1);
  return frame;
}

class SetTableWriter final : public SetWriter {
 public:
  explicit SetTableWriter(const SetOutput& output)
      : output_(output),
        ranks_(output.source.dictionary()),
        table_(FrameWriter::open(output.file, output.source.dictionary(),
                                 {.format = Format::kTable, .screenful = output.style.screenful},
                                 output.context)) {
    write({});
  }

  std::unique_ptr<Lane> open_lane() override { return std::make_unique<TableLane>(*this); }

  Count finish() override { return sets_ - table_->finish(); }

 private:
  class TableLane final : public Lane {
   public:
    explicit TableLane(SetTableWriter& writer) : writer_(writer) {}

    void prepare(const SetBatch& batch) override { assign_batch(batch, writer_.ranks_, sets_); }
    void commit() override { writer_.write(std::exchange(sets_, {})); }

   private:
    SetTableWriter& writer_;
    Itemsets sets_;
  };

  void write(Itemsets sets) {
    sets_ += sets.counts.size();
    table_->write(table_frame(std::move(sets), output_.source.basket_count(), output_.bounds));
    if (output_.style.screenful != 0 && sets_ > kWholeTableRecords) throw ScreenFull();
  }

  SetOutput output_;
  LabelRanks ranks_;
  std::unique_ptr<FrameWriter> table_;
  Count sets_ = 0;
};

}  // namespace

std::unique_ptr<SetWriter> open_set_table_writer(const SetOutput& output) {
  return std::make_unique<SetTableWriter>(output);
}

}  // namespace tallyset
