#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/stopwatch.hpp"
#include "tallyset/command.hpp"
#include "tallyset/error.hpp"

namespace tallyset {

/// Where a command's baskets come from, when the front end has not read them.
struct SourceOptions {
  std::vector<std::string> paths;
  /// The data that goes with an index.
  std::string data;
  ReadOptions reading;
  /// `reading` also serves another file, so an index need not have been built with it.
  bool reads_other_baskets = false;
};

/// What a command does. Each lives in a file of its own, and is listed in commands.cpp.
class Command {
 public:
  virtual ~Command() = default;

  /// Fills in the help, and binds the options to members. The options for reading data follow by
  /// themselves.
  virtual void declare(Description& description) = 0;
  /// The checks that need no data, for failing before a long read.
  virtual void check(const OptionTable& /*options*/) {}
  /// Whether the result may take the place of the input at `path`, because it holds all of it.
  [[nodiscard]] virtual bool may_replace(const std::string& /*path*/, Context& /*context*/) const {
    return false;
  }
  virtual void run(CommandRun& run) = 0;

  SourceOptions input;

 protected:
  enum class Paths { kOne, kSeveral, kOptional };
  /// Adds the operand "source". Call it first.
  void add_source(Description& description, Paths paths = Paths::kSeveral);
};

/// A command at work: its source, its output, and what it has to say.
class CommandRun {
 public:
  CommandRun(Call& call, Output& output, Context& context);

  [[nodiscard]] Context& context() { return context_; }
  [[nodiscard]] Output& output() { return output_; }
  [[nodiscard]] bool for_people() const { return output_.audience() == Audience::kPeople; }
  [[nodiscard]] bool for_program() const { return output_.audience() >= Audience::kMemory; }
  [[nodiscard]] bool wants_stats() const { return call_.stats_; }
  /// Whether the option was given, or supplied by the front end.
  [[nodiscard]] bool given(std::string_view id) const;

  /// Opens the source on first use, attaches an index's data, and notes what was read.
  const OpenedSource& opened();
  const Source& source() { return *opened().source; }
  /// What the front end read for the option `id`. Null if it left that to the command.
  [[nodiscard]] const OpenedSource* supplied(std::string_view id) const;
  /// Reads other baskets than the source's, and reports only their warnings.
  ReadResult read_file(const std::string& path, const ReadOptions& options);

  /// Begins the result, whose items are the source's. With `whole` a screen shows all of it.
  FrameSink records(bool whole = false) { return output_.records(source().dictionary(), whole); }
  /// Says that a screen shows only the first of `total`, such as "12 sets".
  void warn_of_screenful(Count shown, std::string_view total);
  /// The result of `count`, in decimal.
  void write_count(std::string digits);

  void found(Message summary) { outcome_.found = std::move(summary); }
  void hint(Message hint) { outcome_.hints.push_back(std::move(hint)); }
  void warn(Message warning) { outcome_.warnings.push_back(std::move(warning)); }
  /// In Python, each fact is an attribute of the result.
  void fact(std::string name, Fact::Value value);
  /// A hint on why nothing was found, which is also the fact "hint".
  void explain_empty_result(const Message& hint);
  /// Records the facts "min_count" and "threshold_chosen", and returns "min count 30 (1%)".
  Message note_threshold(Count min_count, Count basket_count, bool chosen = false);

  /// For the figures: ends the running phase under `name`, or adds what was timed elsewhere.
  void end_phase(std::string name);
  void add_stats(const SearchStats& stats);
  void add_stats_text(std::string_view lines) { outcome_.stats_text += lines; }

  [[nodiscard]] Outcome& outcome() { return outcome_; }

 private:
  void note_warnings(const ReadReport& report);

  Call& call_;
  Output& output_;
  Context& context_;
  std::optional<OpenedSource> opened_;
  Stopwatch phase_clock_;
  Outcome outcome_;
};

}  // namespace tallyset
