#pragma once

#include <memory>
#include <optional>
#include <string>

#include "commands/command.hpp"
#include "tallyset/check.hpp"

namespace tallyset {

/// Whether the two have an item in common.
bool knows_any(const Dictionary& known, const Dictionary& given);

/// Throws UsageError if the two cut a column into different ranges, whose items then never match.
void require_same_bins(const Source& source, const Source& other);

/// What `check`, `check-where` and `check-share` add to a command. Without them it does nothing.
class Checking {
 public:
  /// `input` is the command's, and must outlive it.
  explicit Checking(const SourceOptions& input) : input_(input) {}

  /// Adds `check`. The other two are options for reading, which keeps the baskets back.
  void declare(OptionTable& table);

  /// The other baskets, read on first use as the source was. Null when none were asked for.
  const Source* source(CommandRun& run);

  /// Call it before the search, so that bad check data fails early.
  void begin(CommandRun& run, bool by_entropy = false);
  /// Takes findings with all of their columns.
  void add_columns(Frame& findings);
  /// Records the facts "checked" and "check_summary", and gives the summary's end: "; on 600 other
  /// baskets, ...".
  Message finish(CommandRun& run) const;

 private:
  const SourceOptions& input_;
  std::string path_;
  std::shared_ptr<const Source> other_;
  std::optional<Checker> checker_;
};

}  // namespace tallyset
