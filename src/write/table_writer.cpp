#include "write/table_writer.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/aligned_text.hpp"
#include "base/printable.hpp"
#include "base/tuning.hpp"
#include "baskets/items.hpp"
#include "write/label_text.hpp"

namespace tallyset {
namespace {

class TableWriter final : public FrameWriter {
 public:
  TableWriter(OutputFile& file, const Dictionary& dictionary, FrameStyle style, Context& context)
      : file_(file),
        labels_(dictionary, Format::kTable),
        style_(std::move(style)),
        context_(context) {}

  void write(const Frame& frame) override {
    if (heading_.empty()) describe_columns(frame);
    for (std::size_t record = 0; record < frame.size(); ++record) {
      if (!layout_ && held_.size() == kWholeTableRecords) release(/*whole=*/false);
      if (layout_ && style_.screenful != 0) {
        left_out_ += frame.size() - record;
        return;
      }
      TableRow row;
      for (const Column& column : frame.columns) {
        row.push_back(
            std::visit([&](const auto& values) { return cell(values[record]); }, column.values));
      }
      if (layout_) {
        print(row);
      } else {
        held_.push_back(std::move(row));
      }
    }
  }

  [[nodiscard]] bool is_full() const override { return left_out_ != 0; }

  Count finish() override {
    if (!layout_ && !heading_.empty()) release(/*whole=*/true);
    file_.write(std::exchange(text_, {}));
    return left_out_;
  }

 private:
  void describe_columns(const Frame& frame) {
    for (const Column& column : frame.columns) {
      heading_.push_back(column.name);
      const auto* const words = std::get_if<Words>(&column.values);
      const bool text = words != nullptr
                            ? std::ranges::none_of(*words, is_whole_number)
                            : std::holds_alternative<std::vector<std::string>>(column.values) ||
                                  std::holds_alternative<Buffer<Item>>(column.values);
      aligns_.push_back(text || std::holds_alternative<ItemLists>(column.values) ? Align::kLeft
                                                                                 : Align::kRight);
    }
  }

  static bool is_whole_number(const std::string& word) {
    return !word.empty() && word.find_first_not_of("-0123456789") == std::string::npos;
  }

  static std::string cell(Count count) { return std::to_string(count); }
  static std::string cell(double real) { return display_real(real); }
  static std::string cell(const std::string& text) { return printable(text); }
  static std::string cell(std::int64_t value) {
    return value == kNoInteger ? "-" : std::to_string(value);
  }
  static std::string cell(std::span<const Interval> cells) { return std::to_string(cells.size()); }
  std::string cell(Item item) { return cell(ItemSpan(&item, 1)); }
  std::string cell(ItemSpan items) {
    labels_.cover(item_limit(items));
    std::string text;
    for (const Item item : items) text += labels_[item];
    if (!items.empty()) text.resize(text.rfind(','));
    return text;
  }

  /// Fixes the layout from the records held so far, and prints them.
  void release(bool whole) {
    if (!whole && style_.screenful != 0 && style_.screenful < held_.size()) {
      left_out_ = held_.size() - style_.screenful;
      held_.resize(style_.screenful);
    }
    if (whole || style_.screenful != 0) drop_empty_columns();
    layout_.emplace(aligns_);
    held_.insert(held_.begin(), heading_);
    for (const TableRow& row : held_) layout_->fit(row);
    for (const TableRow& row : std::exchange(held_, {})) print(row);
  }

  void drop_empty_columns() {
    for (std::size_t column = heading_.size(); column-- > 1 && !held_.empty();) {
      const auto is_empty = [&](const TableRow& row) {
        return row[column].empty() || (aligns_[column] == Align::kRight && row[column] == "-");
      };
      if (!std::ranges::all_of(held_, is_empty)) continue;
      const auto place = static_cast<std::ptrdiff_t>(column);
      heading_.erase(heading_.begin() + place);
      aligns_.erase(aligns_.begin() + place);
      for (TableRow& row : held_) row.erase(row.begin() + place);
    }
  }

  void print(const TableRow& row) {
    if (layout_) layout_->append_line(text_, row);
    if (text_.size() >= tuning::kWriteBytes) {
      context_.checkpoint();
      file_.write(text_);
      text_.clear();
    }
  }

  OutputFile& file_;
  LabelText labels_;
  FrameStyle style_;
  Context& context_;
  TableRow heading_;
  std::vector<Align> aligns_;
  std::vector<TableRow> held_;
  std::optional<TableLayout> layout_;
  std::string text_;
  Count left_out_ = 0;
};

}  // namespace

std::unique_ptr<FrameWriter> open_table_writer(OutputFile& file, const Dictionary& dictionary,
                                               const FrameStyle& style, Context& context) {
  return std::make_unique<TableWriter>(file, dictionary, style, context);
}

}  // namespace tallyset
