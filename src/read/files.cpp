#include "read/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "baskets/tally.hpp"
#include "read/basket_checks.hpp"
#include "read/layouts.hpp"
#include "read/lookup.hpp"
#include "read/menu.hpp"
#include "read/merge_labels.hpp"
#include "read/read_options.hpp"
#include "read/readings.hpp"
#include "read/row_parser.hpp"
#include "read/stores.hpp"
#include "tallyset/error.hpp"
#include "tallyset/index.hpp"

namespace tallyset {
namespace reading {
namespace {

template <typename Text>
void append_new(std::vector<Text>& list, const std::vector<Text>& more) {
  for (const Text& text : more) {
    if (std::ranges::count(list, text) == 0) list.push_back(text);
  }
}

/// Joins the baskets of several files, under the names that each gives its items.
void join_baskets(std::vector<ParsedBaskets> files, Rows& rows, Context& context) {
  LabelSet labels;
  ItemLists baskets;
  std::size_t items = 0;
  for (const ParsedBaskets& file : files) items += file.baskets.items.size();
  baskets.items.reserve(items);
  for (ParsedBaskets& file : files) {
    context.require_memory(file.baskets.items.size() * sizeof(Item), "joining the files");
    const std::map<std::string_view, std::string_view> names(file.item_names.begin(),
                                                             file.item_names.end());
    Buffer<Code> code_of(file.dictionary.size());
    for (Item item = 0; item < code_of.size(); ++item) {
      const auto name = names.find(file.dictionary.label(item));
      code_of[item] = labels.add(name == names.end() ? file.dictionary.label(item) : name->second);
    }
    const Baskets part = std::move(file.baskets);
    rows.values.insert(rows.values.end(), part.values.begin(), part.values.end());
    const std::uint64_t start = baskets.items.size();
    for (const Item item : part.items) baskets.items.push_back(code_of[item]);
    for (const std::uint64_t end : std::span(part.offsets).subspan(1))
      baskets.offsets.push_back(start + end);
  }
  if (!rows.values.empty() && rows.values.size() != items)
    throw DataError(
        "only some of the files have values; files that are read together need the same");
  rows.items.cells = {labels.release(), std::move(baskets.items), std::move(baskets.offsets)};
}

/// Joins one column of several files.
CodedColumn join_column(std::vector<CodedColumn> pieces, Context& context) {
  if (pieces.size() == 1) return std::move(pieces[0]);
  std::vector<Labels> lists;
  for (CodedColumn& piece : pieces) lists.push_back(std::move(piece.values));
  MergedLabels merged = merge_labels(std::move(lists), context);
  CodedColumn column{std::move(merged.labels)};
  for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
    for (const Code code : std::exchange(pieces[piece].codes, {})) {
      column.codes.push_back(code == kNoValue ? kNoValue : merged.codes[piece][code]);
    }
  }
  return column;
}

bool ends_with_total(const ParsedColumns& parsed) {
  if (parsed.rows < 2 || parsed.columns.empty()) return false;
  const CodedColumn& first = parsed.columns[0];
  const Code last = first.codes.back();
  const std::string word = last == kNoValue ? "" : fold_case(first.values[last]);
  return (word == "total" || word == "totals" || word == "grand total" || word == "sum") &&
         std::ranges::count(first.codes, last) == 1;
}

/// Files that are read one after another into one data set.
class FileSet {
 public:
  FileSet(const ReadOptions& options, const Lookup& lookup, Context& context)
      : options_(options), context_(context) {
    result_.report.layout = chosen_layout(options).value_or(Layout::kBaskets);
    rows_.lookup = &lookup;
    rows_.infer_label_type = true;
  }

  void add(TextFile& file) {
    const FilePlan plan = plan_file(file, rows_.lookup->names);
    ++file_count_;
    if (plan.format != FileFormat::kEmpty) admit(file, plan);
    const std::uint64_t rows_before = rows_.count + skipped_.filtered;
    if (plan.layout == Layout::kBaskets ||
        (plan.layout == Layout::kOneHot && !plan.names.empty())) {
      ParsedBaskets parsed = parse_baskets(file, plan);
      if (plan.layout == Layout::kBaskets) check_baskets(file, plan, parsed, result_.report);
      add_rows(file, parsed);
      baskets_.push_back(std::move(parsed));
    } else if (!plan.names.empty()) {
      ParsedColumns parsed = parse_columns(file, plan);
      check_columns(file, plan, parsed);
      add_columns(file, plan, parsed);
      add_rows(file, parsed);
    }
    if (rows_.count + skipped_.filtered == rows_before)
      result_.report.warnings.emplace_back(file.name() + " holds no data");
  }

