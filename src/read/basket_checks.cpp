#include "read/basket_checks.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "read/cell_meaning.hpp"
#include "read/lists.hpp"
#include "read/menu.hpp"
#include "read/read_options.hpp"
#include "tallyset/error.hpp"

namespace tallyset::reading {
namespace {

/// Fewer than this say too little about what is usual in a file.
constexpr std::size_t kFewestBaskets = 20;

/// For a file in which no separator split any line.
[[noreturn]] void doubt_single_items(const TextFile& file, const ParsedBaskets& parsed) {
  constexpr std::size_t kMostCells = 500;
  const Dictionary& dictionary = parsed.dictionary;
  std::vector<std::string_view> cells;
  for (Item item = 0; item < std::min(dictionary.size(), kMostCells); ++item)
    cells.push_back(dictionary.label(item));
  const auto quoted = std::ranges::find_if(cells, [](std::string_view cell) {
    return cell.find_first_of(",;|\t") != std::string_view::npos;
  });
  const std::string_view first = dictionary.label(parsed.baskets.items[0]);
  const char separator =
      find_list_separator(cells, true)
          .value_or(quoted == cells.end() ? ' ' : (*quoted)[quoted->find_first_of(",;|\t")]);

  std::vector<Reading> readings;
  const auto holds_first = [&](std::string_view cell) {
    return cell.find(first) != std::string_view::npos;
  };
  if (first.find(separator) == std::string_view::npos &&
      dictionary.counts()[parsed.baskets.items[0]] == 1 &&
      std::ranges::count_if(cells, holds_first) <= 1 && separator != ' ') {
    readings.push_back({"each line below the header is a list of items",
                        {{"item", std::string(first)}, {"split", separator_word(separator)}}});
  }
  if (quoted == cells.end() && separator == ' ') {
    readings.push_back({"spaces separate the items", {{"separator", " "}}});
  } else {
    readings.push_back({"each line is a list of items", {{"split", separator_word(separator)}}});
  }
  readings.push_back({"each line is one item", {{"separator", "comma"}}});
  throw Doubt(
      compose(
          "{} has {}, so every basket would hold one item, such as {}. Choose one:", file.name(),
          quoted == cells.end()
              ? "no commas, semicolons, tabs or pipes"
              : (separator == ',' ? "commas" : "separators") + std::string(" only inside quotes"),
          quote(quoted == cells.end() ? first : *quoted)),
      std::move(readings));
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
  const auto has_comma = [&](Item item) {
    return parsed.dictionary.label(item).find(',') != std::string_view::npos;
  };
  // Padding or a trailing separator may have shown the separator, though it splits nothing.
  if (split == 0 &&
      (plan.separator_known ? !options.layout && std::ranges::any_of(baskets.items, has_comma)
                            : !options.layout || spaced != 0)) {
    doubt_single_items(file, parsed);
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
        option_list({{"layout", "onehot"},
                     {"no-header"},
                     {"separator", separator_word(plan.dialect.separator)}})));
  } else if (plan.format == FileFormat::kDelimited && plan.names.empty() &&
             has_id_in_each(parsed)) {
    report.warnings.push_back(compose(
        "nearly every row of {} has one item that occurs nowhere else; if that is an id, add "
        "{@layout=baskets} and its column to {@ignore} (with {@no-header}, the first column is 1)",
        file.name()));
  } else if ((plan.format == FileFormat::kDelimited || plan.format == FileFormat::kLists) &&
             plan.names.empty() && !options.skip_lines && starts_with_stranger(parsed)) {
    report.warnings.push_back(
        compose("the first basket of {} ({}) shares no item with the others; if it is a title or a "
                "header, add {@skip-lines=1}",
                file.name(), quote(parsed.dictionary.label(parsed.baskets.items[0]))));
  }
}

void check_for_flags(const TextFile& file, std::span<const CodedColumn> columns,
                     ReadReport& report) {
  std::size_t flags = 0;
  bool some_false = false;
  for (const CodedColumn& column : columns) {
    if (column.values.size() > 2) continue;
    const std::vector<std::string_view> values = held_values(column);
    const auto says = [&](std::optional<bool> flag) {
      return std::ranges::count(values, flag, parse_boolean) != 0;
    };
    flags += values.empty() || says(std::nullopt) ? 0 : 1;
    some_false |= says(false);
  }
  if (!some_false || flags < 2 || flags * 4 < columns.size() * 3) return;
  if (flags < columns.size()) {
    report.warnings.push_back(compose(
        "{} of the {} attributes of {} are true or false, and their absences are items too; for "
        "only "
        "what is present, add {@layout=onehot}, with {@tag} or {@ignore} for each other attribute",
        flags, columns.size(), file.name()));
    return;
  }
  throw Doubt("every attribute of " + file.name() + " is true or false. Choose the layout:",
              {{"an attribute for each item, which is present or absent", {{"layout", "onehot"}}},
               {"a table, in which absences are items too", {{"layout", "table"}}}});
}

}  // namespace tallyset::reading
