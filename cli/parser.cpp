#include "parser.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "help.hpp"
#include "tallyset/error.hpp"

namespace tallyset::cli {
namespace {

/// A lone dash is standard input, and a negative number may be a label.
bool looks_like_option(std::string_view word) {
  return word.size() > 1 && word[0] == '-' && !is_digit(word[1]);
}

/// `name` is as in "--top" or "-c".
const Option& find_option(const Description& description, const std::string& name) {
  std::vector<std::string> names{"--help"};
  for (const Option& row : description.options.rows()) {
    if (is_operand(description, row)) continue;
    names.push_back("--" + std::string(row.id));
    if (name == names.back() || name == std::string{'-', row.letter}) return row;
  }
  const std::string help = "see 'tallyset " + std::string(description.name) + " --help'";
  throw UsageError("unknown option " + name + "; " + suggestion(name, names, help));
}

}  // namespace

CommandLine::CommandLine(const Description& description, std::span<const std::string> words)
    : description_(description) {
  const auto before_dashes = std::span(words.begin(), std::ranges::find(words, "--"));
  wants_help_ = std::ranges::any_of(
      before_dashes, [](const std::string& word) { return word == "-h" || word == "--help"; });
  while (!wants_help_ && !words.empty()) {
    const std::string& word = words.front();
    const bool options_go_on = end_of_options_ == kUnlimited;
    if (options_go_on && word == "--") {
      end_of_options_ = terms_.size();
    } else if (options_go_on && looks_like_option(word)) {
      take_option(words);
    } else {
      terms_.push_back({{"", word}, shell_word(word)});
    }
    words = words.subspan(1);
  }
}

/// Reads `--top 5`, `--top=5`, `-c 5`, `-c5` or `-qc5`. It leaves the last word that it used first.
void CommandLine::take_option(std::span<const std::string>& words) {
  std::string word = words.front();
  const bool is_long = word.starts_with("--");
  for (;;) {
    const std::size_t end = is_long ? std::min(word.find('='), word.size()) : 2;
    const Option& row = find_option(description_, word.substr(0, end));
    const bool attached = end < word.size();
    Term& term = terms_.emplace_back(Term{{std::string(row.id), {}}, shell_word(word)});
    if (row.type == ValueType::kFlag) {
      if (!attached) return;
      if (is_long) throw UsageError(option(row.id) + " takes no value");
      term.typed = word.substr(0, 2);
      word.erase(1, 1);
      continue;
    }
    if (attached) {
      term.use.value = word.substr(is_long ? end + 1 : end);
      return;
    }
    if (words.size() == 1) {
      throw UsageError(compose("{} needs a value, {}", option(row.id), row.value_name));
    }
    words = words.subspan(1);
    term.use.value = words.front();
    term.typed += " " + shell_word(words.front());
    return;
  }
}

Arguments CommandLine::arguments() const {
  Arguments arguments;
  auto operand = description_.operands.begin();
  bool operand_given = false;
  for (const Term& term : terms_) {
    arguments.push_back(term.use);
    if (!term.use.id.empty()) continue;
    if (operand == description_.operands.end()) {
      throw UsageError("unexpected argument '" + *term.use.value +
                       "'; usage: " + usage(description_));
    }
    arguments.back().id = operand->id;
    operand_given = description_.options.find(operand->id)->repeatable;
    if (!operand_given) ++operand;
  }
  if (operand != description_.operands.end() && operand->required && !operand_given) {
    throw UsageError(compose("{} is missing; usage: {}",
                             description_.options.find(operand->id)->value_name,
                             usage(description_)));
  }
  return arguments;
}

std::string CommandLine::options(std::span<const OptionUse> uses) const {
  std::string text;
  for (const OptionUse& use : uses) {
    std::string spelled = Spelling::options({&use, 1});
    const Option* const row = description_.options.find(use.id);
    if (row != nullptr && row->letter != 0) spelled.replace(1, 1 + use.id.size(), 1, row->letter);
    text.append(text.empty() ? "" : " ").append(spelled);
  }
  return text;
}

std::string CommandLine::rerun(std::span<const OptionUse> uses) const {
  const auto is_replaced = [&](const OptionUse& use) {
    const Option* const row = description_.options.find(use.id);
    return row != nullptr &&
           (row->repeatable ? std::ranges::count(uses, use)
                            : std::ranges::count(uses, use.id, &OptionUse::id)) != 0;
  };
  std::string line = "tallyset " + std::string(description_.name);
  std::string after_dashes;
  for (std::size_t at = 0; at < terms_.size(); ++at) {
    if (is_replaced(terms_[at].use)) continue;
    (at < end_of_options_ ? line : after_dashes) += " " + terms_[at].typed;
  }
  if (!uses.empty()) line += " " + options(uses);
  return after_dashes.empty() ? line : line + " --" + after_dashes;
}

}  // namespace tallyset::cli
