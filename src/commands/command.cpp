#include "commands/command.hpp"

#include <algorithm>
#include <utility>

#include "base/printable.hpp"
#include "base/text.hpp"
#include "tallyset/index.hpp"

namespace tallyset {
namespace {

std::string describe_source(const OpenedSource& opened) {
  const Source& source = *opened.source;
  if (opened.read.data) return describe_reading(*opened.read.data, opened.read.report);
  return (source.index_info() != nullptr ? "an index of " : "") +
         count_of(source.basket_count(), "basket") + ", " +
         count_of(source.dictionary().size(), "item");
}

}  // namespace

void Command::add_source(Description& description, Paths paths) {
  description.operands.push_back({"source", paths != Paths::kOptional});
  description.options
      .add("source", "SOURCE", input.paths,
           paths == Paths::kOne ? "A data file, '-' for standard input, or an index."
                                : "Data files, '-' for standard input, or an index.")
      .as(ValueType::kData)
      .repeatable = paths != Paths::kOne;
}

Call::Call(std::string_view name) {
  const auto entry = std::ranges::find(commands(), name, &CommandEntry::name);
  if (entry == commands().end()) throw UsageError("unknown command " + quote(name));
  command_ = entry->make();
  description_.name = entry->name;
  description_.summary = entry->summary;
  command_->declare(description_);
  OptionTable& table = description_.options;
  table.group("Reading data");
  table
      .add("data", "DATA", command_->input.data,
           "The data that the index was built from, to settle what the index does not hold.")
      .as(ValueType::kData);
  add_read_options(table, command_->input.reading);
  if (table.find("check") != nullptr) add_check_options(table, command_->input.reading);
}

Call::~Call() = default;

void Call::take(const Arguments& arguments) {
  description_.options.take(arguments);
  command_->check(description_.options);
}

void Call::supply(std::string id, OpenedSource opened) {
  supplied_.emplace_back(std::move(id), std::move(opened));
}

Outcome Call::run(Output& output, Context& context) {
  CommandRun run(*this, output, context);
  command_->run(run);
  const auto [sent, shown] = output.end_records();
  if (shown < sent) run.warn_of_screenful(shown, count_of(sent, "row"));
  return std::move(run.outcome());
}

CommandRun::CommandRun(Call& call, Output& output, Context& context)
    : call_(call), output_(output), context_(context) {
  for (const Option& row : call.description_.options.rows()) {
    if (!row.given || (row.type != ValueType::kData && row.type != ValueType::kPath)) continue;
    for (const std::string& path : row.held()) {
      if (row.id == "source" && call.command_->may_replace(path, context)) {
        output.expect_no_change();
      } else {
        output.protect(path);
      }
    }
  }
}

bool CommandRun::given(std::string_view id) const {
  return call_.description_.options.given(id) || supplied(id) != nullptr;
}

const OpenedSource* CommandRun::supplied(std::string_view id) const {
  for (const auto& [name, opened] : call_.supplied_) {
    if (name == id) return &opened;
  }
  return nullptr;
}

const OpenedSource& CommandRun::opened() {
  if (const OpenedSource* const source = supplied("source")) return *source;
  if (opened_) return *opened_;
  const SourceOptions& input = call_.command_->input;
  OpenedSource opened = open_source(input.paths, input.reading, context_);
  outcome_.read = describe_source(opened);
  note_warnings(opened.read.report);
  const Source& source = *opened.source;
  // Data that is read as an index was takes the index's lookup, which no option then names.
  for (const auto& [name, value] : source.settings()) {
    if (name == "lookup") output_.protect(value);
  }
  if (!input.data.empty()) {
    if (source.index_info() == nullptr) {
      throw UsageError(compose("{@data} goes with an index, and this source is data; drop it"));
    }
    // The index has counted the baskets that would be kept back.
    require_settings(
        {.check_where = input.reading.check_where, .check_share = input.reading.check_share}, {});
    opened.read = read_file(input.data, with_settings(input.reading, source.settings()));
    opened.source = source.with_data(opened.read.data, context_);
    outcome_.read += ", with its data";
  } else if (!opened.read.data && !input.reads_other_baskets) {
    require_settings(input.reading, source.settings());
  }
  end_phase("read");
  return opened_.emplace(std::move(opened));
}

ReadResult CommandRun::read_file(const std::string& path, const ReadOptions& options) {
  ReadResult read = read_files({&path, 1}, options, context_);
  note_warnings(read.report);
  return read;
}

void CommandRun::note_warnings(const ReadReport& report) {
  for (const Message& warning : report.warnings) warn("warning: " + warning);
}

void CommandRun::warn_of_screenful(Count shown, std::string_view total) {
  warn(compose(
      "showing the first {} of {}; {@output=FILE}, a pipe or {@format=table} gives them all", shown,
      total));
}

void CommandRun::write_count(std::string digits) {
  output_.write(digits + "\n");
  fact("count", BigNumber{std::move(digits)});
}

void CommandRun::fact(std::string name, Fact::Value value) {
  outcome_.facts.push_back({std::move(name), std::move(value)});
}

void CommandRun::explain_empty_result(const Message& hint) {
  this->hint(hint);
  fact("hint", hint);
}

Message CommandRun::note_threshold(Count min_count, Count basket_count, bool chosen) {
  fact("min_count", min_count);
  fact("threshold_chosen", chosen);
  Message text = compose("min count {}", min_count);
  if (min_count > 1 && min_count <= basket_count) {
    const double share = static_cast<double>(min_count) / static_cast<double>(basket_count);
    text += " (" + display_real(100 * share, 3) + "%)";
  }
  return chosen ? text + compose(", chosen since no {@min-count} or {@min-support} was given")
                : text;
}

void CommandRun::end_phase(std::string name) {
  outcome_.stats.phases.push_back({std::move(name), phase_clock_.lap()});
}

void CommandRun::add_stats(const SearchStats& stats) {
  SearchStats& all = outcome_.stats;
  all.levels.insert(all.levels.end(), stats.levels.begin(), stats.levels.end());
  all.phases.insert(all.phases.end(), stats.phases.begin(), stats.phases.end());
  if (!stats.phases.empty()) phase_clock_.lap();
}

}  // namespace tallyset
