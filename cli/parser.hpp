#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tallyset/options.hpp"

namespace tallyset::cli {

/// Thrown by Parser::parse once it has printed the help.
class HelpShown : public std::exception {};

enum class Need { kRequired, kOptional };

/// One command's arguments. Declare them, then call parse. Names are as in "-c,--min-count".
class Parser {
 public:
  using Take = std::function<void(const std::string&)>;

  Parser(std::string_view command, std::string_view summary, std::vector<std::string> arguments);

  /// A paragraph of the help, below the usage line.
  void describe(std::string_view paragraph) { paragraphs_.emplace_back(paragraph); }
  /// `arguments` follow "tallyset COMMAND".
  void example(std::string_view arguments, std::string_view purpose);
  /// The heading of the options declared from here on.
  void group(std::string_view title) { group_ = title; }

  void flag(std::string_view names, bool& value, std::string_view help);

  /// An option given at most once. A UsageError from `take` is prefixed with the option's name.
  void option(std::string_view names, std::string_view value_name, Take take,
              std::string_view help);
  /// An option that may be repeated, with one value each time.
  void repeated(std::string_view names, std::string_view value_name, Take take,
                std::string_view help);

  /// Stores into a string, an unsigned number, a double, or a std::optional of one. A vector of
  /// strings makes the option repeatable.
  template <typename T>
  requires(!std::is_invocable_v<T&, const std::string&>) void option(std::string_view names,
                                                                     std::string_view value_name,
                                                                     T& value,
                                                                     std::string_view help) {
    if constexpr (std::is_same_v<T, std::vector<std::string>>) {
      repeated(
          names, value_name, [&value](const std::string& text) { value.push_back(text); }, help);
    } else {
      option(
          names, value_name, [&value](const std::string& text) { store(text, value); }, help);
    }
  }

  /// Positional arguments, in order. A vector takes all that remain, so it comes last.
  void positional(std::string_view name, std::string& value, std::string_view help,
                  Need need = Need::kRequired);
  void positional(std::string_view name, std::vector<std::string>& values, std::string_view help,
                  Need need = Need::kRequired);

  /// Throws UsageError, or HelpShown after -h or --help.
  void parse();

  /// After parse, whether the option of this long name, such as "--depth", was given.
  [[nodiscard]] bool given(std::string_view name) const;
  /// The whole command as it would be typed into a shell.
  [[nodiscard]] std::string command_line() const;

 private:
  struct Option {
    std::string names;
    /// Empty for a flag.
    std::string value_name;
    std::string help;
    std::string group;
    Take take;
    bool repeatable = false;
    bool given = false;

    [[nodiscard]] std::string long_name() const { return names.substr(names.rfind(',') + 1); }
  };
  struct Positional {
    std::string name;
    std::string help;
    Take take;
    Need need;
    bool repeatable;
  };
  struct Example {
    std::string arguments;
    std::string purpose;
  };

  static void store(const std::string& text, std::string& value) { value = text; }
  static void store(const std::string& text, double& value) { value = parse_real(text); }
  template <typename T>
  requires(std::is_unsigned_v<T> &&
           sizeof(T) == sizeof(std::uint64_t)) static void store(const std::string& text,
                                                                 T& value) {
    value = parse_whole_number(text);
  }
  template <typename T>
  static void store(const std::string& text, std::optional<T>& value) {
    store(text, value.emplace());
  }

  /// What the arguments hold: each option's values, and in order the words that are no option's.
  struct Words {
    std::vector<std::vector<std::string>> values;
    std::vector<std::string> rest;
  };
  [[nodiscard]] Words split_arguments() const;

  [[nodiscard]] std::vector<std::string> without_options(std::vector<std::string> rest) const;
  void take_positionals(const std::vector<std::string>& words);
  [[nodiscard]] std::string usage() const;
  [[nodiscard]] std::string help() const;

  std::string command_;
  std::string summary_;
  std::vector<std::string> arguments_;
  std::vector<std::string> paragraphs_;
  std::vector<Example> examples_;
  std::string group_ = "Options";
  std::vector<Option> options_;
  std::vector<Positional> positionals_;
};

}  // namespace tallyset::cli
