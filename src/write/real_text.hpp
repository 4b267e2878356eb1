#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "base/printable.hpp"
#include "write/output_format.hpp"

namespace tallyset {

/// A real as it stands in a record: write_real's text, or the format's word for what is not finite.
struct RealText {
  /// The last byte gives the length.
  std::array<char, kNumberBytes> bytes;
  /// Those of the value.
  std::uint64_t bits;
};

/// Spells a column of reals a block at a time, and remembers recent ones: supports and confidences
/// are ratios of small counts, so the same few recur.
class RealSpeller {
 public:
  static constexpr std::size_t kBlock = 128;

  /// kCsv or kJsonl.
  explicit RealSpeller(Format format);

  /// Fills one of `texts` for each of up to kBlock values.
  void spell(std::span<const double> values, RealText* texts);

 private:
  RealText& remembered(std::uint64_t bits);
  void spell_any(double value, RealText& text) const;

  Format format_;
  std::vector<RealText> recent_;
};

}  // namespace tallyset
