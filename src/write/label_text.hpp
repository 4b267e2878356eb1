#pragma once

#include <cstddef>
#include <string_view>

#include "base/text_buffer.hpp"
#include "tallyset/dictionary.hpp"
#include "write/output_format.hpp"

namespace tallyset {

/// The first items' labels as they stand in a list of one format, each followed by its separator.
class LabelText {
 public:
  LabelText(Dictionary dictionary, Format format);

  /// Prepares the items below `size`, if they are not yet.
  void cover(std::size_t size);

  [[nodiscard]] std::size_t size() const { return offsets_.size() - 1; }
  /// The bytes of the longest text.
  [[nodiscard]] std::size_t longest() const { return longest_; }
  [[nodiscard]] const char* text() const { return text_.view().data(); }
  [[nodiscard]] const std::size_t* offsets() const { return offsets_.data(); }
  /// A valid source for copy_wide.
  [[nodiscard]] std::string_view operator[](Item item) const {
    return {text_.view().data() + offsets_[item], offsets_[item + 1] - offsets_[item]};
  }

 private:
  Dictionary dictionary_;
  Format format_;
  TextBuffer text_;
  Buffer<std::size_t> offsets_;
  std::size_t longest_ = 0;
};

}  // namespace tallyset
