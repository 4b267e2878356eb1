#include "job.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/aligned_text.hpp"
#include "base/printable.hpp"
#include "base/text.hpp"
#include "commands/byte_size.hpp"
#include "platform/machine.hpp"
#include "tallyset/error.hpp"
#include "tallyset/index.hpp"

namespace tallyset::cli {
namespace {

/// The command, the heading, the summary, the note and the next prompt.
constexpr std::size_t kLinesBesideScreenful = 7;
constexpr std::size_t kSmallestScreenful = 10;

unsigned parse_threads(const std::string& text) {
  const std::uint64_t threads = parse_whole_number(text);
  if (threads == 0 || threads > kMaxThreads) {
    throw UsageError(
        fmt::format("give from 1 to {} threads, or leave it out for all", kMaxThreads));
  }
  return static_cast<unsigned>(threads);
}

/// The format that the options name, checked before the output is opened.
std::optional<Format> chosen_format(const JobOptions& options) {
  if (options.writes == Writes::kFile) {
    if (options.output.empty()) throw UsageError("-o FILE is missing: name the file to write");
    return std::nullopt;
  }
  const auto format = options.format ? options.format : format_of_path(options.output);
  if (format == Format::kFimi && options.writes != Writes::kItemsets) {
    throw UsageError("only 'mine' writes the fimi format; use --format table, csv or jsonl");
  }
  return format;
}

std::string describe_source(const OpenedSource& opened) {
  if (opened.read.data) return describe_reading(*opened.read.data, opened.read.report);
  const Source& index = *opened.source;
  return "an index of " + count_of(index.basket_count(), "basket") + ", " +
         count_of(index.dictionary().size(), "item");
}

}  // namespace

void add_job_options(Parser& parser, JobOptions& options, Writes writes) {
  options.writes = writes;
  parser.group("Output and resources");
  parser.option(
      "-o,--output", "FILE",
      [&options](const std::string& path) {
        if (path.empty()) throw UsageError("the file name is empty");
        options.output = path;
      },
      writes == Writes::kFile ? "The file to write, which is replaced only on success. Required."
                              : "Write to FILE, which is replaced only on success.");
  if (writes != Writes::kFile) {
    parser.option(
        "--format", "NAME",
        [&options](const std::string& name) { options.format = parse_format(name); },
        std::string(writes == Writes::kItemsets ? "table, csv, jsonl or fimi."
                                                : "table, csv or jsonl.") +
            " Default: by the extension of -o, else table on a terminal and csv elsewhere.");
  }
  parser.option(
      "-j,--threads", "N",
      [&options](const std::string& text) { options.threads = parse_threads(text); },
      "Default: all usable cores. The output is the same for any number.");
  parser.option(
      "--memory-limit", "SIZE",
      [&options](const std::string& text) { options.memory_limit = parse_bytes(text); },
      "Such as 512M or 4G. Default: 80% of what the machine and its cgroup have free.");
  parser.flag("--stats", options.stats, "Print figures for each phase on standard error.");
  parser.flag("-q,--quiet", options.quiet, "No summary, hints or progress.");
}

Job::Job(const Parser& /*parser*/, const JobOptions& options)
    : options_(options),
      format_(chosen_format(options).value_or(Format::kCsv)),
      output_(options.output),
      context_(context_options()) {
  if (output_.is_terminal()) {
    format_ = chosen_format(options).value_or(Format::kTable);
    output_.before_first_write([this] { progress_.stop(); });
  }
}

ContextOptions Job::context_options() {
  ContextOptions context{.threads = options_.threads, .memory_limit = options_.memory_limit};
  if (!options_.quiet && isatty(STDERR_FILENO) != 0) {
    context.on_progress = [this](const Progress& progress) {
      // A reader that keeps us waiting may be a pager, which owns the screen.
      if (!output_.is_writing()) progress_.draw(progress);
    };
  }
  return context;
}

OpenedSource Job::open_source(std::span<const std::string> paths, const ReadOptions& options,
                              const std::string& data_path) {
  for (const std::string& path : paths) use_input(path);
  OpenedSource opened = tallyset::open_source(paths, options, context_);
  what_was_read_ = describe_source(opened);
  note_warnings(opened.read.report);
  if (!data_path.empty()) {
    auto index = std::dynamic_pointer_cast<const Index>(opened.source);
    if (!index) throw UsageError("--data goes with an index, and this source is data; drop --data");
    const ReadResult read = read_files({&data_path, 1}, with_settings(options, index->settings()));
    opened.source = attach_data(std::move(index), read.data, context_);
    what_was_read_ += ", with its data";
  } else if (!opened.read.data && !options_.reads_other_baskets) {
    require_settings(options, opened.source->settings());
  }
  end_phase("read");
  return opened;
}

ReadResult Job::read_files(std::span<const std::string> paths, const ReadOptions& options) {
  for (const std::string& path : paths) use_input(path);
  ReadResult read = tallyset::read_files(paths, options, context_);
  note_warnings(read.report);
  return read;
}

void Job::note_warnings(const ReadReport& report) {
  // They belong to the summary, which -q silences.
  for (const Message& warning : report.warnings) hint("warning: " + warning.text());
}

FrameSink Job::frames(const Dictionary& dictionary, std::vector<std::string> literal_columns) {
  writer_ = FrameWriter::open(output_, dictionary,
                              {format_, std::move(literal_columns), screenful()}, context_);
  return [this](Frame&& frame) {
    records_ += frame.size();
    writer_->write(frame);
  };
}

std::size_t Job::screenful() const {
  if (!output_.is_terminal() || options_.format || show_all_) return 0;
  return std::max(terminal_height(), kSmallestScreenful + kLinesBesideScreenful) -
         kLinesBesideScreenful;
}

void Job::note_screenful(Count shown, std::string_view total) {
  warn(fmt::format("showing the first {} of {}; -o FILE, a pipe or --format table gives them all",
                   shown, total));
}

void Job::hint(std::string_view text) {
  if (!options_.quiet) warn(text);
}

void Job::warn(std::string_view text) { remarks_ += "tallyset: " + printable(text) + "\n"; }

void Job::end_phase(std::string name) { phases_.push_back({std::move(name), phase_clock_.lap()}); }

void Job::add_phases(std::span<const PhaseStats> phases) {
  phases_.insert(phases_.end(), phases.begin(), phases.end());
  if (!phases.empty()) phase_clock_.lap();
}

void Job::add_stats(std::string_view lines) { stats_ += lines; }

void Job::finish(std::string_view found) {
  const Count left_out = writer_ ? writer_->finish() : 0;
  if (left_out != 0) note_screenful(records_ - left_out, count_of(records_, "row"));
  output_.commit();
  progress_.stop();
  std::string summary = what_was_read_;
  summary.append(summary.empty() || found.empty() ? "" : "; ").append(found);
  const bool silent = options_.quiet || summary.empty();
  print_to_stderr((silent ? "" : "tallyset: " + printable(summary) + "\n") + remarks_ +
                  (options_.stats ? stats_text() : ""));
}

std::string Job::stats_text() {
  phases_.push_back({"total", total_clock_.lap()});
  std::vector<TableRow> rows = {{"phase", "seconds"}};
  for (const PhaseStats& phase : phases_) {
    rows.push_back({phase.name, fmt::format("{:.3f}", phase.seconds)});
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return stats_ + table_text(rows, {Align::kLeft, Align::kRight}) +
         fmt::format("{}, {} kernels, peak memory {} MB of a limit of {} MB\n",
                     count_of(context_.threads(), "thread"), isa_name(context_.isa()),
                     usage.ru_maxrss / 1024, context_.memory_limit() / kMebibyte);
}

}  // namespace tallyset::cli
