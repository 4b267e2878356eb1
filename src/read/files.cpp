#include "read/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "baskets/tally.hpp"
#include "read/advice.hpp"
#include "read/basket_checks.hpp"
#include "read/layouts.hpp"
#include "read/merge_labels.hpp"
#include "read/read_options.hpp"
#include "read/row_parser.hpp"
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
CodedBaskets join_baskets(std::vector<ParsedBaskets> files, bool text_labels, Context& context) {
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
    const ItemLists part = std::move(file.baskets);
    const std::uint64_t start = baskets.items.size();
    for (const Item item : part.items) baskets.items.push_back(code_of[item]);
    for (const std::uint64_t end : std::span(part.offsets).subspan(1))
      baskets.offsets.push_back(start + end);
  }
  CodedBaskets coded{labels.release(), std::move(baskets)};
  if (!text_labels) type_as_file(coded.labels, [](std::size_t /*code*/) { return true; });
  return coded;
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
  FileSet(const ReadOptions& options, Context& context) : options_(options), context_(context) {
    result_.report.layout = chosen_layout(options).value_or(Layout::kBaskets);
  }

  void add(std::unique_ptr<Input> input) {
    if (holds_index(*input)) {
      throw UsageError(input->name() + " is an index, which holds no baskets; give a data file");
    }
    TextFile file(std::move(input), options_, context_);
    const FilePlan plan = plan_file(file);
    ++file_count_;
    if (plan.format != FileFormat::kEmpty) admit(file, plan);
    std::size_t rows = 0;
    if (plan.layout == Layout::kBaskets ||
        (plan.layout == Layout::kOneHot && !plan.names.empty())) {
      ParsedBaskets parsed = parse_baskets(file, plan);
      if (plan.layout == Layout::kBaskets) check_baskets(file, plan, parsed, result_.report);
      rows = parsed.baskets.size() + parsed.skipped.filtered;
      skipped_ += parsed.skipped;
      baskets_.push_back(std::move(parsed));
    } else if (!plan.names.empty()) {
      ParsedColumns parsed = parse_columns(file, plan);
      rows = parsed.rows + parsed.skipped.filtered;
      if (ends_with_total(parsed)) {
        result_.report.warnings.emplace_back("the last row of " + file.name() +
                                             " looks like a total, and is read as data");
      }
      add_columns(file, plan, std::move(parsed));
    }
    if (rows == 0) result_.report.warnings.emplace_back(file.name() + " holds no data");
  }

  ReadResult finish() {
    report_files();
    if (baskets_.size() == 1 && baskets_[0].item_names.empty() && columns_.empty()) {
      finish_reading(std::move(baskets_[0].dictionary), std::move(baskets_[0].baskets), options_,
                     result_, context_);
    } else {
      finish_reading(code_baskets(), options_, result_, context_);
    }
    result_.rows = {};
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
    } else if (plan.layout != report.layout) {
      throw UsageError(
          compose("{} has the {} layout but {} has the {} layout; files that are read together "
                  "need the same one, so convert one or give {@layout}",
                  first_name_, layout_name(report.layout), file.name(), layout_name(plan.layout)));
    }
    append_new(formats_, {describe_format(plan)});
    append_new(report.notes, plan.notes);
    append_new(report.warnings, plan.warnings);
    text_labels_ |= plan.text_labels;
  }

  /// Later files may have the columns in any order.
  void add_columns(const TextFile& file, const FilePlan& plan, ParsedColumns parsed) {
    std::vector<std::string> names;
    for (const std::size_t column : plan.columns.used) names.push_back(plan.names[column]);
    const bool first = columns_.empty() && rows_ == 0;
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
    rows_ += parsed.rows;
    skipped_ += parsed.skipped;
    check_basket_count(rows_);
  }

  void report_files() {
    ReadReport& report = result_.report;
    report.format = list_words(formats_);
    if (file_count_ > 1) report.notes.push_back(count_of(file_count_, "file"));
    if (skipped_.comments != 0)
      report.notes.push_back(count_of(skipped_.comments, "comment line") + " skipped");
    if (skipped_.headers != 0)
      report.notes.push_back(count_of(skipped_.headers, "repeated header") + " skipped");
    note_filtered(skipped_.filtered, options_, report);
    if (skipped_.bad != 0) {
      report.warnings.emplace_back(count_of(skipped_.bad, "row") +
                                   " with the wrong number of fields left out");
    }
  }

  CodedBaskets code_baskets() {
    if (result_.report.layout == Layout::kTable) {
      std::vector<TableColumn> table;
      for (Column& column : columns_) {
        table.push_back(
            {column.name, join_column(std::move(column.pieces), context_), column.nominal});
      }
      return cross_columns(std::move(table), rows_, options_, result_.report, context_);
    }
    if (columns_.empty()) return join_baskets(std::move(baskets_), text_labels_, context_);
    std::vector<IdColumn> ids;
    for (Column& column : columns_)
      ids.push_back({column.name, join_column(std::move(column.pieces), context_)});
    IdColumn items = std::move(ids.back());
    ids.pop_back();
    CodedBaskets coded = group_rows(std::move(ids), std::move(items), options_, result_, context_);
    type_held(coded.labels, coded.baskets.items);
    for (IdColumn& id : result_.ids) type_held(id.cells.values, id.cells.codes);
    return coded;
  }

  /// Values that no code refers to may be left from a block that was parsed in vain.
  static void type_held(Labels& labels, std::span<const Code> codes) {
    Buffer<std::uint8_t> held;
    held.resize(labels.size(), 0);
    for (const Code code : codes) {
      if (code != kNoValue) held[code] = 1;
    }
    type_as_file(labels, [&](std::size_t code) { return held[code] != 0; });
  }

  const ReadOptions& options_;
  Context& context_;
  ReadResult result_;
  std::size_t file_count_ = 0;
  std::string first_name_;
  std::vector<std::string> formats_;
  SkippedRows skipped_;
  bool text_labels_ = false;
  std::vector<ParsedBaskets> baskets_;
  std::vector<Column> columns_;
  std::size_t rows_ = 0;
};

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
  if (std::ranges::count(paths, "-") > 1) throw UsageError("standard input can be read only once");
}

ReadResult read_inputs(std::unique_ptr<Input> first, std::span<const std::string> other_paths,
                       const ReadOptions& options, Context& context) {
  FileSet files(options, context);
  files.add(std::move(first));
  for (const std::string& path : other_paths) files.add(open_data(path, context));
  return files.finish();
}

}  // namespace reading

ReadResult read_files(std::span<const std::string> paths, const ReadOptions& options,
                      Context& context) {
  reading::check_request(paths, options);
  return reading::read_inputs(reading::open_data(paths[0], context), paths.subspan(1), options,
                              context);
}

ReadResult read_bytes(std::string_view bytes, const ReadOptions& options, Context& context,
                      std::string_view name) {
  reading::check_options(options);
  context.begin_phase("reading");
  return reading::read_inputs(
      reading::decompressed(reading::open_bytes(bytes, std::string(name)), context), {}, options,
      context);
}

}  // namespace tallyset
