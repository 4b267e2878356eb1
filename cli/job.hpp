#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/stopwatch.hpp"
#include "platform/output_file.hpp"
#include "tallyset/command.hpp"
#include "terminal.hpp"
#include "write/frame_writer.hpp"
#include "write/set_writer.hpp"

namespace tallyset::cli {

/// The options that every command takes on the command line.
struct JobOptions {
  std::string output;
  std::optional<Format> format;
  std::optional<std::string> join;
  ContextOptions resources;
  bool stats = false;
  bool quiet = false;
};

void add_job_options(Description& description, JobOptions& options);

/// One run of a command: its output, and what it says on standard error. The output is opened at
/// once, so that a bad path fails before the work, and replaces a file only on success.
class Job final : public Output {
 public:
  Job(const Description& description, const JobOptions& options, const Spelling& spelling);

  /// Runs the call, completes the output, and prints the summary.
  void run(Call& call);

  [[nodiscard]] Audience audience() const override;
  [[nodiscard]] const Spelling& spelling() const override { return spelling_; }
  FrameSink records(const Dictionary& dictionary, bool whole) override;
  Sink* sets(const Source& source, const SearchOptions& search) override;
  [[nodiscard]] bool is_screen() const override { return screenful_ != 0; }
  [[nodiscard]] bool is_full() const override { return frames_ && frames_->is_full(); }
  Shown end_records() override;
  void write(std::string_view bytes) override { file_.write(bytes); }
  void protect(const std::string& path) override { file_.refuse_input(path); }
  void expect_no_change() override { file_.expect_no_change(); }

 private:
  ContextOptions context_options();
  [[nodiscard]] std::string stats_text(const Outcome& outcome);

  const JobOptions& options_;
  const Spelling& spelling_;
  Stopwatch clock_;
  std::optional<Format> format_;
  ProgressBar progress_;
  OutputFile file_;
  Context context_;
  std::unique_ptr<FrameWriter> frames_;
  std::unique_ptr<SetWriter> sets_;
  /// The records to show of a long table, or 0 for all.
  std::size_t screenful_ = 0;
  Count sent_ = 0;
};

}  // namespace tallyset::cli
