#pragma once

#include <cstddef>
#include <string_view>

#include "arrow/slice.hpp"
#include "arrow/times.hpp"
#include "baskets/coder.hpp"
#include "tallyset/context.hpp"

namespace tallyset::arrow {

/// The name of an extension type, such as "arrow.uuid", or empty for a plain one.
std::string_view extension_name(const ArrowSchema& type);

/// Turns the values of one column, which is not one of lists, into codes.
class SliceCoder {
 public:
  /// `column` is its name, for errors. Everything must outlive it.
  SliceCoder(Coder& coder, std::string_view column, const Calendar& calendar, Context& context)
      : coder_(coder), column_(column), calendar_(calendar), context_(context) {}

  /// Throws DataError for a type that holds no labels.
  void append(const Slice& slice, Buffer<Code>& codes);

 private:
  template <typename CodeAt>
  void append_each(const Slice& slice, Buffer<Code>& codes, const CodeAt& code_at);
  template <typename CodeOf>
  void append_bytes(const Slice& slice, Buffer<Code>& codes, const CodeOf& code_of);
  template <typename TextOf>
  void append_ticks(const Slice& slice, Buffer<Code>& codes, const TextOf& text_of);
  bool append_extension(const Slice& slice, Buffer<Code>& codes);
  void append_indices(const Slice& slice, Buffer<Code>& codes);
  void append_runs(const Slice& slice, Buffer<Code>& codes);
  void append_decimals(const Slice& slice, Buffer<Code>& codes);
  void append_intervals(const Slice& slice, Buffer<Code>& codes);

  Coder& coder_;
  std::string_view column_;
  const Calendar& calendar_;
  Context& context_;
  std::size_t cells_ = 0;
  /// The last dictionary, which the slices of one chunk share, and the codes of its values.
  const ArrowArray* dictionary_ = nullptr;
  Buffer<Code> dictionary_codes_;
};

}  // namespace tallyset::arrow
