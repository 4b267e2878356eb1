#include "write/set_writer.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "base/printable.hpp"
#include "base/text.hpp"
#include "base/text_buffer.hpp"
#include "base/tuning.hpp"
#include "kernels/lines.hpp"
#include "sets/item_table.hpp"
#include "write/label_text.hpp"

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
        format_(format),
        basket_count_(basket_count) {}

 private:
  static char* put(char* out, std::string_view text) { return std::ranges::copy(text, out).out; }

  /// What comes after the list of labels: the count, the support and, unless null, the bounds.
  char* write(char* out, Count count, const Interval* bounds) const override {
    if (format_ == Format::kFimi) {
      out = put(write_count(put(out, "("), count), ")");
      if (bounds == nullptr) return put(out, "\n");
      out = write_count(put(out, " ["), bounds->lower);
      return put(write_count(put(out, ","), bounds->upper), "]\n");
    }
    const bool csv = format_ == Format::kCsv;
    out = write_count(put(out, csv ? "\"," : R"(,"count":)"), count);
    out = write_real(put(out, csv ? "," : R"(,"support":)"),
                     static_cast<double>(count) / static_cast<double>(basket_count_));
    if (bounds != nullptr) {
      out = write_count(put(out, csv ? "," : R"(,"lower":)"), bounds->lower);
      out = write_count(put(out, csv ? "," : R"(,"upper":)"), bounds->upper);
    }
    return put(out, csv ? "\n" : "}\n");
  }

  Format format_;
  Count basket_count_;
};

struct SetOutput {
  OutputFile& file;
  const Source& source;
  Format format;
  bool bounds;
  Context& context;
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
        kernels_(kernels::line_kernels(output.context.isa())),
        labels_(output.source.dictionary().size(), [this](std::size_t size) {
          return prepare_labels(output_.source.dictionary(), output_.format, size);
        }) {
    if (output.format != Format::kCsv) return;
    gathered_.append(output.bounds ? "items,count,support,lower,upper\n" : "items,count,support\n");
  }

  std::unique_ptr<Lane> open_lane() override { return std::make_unique<LineLane>(*this); }

  Count finish() override {
    flush();
    return lines_;
  }

 private:
  /// What the lanes of one thread share, so that it stays in that thread's cache.
  struct alignas(64) Desk {
    Endings endings;
    kernels::LineScratch scratch;
    std::size_t last_bytes = 0;
  };

  Desk& desk_of(std::thread::id thread) {
    const std::scoped_lock lock(desks_mutex_);
    std::unique_ptr<Desk>& desk = desks_[thread];
    if (!desk) {
      desk = std::make_unique<Desk>(Desk{Endings(output_.format, output_.source.basket_count())});
    }
    return *desk;
  }

  class alignas(64) LineLane final : public Lane {
   public:
    explicit LineLane(LineWriter& writer) : writer_(writer), text_(writer.output_.context) {}

    void prepare(const SetBatch& whole) override {
      const SetBatch batch{whole.families, whole.items,
                           writer_.output_.bounds ? whole.bounds : std::span<const Interval>()};
      if (!prepared_ || prepared_->text.size() < writer_.output_.source.dictionary().size()) {
        prepared_ = writer_.labels_.covering(batch.items);
      }
      const LabelText& texts = prepared_->text;
      const kernels::LineLabels labels{texts.text(), texts.offsets(), texts.longest(),
                                       prepared_->ranks.data()};
      const std::string_view opening =
          writer_.output_.format == Format::kCsv ? "\"[" : R"({"items":[)";
      if (thread_ != std::this_thread::get_id()) {
        thread_ = std::this_thread::get_id();
        desk_ = &writer_.desk_of(thread_);
      }
      auto& [endings, scratch, last_bytes] = *desk_;
      text_.clear();
      // A new lane takes the room that the thread's last text needed, and does not grow into it.
      if (text_.capacity() == 0) text_.room(last_bytes + last_bytes / 4);
      lines_ = writer_.output_.format == Format::kFimi
                   ? writer_.kernels_.write_plain(batch, labels, endings, scratch, text_)
                   : writer_.kernels_.write_sorted(batch, labels, opening, endings, scratch, text_);
      last_bytes = text_.size();
    }

    [[nodiscard]] std::size_t held_bytes() const override { return text_.capacity(); }

    void commit() override {
      writer_.lines_ += lines_;
      writer_.write(text_.view());
    }

   private:
    LineWriter& writer_;
    std::shared_ptr<const PreparedLabels> prepared_;
    std::thread::id thread_;
    Desk* desk_ = nullptr;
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
  const kernels::LineKernels& kernels_;
  ItemTable<PreparedLabels> labels_;
  std::mutex desks_mutex_;
  std::map<std::thread::id, std::unique_ptr<Desk>> desks_;
  alignas(64) TextBuffer gathered_;
  Count lines_ = 0;
};

void require_fimi_labels(const Dictionary& dictionary, const SearchOptions& options) {
  const bool lists_rare_items = has_infrequent_sets(options.border);
  const std::size_t listed =
      lists_rare_items ? dictionary.size() : dictionary.frequent_size(options.min_count);
  for (Item item = 0; item < listed; ++item) {
    if (fits_fimi(dictionary.label(item))) continue;
    if (std::ranges::find(options.without, item) != options.without.end()) continue;
    throw UsageError(
        compose("the label {} would be ambiguous in the fimi format; use {@format=csv} or jsonl",
                quote(dictionary.label(item))));
  }
}

}  // namespace

std::unique_ptr<SetWriter> SetWriter::open(OutputFile& file, const Source& source,
                                           const SearchOptions& options, Format format,
                                           Context& context) {
  if (format == Format::kFimi) require_fimi_labels(source.dictionary(), options);
  return std::make_unique<LineWriter>(SetOutput{file, source, format, options.bounds, context});
}

}  // namespace tallyset
