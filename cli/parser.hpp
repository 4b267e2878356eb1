#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tallyset/command.hpp"

namespace tallyset::cli {

/// The words after the command's name, sorted into options and operands. It also spells options in
/// messages, and can show the command again with some added.
class CommandLine final : public Spelling {
 public:
  /// Throws UsageError for an unknown option or a missing value, unless help is asked for.
  CommandLine(const Description& description, std::span<const std::string> words);

  [[nodiscard]] bool wants_help() const { return wants_help_; }
  /// Throws UsageError for a missing or an extra operand.
  [[nodiscard]] Arguments arguments() const;

  /// By the short name, where an option has one.
  [[nodiscard]] std::string options(std::span<const OptionUse> uses) const override;
  [[nodiscard]] std::string rerun(std::span<const OptionUse> uses) const override;

 private:
  /// An option, or an operand when the id is empty.
  struct Term {
    OptionUse use;
    /// As the user typed it, quoted for a shell.
    std::string typed;
  };

  void take_option(std::span<const std::string>& words);

  const Description& description_;
  std::vector<Term> terms_;
  /// The number of terms before "--", if it was given.
  std::size_t end_of_options_ = kUnlimited;
  bool wants_help_ = false;
};

}  // namespace tallyset::cli