  ReadResult finish() {
    report_files();
    if (baskets_.size() == 1 && baskets_[0].item_names.empty() && columns_.empty() &&
        takes_baskets_as_read(options_)) {
      warn_of_similar_labels(baskets_[0].dictionary, result_.report, context_);
      result_.data = std::make_shared<const Dataset>(std::move(baskets_[0].dictionary),
                                                     std::move(baskets_[0].baskets),
                                                     settings_of(options_, result_.report));
      return std::move(result_);
    }
    join_files();
    assemble(std::move(rows_), first_plan_.roles, options_, result_, context_);
    return std::move(result_);
  }

 private:
  struct Column {
    std::string name;
    bool nominal = false;
    std::vector<CodedColumn> pieces;
  };

  void admit(const TextFile& file, const FilePlan& plan) {
    ReadReport& report = result_.report;
    if (formats_.empty()) {
      first_name_ = file.name();
      report.layout = plan.layout;
      first_plan_ = plan.columns;
      extra_.resize(plan.columns.extra.size());
    } else if (plan.layout != report.layout) {
      throw UsageError(
          compose("{} has the {} layout but {} has the {} layout; files that are read together "
                  "need the same one, so convert one or give {@layout}",
                  first_name_, layout_name(report.layout), file.name(), layout_name(plan.layout)));
    }
    if (plan.columns.extra.size() != extra_.size() ||
        plan.columns.filters.size() != first_plan_.filters.size()) {
      throw DataError(
          compose("of {} and {}, only one has a column that the lookup has too; rename it",
                  first_name_, file.name()));
    }
    append_new(formats_, {describe_format(plan)});
    append_new(report.notes, plan.notes);
    append_new(report.warnings, plan.warnings);
    rows_.infer_label_type &= !plan.text_labels;
  }

  void check_columns(const TextFile& file, const FilePlan& plan, ParsedColumns& parsed) {
    const std::span<CodedColumn> used = std::span(parsed.columns).first(plan.columns.used.size());
    if (plan.layout == Layout::kLong && used.size() > 1) {
      const bool single = std::ranges::any_of(used.first(used.size() - 1), is_unique);
      check_for_lists(file.name(), plan.names[plan.columns.used.back()], used.back(), single,
                      options_);
    }
    if (plan.format == FileFormat::kArff && !chosen_layout(options_))
      check_for_flags(file, used, result_.report);
    if (ends_with_total(parsed)) {
      result_.report.warnings.emplace_back("the last row of " + file.name() +
                                           " looks like a total, and is read as data");
    }
  }

  /// Takes the extra columns, which are the last ones.
  void add_rows(const TextFile& file, ParsedColumns& parsed) {
    for (std::size_t i = 0; i < extra_.size() && !parsed.columns.empty(); ++i)
      extra_[i].push_back(std::move(parsed.columns[parsed.columns.size() - extra_.size() + i]));
    rows_.places.add_file(file.name(), rows_.count, std::move(parsed.lines));
    rows_.count += parsed.rows;
    check_basket_count(rows_.count);
    skipped_ += parsed.skipped;
    if (no_match_.empty()) no_match_ = parsed.no_match;
  }

  /// Later files may have the columns in any order.
  void add_columns(const TextFile& file, const FilePlan& plan, ParsedColumns& parsed) {
    std::vector<std::string> names;
    for (const std::size_t column : plan.columns.used) names.push_back(plan.names[column]);
    const bool first = columns_.empty() && rows_.count == 0;
    for (std::size_t i = 0; first && i < names.size(); ++i) {
      const bool nominal =
          !plan.attributes.empty() && !plan.attributes[plan.columns.used[i]].numeric;
      columns_.push_back({names[i], nominal});
    }
    std::vector<bool> taken(names.size());
    for (std::size_t i = 0; i < std::max(names.size(), columns_.size()); ++i) {
      std::optional<std::size_t> place;
      if (names.size() == columns_.size()) {
        place = plan.layout == Layout::kLong || names[i] == columns_[i].name
                    ? i
                    : find_column(names, columns_[i].name);
      }
      if (!place || taken[*place]) {
        throw DataError(fmt::format(
            "{} has other columns than {}: {}; tables that are read together need the same ones",
            file.name(), first_name_, list_names(names)));
      }
      taken[*place] = true;
      columns_[i].pieces.push_back(std::move(parsed.columns[*place]));
    }
  }

