#include "read/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/text.hpp"
#include "tallyset/error.hpp"

namespace tallyset::reading {
namespace {

bool is_control(char byte) { return static_cast<unsigned char>(byte) < ' ' || byte == '\x7F'; }

std::string python_string(std::string_view value) {
  std::string text = "\"";
  for (const char byte : value) {
    if (byte == '"' || byte == '\\') text += '\\';
    text +=
        is_control(byte) ? fmt::format("\\x{:02x}", static_cast<int>(byte)) : std::string(1, byte);
  }
  return text + "\"";
}

std::string python_keyword(const Setting& setting) {
  constexpr std::array<std::string_view, 5> kSwitches{"no-header", "ignore-case", "keep-empty",
                                                      "skip-bad-rows", "decimal-comma"};
  std::string keyword(setting.name);
  std::ranges::replace(keyword, '-', '_');
  if (std::ranges::count(kSwitches, setting.name) != 0) return keyword + "=True";
  if (!setting.value) return keyword + "=";
  const bool number = setting.name == "bins" || setting.name == "skip-lines";
  return keyword + "=" + (number ? *setting.value : python_string(*setting.value));
}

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

std::vector<Setting> long_reading(const Doubt& doubt) {
  if (!doubt.has_header) return {{"no-header"}, {"id", "1"}, {"item", "2"}};
  const std::size_t id = guess_column(
      doubt.names, {"invoice", "order", "transaction", "basket", "receipt", "session"}, kUnlimited);
  const std::size_t item =
      guess_column(doubt.names, {"item", "product", "sku", "stock", "article", "description"}, id);
  return {{"id", doubt.names[id]}, {"item", doubt.names[item]}};
}

}  // namespace

std::string spell(const ReadOptions& options, const Setting& setting) {
  if (options.wording == ReadOptions::Wording::kPython) return python_keyword(setting);
  return fmt::format("--{}{}", setting.name,
                     setting.value ? fmt::format(" {}", shell_word(*setting.value)) : "");
}

std::string command_with(const ReadOptions& options, std::span<const Setting> settings) {
  std::string command = options.command;
  for (const Setting& setting : settings) {
    if (!command.empty()) command += options.wording == ReadOptions::Wording::kPython ? ", " : " ";
    command += spell(options, setting);
  }
  return command;
}

std::string list_names(std::span<const std::string> names) {
  constexpr std::size_t kShown = 30;
  std::vector<std::string> quoted(names.size());
  for (std::size_t i = 0; i < std::min(names.size(), kShown); ++i) quoted[i] = quote(names[i]);
  return list_words(quoted, kShown);
}

void ask_for_layout(const Doubt& doubt, const ReadOptions& options) {
  std::string message = fmt::format(
      "{} has {} and can be read in several ways. {} {}. Choose the layout:", doubt.subject,
      count_of(doubt.names.size(), "column"),
      doubt.has_header ? "The columns are" : "Its first row is", list_names(doubt.names));
  const auto offer = [&](std::string_view meaning, const std::vector<Setting>& settings) {
    message += fmt::format("\n  {}:\n    {}", meaning, command_with(options, settings));
  };
  if (doubt.has_header && doubt.not_boolean.size() <= 1 && doubt.names.size() > 2) {
    std::vector<Setting> settings{{"layout", "onehot"}};
    for (const std::string& name : doubt.not_boolean) settings.push_back({"ignore", name});
    offer("a column for each item, which is true or false", settings);
  }
  if (doubt.names.size() > 1) {
    offer("a row for each basket and item (check the two columns)", long_reading(doubt));
  }
  std::vector<Setting> table{{"layout", "table"}};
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
