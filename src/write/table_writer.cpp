#include "write/table_writer.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "base/aligned_text.hpp"
#include "base/hashing.hpp"
#include "base/printable.hpp"
#include "base/tuning.hpp"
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
    const std::size_t size = frame.size();
    for (std::size_t record = 0; record < size; ++record) {
      if (!layout_ && held_.size() == kWholeTableRecords) release(/*whole=*/false);
      if (layout_ && style_.screenful != 0) {
        left_out_ += size - record;
        return;
      }
      const auto cell_in = [&](std::size_t column) {
        return std::visit([&](const auto& values) { return cell(values[record]); },
                          frame.columns[column].values);
      };
      if (layout_) {
        layout_->append_line(text_, cell_in);
        write_if_long();
        continue;
      }
      TableRow& row = held_.emplace_back();
      while (row.size() < frame.columns.size()) row.emplace_back(cell_in(row.size()));
    }
  }

  [[nodiscard]] bool is_full() const override { return left_out_ != 0; }

  Count finish() override {
    if (!layout_ && !heading_.empty()) release(/*whole=*/true);
    file_.write(std::exchange(text_, {}).view());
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

  // Each cell's text lasts until the next is made.
  std::string_view cell(const std::string& text) { return word_ = printable(text); }
  std::string_view cell(std::int64_t value) {
    return word_ = value == kNoInteger ? "-" : std::to_string(value);
  }
  std::string_view cell(Count count) {
    char* const start = scratch_.room(kNumberBytes);
    return {start, write_count(start, count)};
  }
  std::string_view cell(std::span<const Interval> cells) { return cell(Count{cells.size()}); }

  /// Supports and confidences are ratios of small counts, so the same few recur.
  std::string_view cell(double real) {
    const auto bits = std::bit_cast<std::uint64_t>(real);
    if (layout_ && reals_.empty()) reals_.resize(std::size_t{1} << tuning::kRealCacheBits);
    if (reals_.empty()) return word_ = display_real(real);
    auto& [known, text] = reals_[bits * kHashMultiplier >> (64 - tuning::kRealCacheBits)];
    if (std::exchange(known, bits) != bits || text.empty()) text = display_real(real);
    return text;
  }

  std::string_view cell(Item item) { return cell(ItemSpan(&item, 1)); }
  std::string_view cell(ItemSpan items) {
    constexpr std::size_t kSeparatorBytes = 2;
    if (items.empty()) return {};
    std::size_t size = 0;
    for (const Item item : items) {
      if (item >= labels_.size()) labels_.cover(std::size_t{item} + 1);
      size += labels_[item].size();
    }
    char* const start = scratch_.room(size);
    char* out = start;
    for (const Item item : items) out = copy_wide(out, labels_[item]);
    return {start, size - kSeparatorBytes};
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
    for (const TableRow& row : std::exchange(held_, {})) {
      layout_->append_row(text_, row);
      write_if_long();
    }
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

  void write_if_long() {
    if (text_.size() < tuning::kWriteBytes) return;
    context_.checkpoint();
    file_.write(text_.view());
    text_.clear();
  }

  OutputFile& file_;
  LabelText labels_;
  FrameStyle style_;
  Context& context_;
  TableRow heading_;
  std::vector<Align> aligns_;
  std::vector<TableRow> held_;
  std::optional<TableLayout> layout_;
  TextBuffer text_;
  std::string word_;
  TextBuffer scratch_;
  std::vector<std::pair<std::uint64_t, std::string>> reals_;
  Count left_out_ = 0;
};

}  // namespace

std::unique_ptr<FrameWriter> open_table_writer(OutputFile& file, const Dictionary& dictionary,
                                               const FrameStyle& style, Context& context) {
  return std::make_unique<TableWriter>(file, dictionary, style, context);
}

}  // namespace tallyset
