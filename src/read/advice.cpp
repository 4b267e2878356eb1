#include "read/advice.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "tallyset/error.hpp"

namespace tallyset::reading {
namespace {

/// The column whose name holds the earliest of `words`, other than `taken`; else the first such.
std::size_t guess_column(std::span<const std::string> names,
                         std::initializer_list<std::string_view> words, std::size_t taken) {
  for (const std::string_view word : words) {
    for (std::size_t column = 0; column < names.size(); ++column) {
      if (column != taken && fold_case(names[column]).find(word) != std::string::npos)
        return column;
    }
  }
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (column != taken && !names[column].empty()) return column;
  }
  return 0;
}

std::vector<OptionUse> long_reading(const Doubt& doubt) {
  if (!doubt.has_header) return {{"no-header"}, {"id", "1"}, {"item", "2"}};
  const std::size_t id = guess_column(
      doubt.names, {"invoice", "order", "transaction", "basket", "receipt", "session"}, kUnlimited);
  const std::size_t item =
      guess_column(doubt.names, {"item", "product", "sku", "stock", "article", "description"}, id);
  return {{"id", doubt.names[id]}, {"item", doubt.names[item]}};
}

}  // namespace

std::string list_names(std::span<const std::string> names) {
  constexpr std::size_t kShown = 30;
  std::vector<std::string> quoted(names.size());
  for (std::size_t i = 0; i < std::min(names.size(), kShown); ++i) quoted[i] = quote(names[i]);
  return list_words(quoted, kShown);
}

void ask_for_layout(const Doubt& doubt, const ReadOptions& options) {
  Message message =
      compose("{} has {} and can be read in several ways. {} {}. Choose the layout:", doubt.subject,
              count_of(doubt.names.size(), "column"),
              doubt.has_header ? "The columns are" : "Its first row is", list_names(doubt.names));
  const auto offer = [&](std::string_view meaning, const std::vector<OptionUse>& settings) {
    message += compose("\n  {}:\n    {}", meaning, rerun_with(settings));
  };
  if (doubt.has_header && doubt.not_boolean.size() <= 1 && doubt.names.size() > 2) {
    std::vector<OptionUse> settings{{"layout", "onehot"}};
    for (const std::string& name : doubt.not_boolean) settings.push_back({"ignore", name});
    offer("a column for each item, which is true or false", settings);
  }
  if (doubt.names.size() > 1) {
    offer("a row for each basket and item (check the two columns)", long_reading(doubt));
  }
  std::vector<OptionUse> table{{"layout", "table"}};
  if (!doubt.has_header) table.push_back({"no-header"});
  offer("a table of categories, whose items are column=value", table);
  if (doubt.has_header && doubt.header_lines != 0 && !options.skip_lines) {
    offer("a basket in each row below the header",
          {{"layout", "baskets"}, {"skip-lines", std::to_string(doubt.header_lines)}});
  }
  offer("a basket in every row, whose cells are the items", {{"layout", "baskets"}});
  throw UsageError(message);
}

}  // namespace tallyset::reading
