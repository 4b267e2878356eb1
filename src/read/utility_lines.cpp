#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "read/row_splitter.hpp"
#include "tallyset/error.hpp"

namespace tallyset::reading {
namespace {

/// Calls `visit` for each word between white space, and gives their number.
template <typename Visit>
std::size_t for_each_word(std::string_view text, const Visit& visit) {
  std::size_t words = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t start = at;
    while (at < text.size() && !is_space(text[at])) ++at;
    if (at == start) continue;
    visit(text.substr(start, at - start));
    ++words;
  }
  return words;
}

/// The items, the total and the values. Some files add a period after them, which goes unread.
std::array<std::string_view, 3> parts_of(std::string_view line) {
  std::array<std::string_view, 3> parts;
  for (std::string_view& part : parts) {
    part = line.substr(0, line.find(':'));
    line.remove_prefix(std::min(line.size(), part.size() + 1));
  }
  return parts;
}

class UtilitySplitter final : public RowSplitter {
 public:
  [[nodiscard]] bool blank() const override { return cells().empty(); }
  [[nodiscard]] bool comment() const override { return comment_; }

 private:
  bool split_row() override {
    const std::string_view line = take_line();
    comment_ = is_spmf_comment(line);
    if (comment_) add_cell(line);
    if (comment_ || line.empty()) return true;
    const auto [items, total, values] = parts_of(line);
    const auto add = [this](std::string_view word) { add_cell(word); };
    const std::size_t item_count = for_each_word(items, add);
    if (const std::size_t value_count = for_each_word(values, add); value_count != item_count) {
      throw DataError(compose(
          "the line has {} and {}; a utility file needs items:total:values, as in 1 2:15:10 5",
          count_of(item_count, "item"), count_of(value_count, "value")));
    }
    return true;
  }

  bool comment_ = false;
};

}  // namespace

bool is_utility_line(std::string_view line) {
  const auto [items, total, values] = parts_of(line);
  bool numbers = parse_number(trim(total)).has_value();
  if (!numbers) return false;
  const std::size_t count =
      for_each_word(items, [&](std::string_view word) { numbers &= reads_as_integer(word); });
  const auto check_value = [&](std::string_view word) {
    numbers &= parse_number(word).has_value();
  };
  // With one item the total is its value, which tells the line from a time of day.
  return count != 0 && for_each_word(values, check_value) == count && numbers &&
         (count > 1 || parse_number(trim(total)) == parse_number(trim(values)));
}

std::unique_ptr<RowSplitter> split_utility_lines() { return std::make_unique<UtilitySplitter>(); }

}  // namespace tallyset::reading
