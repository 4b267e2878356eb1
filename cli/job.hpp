#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/stopwatch.hpp"
#include "parser.hpp"
#include "platform/output_file.hpp"
#include "tallyset/context.hpp"
#include "tallyset/frame.hpp"
#include "tallyset/read.hpp"
#include "tallyset/search.hpp"
#include "terminal.hpp"
#include "write/frame_writer.hpp"
#include "write/output_format.hpp"

namespace tallyset::cli {

/// What a command's result is, which decides the formats that it takes.
enum class Writes {
  /// A table, CSV or JSON Lines.
  kRecords,
  /// Those, or FIMI.
  kItemsets,
  /// A file of its own kind: -o is required and there is no --format.
  kFile,
};

/// The options that every command takes.
struct JobOptions {
  Writes writes = Writes::kRecords;
  std::string output;
  std::optional<Format> format;
  unsigned threads = 0;
  std::size_t memory_limit = 0;
  bool stats = false;
  bool quiet = false;
  /// The options for reading data also serve another file than the source.
  bool reads_other_baskets = false;
};

/// Declares -o, --format, -j, --memory-limit, --stats and -q. Call it last, for the help's order.
void add_job_options(Parser& parser, JobOptions& options, Writes writes = Writes::kRecords);

/// One run of a command: its context, its output, and what it says on standard error. The output
/// is opened at once, so that a bad path fails before the work, and replaces a file only at finish.
class Job {
 public:
  Job(const Parser& parser, const JobOptions& options);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() = default;

  [[nodiscard]] Context& context() { return context_; }
  [[nodiscard]] OutputFile& output() { return output_; }
  [[nodiscard]] Format format() const { return format_; }
  [[nodiscard]] bool wants_stats() const { return options_.stats; }

  /// Opens data or an index, and begins the summary with what was read. Given a `data_path` (the
  /// value of --data), the source must be an index, and that data is attached to it.
  OpenedSource open_source(std::span<const std::string> paths, const ReadOptions& options,
                           const std::string& data_path = {});
  OpenedSource open_source(const std::string& path, const ReadOptions& options,
                           const std::string& data_path = {}) {
    return open_source({&path, 1}, std::move(options), data_path);
  }
  /// Reads other baskets than the source's, and reports only their warnings.
  ReadResult read_files(std::span<const std::string> paths, const ReadOptions& options);
  /// Call it for any other file that the command reads: the output must not replace it.
  void use_input(const std::string& path) const { output_.refuse_input(path); }

  /// Where to send the result's frames. Only one call is allowed. `literal_columns` are as in
  /// FrameStyle. On a terminal a long table shows its first screenful, unless `show_all` was
  /// called or --format given, and finish says so.
  FrameSink frames(const Dictionary& dictionary, std::vector<std::string> literal_columns = {});
  /// For a result whose length the user chose, as with --top.
  void show_all() { show_all_ = true; }
  /// The number of records to show of a long result, or 0 for all.
  [[nodiscard]] std::size_t screenful() const;
  /// Writing to the terminal stops the progress bar. This brings it back when that is over.
  void resume_progress() { progress_.resume(); }
  /// Says that only `shown` of `total` records are on the screen, and how to get them all.
  void note_screenful(Count shown, std::string_view total);

  /// A line below the summary. -q silences a hint, but not a warning.
  void hint(std::string_view text);
  void warn(std::string_view text);

  /// For --stats: ends the running phase under `name`, adds phases that were timed elsewhere, or
  /// adds lines of printable text.
  void end_phase(std::string name);
  void add_phases(std::span<const PhaseStats> phases);
  void add_stats(std::string_view lines);

  /// Completes the output and prints the summary: what was read, then `found`, such as
  /// "min count 5; 12 rules".
  void finish(std::string_view found);

 private:
  ContextOptions context_options();
  void note_warnings(const ReadReport& report);
  [[nodiscard]] std::string stats_text();

  JobOptions options_;
  Stopwatch total_clock_;
  Stopwatch phase_clock_;
  Format format_;
  ProgressBar progress_;
  OutputFile output_;
  Context context_;
  std::unique_ptr<FrameWriter> writer_;
  Count records_ = 0;
  bool show_all_ = false;
  std::string what_was_read_;
  std::string remarks_;
  std::vector<PhaseStats> phases_;
  std::string stats_;
};

}  // namespace tallyset::cli
