#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "labels.hpp"
#include "module.hpp"
#include "tallyset/context.hpp"
#include "tallyset/dictionary.hpp"
#include "tallyset/frame.hpp"

namespace tallyset::python {

/// The name of the capsule that `__arrow_c_stream__` returns.
inline constexpr const char* kArrowStreamCapsule = "arrow_array_stream";

/// A tabular result in C++ memory. Whatever is exported from it keeps the frame alive. It may be
/// made without the GIL.
class Records {
 public:
  /// Python shows a cell of a contingency table as its count, so an open one is a UsageError.
  Records(Dictionary dictionary, Frame frame);

  [[nodiscard]] const Dictionary& dictionary() const { return dictionary_; }
  [[nodiscard]] const std::shared_ptr<const Frame>& frame() const { return frame_; }
  [[nodiscard]] LabelObjects& labels() { return labels_; }

  /// Throws UsageError for an unknown name.
  [[nodiscard]] const Column& column(std::string_view name) const;

 private:
  Dictionary dictionary_;
  std::shared_ptr<const Frame> frame_;
  LabelObjects labels_;
};

/// A column as a NumPy array of objects, with each row at its entry of `places` if there are any.
/// By way of a list, or reordered later, each object would be fetched from memory twice more.
nb::object object_array(Records& records, std::string_view name, bool frozen,
                        std::span<const Count> places = {});

nb::object numpy_array(Buffer<double> reals);

/// The offsets and the items, as NumPy arrays of signed integers.
nb::tuple numpy_arrays(ItemLists lists);

/// Joins frames of the same columns, of which there is at least one, and frees each as it goes.
Frame concatenate(std::vector<Frame> frames, Context& context);

}  // namespace tallyset::python
