#include "write/record_writer.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/printable.hpp"
#include "base/text.hpp"
#include "base/text_buffer.hpp"
#include "base/tuning.hpp"
#include "baskets/items.hpp"
#include "write/cell_text.hpp"
#include "write/label_text.hpp"
#include "write/real_text.hpp"

namespace tallyset {
namespace {

std::string csv_quoted(std::string_view text) { return csv_escaped(text).insert(0, 1, '"') + '"'; }

std::string literal_cell(const std::string& text, Format format) {
  if (format == Format::kCsv) {
    return text.find_first_of(",\"") == std::string::npos ? text : csv_quoted(text);
  }
  if (text.empty()) return "null";
  const bool bare = text[0] == '[' || text[0] == '{' ||
                    (text.find_first_not_of("-+.e0123456789") == std::string::npos &&
                     text.back() >= '0' && text.back() <= '9');
  return bare ? text : json_string(text);
}

/// Plain text that a spreadsheet shows as text. An apostrophe keeps it from starting a formula.
std::string spreadsheet_cell(std::string_view text) {
  std::string cell = printable(text);
  const std::string_view start = trim(cell).substr(0, 1);
  if (start.find_first_of("=+-@") == 0) cell.insert(0, 1, '\'');
  return cell.empty() ? cell : csv_quoted(cell);
}

/// One column of a frame, with the text that comes before each of its cells.
struct Field {
  TextBuffer lead;
  const ItemLists* lists = nullptr;
  const Count* counts = nullptr;
  const double* reals = nullptr;
  /// For the other types, whose speed matters less.
  const Column* column = nullptr;
};

class RecordWriter final : public FrameWriter {
 public:
  RecordWriter(OutputFile& file, const Dictionary& dictionary, FrameStyle style, Context& context)
      : file_(file),
        labels_(dictionary, style.format),
        dictionary_(dictionary),
        style_(std::move(style)),
        context_(context),
        reals_(context.threads()),
        pieces_(context.threads() == 1 ? 1 : context.threads() * tuning::kPiecesPerThread) {}

  void write(const Frame& frame) override {
    if (leads_.empty()) write_header(frame);
    bind_columns(frame);
    const std::size_t size = frame.size();
    std::size_t step = tuning::kRecordsPerPiece;
    if (cell_sets_ != nullptr) {
      std::size_t largest = 0;
      for (std::size_t set = 0; set < size; ++set)
        largest = std::max(largest, (*cell_sets_)[set].size());
      step >>= largest;
    }
    if (step == 0) {
      // Tables this large go out as they are spelled.
      RealSpeller reals(style_.format);
      return format(0, size, reals, pieces_[0], [this](TextBuffer& text) {
        context_.checkpoint();
        file_.write(text.view());
        text.clear();
      });
    }
    for (std::size_t first = 0; first < size; first += step * pieces_.size()) {
      const std::size_t count = std::min(pieces_.size(), (size - first + step - 1) / step);
      context_.parallel_for(count, [&](std::size_t piece, unsigned worker) {
        if (!reals_[worker]) reals_[worker] = std::make_unique<RealSpeller>(style_.format);
        const std::size_t begin = first + piece * step;
        format(begin, std::min(size, begin + step), *reals_[worker], pieces_[piece], {});
      });
      // The first piece alone may wait for the next frame's text.
      if (count > 1 || pieces_[0].size() >= tuning::kWriteBytes) flush(count);
    }
  }

  Count finish() override {
    flush(1);
    return 0;
  }

 private:
  using Drain = std::function<void(TextBuffer&)>;

  [[nodiscard]] bool is_csv() const { return style_.format == Format::kCsv; }

  void write_header(const Frame& frame) {
    for (const Column& column : frame.columns) {
      std::string& lead = leads_.emplace_back();
      if (is_csv()) {
        lead.append(leads_.size() == 1 ? 0 : 1, ',');
        pieces_[0].append(column.name + (&column == &frame.columns.back() ? "\n" : ","));
      } else {
        lead.append(1, leads_.size() == 1 ? '{' : ',').append(json_string(column.name)).append(":");
      }
      fixed_bytes_ += leads_.back().size() + kNumberBytes;
    }
    // Preparing a few labels costs less than finding out in each frame which are needed.
    if (dictionary_.size() <= tuning::kRecordsPerPiece) labels_.cover(dictionary_.size());
  }

  /// A column of lists that are all empty becomes part of the next one's lead.
  void bind_columns(const Frame& frame) {
    fields_.clear();
    TextBuffer lead;
    for (std::size_t column = 0; column < leads_.size(); ++column) {
      const auto& values = frame.columns[column].values;
      if (std::holds_alternative<CellTables>(values)) cell_sets_ = &frame.get<ItemLists>("items");
      const auto* const lists = style_.join ? nullptr : std::get_if<ItemLists>(&values);
      const auto* const counts = std::get_if<Buffer<Count>>(&values);
      const auto* const reals = std::get_if<Buffer<double>>(&values);
      lead.append(leads_[column]);
      if (lists != nullptr && lists->items.empty() && column + 1 < leads_.size()) {
        lead.append("[]");
        continue;
      }
      if (lists != nullptr && labels_.size() < dictionary_.size())
        labels_.cover(item_limit(lists->items));
      fields_.push_back({.lead = std::exchange(lead, {}),
                         .lists = lists,
                         .counts = counts != nullptr ? counts->data() : nullptr,
                         .reals = reals != nullptr ? reals->data() : nullptr,
                         .column = &frame.columns[column]});
    }
    if (cell_sets_ != nullptr) labels_.cover(item_limit(cell_sets_->items));
  }

