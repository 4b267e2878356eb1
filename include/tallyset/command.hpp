#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tallyset/context.hpp"
#include "tallyset/facts.hpp"
#include "tallyset/frame.hpp"
#include "tallyset/message.hpp"
#include "tallyset/options.hpp"
#include "tallyset/read.hpp"
#include "tallyset/search.hpp"
#include "tallyset/sink.hpp"

/// The commands as every front end runs them: arguments and a source in, frames and facts out.
namespace tallyset {

/// What a command's result is.
enum class Writes {
  kRecords,
  /// Records that the FIMI format can hold too.
  kItemsets,
  /// A file of its own kind.
  kFile,
};

/// A command's help and its table of options. Its texts are literals, and patterns for `compose`.
struct Description {
  struct Example {
    /// What follows "tallyset NAME".
    std::string_view arguments;
    std::string_view purpose;
  };
  /// An option that is given by position.
  struct Operand {
    std::string_view id;
    bool required = true;
  };

  std::string_view name;
  std::string_view summary;
  std::vector<std::string_view> paragraphs;
  std::vector<Example> examples;
  std::vector<Operand> operands;
  OptionTable options;
  Writes writes = Writes::kRecords;
};

/// Who takes a result, which decides its columns and whether it comes as text.
enum class Audience {
  kPeople,
  /// CSV, JSON Lines or another file.
  kFile,
  /// A program that holds all the frames, or one that takes them a few at a time.
  kMemory,
  kBatches,
};

/// The records that an Output was sent, and those that it had room to show.
struct Shown {
  Count sent = 0;
  Count shown = 0;
};

/// Where a front end takes a result.
class Output {
 public:
  virtual ~Output() = default;

  [[nodiscard]] virtual Audience audience() const = 0;
  [[nodiscard]] virtual const Spelling& spelling() const = 0;

  /// Begins a table of records. `whole` says that the user chose its length, so that a screen
  /// shows all of it.
  virtual FrameSink records(const Dictionary& dictionary, bool whole) = 0;
  /// The same for the sets of a search, if there is a quicker way than frames. The sink lasts
  /// until end_records.
  virtual Sink* sets(const Source& /*source*/, const SearchOptions& /*search*/) { return nullptr; }
  /// Whether a screen may cut the table short, and whether it has, so that no more need be sent.
  [[nodiscard]] virtual bool is_screen() const { return false; }
  [[nodiscard]] virtual bool is_full() const { return false; }
  virtual Shown end_records() { return {}; }

  /// Text for people, or the content of a file. A program is sent neither.
  virtual void write(std::string_view /*bytes*/) {}
  /// Throws UsageError if the result would replace `path`, which the command reads.
  virtual void protect(const std::string& /*path*/) {}
  /// Says that the result may add to the file it replaces, which must then not change meanwhile.
  virtual void expect_no_change() {}
};

/// What a command says beside its records.
struct Outcome {
  /// What was read, and what was found: "min count 5; 12 rules".
  Message read;
  Message found;
  /// A hint may be silenced. A warning may not.
  std::vector<Message> hints;
  std::vector<Message> warnings;
  Facts facts;
  SearchStats stats;
  /// Tables of further figures, as printable text.
  std::string stats_text;
  /// What the command built, if it builds a source.
  std::shared_ptr<const Source> built;
};

class Command;
class CommandRun;

struct CommandEntry {
  std::string_view name;
  std::string_view summary;
  std::unique_ptr<Command> (*make)();
};

/// Every command, by name.
std::span<const CommandEntry> commands();

/// One use of a command.
///
///     Call call("rules");
///     call.take({{"source", "shop.csv"}, {"min-support", "1%"}});
///     const Outcome outcome = call.run(output, context);
class Call {
 public:
  /// An unknown name is a UsageError.
  explicit Call(std::string_view name);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  /// A front end may add options of its own before `take`.
  [[nodiscard]] Description& description() { return description_; }
  [[nodiscard]] const Description& description() const { return description_; }

  /// Sets the options, and makes the checks that need no data.
  void take(const Arguments& arguments);
  /// Gives "source", or another option of ValueType::kData, as something already read.
  void supply(std::string id, OpenedSource opened);
  /// Asks for figures that cost time.
  void want_stats() { stats_ = true; }

  /// Call it once.
  Outcome run(Output& output, Context& context);

 private:
  friend class CommandRun;

  std::unique_ptr<Command> command_;
  Description description_;
  std::vector<std::pair<std::string, OpenedSource>> supplied_;
  bool stats_ = false;
};

/// Adds `threads` and `memory-limit`.
void add_resource_options(OptionTable& table, ContextOptions& options);

}  // namespace tallyset
