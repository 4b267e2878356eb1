#include "read/readings.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "read/cell_meaning.hpp"
#include "read/column_signs.hpp"
#include "read/columns.hpp"
#include "read/lists.hpp"
#include "read/read_options.hpp"

namespace tallyset::reading {
namespace {

using Uses = std::vector<OptionUse>;
using Words = std::initializer_list<std::string_view>;

constexpr std::string_view kAllItems = "a basket in every row, whose cells are the items";
constexpr std::array<std::string_view, 7> kIdWords{"invoice", "order",   "transaction", "basket",
                                                   "receipt", "session", "bill"};

Uses operator+(Uses uses, const Uses& more) {
  uses.insert(uses.end(), more.begin(), more.end());
  return uses;
}

/// Suggests readings of one table.
class Guide {
 public:
  Guide(const TableSample& table, const ReadOptions& options) : table_(table), body_(table.body()) {
    for (std::size_t column = 0; column < table.rows[0].extent; ++column) {
      names_.push_back(table.has_header ? std::string(table.rows[0].cells[column])
                                        : std::to_string(column + 1));
    }
    columns_ = item_columns(names_, options);
    if (!table.has_header) header_ = {{"no-header"}};
    if (options.weight) return;
    for (const std::size_t column : columns_) {
      const std::string word = fold_case(names_[column]);
      const bool counts = word == "n" || word == "count" || word == "times" || word == "weight" ||
                          word == "baskets" || word.starts_with("freq");
      if (counts && std::ranges::all_of(distinct_values(body_, column), reads_as_integer))
        weight_ = column;
    }
  }

  std::vector<Reading> all_readings() && {
    const Sharing sharing = find_sharing(body_);
    // Blanks at the ends of rows alone are padding, though integers could be quantities too.
    const bool padded =
        std::ranges::all_of(body_, [](const SampleRow& row) { return row.filled == row.extent; });
    if (!padded || !sharing.like_baskets) offer_one_hot();
    offer_lists();
    if (sharing.like_baskets) readings_.push_back(baskets_without(sharing.apart));
    if (padded && sharing.like_baskets) offer_one_hot();
    // A column of a few values, with no telling name, is more likely a category than an id.
    const std::size_t ids = distinct_values(body_, id_column()).size();
    const bool likely_long = named_like(kIdWords, kUnlimited) || ids * ids > body_.size();
    if (likely_long) offer_long();
    offer("a table of categories, whose items are column=value",
          header_ + Uses{{"layout", "table"}});
    if (!likely_long) offer_long();
    if (table_.has_header) readings_.push_back(baskets_without({}));
    readings_.push_back({std::string(kAllItems), {{"layout", "baskets"}}});
    return std::move(readings_);
  }

  [[nodiscard]] Reading baskets_without(std::span<const std::size_t> columns) const {
    const auto named = [&](std::size_t column) {
      return column < names_.size() && !names_[column].empty();
    };
    const bool in_file = table_.header_lines != 0;
    const bool by_name =
        !in_file || (table_.has_header && !columns.empty() && std::ranges::all_of(columns, named));
    Reading reading{"a basket in each row", table_.needed + Uses{{"layout", "baskets"}}};
    if (table_.has_header && in_file) reading.meaning += " below the header";
    if (table_.has_header && !by_name)
      reading.options.push_back({"skip-lines", std::to_string(table_.header_lines)});
    if (columns.empty()) return reading;
    reading.meaning += ", without the columns that hold no items";
    if (!by_name) reading.options.push_back({"no-header"});
    for (const std::size_t column : columns) {
      if (!by_name || named(column))
        reading.options.push_back(
            {"ignore", by_name ? names_[column] : std::to_string(column + 1)});
    }
    return reading;
  }

 private:
  /// Offers the reading with the column that may be a weight, and without.
  void offer(const std::string& meaning, const Uses& uses) {
    if (weight_) {
      Uses weighed = uses + Uses{{"weight", names_[*weight_]}};
      std::erase(weighed, OptionUse{"ignore", names_[*weight_]});
      readings_.push_back({meaning + ", with a count of such baskets", weighed});
    }
    readings_.push_back({meaning, uses});
  }

  void offer_one_hot() {
    Uses ignored;
    bool quantities = false;
    for (const std::size_t column : columns_) {
      std::size_t absent = 0;
      std::size_t numbers = 0;
      std::size_t others = 0;
      for (const SampleRow& row : body_) {
        const std::optional<bool> flag = parse_flag(row.cell(column));
        const std::optional<double> number = flag ? std::nullopt : parse_number(row.cell(column));
        absent += flag == false || number == 0 ? 1 : 0;
        numbers += number > 0 ? 1 : 0;
        others += !flag && !(number >= 0) ? 1 : 0;
      }
      // A column of numbers that is never absent holds ids or totals.
      if (others * 5 > body_.size() || (numbers != 0 && absent == 0) ||
          (numbers != 0 && column == 0 && counts_rows(body_))) {
        ignored.push_back({"ignore", names_[column]});
      } else {
        quantities |= numbers != 0;
      }
    }
    const std::size_t items = columns_.size() - ignored.size();
    if (items < std::max<std::size_t>(2, ignored.size()) || (quantities && !table_.has_header))
      return;
    offer("a column for each item, which is present or absent",
          header_ + Uses{{"layout", "onehot"}} + ignored);
  }

