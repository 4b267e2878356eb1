#include "job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/aligned_text.hpp"
#include "base/printable.hpp"
#include "base/teamwork.hpp"
#include "base/text.hpp"
#include "platform/console.hpp"
#include "platform/machine.hpp"
#include "platform/pages.hpp"
#include "tallyset/error.hpp"
#include "tallyset/value.hpp"

namespace tallyset::cli {
namespace {

/// The command, the heading, the summary, the note and the next prompt.
constexpr std::size_t kLinesBesideScreenful = 7;
constexpr std::size_t kSmallestScreenful = 10;

std::string parse_file_name(const std::string& path) {
  if (path.empty()) throw UsageError("the file name is empty");
  return path;
}

/// The format that the options name, checked before the output is opened.
std::optional<Format> chosen_format(Writes writes, const JobOptions& options) {
  if (writes == Writes::kFile) {
    if (options.output.empty()) throw UsageError("-o FILE is missing: name the file to write");
    refuse_foreign_format(options.output, "name an index .tally, and a report .html");
    return std::nullopt;
  }
  const auto format = options.format ? options.format : format_of_path(options.output);
  if (format == Format::kFimi && writes != Writes::kItemsets) {
    throw UsageError("only 'mine' writes the fimi format; use --format table, csv or jsonl");
  }
  if (!options.join) return format;
  if (format.value_or(Format::kCsv) != Format::kCsv) throw UsageError("--join is for CSV only");
  return Format::kCsv;
}

}  // namespace

void add_job_options(Description& description, JobOptions& options) {
  OptionTable& table = description.options;
  const Writes writes = description.writes;
  table.group("Output and resources");
  table
      .add("output", "FILE", options.output, parse_file_name,
           writes == Writes::kFile
               ? "The file to write, which is replaced only on success. Required."
               : "Write to FILE, which is replaced only on success.")
      .short_name('o');
  if (writes != Writes::kFile) {
    table.add("format", "NAME", options.format, parse_format,
              "table, csv, jsonl or, for mine, fimi. Default: by the extension of -o, else table "
              "on a terminal and csv elsewhere.");
    table.add("join", "TEXT", options.join,
              "Write CSV for a spreadsheet: items as plain text, with TEXT between them.");
  }
  add_resource_options(table, options.resources);
  table.flag("stats", options.stats, "Print figures for each phase on standard error.");
  table.flag("quiet", options.quiet, "No summary, hints or progress. Warnings still show.")
      .short_name('q');
}

Job::Job(const Description& description, const JobOptions& options, const Spelling& spelling)
    : options_(options),
      spelling_(spelling),
      format_(chosen_format(description.writes, options)),
      file_(options.output),
      context_(context_options()) {
  // Within a tight limit, the memory that the heap keeps would be missed.
  if (options.resources.memory_limit == 0) prefer_huge_heap();
  if (!format_) format_ = file_.is_terminal() ? Format::kTable : Format::kCsv;
  if (!file_.is_terminal()) return;
  if (description.name == "index") throw UsageError("an index is binary; give -o FILE.tally");
  file_.before_first_write([this] { progress_.stop(); });
}

ContextOptions Job::context_options() {
  ContextOptions context = options_.resources;
  if (!options_.quiet && is_terminal(StandardStream::kError)) {
    context.on_progress = [this](const Progress& progress) {
      // A reader that keeps us waiting may be a pager, which owns the screen.
      if (!file_.is_writing()) progress_.draw(progress);
    };
  }
  return context;
}

void Job::run(Call& call) {
  if (options_.stats) {
    call.want_stats();
    Teamwork::start_measuring();
  }
  const Outcome outcome = call.run(*this, context_);
  // A stored source may be all that is left of its data, so it must survive a power cut.
  if (outcome.built) file_.sync();
  file_.commit();
  progress_.stop();
  std::string text;
  const auto say = [&](const Message& line) {
    if (!line.empty()) text += "tallyset: " + printable(line.text(spelling_)) + "\n";
  };
  const bool both = !outcome.read.empty() && !outcome.found.empty();
  if (!options_.quiet) say(outcome.read + (both ? "; " : "") + outcome.found);
  std::ranges::for_each(outcome.warnings, say);
  if (!options_.quiet) std::ranges::for_each(outcome.hints, say);
  print_to_stderr(options_.stats ? text + stats_text(outcome) : text);
}

Audience Job::audience() const {
  return format_ == Format::kTable ? Audience::kPeople : Audience::kFile;
}

FrameSink Job::records(const Dictionary& dictionary, bool whole) {
  const bool screen =
      file_.is_terminal() && !options_.format && !whole && format_ == Format::kTable;
  const std::size_t lines = screen ? terminal_size(StandardStream::kOutput).rows : 0;
  screenful_ =
      screen ? std::max(lines, kSmallestScreenful + kLinesBesideScreenful) - kLinesBesideScreenful
             : 0;
  return [this, dictionary](Frame&& frame) {
    if (!frames_) {
      frames_ = FrameWriter::open(file_, dictionary, frame, {*format_, options_.join, screenful_},
                                  context_);
    }
    sent_ += frame.size();
    frames_->write(frame);
  };
}

Sink* Job::sets(const Source& source, const SearchOptions& search) {
  if (format_ == Format::kTable || options_.join) return nullptr;
  if (has_values(source) && format_ != Format::kFimi) return nullptr;
  sets_ = SetWriter::open(file_, source, search, *format_, context_);
  return sets_.get();
}

Shown Job::end_records() {
  const Count sent = sets_ ? std::exchange(sets_, nullptr)->finish() : std::exchange(sent_, 0);
  const Count left_out = frames_ ? std::exchange(frames_, nullptr)->finish() : 0;
  // Writing to the terminal stopped the bar, and counting the rest may take a while.
  if (left_out != 0) progress_.resume();
  return {sent, sent - left_out};
}

std::string Job::stats_text(const Outcome& outcome) {
  std::vector<TableRow> rows = {{"phase", "seconds"}};
  for (const PhaseStats& phase : outcome.stats.phases) {
    rows.push_back({phase.name, fmt::format("{:.3f}", phase.seconds)});
  }
  const double total = clock_.lap();
  rows.push_back({"total", fmt::format("{:.3f}", total)});
  return outcome.stats_text + table_text(rows, {Align::kLeft, Align::kRight}) +
         fmt::format("{}, {} kernels, peak memory {} MB of a limit of {} MB\n",
                     count_of(context_.threads(), "thread"), isa_name(context_.isa()),
                     peak_memory() / kMebibyte, context_.memory_limit() / kMebibyte) +
         fmt::format("one thread at work for {:.1f}% of the time\n",
                     100 * (1 - Teamwork::seconds() / total));
}

}  // namespace tallyset::cli
