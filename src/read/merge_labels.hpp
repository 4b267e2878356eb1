#pragma once

#include <vector>

#include "base/text.hpp"
#include "tallyset/context.hpp"
#include "tallyset/labels.hpp"

namespace tallyset::reading {

struct MergedLabels {
  /// In no fixed order.
  Labels labels;
  /// For each list, the new code of each of its labels.
  std::vector<Buffer<Code>> codes;
};

/// Joins lists, each of distinct labels.
MergedLabels merge_labels(std::vector<Labels> lists, Context& context);

/// Types the labels of a file: all are integers if each one that `is_held` is a plain integer, and
/// otherwise all are text.
template <typename IsHeld>
void type_as_file(Labels& labels, const IsHeld& is_held) {
  LabelType type = LabelType::kInteger;
  for (std::size_t code = 0; code < labels.size() && type == LabelType::kInteger; ++code) {
    if (is_held(code) && !plain_integer(labels[code])) type = LabelType::kText;
  }
  for (std::size_t code = 0; code < labels.size(); ++code) labels.set_type(code, type);
}

/// The same for the labels that `codes` refer to. Others may be left from rows that are no data.
void type_as_file(Labels& labels, const Buffer<Code>& codes);

}  // namespace tallyset::reading