  void offer_lists() {
    const std::size_t id = id_column();
    const bool ids_repeat = named_like(kIdWords, kUnlimited) && !is_key(body_, id);
    for (const std::size_t column : columns_) {
      const bool grouped = ids_repeat && column != id;
      const auto separator = find_list_separator(distinct_values(body_, column), !grouped);
      if (!separator) continue;
      if (table_.header_lines != 0 && *separator != ' ' &&
          names_[column].find(*separator) != std::string::npos) {
        readings_.push_back({"a list of items in each row, the first one too",
                             {{"no-header"},
                              {"item", std::to_string(column + 1)},
                              {"split", separator_word(*separator)}}});
      }
      const Uses lists{{"item", names_[column]}, {"split", separator_word(*separator)}};
      if (grouped)
        offer("a list of items in each row, joined by id", Uses{{"id", names_[id]}} + lists);
      offer("a list of items in each row", header_ + lists);
    }
  }

  void offer_long() {
    if (columns_.size() < 2) return;
    const std::size_t id = id_column();
    const std::size_t item =
        named_like({"item", "product", "sku", "stock", "article", "description", "goods"}, id)
            .value_or(columns_[columns_[0] == id ? 1 : 0]);
    const std::string meaning = "a row for each basket and item (check the columns)";
    const Uses ids = header_ + Uses{{"id", names_[id]}};
    // Without an order number, what one customer buys in one day is a basket.
    const std::optional<std::size_t> day = named_like({"date", "day"}, item);
    if (!named_like(kIdWords, kUnlimited) && day && day != id)
      readings_.push_back({meaning, ids + Uses{{"id", names_[*day]}, {"item", names_[item]}}});
    readings_.push_back({meaning, ids + Uses{{"item", names_[item]}}});
  }

  [[nodiscard]] std::size_t id_column() const {
    const auto person = named_like({"customer", "member", "user", "client"}, kUnlimited);
    return named_like(kIdWords, kUnlimited)
        .value_or(person.value_or(columns_.empty() ? 0 : columns_[0]));
  }

  /// The column whose name holds the earliest of `words`, other than `taken`.
  [[nodiscard]] std::optional<std::size_t> named_like(std::span<const std::string_view> words,
                                                      std::size_t taken) const {
    for (const std::string_view word : words) {
      for (const std::size_t column : columns_) {
        if (column != taken && fold_case(names_[column]).find(word) != std::string::npos)
          return column;
      }
    }
    return std::nullopt;
  }
  [[nodiscard]] std::optional<std::size_t> named_like(Words words, std::size_t taken) const {
    return named_like(std::span(words.begin(), words.size()), taken);
  }

