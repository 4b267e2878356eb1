#pragma once

#include <span>

#include "tallyset/context.hpp"
#include "tallyset/frame.hpp"

namespace tallyset {

/// Appends the records of `more`. A `whole` without columns takes those of `more`.
void append_frame(Frame& whole, const Frame& more);

/// The records of `column` at `rows`, in that order.
Column pick_rows(const Column& column, std::span<const std::uint32_t> rows);
Frame pick_rows(const Frame& frame, std::span<const std::uint32_t> rows);

/// Those of the named columns that the frame has, in this order.
Frame pick_columns(Frame frame, std::span<const std::string_view> names);

/// Passes frames on to a sink, joined until they are long enough for every thread to share.
class FrameJoiner {
 public:
  FrameJoiner(const FrameSink& sink, const Context& context);

  void add(Frame frame);
  /// Sends what is still held, or `empty` if there were no records at all.
  void finish(Frame empty);

 private:
  const FrameSink& sink_;
  std::size_t wanted_;
  Frame held_;
  bool any_ = false;
};

}  // namespace tallyset
