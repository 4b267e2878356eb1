#include <algorithm>
#include <bit>
#include <utility>

#include "base/text_buffer.hpp"
#include "base/tuning.hpp"
#include "kernels/lines.hpp"
#include "sets/item_table.hpp"
#include "write/label_text.hpp"
#include "write/set_line.hpp"
#include "write/set_writer.hpp"

namespace tallyset {
namespace {

/// The longest ending without bounds: a count of 20 digits, and in CSV and JSON a real of 24 bytes.
constexpr std::size_t kFimiEndingBytes = 24;
constexpr std::size_t kRecordEndingBytes = 72;

class Endings final : public kernels::LineEndings {
 public:
  Endings(Format format, Count basket_count)
      : LineEndings(std::bit_ceil(std::min<Count>(basket_count + 2, tuning::kCachedEndings)),
                    format == Format::kFimi ? kFimiEndingBytes : kRecordEndingBytes),
        line_(format, basket_count) {}

 private:
  char* write(char* out, Count count, const Interval* bounds) const override {
    out = line_.write_figures(out, count, bounds);
    for (const char byte : line_.closing()) *out++ = byte;
    return out;
  }

  SetLine line_;
};

struct PreparedLabels {
  LabelText text;
  /// Empty for FIMI, whose items come in any order.
  Ranks ranks;
};

PreparedLabels prepare_labels(const Dictionary& dictionary, Format format, std::size_t size) {
  PreparedLabels labels{LabelText(dictionary, format)};
  labels.text.cover(size);
  if (format != Format::kFimi) labels.ranks = dictionary.label_ranks(size);
  return labels;
}

class LineWriter final : public SetWriter {
 public:
  explicit LineWriter(const SetOutput& output)
      : output_(output),
        line_(output.style.format, output.source.basket_count()),
        kernels_(kernels::line_kernels(output.context.isa())),
        labels_(output.source.dictionary().size(), [this](std::size_t size) {
          return prepare_labels(output_.source.dictionary(), output_.style.format, size);
        }) {
    gathered_.append(line_.heading(output.bounds, false));
  }

  std::unique_ptr<Lane> open_lane() override { return std::make_unique<LineLane>(*this); }

  Count finish() override {
    flush();
    return lines_;
  }

 private:
  class alignas(64) LineLane final : public Lane {
   public:
    explicit LineLane(LineWriter& writer)
        : writer_(writer),
          endings_(writer.output_.style.format, writer.output_.source.basket_count()),
          text_(writer.output_.context) {}

    void prepare(const SetBatch& whole) override {
      const SetBatch batch{whole.families, whole.items,
                           writer_.output_.bounds ? whole.bounds : std::span<const Interval>()};
      if (!prepared_ || prepared_->text.size() < writer_.output_.source.dictionary().size()) {
        prepared_ = writer_.labels_.covering(batch.items);
      }
      const LabelText& texts = prepared_->text;
      const kernels::LineLabels labels{texts.text(), texts.offsets(), texts.longest(),
                                       prepared_->ranks.data()};
      text_.clear();
      lines_ = writer_.output_.style.format == Format::kFimi
                   ? writer_.kernels_.write_plain(batch, labels, endings_, scratch_, text_)
                   : writer_.kernels_.write_sorted(batch, labels, writer_.line_.opening(), endings_,
                                                   scratch_, text_);
    }

    void commit() override {
      writer_.lines_ += lines_;
      writer_.write(text_.view());
    }

   private:
    LineWriter& writer_;
    std::shared_ptr<const PreparedLabels> prepared_;
    Endings endings_;
    kernels::LineScratch scratch_;
    TextBuffer text_;
    Count lines_ = 0;
  };

  /// Copying short text costs less than a system call for it.
  void write(std::string_view text) {
    const bool is_short = text.size() < tuning::kWriteBytes / 8;
    if (is_short) gathered_.append(text);
    if (!is_short || gathered_.size() >= tuning::kWriteBytes) flush();
    if (!is_short) output_.file.write(text);
  }

  void flush() {
    output_.file.write(gathered_.view());
    gathered_.clear();
  }

  SetOutput output_;
  SetLine line_;
  const kernels::LineKernels& kernels_;
  ItemTable<PreparedLabels> labels_;
  alignas(64) TextBuffer gathered_;
  Count lines_ = 0;
};

}  // namespace

std::unique_ptr<SetWriter> open_line_writer(const SetOutput& output) {
  return std::make_unique<LineWriter>(output);
}

}  // namespace tallyset