  const TableSample& table_;
  SampleRows body_;
  std::vector<std::string> names_;
  /// Those that the options leave free.
  std::vector<std::size_t> columns_;
  std::optional<std::size_t> weight_;
  /// Says that there is no header, if there is none.
  Uses header_;
  std::vector<Reading> readings_;
};

}  // namespace

void doubt_layout(const TableSample& table, const ReadOptions& options) {
  const SampleRow& first = table.rows[0];
  const std::vector<std::string> cells(
      first.cells.begin(), first.cells.begin() + static_cast<std::ptrdiff_t>(first.extent));
  throw Doubt(compose("{} has {} and can be read in several ways. {} {}. Choose the layout:",
                      table.subject, count_of(cells.size(), "column"),
                      table.has_header ? "The columns are" : "Its first row is", list_names(cells)),
              Guide(table, options).all_readings());
}

void check_for_leading_numbers(const TableSample& table) {
  const SampleRows rows = table.body();
  if (rows.size() < kFewRows) return;
  const auto numbered = [](const SampleRow& row) {
    return std::ranges::any_of(row.cell(0), is_digit);
  };
  const bool sized = size_column(rows).has_value();
  if (!sized && !(std::ranges::all_of(rows, numbered) && is_key(rows, 0))) return;
  Sharing sharing = find_sharing(rows);
  if (sharing.apart.empty() || sharing.apart[0] != 0 || !(sized || sharing.like_baskets)) return;
  // Among integer items, a few rising first ones prove nothing.
  if (!sized && reads_as_integer(rows[0].cell(1)) &&
      !(counts_rows(rows) && rows.size() >= 4 * kFewRows))
    return;
  while (sharing.apart.back() + 1 != sharing.apart.size()) sharing.apart.pop_back();
  throw Doubt(compose("each row of {} seems to begin with {}, which is no item. Choose one:",
                      table.subject, sized ? "its size" : "an id"),
              {Guide(table, {}).baskets_without(sharing.apart),
               {std::string(kAllItems), {{"layout", "baskets"}}}});
}

void check_for_id_columns(const TableSample& table) {
  constexpr std::size_t kMostColumns = 5;
  const SampleRows rows = table.body();
  const std::size_t width = table.rows[0].filled;
  const auto other_width = [&](const SampleRow& row) { return row.filled != width; };
  if (width < 2 || width > kMostColumns || std::ranges::any_of(rows, other_width) ||
      !may_be_long(rows, width)) {
    return;
  }
  const std::string meaning = "a row for each basket and item (check the columns)";
  const Uses first_id = table.needed + Uses{{"no-header"}, {"id", "1"}};
  const Reading two_ids{meaning, first_id + Uses{{"id", "2"}, {"item", "3"}}};
  std::vector<Reading> readings;
  for (std::size_t column = 2; column <= width; ++column)
    readings.push_back({meaning, first_id + Uses{{"item", std::to_string(column)}}});
  // A customer's rows may be cut further by a visit, which repeats from row to row as no item does.
  const auto same_visit = [](const SampleRow& above, const SampleRow& row) {
    return above.cell(0) == row.cell(0) && above.cell(1) == row.cell(1);
  };
  if (width > 2 && std::ranges::adjacent_find(rows, same_visit) != rows.end())
    readings.insert(readings.begin(), two_ids);
  readings.push_back({std::string(kAllItems), {{"layout", "baskets"}}});
  throw Doubt(
      compose("every row of {} has {} integers, and the first may be an id. Choose the layout:",
              table.subject, width),
      std::move(readings));
}

void check_for_row_ids(const std::string& subject, const std::string& name, bool is_first,
                       std::span<const std::string_view> values, std::size_t rows) {
  const auto is_number = [](std::string_view value) { return parse_number(value).has_value(); };
  if (values.size() != rows || !std::ranges::all_of(values, is_number) ||
      std::ranges::all_of(values,
                          [](std::string_view value) { return parse_flag(value).has_value(); })) {
    return;
  }
  const std::string word = fold_case(name);
  const bool named =
      word == "id" || word == "tid" || word.ends_with("_id") ||
      std::ranges::any_of(kIdWords, [&](std::string_view id) { return word.starts_with(id); });
  if (!named && rows < (is_first ? 2 : 4) * kFewRows) return;
  throw Doubt(
      compose("the one-hot column {} of {} has another number in each row, as ids do, and would "
              "become an item of nearly every basket.",
              quote(name), subject),
      {{"to leave it out", {{"ignore", name}}}});
}

void check_for_row_ids(const TableSample& table, std::span<const std::size_t> columns,
                       Names names) {
  const SampleRows rows = table.body();
  for (const std::size_t column : columns) {
    // Nearly every column of flags repeats itself within three rows.
    const SampleRows top = rows.first(std::min<std::size_t>(3, rows.size()));
    if (is_key(top, column))
      check_for_row_ids(table.subject, names[column], column == 0, distinct_values(rows, column),
                        rows.size());
  }
}

void check_for_list_column(const std::string& subject, const std::string& name,
                           std::span<const std::string_view> cells) {
  if (const std::optional<char> separator = find_list_separator(cells, true)) {
    throw Doubt(compose("the cells of {} in {} look like lists. Choose one:", quote(name), subject),
                {{"each cell is a basket", {{"item", name}, {"split", separator_word(*separator)}}},
                 {"each cell is one item", {{"split", "none"}}}});
  }
}

void check_for_lists(const std::string& subject, const std::string& name, const CodedColumn& items,
                     bool single, const ReadOptions& options) {
  constexpr std::size_t kRowsSeen = 500;
  if (options.split || !items.offsets.empty()) return;
  const std::size_t rows = std::min(items.codes.size(), kRowsSeen);
  std::set<std::string_view> cells;
  for (const Code code : std::span(items.codes).first(rows)) {
    if (code != kNoValue) cells.insert(items.values[code]);
  }
  const std::vector<std::string_view> values(cells.begin(), cells.end());
  const std::optional<char> separator = find_list_separator(values, single);
  if (!separator) return;
  const auto example = std::ranges::find_if(values, [&](std::string_view cell) {
    return cell.find(*separator) != std::string_view::npos;
  });
  throw Doubt(compose("the cells of {} in {} look like lists, such as {}. Choose one:", quote(name),
                      subject, quote(example == values.end() ? values[0] : *example)),
              {{"each cell is a list of items", {{"split", separator_word(*separator)}}},
               {"each cell is one item", {{"split", "none"}}}});
}

}  // namespace tallyset::reading
