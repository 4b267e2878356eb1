#include "read/read_options.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <functional>
#include <utility>

#include "base/text.hpp"
#include "read/condition.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

constexpr std::array<std::string_view, 4> kLayoutNames{"baskets", "long", "onehot", "table"};
constexpr std::array<std::pair<std::string_view, char>, 6> kSeparatorNames{{{"comma", ','},
                                                                            {"semicolon", ';'},
                                                                            {"tab", '\t'},
                                                                            {"pipe", '|'},
                                                                            {"space", ' '},
                                                                            {"\\t", '\t'}}};
constexpr std::size_t kMaxBins = 10'000;

bool can_separate(char byte) {
  return byte > 0 && std::isalnum(byte) == 0 && byte != '"' && byte != '\n' && byte != '\r';
}

[[noreturn]] void refuse_separator(std::string_view name) {
  throw UsageError(quote(name) +
                   " cannot be the separator; give one punctuation mark, or comma, semicolon, "
                   "tab, pipe or space");
}

}  // namespace

Layout parse_layout(std::string_view name) {
  const auto* const found = std::ranges::find(kLayoutNames, name == "one-hot" ? "onehot" : name);
  if (found == kLayoutNames.end()) {
    throw UsageError("unknown layout " + quote(name) + "; use baskets, long, onehot or table");
  }
  return static_cast<Layout>(found - kLayoutNames.begin());
}

std::string_view layout_name(Layout layout) {
  return kLayoutNames.at(static_cast<std::size_t>(layout));
}

char parse_separator(std::string_view name) {
  for (const auto& [word, separator] : kSeparatorNames) {
    if (name == word) return separator;
  }
  if (name.size() != 1 || !can_separate(name[0])) refuse_separator(name);
  return name[0];
}

namespace reading {

std::optional<Layout> chosen_layout(const ReadOptions& options) {
  if (!options.layout && (!options.id.empty() || options.item)) return Layout::kLong;
  // A column of lists is read as the long layout is, with or without ids.
  if (options.layout == Layout::kBaskets && options.item && splits_cells(options))
    return Layout::kLong;
  return options.layout;
}

void check_options(const ReadOptions& options) {
  const std::optional<Layout> layout = chosen_layout(options);
  if (layout != Layout::kLong && (!options.id.empty() || options.item)) {
    throw UsageError(compose(
        "{@id} and {@item} belong to the long layout; to leave out a column, use {@ignore}"));
  }
  if (options.bins && (*options.bins == 1 || *options.bins > kMaxBins)) {
    throw UsageError(
        compose("{@bins} takes 2 to {} ranges, or 0 to keep numbers as they are", kMaxBins));
  }
  for (const ColumnBins& bins : options.bin_edges) {
    if (std::ranges::adjacent_find(bins.edges, std::not_fn(std::less())) != bins.edges.end()) {
      throw UsageError("the bin edges of " + quote(bins.column) + " must rise");
    }
  }
  if (options.separator && !can_separate(*options.separator)) {
    refuse_separator({&*options.separator, 1});
  }
  if (splits_cells(options) && (layout == Layout::kOneHot || layout == Layout::kTable)) {
    throw UsageError(
        compose("{@split} cuts the {@item} column, or whole lines, into lists; drop {@layout}"));
  }
  if (options.max_basket == 0U) throw UsageError(compose("{@max-basket} must be at least 1"));
  if (options.check_share && !(*options.check_share > 0 && *options.check_share < 1)) {
    throw UsageError(compose("{@check-share} must be above 0 and below 1, such as 0.2 or 20%"));
  }
  if (options.check_share && !options.check_where.empty()) {
    throw UsageError(compose("{@check-where} and {@check-share} both keep baskets back; give one"));
  }
  for (const auto* conditions : {&options.where, &options.check_where}) {
    for (const std::string& condition : *conditions)
      static_cast<void>(Condition(condition, options));
  }
}

std::string separator_word(char separator) {
  if (separator == kNoSplit) return "none";
  for (const auto& [word, named] : kSeparatorNames) {
    if (separator == named) return std::string(word);
  }
  return {separator};
}

std::string separator_name(char separator) {
  const std::string word = separator_word(separator);
  return word.size() == 1 ? quote(word) : word;
}

}  // namespace reading
}  // namespace tallyset
