#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/text.hpp"
#include "read/cell_meaning.hpp"
#include "read/layouts.hpp"
#include "read/lists.hpp"
#include "read/lookup.hpp"
#include "read/menu.hpp"
#include "read/merge_labels.hpp"
#include "read/names.hpp"
#include "read/parts.hpp"
#include "read/read_options.hpp"
#include "read/similar_labels.hpp"
#include "read/tags.hpp"

namespace tallyset {
namespace reading {
namespace {

/// Gives what an item is worth in a row.
class Appraiser {
 public:
  Appraiser(const Rows& rows, const Roles& roles, const ReadOptions& options)
      : rows_(rows), roles_(roles) {
    for (const Field& field : roles.value_factors) {
      looks_up_ |= field.in_lookup;
      factors_.emplace_back(rows, field, [&field, &options](std::string_view cell) {
        if (const auto number = read_number(cell, options.decimal_comma)) return *number;
        Message advice = decimal_mark_advice(cell, options.decimal_comma);
        if (marks_missing(cell)) {
          advice = "fill it in, or leave such rows out with " +
                   option("where", field.name + "!=" + std::string(cell));
        }
        throw DataError(compose("the value in {} is {}, not a number; {}", quote(field.name),
                                cell.empty() ? "blank" : quote(cell),
                                advice.empty() ? "write it plainly, as in 1234.5" : advice));
      });
    }
  }

  /// An item that the lookup lacks is worth nothing.
  double operator()(std::size_t row, Code item) {
    if (item == kNoValue || (looks_up_ && rows_.lookup_rows[item] == kNoValue)) return 0;
    double value = roles_.value_constant;
    for (FieldReader<double>& factor : factors_) value *= factor(row, item);
    if (!std::isfinite(value)) throw DataError(rows_.place(row) + ": the value is too large");
    return value;
  }

 private:
  const Rows& rows_;
  const Roles& roles_;
  std::vector<FieldReader<double>> factors_;
  bool looks_up_ = false;
};

/// Writes lists without blanks and repeats, which spares make_dataset a copy of them.
class ListBuilder {
 public:
  ListBuilder(std::size_t room, bool valued) : valued_(valued) {
    lists_.items.reserve(room);
    lists_.values.reserve(valued ? room : 0);
  }

  /// A repeat adds to the value of the first.
  void add(Code code, double value) {
    if (code == kNoValue) return;
    if (code >= ends_.size()) ends_.resize(2 * std::size_t{code} + 1, 0);
    if (ends_[code] > lists_.offsets.back()) {
      if (valued_) lists_.values[ends_[code] - 1] += value;
      return;
    }
    lists_.items.push_back(code);
    if (valued_) lists_.values.push_back(value);
    ends_[code] = lists_.items.size();
  }
  void end_list() { lists_.offsets.push_back(lists_.items.size()); }
  Baskets release() { return std::move(lists_); }

 private:
  bool valued_;
  Baskets lists_;
  /// One past the last place of each code.
  Buffer<std::uint64_t> ends_;
};

/// Takes rows to a data set. The baskets that are kept back are marked first, and then have no
/// part in the bins, the spellings, the names or any other fact of the rest.
class Assembly {
 public:
  Assembly(Rows rows, const Roles& roles, const ReadOptions& options, ReadResult& result,
           Context& context)
      : rows_(std::move(rows)),
        roles_(roles),
        options_(options),
        result_(result),
        report_(result.report),
        context_(context) {}

  void run() {
    prepare_rows();
    grouping_ = group_rows(rows_, options_, result_, context_);
    parts_ = weigh_baskets(rows_, roles_, grouping_, options_, report_);
    if (report_.layout == Layout::kTable)
      table_columns_ = cross_columns(rows_, parts_.weights, options_, report_, context_);
    Tagger tagger(rows_, roles_.tags);
    collect_baskets(tagger);
    if (options_.ignore_case) merge_spellings();
    if (options_.max_basket)
      leave_out_large(coded_, first_tag_, *options_.max_basket, parts_, report_);

    const bool checks = options_.check_share || !options_.check_where.empty();
    if (checks) {
      Dataset kept = make_part(coded_.baskets, parts_.kept_back);
      std::vector<ItemFacts> facts = basic_facts(kept.dictionary());
      result_.kept_back = share(std::move(kept), std::move(facts));
    }
    Dataset data = make_part(std::move(coded_.baskets), parts_.weights);
    warn_of_similar_labels(data.dictionary(), report_, context_);
    std::vector<ItemFacts> facts = basic_facts(data.dictionary());
    if (!roles_.tags.empty()) tagger.describe(grouping_, parts_, item_of_, facts);
    if (roles_.name) {
      count_names(rows_, *roles_.name, grouping_, parts_, item_of_, facts);
      choose_names(data.dictionary(), facts);
    }
    result_.data = share(std::move(data), std::move(facts));
    if (checks) report_kept_back(result_);
    if (options_.keep_ids) identify_baskets();
  }

