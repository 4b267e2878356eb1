#include "arrow_import.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstring>
#include <string>
#include <utility>

#include "base/text.hpp"
#include "coder.hpp"
#include "job.hpp"
#include "platform/compiler.hpp"
#include "tallyset/error.hpp"

namespace tallyset::python {
namespace {

using Slice = ArrowColumn::Slice;

struct Imported {
  ArrowOwner<ArrowSchema> schema;
  std::vector<ArrowOwner<ArrowArray>> batches;
};

template <typename Value>
const Value* buffer_of(const Slice& slice, std::size_t position) {
  return static_cast<const Value*>(slice.array->buffers[position]);
}

bool bit_at(const std::uint8_t* bits, std::size_t at) {
  return ((bits[at / 8] >> (at % 8)) & 1U) != 0;
}

/// Null when every element is valid.
const std::uint8_t* validity_of(const Slice& slice) {
  return slice.array->null_count == 0 ? nullptr : buffer_of<std::uint8_t>(slice, 0);
}

Slice slice_of(const ArrowArray* array, std::size_t start, std::size_t size) {
  return {array, static_cast<std::size_t>(array->offset) + start, size};
}

Slice whole(const ArrowArray* array) {
  return slice_of(array, 0, static_cast<std::size_t>(array->length));
}

int number_after(std::string_view format, char mark) {
  int number = 0;
  format.remove_prefix(format.find(mark) + 1);
  std::from_chars(format.begin(), format.end(), number);
  return number;
}

std::string date_text(std::chrono::sys_days day) {
  const std::chrono::year_month_day date(day);
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

/// `unit` is the letter of Arrow's format: s, m, u or n.
std::string timestamp_text(std::int64_t ticks, char unit) {
  constexpr std::int64_t kNanoseconds = 1'000'000'000;
  std::int64_t per_second = 1;
  for (std::size_t step = std::string_view("smun").find(unit); step > 0; --step) per_second *= 1000;
  const std::int64_t rest = (ticks % per_second + per_second) % per_second;
  const std::chrono::sys_seconds time(
      std::chrono::seconds(ticks / per_second - (ticks < 0 && rest != 0 ? 1 : 0)));
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::int64_t second = (time - day).count();
  const std::int64_t nanosecond = rest * (kNanoseconds / per_second);
  std::string text = fmt::format("{} {:02}:{:02}:{:02}", date_text(day), second / 3600,
                                 second / 60 % 60, second % 60);
  if (nanosecond % 1000 != 0) return fmt::format("{}.{:09}", text, nanosecond);
  return nanosecond == 0 ? text : fmt::format("{}.{:06}", text, nanosecond / 1000);
}

/// Appends the codes of slices of one type.
class SliceCoder {
 public:
  SliceCoder(Coder& coder, Buffer<Code>& codes, std::string_view column, Context& context)
      : coder_(coder), codes_(codes), column_(column), context_(context) {}

  void append(const ArrowSchema& type, const Slice& slice) {
    const std::string_view format = type.format;
    if (slice.size == 0) return;
    if (type.dictionary != nullptr) return append_indices(type, slice);
    if (format == "n") return codes_.resize(codes_.size() + slice.size, kNoValue);
    if (format == "u") return append_texts<std::int32_t>(slice);
    if (format == "U") return append_texts<std::int64_t>(slice);
    if (format == "vu") return append_views(slice);
    if (format == "b") return append_booleans(slice);
    if (format.starts_with("td") || format.starts_with("ts")) return append_times(format, slice);
    if (is_decimal128(format)) return append_decimals(number_after(format, ','), slice);
    const bool numeric = visit_number_type(format[0], [&]<typename Number>(Number) {
      const auto* const values = buffer_of<Number>(slice, 1);
      append_each(slice, [&](std::size_t at) { return coder_.number(values[at]); });
    });
    if (!numeric) {
      throw DataError(fmt::format(
          "the column {} has a type that gives no items (Arrow format {}); cast it to text, or "
          "leave it out with ignore=",
          quote(column_), quote(format)));
    }
  }

 private:
  static bool is_decimal128(std::string_view format) {
    return format.starts_with("d:") &&
           (std::ranges::count(format, ',') == 1 || format.ends_with(",128"));
  }

  template <typename CodeAt>
  void append_each(const Slice& slice, const CodeAt& code_at) {
    const std::uint8_t* const valid = validity_of(slice);
    context_.require_memory(slice.size * sizeof(Code), "reading a column");
    codes_.resize(codes_.size() + slice.size);
    Code* const out = codes_.data() + codes_.size() - slice.size;
    for (std::size_t row = 0; row < slice.size; ++row) {
      if (++cells_ % kCellsPerCheckpoint == 0) context_.checkpoint();
      const std::size_t at = slice.start + row;
      out[row] = valid == nullptr || bit_at(valid, at) ? code_at(at) : kNoValue;
    }
  }

  void append_booleans(const Slice& slice) {
    const auto* const bits = buffer_of<std::uint8_t>(slice, 1);
    append_each(slice, [&](std::size_t at) { return coder_.number(bit_at(bits, at)); });
  }

  template <typename Offset>
  void append_texts(const Slice& slice) {
    const auto* const offsets = buffer_of<Offset>(slice, 1);
    const char* const bytes = buffer_of<char>(slice, 2);
    append_each(slice, [&](std::size_t at) {
      const std::string_view text(bytes + offsets[at], bytes + offsets[at + 1]);
      return offsets[at + 1] >= Offset{sizeof(std::uint64_t)} ? coder_.padded_text(text)
                                                              : coder_.text(text);
    });
  }

  void append_views(const Slice& slice) {
    const auto* const views = buffer_of<ArrowStringView>(slice, 1);
    append_each(slice, [&](std::size_t at) {
      const ArrowStringView& view = views[at];
      const char* const bytes =
          view.size <= ArrowStringView::kInlineBytes
              ? reinterpret_cast<const char*>(&view) + sizeof(view.size)
              : buffer_of<char>(slice, 2 + static_cast<std::size_t>(view.buffer)) + view.offset;
      return coder_.text({bytes, static_cast<std::size_t>(view.size)});
    });
  }

  void append_indices(const ArrowSchema& type, const Slice& slice) {
    // The slices of one chunk of lists share a dictionary.
    if (std::exchange(dictionary_, slice.array->dictionary) != slice.array->dictionary) {
      dictionary_codes_.clear();
      SliceCoder(coder_, dictionary_codes_, column_, context_)
          .append(*type.dictionary, whole(dictionary_));
    }
    visit_number_type(type.format[0], [&]<typename Index>(Index) {
      const auto* const indices = buffer_of<Index>(slice, 1);
      append_each(slice, [&](std::size_t at) {
        return dictionary_codes_.at(static_cast<std::size_t>(indices[at]));
      });
    });
  }

  /// Rows of one basket tend to be neighbours, so a time is printed once for a run of them.
  void append_times(std::string_view format, const Slice& slice) {
    std::int64_t last = 0;
    Code code = kNoValue;
    append_each(slice, [&](std::size_t at) {
      const std::int64_t value = format == "tdD" ? buffer_of<std::int32_t>(slice, 1)[at]
                                                 : buffer_of<std::int64_t>(slice, 1)[at];
      if (std::exchange(last, value) == value && code != kNoValue) return code;
      using std::chrono::days;
      const days day = format == "tdm" ? std::chrono::floor<days>(std::chrono::milliseconds(value))
                                       : days(value);
      code = coder_.text(format[1] == 'd' ? date_text(std::chrono::sys_days(day))
                                          : timestamp_text(value, format[2]));
      return code;
    });
  }

  void append_decimals(int scale, const Slice& slice) {
    append_each(slice, [&](std::size_t at) {
      Int128 value = 0;
      std::memcpy(&value, buffer_of<char>(slice, 1) + at * sizeof(value), sizeof(value));
      if (scale == 0) return coder_.decimal(fmt::format("{}", value));
      return coder_.number(parse_number(fmt::format("{}e{}", value, -scale)).value_or(0));
    });
  }

  Coder& coder_;
  Buffer<Code>& codes_;
  std::string_view column_;
  Context& context_;
  std::size_t cells_ = 0;
  const ArrowArray* dictionary_ = nullptr;
  Buffer<Code> dictionary_codes_;
};

/// Where the list at `at` starts among the elements, and where it ends.
std::pair<std::size_t, std::size_t> list_extent(std::string_view format, const Slice& lists,
                                                std::size_t at) {
  const auto number = [&](std::size_t buffer, std::size_t place) {
    return static_cast<std::size_t>(format.back() == 'L'
                                        ? buffer_of<std::int64_t>(lists, buffer)[place]
                                        : buffer_of<std::int32_t>(lists, buffer)[place]);
  };
  if (format[1] == 'w') {
    const auto width = static_cast<std::size_t>(number_after(format, ':'));
    return {at * width, (at + 1) * width};
  }
  const std::size_t start = number(1, at);
  return {start, format[1] == 'v' ? start + number(2, at) : number(1, at + 1)};
}

/// Codes the elements of neighbouring lists in one run. A null list may span elements too.
void append_lists(const ArrowSchema& type, const Slice& lists, SliceCoder& elements,
                  Buffer<std::uint64_t>& offsets) {
  const std::string_view format = type.format;
  const std::uint8_t* const valid = validity_of(lists);
  std::size_t run_start = 0;
  std::size_t run_end = 0;
  const auto finish_run = [&] {
    elements.append(*type.children[0],
                    slice_of(lists.array->children[0], run_start, run_end - run_start));
  };
  for (std::size_t at = lists.start; at < lists.start + lists.size; ++at) {
    offsets.push_back(offsets.back());
    if (valid != nullptr && !bit_at(valid, at)) continue;
    const auto [start, end] = list_extent(format, lists, at);
    if (start != run_end) {
      finish_run();
      run_start = start;
    }
    run_end = end;
    offsets.back() += end - start;
  }
  finish_run();
}

/// Says whether the slice, which starts at row `first`, holds only Booleans or 0 and 1.
bool append_true_rows(char format, const Slice& slice, std::size_t first,
                      Buffer<std::uint32_t>& rows) {
  const std::uint8_t* const valid = validity_of(slice);
  const auto take = [&](std::size_t at) {
    if (valid == nullptr || bit_at(valid, at)) {
      rows.push_back(static_cast<std::uint32_t>(first + at - slice.start));
    }
  };
  const std::size_t end = slice.start + slice.size;
  if (format == 'b') {
    const auto* const bytes = buffer_of<std::uint8_t>(slice, 1);
    for (std::size_t base = slice.start / 64 * 64; base < end; base += 64) {
      std::uint64_t word = 0;
      std::memcpy(&word, bytes + base / 8, std::min<std::size_t>(8, (end - base + 7) / 8));
      for (; word != 0; word &= word - 1) {
        const std::size_t at = base + static_cast<std::size_t>(std::countr_zero(word));
        if (at >= slice.start && at < end) take(at);
      }
    }
    return true;
  }
  bool binary = true;
  const bool numeric = visit_number_type(format, [&]<typename Number>(Number) {
    const auto* const values = buffer_of<Number>(slice, 1);
    for (std::size_t at = slice.start; at < end && binary; ++at) {
      if (values[at] == 0) continue;
      binary = values[at] == 1 || (valid != nullptr && !bit_at(valid, at));
      take(at);
    }
  });
  return numeric && binary;
}

void check_stream(ArrowArrayStream* stream, int status) {
  if (status == 0) return;
  const char* const message = stream->get_last_error(stream);
  throw DataError(fmt::format("cannot read the Arrow stream: {}",
                              message == nullptr ? std::strerror(status) : message));
}

}  // namespace

ArrowColumn ArrowColumn::from_stream(nb::handle exporter) {
  const nb::object capsule = exporter.attr("__arrow_c_stream__")();
  auto* const stream =
      static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), kArrowStreamCapsule));
  if (stream == nullptr) throw nb::python_error();
  if (stream->release == nullptr) throw DataError("the Arrow stream has been read already");
  const auto imported = std::make_shared<Imported>();
  check_stream(stream, stream->get_schema(stream, imported->schema.get()));
  for (;; check_signals()) {
    // The producer may need the GIL on another thread.
    const nb::gil_scoped_release released;
    ArrowOwner<ArrowArray> batch;
    check_stream(stream, stream->get_next(stream, batch.get()));
    if (batch.get()->release == nullptr) break;
    imported->batches.push_back(std::move(batch));
  }
  ArrowColumn column;
  column.owner_ = imported;
  column.schema_ = imported->schema.get();
  for (const auto& batch : imported->batches) column.chunks_.push_back(whole(batch.get()));
  return column;
}

