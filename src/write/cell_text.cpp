#include "write/cell_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "base/printable.hpp"
#include "base/tuning.hpp"
#include "baskets/items.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kAll = ~std::size_t{0};

/// The items that `chosen` has bits for, with "!" before those that `negated` has. Each label ends
/// in a separator of `gap` bytes, which the last one loses.
void append_items(ItemSpan items, std::size_t chosen, std::size_t negated, const LabelText& labels,
                  std::size_t gap, TextBuffer& text) {
  char* const first = text.room(items.size() * (labels.longest() + 1));
  char* out = first;
  for (std::size_t j = 0; j < items.size(); ++j) {
    if (((negated >> j) & 1U) != 0) *out++ = '!';
    if (((chosen >> j) & 1U) != 0) out = copy_wide(out, labels[items[j]]);
  }
  text.extend_to(out == first ? out : out - gap);
}

class CellLineWriter final : public FrameWriter {
 public:
  CellLineWriter(OutputFile& file, const Dictionary& dictionary, std::size_t screenful,
                 Context& context)
      : file_(file), labels_(dictionary, Format::kTable), screenful_(screenful), text_(context) {}

  void write(const Frame& frame) override {
    const auto& sets = frame.get<ItemLists>("items");
    const auto& tables = frame.get<CellTables>("cells");
    labels_.cover(item_limit(sets.items));
    for (std::size_t record = 0; record < frame.size(); ++record) {
      const bool on_first_screen = lines_ < screenful_;
      lines_ += 1 + tables[record].size();
      ++records_;
      if (is_full() && !on_first_screen) continue;
      append_items(sets[record], kAll, 0, labels_, 2, text_);
      text_.append(figures(frame, record));
      append_cells(sets[record], tables[record]);
      if (on_first_screen) first_screen_ = {records_, text_.size()};
    }
  }

  [[nodiscard]] bool is_full() const override {
    return screenful_ != 0 && lines_ > kWholeTableRecords && records_ > first_screen_.records;
  }

  Count finish() override {
    file_.write(text_.view().substr(0, is_full() ? first_screen_.bytes : text_.size()));
    return is_full() ? records_ - first_screen_.records : 0;
  }

 private:
  static std::string figures(const Frame& frame, std::size_t record) {
    const auto count = [&](const char* name) { return frame.get<Buffer<Count>>(name)[record]; };
    std::string text = fmt::format(": count {}", count("count"));
    for (const auto& [name, values] : frame.columns) {
      const auto* const reals = std::get_if<Buffer<double>>(&values);
      if (reals != nullptr) text += fmt::format(", {} {}", name, display_real((*reals)[record]));
    }
    if (frame.find("lower") == nullptr) return text + "\n";
    return text + fmt::format(", bounds [{},{}]\n", count("lower"), count("upper"));
  }

  void append_cells(ItemSpan items, std::span<const Interval> cells) {
    Count total = 0;
    for (const Interval cell : cells) total += cell.upper;
    const std::size_t width = std::to_string(total).size() + 2;
    for (std::size_t absent = 0; absent < cells.size(); ++absent) {
      const auto [lower, upper] = cells[absent];
      const std::string count =
          lower == upper ? std::to_string(lower) : fmt::format("[{},{}]", lower, upper);
      text_.append(fmt::format("{:>{}}  ", count, width));
      append_items(items, kAll, absent, labels_, 2, text_);
      text_.append("\n");
      // For a screen, text is held until it is known how much of it is to be shown.
      if (screenful_ != 0 || text_.size() < tuning::kWriteBytes) continue;
      file_.write(text_.view());
      text_.clear();
    }
  }

  struct Mark {
    Count records = 0;
    std::size_t bytes = 0;
  };

  OutputFile& file_;
  LabelText labels_;
  std::size_t screenful_;
  TextBuffer text_;
  Count records_ = 0;
  std::size_t lines_ = 0;
  Mark first_screen_;
};

}  // namespace

void append_cell_array(const CellTables& tables, std::size_t record, ItemSpan items,
                       const LabelText& labels, Format format, TextBuffer& text,
                       const std::function<void(TextBuffer&)>& drain) {
  const std::string_view quote = format == Format::kCsv ? R"("")" : R"(")";
  const auto key = [&](std::string_view lead, std::string_view name) {
    for (const std::string_view piece : {lead, quote, name, quote}) text.append(piece);
    text.append(":");
  };
  const auto list = [&](std::string_view lead, std::string_view name, std::size_t chosen) {
    key(lead, name);
    text.append("[");
    append_items(items, chosen, 0, labels, 1, text);
    text.append("]");
  };
  const auto count = [&](std::string_view name, Count value) {
    key(",", name);
    text.extend_to(write_count(text.room(kNumberBytes), value));
  };
  const auto word = [&](std::string_view name, std::string_view value) {
    key(",", name);
    text.append(value);
  };
  text.append(format == Format::kCsv ? "\"[" : "[");
  for (std::size_t absent = 0; absent < tables[record].size(); ++absent) {
    const std::size_t at = tables.offsets[record] + absent;
    const Interval cell = tables.cells[at];
    list(absent == 0 ? "{" : ",{", "present", ~absent);
    list(",", "absent", absent);
    cell.exact() ? count("count", cell.lower) : word("count", "null");
    if (!tables.expected.empty()) word("expected", json_real(tables.expected[at]));
    if (!cell.exact()) {
      count("lower", cell.lower);
      count("upper", cell.upper);
      if (!tables.estimates.empty()) word("estimate", json_real(tables.estimates[at]));
    }
    text.append("}");
    if (drain && text.size() >= tuning::kWriteBytes) drain(text);
  }
  text.append(format == Format::kCsv ? "]\"" : "]");
}

std::unique_ptr<FrameWriter> open_cell_line_writer(OutputFile& file, const Dictionary& dictionary,
                                                   const FrameStyle& style, Context& context) {
  return std::make_unique<CellLineWriter>(file, dictionary, style.screenful, context);
}

}  // namespace tallyset
