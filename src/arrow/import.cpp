#include "arrow/import.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>
#include <system_error>
#include <utility>

#include "arrow/slice_coder.hpp"
#include "base/text.hpp"
#include "baskets/coder.hpp"
#include "tallyset/error.hpp"

namespace tallyset::arrow {
namespace {

struct Imported {
  ArrowOwner<ArrowSchema> schema;
  std::vector<ArrowOwner<ArrowArray>> batches;
};

bool is_list_type(const ArrowSchema& type) {
  const std::string_view format = type.format;
  return format == "+l" || format == "+L" || format.starts_with("+v") || format.starts_with("+w:");
}

/// Where the list at `at` starts among the elements, and where it ends.
std::pair<std::size_t, std::size_t> list_extent(std::string_view format, const Slice& lists,
                                                std::size_t at) {
  const auto number = [&](std::size_t buffer, std::size_t place) {
    return static_cast<std::size_t>(format.back() == 'L'
                                        ? lists.buffer<std::int64_t>(buffer)[place]
                                        : lists.buffer<std::int32_t>(buffer)[place]);
  };
  if (format[1] == 'w') {
    const auto width = static_cast<std::size_t>(number_after(format, 2));
    return {at * width, (at + 1) * width};
  }
  const std::size_t start = number(1, at);
  return {start, format[1] == 'v' ? start + number(2, at) : number(1, at + 1)};
}

/// Codes the elements of neighbouring lists in one run. A null list may span elements too.
void append_lists(const Slice& lists, SliceCoder& elements, CodedColumn& column) {
  const std::string_view format = lists.format();
  const std::uint8_t* const valid = lists.validity();
  std::size_t run_start = 0;
  std::size_t run_end = 0;
  const auto finish_run = [&] {
    elements.append(lists.child(0).part(run_start, run_end - run_start), column.codes);
  };
  for (std::size_t at = lists.start; at < lists.end(); ++at) {
    column.offsets.push_back(column.offsets.back());
    if (valid != nullptr && !bit_at(valid, at)) continue;
    const auto [start, end] = list_extent(format, lists, at);
    if (start != run_end) {
      finish_run();
      run_start = start;
    }
    run_end = end;
    column.offsets.back() += end - start;
  }
  finish_run();
}

/// Says whether the slice, which starts at row `first`, holds only Booleans or 0 and 1.
bool append_true_rows(const Slice& slice, std::size_t first, Buffer<std::uint32_t>& rows) {
  const std::string_view format = slice.format();
  if (format.size() != 1 || slice.type->dictionary != nullptr ||
      !extension_name(*slice.type).empty()) {
    return false;
  }
  if (format == "n") return true;
  const std::uint8_t* const valid = slice.validity();
  const auto take = [&](std::size_t at) {
    if (valid == nullptr || bit_at(valid, at)) {
      rows.push_back(static_cast<std::uint32_t>(first + at - slice.start));
    }
  };
  const std::size_t end = slice.end();
  if (format == "b") {
    const auto* const bytes = slice.buffer<std::uint8_t>(1);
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
  const bool numeric = visit_number_type(format[0], [&]<typename Number>(Number) {
    const auto* const values = slice.buffer<Number>(1);
    for (std::size_t at = slice.start; at < end && binary; ++at) {
      if (values[at] == 0) continue;
      binary = values[at] == 1 || (valid != nullptr && !bit_at(valid, at));
      take(at);
    }
  });
  return numeric && binary;
}

void check_stream(ArrowArrayStream& stream, int status) {
  if (status == 0) return;
  const char* const message = stream.get_last_error(&stream);
  throw DataError("cannot read the Arrow stream: " +
                  (message == nullptr ? std::generic_category().message(status) : message));
}

}  // namespace

ArrowColumn ArrowColumn::read(ArrowArrayStream& stream, const std::function<void()>& checkpoint) {
  if (stream.release == nullptr) throw DataError("the Arrow stream has been read already");
  const auto imported = std::make_shared<Imported>();
  check_stream(stream, stream.get_schema(&stream, imported->schema.get()));
  for (;;) {
    checkpoint();
    ArrowOwner<ArrowArray> batch;
    check_stream(stream, stream.get_next(&stream, batch.get()));
    if (batch.get()->release == nullptr) break;
    if (batch.get()->length != 0) imported->batches.push_back(std::move(batch));
  }
  ArrowColumn column;
  column.owner_ = imported;
  column.type_ = imported->schema.get();
  for (const auto& batch : imported->batches) {
    column.chunks_.push_back(Slice::whole(column.type_, batch.get()));
  }
  return column;
}

ArrowColumn ArrowColumn::join(std::span<const ArrowColumn> parts) {
  ArrowColumn whole;
  const auto owners = std::make_shared<std::vector<std::shared_ptr<const void>>>();
  whole.owner_ = owners;
  for (const ArrowColumn& part : parts) {
    owners->push_back(part.owner_);
    if (whole.type_ == nullptr || part.is_list()) whole.type_ = part.type_;
    whole.chunks_.insert(whole.chunks_.end(), part.chunks_.begin(), part.chunks_.end());
  }
  return whole;
}

std::size_t ArrowColumn::size() const {
  std::size_t size = 0;
  for (const Slice& chunk : chunks_) size += chunk.size;
  return size;
}

std::string_view ArrowColumn::name() const { return type_->name == nullptr ? "" : type_->name; }

bool ArrowColumn::is_list() const { return is_list_type(*type_); }

bool ArrowColumn::is_table() const { return std::string_view(type_->format) == "+s"; }

std::vector<ArrowColumn> ArrowColumn::fields() const {
  std::vector<Slice> runs;
  for (const Slice& chunk : chunks_) {
    const std::uint8_t* const valid = chunk.validity();
    std::size_t first = 0;
    for (std::size_t row = valid == nullptr ? chunk.size : 0; row <= chunk.size; ++row) {
      if (row < chunk.size && bit_at(valid, chunk.start + row)) continue;
      if (row > first) runs.push_back(chunk.part(first, row - first));
      first = row + 1;
    }
  }
  std::vector<ArrowColumn> fields(static_cast<std::size_t>(type_->n_children));
  for (std::size_t position = 0; position < fields.size(); ++position) {
    ArrowColumn& field = fields[position];
    field.owner_ = owner_;
    field.type_ = type_->children[position];
    for (const Slice& run : runs) {
      field.chunks_.push_back(run.child(position).part(run.start, run.size));
    }
  }
  return fields;
}

std::vector<std::size_t> ArrowColumn::null_rows() const {
  std::vector<std::size_t> rows;
  std::size_t first = 0;
  for (const Slice& chunk : chunks_) {
    const std::uint8_t* const valid = chunk.validity();
    for (std::size_t row = 0; valid != nullptr && row < chunk.size; ++row) {
      if (!bit_at(valid, chunk.start + row)) rows.push_back(first + row);
    }
    first += chunk.size;
  }
  return rows;
}

CodedColumn ArrowColumn::code(const Calendar& calendar, Context& context) const {
  CodedColumn column;
  Coder coder(size());
  SliceCoder cells(coder, name(), calendar, context);
  if (is_list()) {
    column.offsets.reserve(size() + 1);
    column.offsets.push_back(0);
  } else {
    column.codes.reserve(size());
  }
  for (const Slice& chunk : chunks_) {
    if (!is_list()) {
      cells.append(chunk, column.codes);
    } else if (is_list_type(*chunk.type)) {
      append_lists(chunk, cells, column);
    } else if (chunk.format() == "n" || chunk.array->null_count == chunk.array->length) {
      column.offsets.resize(column.offsets.size() + chunk.size, column.codes.size());
    } else {
      throw DataError("the column " + quote(name()) +
                      " holds lists in one file and single values in another");
    }
  }
  column.values = coder.release();
  return column;
}

std::optional<Buffer<std::uint32_t>> ArrowColumn::true_rows() const {
  Buffer<std::uint32_t> rows;
  std::size_t first = 0;
  for (const Slice& chunk : chunks_) {
    if (!append_true_rows(chunk, first, rows)) return std::nullopt;
    first += chunk.size;
  }
  return rows;
}

}  // namespace tallyset::arrow
