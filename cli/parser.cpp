#include "parser.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "help.hpp"
#include "platform/output_file.hpp"
#include "tallyset/error.hpp"

namespace tallyset::cli {
namespace {

/// A lone dash is standard input, and a negative number may be a label.
bool looks_like_option(std::string_view word) {
  return word.size() > 1 && word[0] == '-' && (word[1] < '0' || word[1] > '9');
}

}  // namespace

Parser::Parser(std::string_view command, std::string_view summary,
               std::vector<std::string> arguments)
    : command_(command), summary_(summary), arguments_(std::move(arguments)) {}

void Parser::example(std::string_view arguments, std::string_view purpose) {
  examples_.push_back({std::string(arguments), std::string(purpose)});
}

void Parser::flag(std::string_view names, bool& value, std::string_view help) {
  repeated(
      names, "", [&value](const std::string& /*text*/) { value = true; }, help);
}

void Parser::option(std::string_view names, std::string_view value_name, Take take,
                    std::string_view help) {
  options_.push_back(
      {std::string(names), std::string(value_name), std::string(help), group_, std::move(take)});
}

void Parser::repeated(std::string_view names, std::string_view value_name, Take take,
                      std::string_view help) {
  option(names, value_name, std::move(take), help);
  options_.back().repeatable = true;
}

void Parser::positional(std::string_view name, std::string& value, std::string_view help,
                        Need need) {
  positionals_.push_back({std::string(name), std::string(help),
                          [&value](const std::string& text) { value = text; }, need, false});
}

void Parser::positional(std::string_view name, std::vector<std::string>& values,
                        std::string_view help, Need need) {
  positionals_.push_back({std::string(name), std::string(help),
                          [&values](const std::string& text) { values.push_back(text); }, need,
                          true});
}

void Parser::parse() {
  bool wants_help = false;
  group(options_.empty() ? group_ : std::string(options_.back().group));
  flag("-h,--help", wants_help, "Show this help.");
  Words words = split_arguments();
  if (!words.values.back().empty()) {
    OutputFile().write(help());
    throw HelpShown();
  }
  const std::vector<std::string> positionals = without_options(std::move(words.rest));
  for (std::size_t i = 0; i < options_.size(); ++i) {
    Option& option = options_[i];
    option.given = !words.values[i].empty();
    if (words.values[i].size() > 1 && !option.repeatable) {
      throw UsageError(option.long_name() + " is given more than once; keep one");
    }
    try {
      for (const std::string& value : words.values[i]) option.take(value);
    } catch (const UsageError& error) {
      const std::string message = error.what();
      if (message.find(option.long_name()) != std::string::npos) throw;
      throw UsageError(option.long_name() + ": " + message);
    }
  }
  take_positionals(positionals);
}

std::vector<std::string> Parser::without_options(std::vector<std::string> rest) const {
  const auto end_of_options = std::ranges::find(rest, "--");
  const auto unknown = std::find_if(rest.begin(), end_of_options, looks_like_option);
  if (unknown != end_of_options) {
    std::vector<std::string> names;
    names.reserve(options_.size());
    for (const Option& option : options_) names.push_back(option.long_name());
    const std::string name = unknown->substr(0, unknown->find('='));
    throw UsageError("unknown option " + name + "; " +
                     suggestion(name, names, "see 'tallyset " + command_ + " --help'"));
  }
  if (end_of_options != rest.end()) rest.erase(end_of_options);
  return rest;
}

void Parser::take_positionals(const std::vector<std::string>& words) {
  auto word = words.begin();
  for (const Positional& positional : positionals_) {
    if (word == words.end()) {
      if (positional.need == Need::kOptional) return;
      throw UsageError(positional.name + " is missing; usage: " + usage());
    }
    const auto end = positional.repeatable ? words.end() : word + 1;
    for (; word != end; ++word) positional.take(*word);
  }
  if (word != words.end()) {
    throw UsageError("unexpected argument '" + *word + "'; usage: " + usage());
  }
}

bool Parser::given(std::string_view name) const {
  return std::ranges::any_of(
      options_, [&](const Option& option) { return option.given && option.long_name() == name; });
}

std::string Parser::command_line() const {
  std::string line = "tallyset " + command_;
  for (const std::string& word : arguments_) line += " " + shell_word(word);
  return line;
}

std::string Parser::usage() const {
  std::string line = "tallyset " + command_;
  for (const Positional& positional : positionals_) {
    const std::string word = positional.name + (positional.repeatable ? "..." : "");
    line += positional.need == Need::kOptional ? " [" + word + "]" : " " + word;
  }
  return line + " [OPTIONS]";
}

std::string Parser::help() const {
  std::string text = help_paragraph(summary_) + "\nUsage: " + usage() + "\n";
  for (const std::string& paragraph : paragraphs_) text += "\n" + help_paragraph(paragraph);
  if (!examples_.empty()) text += "\nExamples:\n";
  for (const Example& example : examples_) {
    text += help_example(command_ + " " + example.arguments, example.purpose);
  }
  if (!positionals_.empty()) text += "\nArguments:\n";
  for (const Positional& positional : positionals_) {
    text += help_entry(positional.name, positional.help);
  }
  std::vector<std::string_view> groups;
  for (const Option& option : options_) {
    if (std::ranges::find(groups, option.group) == groups.end()) groups.emplace_back(option.group);
  }
  for (const std::string_view group : groups) {
    text += "\n" + std::string(group) + ":\n";
    for (const Option& option : options_) {
      if (option.group != group) continue;
      const std::size_t comma = option.names.find(',');
      std::string term = comma == std::string::npos ? "    " : option.names.substr(0, comma) + ", ";
      term += option.long_name() + (option.value_name.empty() ? "" : " " + option.value_name);
      text += help_entry(term, option.help);
    }
  }
  return text;
}

}  // namespace tallyset::cli
