#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tallyset/context.hpp"
#include "tallyset/read.hpp"

namespace tallyset {

/// The formulas of a file that has one a line. They are trimmed, and blank lines are skipped.
class FormulaFile {
 public:
  FormulaFile() = default;
  /// "-" is standard input. Of the options, only the encoding applies.
  FormulaFile(const std::string& path, const ReadOptions& options, Context& context);

  [[nodiscard]] std::size_t size() const { return lines_.size(); }
  [[nodiscard]] std::string_view formula(std::size_t position) const {
    return std::string_view(text_).substr(ends_[position], ends_[position + 1] - ends_[position]);
  }
  /// "questions.txt, line 3".
  [[nodiscard]] std::string place(std::size_t position) const {
    return name_ + ", line " + std::to_string(lines_[position]);
  }

 private:
  std::string name_;
  std::string text_;
  std::vector<std::size_t> ends_{0};
  std::vector<std::uint64_t> lines_;
};

}  // namespace tallyset