 private:
  void prepare_rows() {
    if (splits_cells(options_) && !rows_.items.name.empty())
      rows_.items.cells = split_cells(rows_.items.cells, *options_.split, context_);
    const bool table = report_.layout == Layout::kTable;
    if (roles_.name && !roles_.name->in_lookup && (table || !rows_.items.cells.offsets.empty())) {
      throw UsageError(compose(
          "a row holds several items, so its {} names none of them; take the names from {@lookup}",
          quote(roles_.name->name)));
    }
    if (rows_.lookup->names.empty() || rows_.count == 0) return;
    if (table)
      throw UsageError(compose("{@lookup} matches items, and the table layout has columns"));
    match_lookup(rows_, options_, report_);
    filter_by_lookup(rows_, roles_.lookup_filters, report_);
  }

  void collect_baskets(Tagger& tagger) {
    CodedColumn& items = rows_.items.cells;
    if (options_.value || roles_.name || !roles_.tags.empty()) {
      coded_.baskets = describe_rows(tagger);
    } else {
      negative_values_ = static_cast<std::size_t>(
          std::ranges::count_if(rows_.values, [](double value) { return value < 0; }));
      Baskets lists({std::move(items.offsets), std::move(items.codes)}, {},
                    std::move(rows_.values));
      coded_.baskets = join_rows(grouping_, std::move(lists), context_);
    }
    coded_.labels = std::move(items.values);
    first_tag_ = static_cast<Code>(coded_.labels.size());
    coded_.labels.append(tagger.labels(coded_.labels));
    if (coded_.baskets.values.empty()) return;
    std::string note = options_.value ? "values from " + quote(*options_.value) : "with values";
    if (negative_values_ != 0)
      note += fmt::format(", {} of them negative and subtracted", negative_values_);
    report_.notes.push_back(note);
  }

  /// The baskets with their values and their tags, which are worth nothing.
  Baskets describe_rows(Tagger& tagger) {
    constexpr std::size_t kBasketsPerCheck = std::size_t{1} << 12U;
    const Buffer<Code>& codes = rows_.items.cells.codes;
    const bool valued = options_.value || !rows_.values.empty();
    const std::size_t room = codes.size() + rows_.count * roles_.tags.size();
    context_.require_memory(room * (sizeof(Code) + (valued ? sizeof(double) : 0)), "the baskets");
    Appraiser worth(rows_, roles_, options_);
    ListBuilder lists(room, valued);
    const auto add_row = [&](std::size_t row) {
      const Run entries = rows_.entries(row);
      for (std::size_t at = entries.first; at < entries.end; ++at) {
        const double value = options_.value ? worth(row, codes[at]) : valued ? rows_.values[at] : 0;
        negative_values_ += value < 0 ? 1 : 0;
        lists.add(codes[at], value);
      }
      tagger.for_each_tag(row, [&](Code tag) { lists.add(tag, 0); });
    };
    Buffer<Item> positions(rows_.count);
    std::iota(positions.begin(), positions.end(), 0);
    const Baskets rows_of = join_rows(grouping_, ItemLists{{}, std::move(positions)}, context_);
    for (std::size_t basket = 0; basket < rows_of.size(); ++basket) {
      if (basket % kBasketsPerCheck == 0) context_.checkpoint();
      std::ranges::for_each(rows_of[basket], add_row);
      lists.end_list();
    }
    return lists.release();
  }

  /// Gives the labels that differ only in letter case the code of their most frequent spelling.
  void merge_spellings() {
    std::vector<DictionaryEntry> entries = coded_.labels.entries();
    std::vector<std::size_t> last_row(entries.size(), kUnlimited);
    for (std::size_t row = 0; row < coded_.baskets.size(); ++row) {
      for (const Code code : coded_.baskets[row]) {
        if (code != kNoValue && std::exchange(last_row[code], row) != row)
          entries[code].count += parts_.weight(row);
      }
    }
    Buffer<Item> item_of;
    const Buffer<Item> first = find_case_variants(Dictionary(entries, &item_of), context_);
    if (first.empty()) return;
    std::vector<Code> code_of(entries.size());
    for (Code code = 0; code < entries.size(); ++code) code_of[item_of[code]] = code;
    std::size_t merged = 0;
    for (Code code = 0; code < entries.size(); ++code) {
      const Code spelling = code_of[first[item_of[code]]];
      spellings_.push_back((spelling < first_tag_) == (code < first_tag_) ? spelling : code);
      merged += spellings_[code] != code && entries[code].count != 0 ? 1 : 0;
    }
    for (Code& code : coded_.baskets.items) code = code == kNoValue ? code : spellings_[code];
    if (merged != 0) report_.notes.push_back(count_of(merged, "label") + " merged by letter case");
  }

  Dataset make_part(Baskets all, std::span<const Count> weights) {
    Baskets part = take_part(std::move(all), weights, context_);
    // Tags are text, and labels of one type fit one column of a data frame.
    if (rows_.infer_label_type || !roles_.tags.empty()) type_as_file(coded_.labels, part.items);
    return make_dataset(coded_.labels.entries(), std::move(part), context_,
                        settings_of(options_, report_));
  }