  void format(std::size_t begin, std::size_t end, RealSpeller& reals, TextBuffer& shared,
              const Drain& drain) const {
    // Neighbouring buffers share a cache line, so this one is local while it changes.
    TextBuffer text = std::move(shared);
    Buffer<RealText> spelled((fields_.size() + 1) * RealSpeller::kBlock);
    for (; begin < end; begin += RealSpeller::kBlock) {
      const std::size_t rows = std::min(RealSpeller::kBlock, end - begin);
      RealText* column = spelled.data();
      for (const Field& field : fields_) {
        if (field.reals == nullptr) continue;
        reals.spell({field.reals + begin, rows}, column);
        column += RealSpeller::kBlock;
      }
      for (std::size_t row = 0; row < rows; ++row)
        format_record(begin + row, &spelled[row], text, drain);
    }
    shared = std::move(text);
  }

  /// `real` is the text of the record's first real, and each next one is a block further on.
  void format_record(std::size_t record, const RealText* real, TextBuffer& text,
                     const Drain& drain) const {
    char* out = text.room(fixed_bytes_);
    for (const Field& field : fields_) {
      out = copy_wide(out, field.lead.view());
      if (field.reals != nullptr) {
        std::memcpy(out, real->bytes.data(), real->bytes.size());
        out += real->bytes.back();
        real += RealSpeller::kBlock;
      } else if (field.lists != nullptr) {
        out = write_list(out, (*field.lists)[record], text);
      } else if (field.counts != nullptr) {
        out = write_count(out, field.counts[record]);
      } else {
        text.extend_to(out);
        if (const auto* const tables = std::get_if<CellTables>(&field.column->values)) {
          append_cell_array(*tables, record, (*cell_sets_)[record], labels_, style_.format, text,
                            drain);
        } else {
          text.append(other_cell(*field.column, record));
        }
        out = text.room(fixed_bytes_);
      }
    }
    if (!is_csv()) *out++ = '}';
    *out++ = '\n';
    text.extend_to(out);
  }

  char* write_list(char* out, ItemSpan items, TextBuffer& text) const {
    if (items.empty()) return std::copy_n("[]", 2, out);
    text.extend_to(out);
    out = text.room(items.size() * labels_.longest() + fixed_bytes_);
    // In locals, since any byte written could otherwise have changed them.
    const bool quoted = is_csv();
    const char* const labels = labels_.text();
    const std::size_t* const offsets = labels_.offsets();
    if (quoted) *out++ = '"';
    *out++ = '[';
    if (labels_.longest() <= kMoveBytes / 2) {
      for (const Item item : items) {
        const std::size_t size = offsets[item + 1] - offsets[item];
        std::memcpy(out, labels + offsets[item], kMoveBytes / 2);
        out += size;
      }
    } else {
      for (const Item item : items)
        out = copy_wide(out, labels + offsets[item], offsets[item + 1] - offsets[item]);
    }
    out[-1] = ']';
    if (quoted) *out++ = '"';
    return out;
  }

  [[nodiscard]] std::string other_cell(const Column& column, std::size_t record) const {
    if (const auto* const words = std::get_if<Words>(&column.values)) {
      return literal_cell((*words)[record], style_.format);
    }
    if (const auto* const integers = std::get_if<Buffer<std::int64_t>>(&column.values)) {
      const std::int64_t value = (*integers)[record];
      return literal_cell(value == kNoInteger ? "" : std::to_string(value), style_.format);
    }
    std::string text;
    if (const auto* const items = std::get_if<Buffer<Item>>(&column.values)) {
      text = dictionary_.label((*items)[record]);
    } else if (const auto* const lists = std::get_if<ItemLists>(&column.values)) {
      for (const Item item : (*lists)[record]) {
        text.append(text.empty() ? "" : *style_.join).append(dictionary_.label(item));
      }
    } else {
      text = std::get<std::vector<std::string>>(column.values)[record];
    }
    if (style_.join) return spreadsheet_cell(text);
    return is_csv() ? csv_quoted(json_string(text)) : json_string(text);
  }

  void flush(std::size_t count) {
    for (TextBuffer& piece : std::span(pieces_).first(count)) {
      file_.write(piece.view());
      piece.clear();
    }
  }

  OutputFile& file_;
  LabelText labels_;
  Dictionary dictionary_;
  /// The sets that the cells of the current frame belong to, if it has cells.
  const ItemLists* cell_sets_ = nullptr;
  FrameStyle style_;
  Context& context_;
  /// The text before each column's cells.
  std::vector<std::string> leads_;
  std::vector<Field> fields_;
  /// Room for a record, apart from its labels and strings.
  std::size_t fixed_bytes_ = 2;
  std::vector<std::unique_ptr<RealSpeller>> reals_;
  std::vector<TextBuffer> pieces_;
};

}  // namespace

std::unique_ptr<FrameWriter> open_record_writer(OutputFile& file, const Dictionary& dictionary,
                                                FrameStyle style, Context& context) {
  return std::make_unique<RecordWriter>(file, dictionary, std::move(style), context);
}

}  // namespace tallyset