  void report_files() {
    ReadReport& report = result_.report;
    report.format = list_words(formats_);
    if (file_count_ > 1) report.notes.push_back(count_of(file_count_, "file"));
    if (skipped_.comments != 0)
      report.notes.push_back(count_of(skipped_.comments, "comment line") + " skipped");
    if (skipped_.headers != 0)
      report.notes.push_back(count_of(skipped_.headers, "repeated header") + " skipped");
    note_filtered(skipped_.filtered, first_plan_.filters, report);
    if (rows_.count == 0 && !no_match_.empty()) report.warnings.push_back(no_match_);
    if (skipped_.side_notes != 0) {
      report.warnings.emplace_back("cells to the right of the header left out in " +
                                   count_of(skipped_.side_notes, "row"));
    }
    if (skipped_.bad != 0) {
      report.warnings.emplace_back(count_of(skipped_.bad, "row") +
                                   " with the wrong number of fields left out");
    }
  }

  void join_files() {
    for (std::vector<CodedColumn>& pieces : extra_)
      rows_.extra.push_back(join_column(std::move(pieces), context_));
    for (Column& column : columns_) {
      CodedColumn cells = join_column(std::move(column.pieces), context_);
      if (result_.report.layout == Layout::kTable) {
        rows_.table.push_back({column.name, std::move(cells), column.nominal});
      } else if (&column == &columns_.back()) {
        rows_.items = {column.name, std::move(cells)};
      } else {
        rows_.ids.push_back({column.name, std::move(cells)});
      }
    }
    if (columns_.empty()) join_baskets(std::move(baskets_), rows_, context_);
  }

  const ReadOptions& options_;
  Context& context_;
  ReadResult result_;
  std::size_t file_count_ = 0;
  std::string first_name_;
  std::vector<std::string> formats_;
  SkippedRows skipped_;
  Message no_match_;
  /// Every file's fields are in the places of the first one's.
  ColumnPlan first_plan_;
  std::vector<ParsedBaskets> baskets_;
  std::vector<Column> columns_;
  std::vector<std::vector<CodedColumn>> extra_;
  Rows rows_;
};

/// Refuses the file with the readings that run on it.
[[noreturn]] void ask_about(const Doubt& doubt, TextFile& file, const Lookup& lookup) {
  const std::optional<TextFile::Beginning> beginning = file.read_again();
  if (!beginning) ask_which(doubt, file.options(), {});
  const auto trial = [&](ReadOptions options) {
    options.encoding.clear();
    TextFile again(open_bytes(beginning->text, file.name()), options, file.context());
    FileSet files(options, lookup, file.context());
    files.add(again);
    return files.finish();
  };
  ask_which(doubt, file.options(), trial, beginning->whole ? "" : ", from the first lines,");
}

}  // namespace

std::unique_ptr<Input> open_data(const std::string& path, Context& context) {
  context.begin_phase("reading");
  return decompressed(open_path(path, context), context);
}

bool holds_index(Input& input) {
  constexpr std::size_t kMarkBytes = 16;
  const std::string head = input.head(kMarkBytes);
  return !head.empty() && looks_like_index(head);
}

void check_request(std::span<const std::string> paths, const ReadOptions& options) {
  check_options(options);
  if (paths.empty()) throw UsageError("no file was given; name one, or - for standard input");
  if (std::ranges::count(paths, "-") + (options.lookup == "-" ? 1 : 0) > 1)
    throw UsageError("standard input can be read only once");
}

ReadResult read_inputs(std::unique_ptr<Input> first, std::span<const std::string> other_paths,
                       const ReadOptions& options, Context& context) {
  const Lookup lookup = read_lookup(options, context);
  FileSet files(options, lookup, context);
  const auto add = [&](std::unique_ptr<Input> input) {
    if (holds_store(*input)) {
      throw UsageError(input->name() + " is a basket store in a pipe; name it first");
    }
    if (holds_index(*input)) {
      throw UsageError(input->name() + " is an index, which holds no baskets; give a data file");
    }
    TextFile file(std::move(input), options, context);
    try {
      files.add(file);
    } catch (const Doubt& doubt) {
      ask_about(doubt, file, lookup);
    }
  };
  add(std::move(first));
  for (const std::string& path : other_paths) add(open_data(path, context));
  return files.finish();
}

}  // namespace reading

ReadResult read_files(std::span<const std::string> paths, const ReadOptions& options,
                      Context& context) {
  reading::check_request(paths, options);
  return reading::read_parts(reading::open_data(paths[0], context), paths.subspan(1), options,
                             context)
      .read;
}

ReadResult read_bytes(std::string_view bytes, const ReadOptions& options, Context& context,
                      std::string_view name) {
  reading::check_options(options);
  context.begin_phase("reading");
  auto input = reading::decompressed(reading::open_bytes(bytes, std::string(name)), context);
  return reading::read_parts(std::move(input), {}, options, context).read;
}

}  // namespace tallyset
