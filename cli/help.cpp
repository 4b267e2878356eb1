#include "help.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/edit_distance.hpp"

namespace tallyset::cli {
namespace {

constexpr std::size_t kPageWidth = 80;
constexpr std::size_t kEntryIndent = 28;
constexpr std::size_t kExampleIndent = 6;

/// Continues `line`, which is `indent` wide, with the words of `text`.
std::string wrap(std::string line, std::string_view text, std::size_t indent) {
  std::string page;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(text.size(), word.size() + 1));
    if (line.size() > indent && line.size() + 1 + word.size() > kPageWidth) {
      page += std::exchange(line, std::string(indent, ' ')) + "\n";
    }
    if (line.size() > indent) line += ' ';
    line += word;
  }
  return page + line + "\n";
}

std::string help_paragraph(std::string_view text) { return wrap("", text, 0); }

std::string help_entry(std::string_view term, std::string_view text) {
  std::string line = "  " + std::string(term);
  const std::string own_line = line.size() + 2 > kEntryIndent ? std::exchange(line, "") + "\n" : "";
  line.resize(kEntryIndent, ' ');
  return own_line + wrap(line, text, kEntryIndent);
}

std::string help_example(std::string_view arguments, std::string_view purpose) {
  return "  tallyset " + std::string(arguments) + "\n" +
         wrap(std::string(kExampleIndent, ' '), purpose, kExampleIndent);
}

std::string option_entry(const Option& row) {
  std::string term = row.letter == 0 ? "    --" : std::string{'-', row.letter} + ", --";
  term.append(row.id).append(row.value_name.empty() ? "" : " ").append(row.value_name);
  return help_entry(term, compose(row.help).text() + (row.repeatable ? " Repeatable." : ""));
}

}  // namespace

std::string overview() {
  std::string text = help_paragraph(
      "tallyset finds the itemsets, dependences and rules in transaction data, and stores them "
      "as small lossless summaries that answer Boolean counts.");
  text += "\nUsage: tallyset COMMAND [ARGUMENTS]\n\nExamples:\n";
  text += help_example("mine shop.csv", "The 50 commonest combinations.");
  text += help_example("rules shop.csv -s 1% --then milk", "What leads to milk.");
  text += help_example("index shop.csv -c 20 -o shop.tally", "Store a summary.");
  text += help_example("query shop.tally 'milk & !bread'", "Count baskets from it.");
  text += "\nCommands:\n";
  for (const CommandEntry& command : commands()) text += help_entry(command.name, command.summary);
  return text + "\n" +
         help_paragraph(
             "'tallyset COMMAND --help' describes a command, and 'tallyset --version' gives the "
             "version. Exit status: 0 done, 1 bad data or I/O, 2 bad usage, 3 a limit, "
             "130 interrupted.");
}

std::string help(const Description& description) {
  std::string text = help_paragraph(description.summary) + "\nUsage: " + usage(description) + "\n";
  for (const std::string_view paragraph : description.paragraphs) {
    text += "\n" + help_paragraph(compose(paragraph).text());
  }
  text += "\nExamples:\n";
  for (const auto& [arguments, purpose] : description.examples) {
    text += help_example(std::string(description.name).append(" ").append(arguments), purpose);
  }
  text += "\nArguments:\n";
  std::vector<std::pair<std::string_view, std::string>> groups;
  for (const Option& row : description.options.rows()) {
    if (is_operand(description, row)) {
      text += help_entry(row.value_name, compose(row.help).text());
      continue;
    }
    auto group = std::ranges::find_if(groups, [&](auto& one) { return one.first == row.group; });
    if (group == groups.end()) group = groups.insert(group, {row.group, ""});
    group->second += option_entry(row);
  }
  for (const auto& [title, entries] : groups) text += "\n" + std::string(title) + ":\n" + entries;
  return text + help_entry("-h, --help", "Show this help.");
}

std::string usage(const Description& description) {
  std::string line = "tallyset " + std::string(description.name);
  for (const auto& [id, required] : description.operands) {
    const Option& row = *description.options.find(id);
    const std::string word = std::string(row.value_name) + (row.repeatable ? "..." : "");
    line += required ? " " + word : " [" + word + "]";
  }
  return line + " [OPTIONS]";
}

bool is_operand(const Description& description, const Option& row) {
  return std::ranges::count(description.operands, row.id, &Description::Operand::id) != 0;
}

std::string suggestion(std::string_view word, std::span<const std::string> names,
                       std::string_view otherwise) {
  std::string answer(otherwise);
  std::size_t nearest = 3;
  for (const std::string& name : names) {
    const bool part = word.size() > 3 && (name.starts_with(word) || name.ends_with(word.substr(1)));
    const std::size_t distance = std::min(edit_distance(word, name), part ? 2 : nearest);
    if (distance < nearest) {
      nearest = distance;
      answer = "did you mean " + name + "?";
    }
  }
  return answer;
}

}  // namespace tallyset::cli
