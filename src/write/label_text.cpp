#include "write/label_text.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "base/printable.hpp"
#include "kernels/lines.hpp"

namespace tallyset {
namespace {

std::string list_entry(std::string_view label, Format format) {
  switch (format) {
    case Format::kTable:
      return display_label(label) + ", ";
    case Format::kCsv:
      return csv_escaped(json_string(label)) + ",";
    case Format::kJsonl:
      return json_string(label) + ",";
    case Format::kFimi:
      break;
  }
  return std::string(label) + " ";
}

}  // namespace

LabelText::LabelText(Dictionary dictionary, Format format)
    : dictionary_(std::move(dictionary)), format_(format), offsets_{kernels::kLabelMargin} {
  text_.append(std::string(kernels::kLabelMargin, ' '));
}

void LabelText::cover(std::size_t size) {
  for (auto item = static_cast<Item>(this->size()); item < size; ++item) {
    const std::string entry = list_entry(dictionary_.label(item), format_);
    text_.append(entry);
    offsets_.push_back(text_.size());
    longest_ = std::max(longest_, entry.size());
  }
  text_.room(kernels::kLabelMargin);
}

}  // namespace tallyset