std::size_t ArrowColumn::size() const {
  std::size_t size = 0;
  for (const Slice& chunk : chunks_) size += chunk.size;
  return size;
}

std::string_view ArrowColumn::name() const { return schema_->name == nullptr ? "" : schema_->name; }

bool ArrowColumn::is_list() const {
  const std::string_view format = schema_->format;
  return format == "+l" || format == "+L" || format.starts_with("+v") || format.starts_with("+w:");
}

bool ArrowColumn::is_table() const { return std::string_view(schema_->format) == "+s"; }

std::vector<ArrowColumn> ArrowColumn::fields() const {
  std::vector<ArrowColumn> fields(static_cast<std::size_t>(schema_->n_children));
  for (std::size_t position = 0; position < fields.size(); ++position) {
    ArrowColumn& field = fields[position];
    field.owner_ = owner_;
    field.schema_ = schema_->children[position];
    for (const Slice& chunk : chunks_) {
      field.chunks_.push_back(slice_of(chunk.array->children[position], chunk.start, chunk.size));
    }
  }
  return fields;
}

CodedColumn ArrowColumn::code(Context& context) const {
  CodedColumn column;
  Coder coder(size());
  SliceCoder slices(coder, column.codes, name(), context);
  if (is_list()) {
    column.offsets.reserve(size() + 1);
    column.offsets.push_back(0);
    for (const Slice& chunk : chunks_) append_lists(*schema_, chunk, slices, column.offsets);
  } else {
    column.codes.reserve(size());
    for (const Slice& chunk : chunks_) slices.append(*schema_, chunk);
  }
  column.values = coder.release();
  return column;
}

std::optional<Buffer<std::uint32_t>> ArrowColumn::true_rows() const {
  const std::string_view format = schema_->format;
  if (format.size() != 1 || format == "n" || schema_->dictionary != nullptr) return std::nullopt;
  Buffer<std::uint32_t> rows;
  std::size_t first = 0;
  for (const Slice& chunk : chunks_) {
    if (chunk.size != 0 && !append_true_rows(format[0], chunk, first, rows)) return std::nullopt;
    first += chunk.size;
  }
  return rows;
}

}  // namespace tallyset::python
