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

void append(ItemLists& whole, const ItemLists& more) {
  const std::size_t start = whole.offsets.size();
  const std::uint64_t shift = whole.items.size();
  whole.offsets.resize(start + more.size());
  for (std::size_t list = 0; list < more.size(); ++list) {
    whole.offsets[start + list] = more.offsets[list + 1] + shift;
  }
  append(whole.items, more.items);
}

}  // namespace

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
        for (const std::uint32_t row : rows) picked.push_back(values[row]);
        Column result = {column.name, std::move(picked)};
        return result;
      },
      column.values);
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
