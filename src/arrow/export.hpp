#pragma once

#include <cstdint>
#include <memory>

#include "arrow/abi.hpp"
#include "tallyset/dictionary.hpp"
#include "tallyset/frame.hpp"

namespace tallyset::arrow {

enum class LabelEncoding : std::uint8_t {
  /// The item numbers as they lie in memory, with the labels as their dictionary.
  kDictionary,
  /// The labels themselves, as integers or as views of shared text. Polars keeps text so.
  kPlain,
};

/// A stream of one batch, which shares the frame's memory and keeps it alive. An Arrow column has
/// one type, so labels are integers if all are, and otherwise text. A contingency table is a list
/// of its counts, with null for a cell that is only bounded.
ArrowArrayStream export_frame(const std::shared_ptr<const Frame>& frame,
                              const Dictionary& dictionary, LabelEncoding encoding);

}  // namespace tallyset::arrow
