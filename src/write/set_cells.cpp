#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/printable.hpp"
#include "base/text_buffer.hpp"
#include "base/tuning.hpp"
#include "kernels/lines.hpp"
#include "search/ranking/itemsets.hpp"
#include "sets/reader_pool.hpp"
#include "write/frame_writer.hpp"
#include "write/label_text.hpp"
#include "write/set_line.hpp"
#include "write/set_writer.hpp"

namespace tallyset {
namespace {

/// Spells one set and its contingency table. In CSV and JSON Lines the cells are a JSON array in
/// the set's own record. For people, each cell has a line below the set, with "!" for absent.
class CellText {
 public:
  CellText(const SetOutput& output, const LabelText& labels, TextBuffer& text)
      : output_(output),
        line_(output.style.format, output.source.basket_count()),
        labels_(labels),
        text_(text) {}

  void begin_set(ItemSpan items, Count count, const Interval* bounds) {
    items_ = items;
    if (is_table()) {
      list(kAll, "");
      text_.append(": count " + std::to_string(count) + ", support " +
                   display_real(support_of(count, output_.source.basket_count())));
      if (bounds != nullptr) text_.append(", bounds " + interval_text(*bounds));
      return text_.append("\n");
    }
    text_.append(line_.opening());
    list(kAll, "]");
    text_.extend_to(
        line_.write_figures(text_.room(kernels::LineEndings::kMostBytes), count, bounds));
    text_.append(is_csv() ? ",\"[" : R"(,"cells":[)");
  }

  void add_cell(std::size_t absent, Interval cell) {
    if (is_table()) return add_cell_line(absent, cell);
    if (absent != 0) text_.append(",");
    text_.append(is_csv() ? R"({""present"":[)" : R"({"present":[)");
    list(~absent, "]");
    text_.append(is_csv() ? R"(,""absent"":[)" : R"(,"absent":[)");
    list(absent, "]");
    text_.append(is_csv() ? R"(,""count"":)" : R"(,"count":)");
    if (cell.exact()) {
      text_.extend_to(write_count(text_.room(kNumberBytes), cell.lower));
    } else {
      const std::string range = R"(null,"lower":)" + std::to_string(cell.lower) + R"(,"upper":)" +
                                std::to_string(cell.upper);
      text_.append(is_csv() ? csv_escaped(range) : range);
    }
    text_.append("}");
  }

  void end_set() {
    if (is_table()) return;
    text_.append(is_csv() ? "]\"" : "]");
    text_.append(line_.closing());
  }

 private:
  static constexpr std::size_t kAll = ~std::size_t{0};

  [[nodiscard]] bool is_table() const { return output_.style.format == Format::kTable; }
  [[nodiscard]] bool is_csv() const { return output_.style.format == Format::kCsv; }

  static std::string interval_text(Interval interval) {
    return std::to_string(interval.lower).insert(0, 1, '[') + "," + std::to_string(interval.upper) +
           "]";
  }

  /// The items that `chosen` has bits for, with "!" before those that `negated` has.
  void list(std::size_t chosen, std::string_view closing, std::size_t negated = 0) {
    char* const first = text_.room(items_.size() * (labels_.longest() + 1));
    char* out = first;
    for (std::size_t j = 0; j < items_.size(); ++j) {
      if (((negated >> j) & 1U) != 0) *out++ = '!';
      if (((chosen >> j) & 1U) != 0) out = copy_wide(out, labels_[items_[j]]);
    }
    text_.extend_to(out == first ? out : out - (is_table() ? 2 : 1));
    text_.append(closing);
  }

  void add_cell_line(std::size_t absent, Interval cell) {
    const std::string count = cell.exact() ? std::to_string(cell.lower) : interval_text(cell);
    const std::size_t width = std::to_string(output_.source.basket_count()).size() + 2;
    text_.append(std::string(width - std::min(width, count.size()), ' ') + count + "  ");
    list(kAll, "\n", absent);
  }

