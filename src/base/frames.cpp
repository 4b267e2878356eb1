#include "base/frames.hpp"

#include <algorithm>
#include <utility>

#include "base/tuning.hpp"

namespace tallyset {
namespace {

template <typename Values>
void append(Values& whole, const Values& more) {
  const std::size_t start = whole.size();
  whole.resize(start + more.size());
  std::ranges::copy(more, whole.data() + start);
}

void append_offsets(Buffer<std::uint64_t>& whole, const Buffer<std::uint64_t>& more) {
  const std::size_t start = whole.size();
  const std::uint64_t shift = whole.back();
  whole.resize(start + more.size() - 1);
  std::transform(more.begin() + 1, more.end(), whole.data() + start,
                 [shift](std::uint64_t end) { return end + shift; });
}

void append(ItemLists& whole, const ItemLists& more) {
  append_offsets(whole.offsets, more.offsets);
  append(whole.items, more.items);
}

void append(CellTables& whole, const CellTables& more) {
  append_offsets(whole.offsets, more.offsets);
  append(whole.cells, more.cells);
  append(whole.expected, more.expected);
  append(whole.estimates, more.estimates);
}

template <typename Values>
void append_record(Values& whole, const Values& values, std::size_t record) {
  whole.push_back(values[record]);
}

void append_record(CellTables& whole, const CellTables& tables, std::size_t record) {
  for (std::size_t cell = tables.offsets[record]; cell < tables.offsets[record + 1]; ++cell) {
    whole.cells.push_back(tables.cells[cell]);
    if (!tables.expected.empty()) whole.expected.push_back(tables.expected[cell]);
    if (!tables.estimates.empty()) whole.estimates.push_back(tables.estimates[cell]);
  }
  whole.offsets.push_back(whole.cells.size());
}

}  // namespace

std::size_t Frame::size() const {
  if (columns.empty()) return 0;
  return std::visit([](const auto& values) { return values.size(); }, columns[0].values);
}

const Column* Frame::find(std::string_view name) const {
  const auto found = std::ranges::find(columns, name, &Column::name);
  return found == columns.end() ? nullptr : &*found;
}

Column* Frame::find(std::string_view name) {
  return const_cast<Column*>(std::as_const(*this).find(name));
}

void append_frame(Frame& whole, const Frame& more) {
  if (whole.columns.empty()) {
    whole = more;
    return;
  }
  for (std::size_t column = 0; column < more.columns.size(); ++column) {
    std::visit(
        [&]<typename Values>(const Values& values) {
          append(std::get<Values>(whole.columns[column].values), values);
        },
        more.columns[column].values);
  }
}

Column pick_rows(const Column& column, std::span<const std::uint32_t> rows) {
  return std::visit(
      [&]<typename Values>(const Values& values) {
        Values picked;
        for (const std::uint32_t row : rows) append_record(picked, values, row);
        Column result = {column.name, std::move(picked)};
        return result;
      },
      column.values);
}

Frame pick_rows(const Frame& frame, std::span<const std::uint32_t> rows) {
  Frame picked;
  for (const Column& column : frame.columns) picked.columns.push_back(pick_rows(column, rows));
  return picked;
}

Frame pick_columns(Frame frame, std::span<const std::string_view> names) {
  Frame picked;
  for (const std::string_view name : names) {
    if (Column* const column = frame.find(name)) picked.columns.push_back(std::move(*column));
  }
  return picked;
}

FrameJoiner::FrameJoiner(const FrameSink& sink, const Context& context)
    : sink_(sink),
      wanted_(context.threads() == 1 ? 1 : context.threads() * tuning::kFrameRecordsPerThread) {}

void FrameJoiner::add(Frame frame) {
  if (frame.size() == 0) return;
  any_ = true;
  if (held_.columns.empty()) {
    held_ = std::move(frame);
  } else {
    append_frame(held_, frame);
  }
  if (held_.size() >= wanted_) sink_(std::exchange(held_, {}));
}

void FrameJoiner::finish(Frame empty) {
  if (!any_) sink_(std::move(empty));
  if (held_.size() > 0) sink_(std::exchange(held_, {}));
}

}  // namespace tallyset