  /// Marks the tags and the table's columns, and fills `item_of_`. Gives nothing for plain items.
  std::vector<ItemFacts> basic_facts(const Dictionary& dictionary) {
    if (table_columns_.empty() && roles_.tags.empty() && !roles_.name) return {};
    context_.require_memory(dictionary.size() * 2 * sizeof(ItemFacts), "the labels");
    std::vector<ItemFacts> facts(dictionary.size());
    item_of_.resize(coded_.labels.size());
    for (Code code = 0; code < item_of_.size(); ++code) {
      const std::string_view key = coded_.labels[spellings_.empty() ? code : spellings_[code]];
      const Item item = item_of_[code] = dictionary.find(key).value_or(kNoValue);
      if (item == kNoValue) continue;
      facts[item].tag = code >= first_tag_;
      if (code < table_columns_.size()) facts[item].column = table_columns_[code];
    }
    return facts;
  }

  static std::shared_ptr<const Dataset> share(Dataset data, std::vector<ItemFacts> facts) {
    return std::make_shared<const Dataset>(std::move(data).with_facts(std::move(facts)));
  }

  /// Leaves the ids and the first rows of the baskets that are in the data.
  void identify_baskets() {
    RowList kept;
    for (Code basket = 0; basket < grouping_.basket_count; ++basket) {
      if (parts_.weight(basket) == 0) continue;
      kept.push_back(basket);
      if (!report_.format.empty()) continue;
      const std::uint64_t row = grouping_.baskets.empty() ? basket : grouping_.first_rows[basket];
      result_.rows.push_back(rows_.origin ? (*rows_.origin)[row] : row);
    }
    for (IdColumn& id : result_.ids) {
      id.cells = take_rows(std::move(id.cells), kept);
      if (!report_.format.empty()) type_as_file(id.cells.values, id.cells.codes);
    }
  }

  Rows rows_;
  const Roles& roles_;
  const ReadOptions& options_;
  ReadResult& result_;
  ReadReport& report_;
  Context& context_;
  Grouping grouping_;
  Parts parts_;
  /// All baskets, whichever part they belong to. The codes from `first_tag_` on are tags.
  CodedBaskets coded_;
  Code first_tag_ = 0;
  std::size_t negative_values_ = 0;
  /// By code: the table's column, the code that it was merged into, and its item or kNoValue.
  std::vector<std::uint32_t> table_columns_;
  std::vector<Code> spellings_;
  std::vector<Item> item_of_;
};

}  // namespace

void assemble(Rows rows, const Roles& roles, const ReadOptions& options, ReadResult& result,
              Context& context) {
  Assembly(std::move(rows), roles, options, result, context).run();
}

bool takes_baskets_as_read(const ReadOptions& options) {
  return !options.ignore_case && !options.weight && !options.value && !options.name &&
         options.tag.empty() && !options.lookup && !options.lookup_table && !options.max_basket &&
         options.check_where.empty() && !options.check_share;
}

void warn_of_similar_labels(const Dictionary& dictionary, ReadReport& report, Context& context) {
  const Buffer<Item> first = find_case_variants(dictionary, context);
  std::vector<Item> variants;
  for (Item item = 0; item < first.size(); ++item) {
    if (first[item] != item) variants.push_back(item);
  }
  if (!variants.empty()) {
    report.warnings.push_back(compose(
        "labels that differ only in case are kept apart: {} and {}{}; {@ignore-case} merges them",
        quote(dictionary.label(first[variants[0]])), quote(dictionary.label(variants[0])),
        variants.size() == 1 ? "" : fmt::format(", and {} more", variants.size() - 1)));
  }
  if (const auto pair = find_look_alikes(dictionary, context)) {
    report.warnings.push_back(compose(
        "{} and {} look alike but are kept apart; they differ in the kind of space, in width, or "
        "in how an accent is stored",
        quote(dictionary.label(pair->first)), quote(dictionary.label(pair->second))));
  }
}

void note_filtered(std::uint64_t rows, std::span<const Filter> filters, ReadReport& report) {
  if (filters.empty()) return;
  std::vector<std::string> texts;
  for (const Filter& filter : filters) texts.push_back(filter.condition.text());
  report.notes.push_back(count_of(rows, "row") + " left out by " + list_names(texts));
}

}  // namespace reading

bool uses_columns(const ReadOptions& options) {
  return !reading::takes_baskets_as_read(options) || !options.id.empty() || options.item ||
         !options.ignore.empty() || !options.where.empty() || reading::splits_cells(options);
}

std::string describe_reading(const Dataset& data, const ReadReport& report) {
  std::string how =
      report.format + (report.format.empty() ? "" : " ") + std::string(layout_name(report.layout));
  for (const std::string& note : report.notes) how += "; " + note;
  return fmt::format("{}, {} ({})", count_of(data.basket_count(), "basket"),
                     count_of(data.dictionary().size(), "item"), how);
}

}  // namespace tallyset