  const SetOutput& output_;
  SetLine line_;
  const LabelText& labels_;
  TextBuffer& text_;
  ItemSpan items_;
};

class CellWriter final : public SetWriter {
 public:
  explicit CellWriter(const SetOutput& output)
      : output_(output),
        ranks_(output.source.dictionary()),
        labels_(output.source.dictionary().size(),
                [this](std::size_t size) {
                  LabelText labels(output_.source.dictionary(), output_.style.format);
                  labels.cover(size);
                  return labels;
                }),
        readers_(output.source, output.context),
        held_(SetLine(output.style.format, 0).heading(output.bounds, true)) {}

  std::unique_ptr<Lane> open_lane() override { return std::make_unique<CellLane>(*this); }

  Count finish() override {
    output_.file.write(std::exchange(held_, {}));
    return sets_;
  }

 private:
  /// One table can be gigabytes of text, so a lane prepares only so much and streams the rest
  /// when its turn comes.
  class CellLane final : public Lane {
   public:
    explicit CellLane(CellWriter& writer) : writer_(writer), text_(writer.output_.context) {}

    void prepare(const SetBatch& batch) override {
      assign_batch(batch, writer_.ranks_, sets_);
      labels_ = writer_.labels_.covering(batch.items);
      next_set_ = 0;
      if (writer_.output_.style.screenful == 0) format_some();
    }

    void commit() override {
      for (; next_set_ < sets_.counts.size(); format_some()) flush();
      flush();
    }

   private:
    /// Goes on from where it stopped, until the text is long enough. For a screen it takes one set
    /// at a time.
    void format_some() {
      const SetOutput& output = writer_.output_;
      writer_.readers_.use([&](SupportReader& reader) {
        while (next_set_ < sets_.counts.size() && text_.size() < tuning::kCellTextBytes) {
          output.context.checkpoint();
          if (next_cell_ == 0) begin_set(reader);
          for (; next_cell_ < cells_.size(); ++next_cell_) {
            spelling_->add_cell(next_cell_, cells_[next_cell_]);
            if (text_.size() >= tuning::kCellTextBytes) return static_cast<void>(++next_cell_);
          }
          spelling_->end_set();
          next_cell_ = 0;
          ++next_set_;
          ++finished_;
          if (output.style.screenful != 0) return;
        }
      });
    }

    void begin_set(SupportReader& reader) {
      const ItemSpan items = sets_.sets[next_set_];
      cells_ = reader.table(items);
      spelling_.emplace(writer_.output_, *labels_, text_);
      spelling_->begin_set(items, sets_.counts[next_set_],
                           writer_.output_.bounds ? &sets_.bounds[next_set_] : nullptr);
    }

    void flush() {
      writer_.write(text_.view(), std::exchange(finished_, 0));
      text_.clear();
    }

    CellWriter& writer_;
    Itemsets sets_;
    std::shared_ptr<const LabelText> labels_;
    TextBuffer text_;
    std::optional<CellText> spelling_;
    std::vector<Interval> cells_;
    std::size_t next_set_ = 0;
    std::size_t next_cell_ = 0;
    Count finished_ = 0;
  };

  void write(std::string_view text, Count sets) {
    if (output_.style.screenful != 0) return hold_for_screen(text, sets);
    output_.file.write(std::exchange(held_, {}));
    output_.file.write(text);
    sets_ += sets;
  }

  /// Text is held until it is known whether all of it is to be shown, or only the first sets.
  void hold_for_screen(std::string_view text, Count sets) {
    const bool on_first_screen = lines_ < output_.style.screenful || first_screen_.sets == 0;
    held_ += text;
    sets_ += sets;
    lines_ += static_cast<std::size_t>(std::ranges::count(text, '\n'));
    if (on_first_screen) {
      if (sets != 0) first_screen_ = {sets_, held_.size()};
    } else if (lines_ > kWholeTableRecords && !text.empty()) {
      held_.resize(first_screen_.bytes);
      sets_ = first_screen_.sets;
      throw ScreenFull();
    }
  }

  struct Mark {
    Count sets = 0;
    std::size_t bytes = 0;
  };

  SetOutput output_;
  LabelRanks ranks_;
  ItemTable<LabelText> labels_;
  ReaderPool readers_;
  std::string held_;
  Count sets_ = 0;
  std::size_t lines_ = 0;
  Mark first_screen_;
};

}  // namespace

std::unique_ptr<SetWriter> open_cell_writer(const SetOutput& output) {
  return std::make_unique<CellWriter>(output);
}

}  // namespace tallyset
