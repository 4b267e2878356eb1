#include "read/basket_checks.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "read/read_options.hpp"
#include "tallyset/error.hpp"

namespace tallyset::reading {
namespace {

/// Fewer than this say too little about what is usual in a file.
constexpr std::size_t kFewestBaskets = 20;

/// For a file of one item a line, in which only quotes can have kept a comma from separating.
void refuse_quoted_lists(const TextFile& file, const Dictionary& dictionary) {
  for (Item item = 0; item < dictionary.size(); ++item) {
    if (dictionary.label(item).find(',') == std::string_view::npos) continue;
    throw UsageError(
        compose("{} has commas only inside quotes, so every basket would hold one item, such as "
                "{}. If each line is a list of items, remove the quotes around it. If each line is "
                "one item, name the separator:\n    {}",
                file.name(), quote(dictionary.label(item)), rerun_with({{"separator", "comma"}})));
  }
}

void check_separator(const TextFile& file, const FilePlan& plan, const ParsedBaskets& parsed,
                     ReadReport& report) {
  const ReadOptions& options = file.options();
  const ItemLists& baskets = parsed.baskets;
  if (plan.format != FileFormat::kDelimited || options.separator || baskets.items.empty()) return;
  std::size_t split = 0;
  std::size_t spaced = 0;
  for (std::size_t basket = 0; basket < baskets.size() && split * 20 < baskets.size(); ++basket) {
    const ItemSpan items = baskets[basket];
    split += items.size() > 1 ? 1 : 0;
    spaced += items.size() == 1 && parsed.dictionary.label(items[0]).find(' ') != std::string::npos
                  ? 1
                  : 0;
  }
  if (split == 0 && !plan.separator_known && (!options.layout || spaced != 0)) {
    refuse_quoted_lists(file, parsed.dictionary);
    throw UsageError(
        compose("{} has no commas, semicolons, tabs or pipes, so every basket would hold one item, "
                "such as {}. Name the separator:\n  if spaces separate the items:\n    {}\n  if "
                "each line is one item:\n    {}",
                file.name(), quote(parsed.dictionary.label(baskets.items[0])),
                rerun_with({{"separator", " "}}), rerun_with({{"separator", "comma"}})));
  }
  if (split * 20 < baskets.size() && spaced * 2 > baskets.size()) {
    report.warnings.push_back(compose(
        "only {} of {} baskets in {} have more than one item; if spaces separate them, add {}",
        split, baskets.size(), file.name(), option("separator", " ")));
  }
}

/// Whether the first basket's items occur nowhere else, though that is unlikely in this data.
bool starts_with_stranger(const ParsedBaskets& parsed) {
  constexpr double kUnlikely = 0.01;
  const Dictionary& dictionary = parsed.dictionary;
  if (parsed.baskets.size() < kFewestBaskets || parsed.baskets[0].empty()) return false;
  const std::size_t repeated = dictionary.frequent_size(2);
  const ItemSpan first = parsed.baskets[0];
  const double single_share = static_cast<double>(dictionary.size() - repeated) /
                              static_cast<double>(parsed.baskets.items.size());
  return std::ranges::min(first) >= repeated &&
         std::pow(single_share, static_cast<double>(first.size())) < kUnlikely;
}

/// Whether nearly every basket has exactly one item that occurs nowhere else, as a column of ids
/// would give it, beside some that do recur.
bool has_id_in_each(const ParsedBaskets& parsed) {
  const ItemLists& baskets = parsed.baskets;
  const std::size_t repeated = parsed.dictionary.frequent_size(2);
  const std::size_t nearly_all = baskets.size() - baskets.size() / 10;
  if (baskets.size() < kFewestBaskets || parsed.dictionary.size() - repeated < nearly_all) {
    return false;
  }
  std::size_t with_id = 0;
  for (std::size_t basket = 0; basket < baskets.size(); ++basket) {
    const auto singles =
        std::ranges::count_if(baskets[basket], [&](Item item) { return item >= repeated; });
    with_id += singles == 1 && baskets[basket].size() > 1 ? 1 : 0;
  }
  return with_id >= nearly_all;
}

/// A matrix of 0 and 1 with no header, or with one of numbers, reads as baskets of repeats.
bool is_matrix(const ParsedBaskets& parsed) {
  const auto zero =
      parsed.repeats > parsed.baskets.items.size() ? parsed.dictionary.find("0") : std::nullopt;
  return zero && *zero < 2 && parsed.dictionary.find("1").value_or(2) < 2 &&
         parsed.dictionary.frequent_size(2) <= 2;
}

}  // namespace

void check_baskets(const TextFile& file, const FilePlan& plan, const ParsedBaskets& parsed,
                   ReadReport& report) {
  const ReadOptions& options = file.options();
  check_separator(file, plan, parsed, report);
  if (is_matrix(parsed)) {
    report.warnings.push_back(compose(
        "the rows of {} repeat the items 0 and 1; if it is a one-hot matrix, add {}", file.name(),
        option_list(
            {{"layout", "onehot"}, {"no-header"}, {"separator", separator_word(plan.separator)}})));
  } else if (plan.format == FileFormat::kDelimited && plan.names.empty() &&
             has_id_in_each(parsed)) {
    report.warnings.push_back(compose(
        "nearly every row of {} has one item that occurs nowhere else; if that is an id, add "
        "{@layout=baskets} and its column to {@ignore} (with {@no-header}, the first column is 1)",
        file.name()));
  } else if (plan.format == FileFormat::kDelimited && plan.names.empty() && !options.skip_lines &&
             starts_with_stranger(parsed)) {
    report.warnings.push_back(
        compose("the first basket of {} ({}) shares no item with the others; if it is a title or a "
                "header, add {@skip-lines=1}",
                file.name(), quote(parsed.dictionary.label(parsed.baskets.items[0]))));
  }
}

}  // namespace tallyset::reading
