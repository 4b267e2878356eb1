#pragma once

#include <string>
#include <string_view>

#include "tallyset/types.hpp"
#include "write/output_format.hpp"

namespace tallyset {

/// The text around a set's labels in FIMI, CSV or JSON Lines.
class SetLine {
 public:
  SetLine(Format format, Count basket_count) : format_(format), basket_count_(basket_count) {}

  /// The first line of the file, if the format has one.
  [[nodiscard]] std::string heading(bool bounds, bool cells) const;
  /// What comes before the first label.
  [[nodiscard]] std::string_view opening() const;
  /// What comes after the list of labels: count, support and, unless null, the bounds.
  char* write_figures(char* out, Count count, const Interval* bounds) const;
  [[nodiscard]] std::string_view closing() const {
    return format_ == Format::kJsonl ? "}\n" : "\n";
  }

 private:
  Format format_;
  Count basket_count_;
};

inline double support_of(Count count, Count basket_count) {
  return static_cast<double>(count) / static_cast<double>(basket_count);
}

}  // namespace tallyset
