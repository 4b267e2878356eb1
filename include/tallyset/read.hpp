#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tallyset/context.hpp"
#include "tallyset/dataset.hpp"
#include "tallyset/labels.hpp"
#include "tallyset/message.hpp"
#include "tallyset/source.hpp"

namespace tallyset {

class InputTable;
class OptionTable;

enum class Layout {
  /// A basket a row. The fields are the items.
  kBaskets,
  /// A row for each basket and item, in any order.
  kLong,
  /// A header of items above Boolean cells.
  kOneHot,
  /// A header above categories or numbers. Items are `column=value`.
  kTable,
};

/// "baskets", "long", "onehot" or "table". Parsing an unknown name is a UsageError.
Layout parse_layout(std::string_view name);
std::string_view layout_name(Layout layout);

/// Reads one ASCII character, "\t", or "comma", "semicolon", "tab", "pipe" or "space".
char parse_separator(std::string_view name);

/// As ReadOptions::split, it says that each cell is one item, even if it looks like a list.
inline constexpr char kNoSplit = '\0';

/// The edges that cut a numeric column into ranges. They rise, and a value equal to an edge belongs
/// to the range below it. A column without edges is read as categories.
struct ColumnBins {
  std::string column;
  std::vector<double> edges;
};

/// What is left out is inferred, and data that leaves it in doubt is refused. Column names match in
/// any letter case. docs/input.md has the rules.
struct ReadOptions {
  std::optional<Layout> layout;
  /// The columns that together identify a basket, and the column of items. They imply kLong.
  std::vector<std::string> id;
  std::optional<std::string> item;
  /// The item cell is a list of items with this character between them. Without `id`, each row is a
  /// basket, and without `item` either, each line is the list.
  std::optional<char> split;
  /// The column that says how many times a basket counts.
  std::optional<std::string> weight;
  /// What an item is worth: a column, or a product such as "Quantity*UnitPrice".
  std::optional<std::string> value;
  /// Columns that add the item `column=value`, or conditions that add `condition=yes` or `=no`.
  std::vector<std::string> tag;
  /// The column whose most frequent value for an item is shown in place of its key.
  std::optional<std::string> name;
  /// A table with a row for each item, whose columns `name`, `tag`, `value` and conditions may use:
  /// the path of a file, or else a table in memory.
  std::optional<std::string> lookup;
  std::shared_ptr<const InputTable> lookup_table;
  /// Leaves out the baskets of more items than this.
  std::optional<std::size_t> max_basket;
  /// Keeps back the baskets in which a row meets all these conditions, or else this share of them.
  std::vector<std::string> check_where;
  std::optional<double> check_share;
  /// Columns that give no items.
  std::vector<std::string> ignore;
  /// Conditions such as "Quantity>0" that a row must all meet.
  std::vector<std::string> where;
  /// The number of quantile ranges for a many-valued numeric column: 4 unless given, 0 for none.
  std::optional<std::size_t> bins;
  /// Edges to use instead of quantiles, so that new rows get the items of earlier data.
  std::vector<ColumnBins> bin_edges;
  /// Merges labels that differ only in letter case, under their most frequent spelling.
  bool ignore_case = false;
  /// Reads 2,5 as a number, in conditions and bins.
  bool decimal_comma = false;
  /// Fills ReadResult::ids and ReadResult::rows.
  bool keep_ids = false;

  // For files only.

  /// A space stands for any run of spaces and tabs.
  std::optional<char> separator;
  /// A name that iconv knows. Empty means UTF-8.
  std::string encoding;
  /// Lines to pass over at the top of each file, instead of looking for title rows.
  std::optional<std::size_t> skip_lines;
  /// Counts a blank line as an empty basket.
  bool keep_empty = false;
  /// The first row is data, and the columns are called 1, 2, 3 and so on.
  bool no_header = false;
  /// Leaves out, with a warning, the rows that have more or fewer fields than the header.
  bool skip_bad_rows = false;
  /// Accepts a quoted field whose lines look like rows, which a stray quote also brings about.
  bool multiline = false;
};

/// Adds a row for each option that users can give, bound to the fields of `options`.
void add_read_options(OptionTable& table, ReadOptions& options);

/// The rows for check_where and check_share, for the commands that check their findings.
void add_check_options(OptionTable& table, ReadOptions& options);

/// Whether the options ask for more than taking ready-made baskets as they are.
bool uses_columns(const ReadOptions& options);

/// What is to be read in the way of an earlier source.
enum class Reuse {
  /// The same file again, so that its encoding, separator and so on apply too.
  kSameData,
  /// Other data with the same columns.
  kOtherData,
  /// Baskets to recommend for, of which only the items matter.
  kNewBaskets,
};

/// Fills in those of `options` that were left out from the settings that a source stored. For
/// other data it also drops those that only concern the source, such as check_where.
ReadOptions with_settings(ReadOptions options, const ReadSettings& settings,
                          Reuse reuse = Reuse::kSameData);

/// Throws UsageError for options that pick other rows, columns or labels than an index was built
/// from, since it could only ignore them.
void require_settings(const ReadOptions& options, const ReadSettings& settings);

/// What was read. Its text may hold labels, so escape it for wherever it is shown.
struct ReadReport {
  Layout layout = Layout::kBaskets;
  /// Such as "FIMI" or "comma-separated"; empty for a table in memory.
  std::string format;
  /// Decisions and omissions: columns used, title rows skipped, rows filtered out, columns binned.
  std::vector<std::string> notes;
  /// Doubts about the data, such as labels that differ only in case.
  std::vector<Message> warnings;
  std::vector<ColumnBins> bins;
};

/// A column as codes of its distinct values. A blank cell is kNoValue.
struct CodedColumn {
  Labels values;
  /// One for each row, unless there are offsets.
  Buffer<Code> codes;
  /// Empty, unless the cells are lists: then row r holds codes[offsets[r], offsets[r + 1]).
  Buffer<std::uint64_t> offsets;
};

struct IdColumn {
  std::string name;
  /// Has a code for each basket.
  CodedColumn cells;
};

/// Baskets come in the order of their first rows. A file's labels are all integers when each is a
/// plain decimal of 64 bits, and otherwise all text, which is how data frames type a column.
struct ReadResult {
  std::shared_ptr<const Dataset> data;
  ReadReport report;
  /// The baskets that check_where or check_share kept back, or null. They have the bins and the
  /// spellings of `data` but a dictionary of their own, whose keys match.
  std::shared_ptr<const Dataset> kept_back;
  /// With keep_ids, in the long layout: the values that identify each basket.
  std::vector<IdColumn> ids;
  /// With keep_ids, for a table in memory: each basket's first row, counting from 0.
  Buffer<std::uint64_t> rows;
};

/// "9835 baskets, 169 items (comma-separated baskets; 2 title rows skipped)": what was read, with
/// the notes but not the warnings.
std::string describe_reading(const Dataset& data, const ReadReport& report);

/// Reads the files as one data set; "-" is standard input. Each is read once, so pipes work. Throws
/// DataError for what cannot be read as asked, and UsageError for options that are at odds with
/// each other or with the columns, or missing where the layout is in doubt.
ReadResult read_files(std::span<const std::string> paths, const ReadOptions& options,
                      Context& context);

/// The same for the bytes of a file. `name` stands for them in messages.
ReadResult read_bytes(std::string_view bytes, const ReadOptions& options, Context& context,
                      std::string_view name = "the data");

struct OpenedSource {
  std::shared_ptr<const Source> source;
  /// Its `data` is null when the source is an index.
  ReadResult read;
};

/// Opens one index, recognised by its content, or else reads the files as data. A file named
/// *.tally must be an index. An index ignores `options`.
OpenedSource open_source(std::span<const std::string> paths, const ReadOptions& options,
                         Context& context);

/// A table in memory, which read_table asks for the columns that it needs, one at a time and only
/// on the calling thread.
class InputTable {
 public:
  virtual ~InputTable() = default;

  [[nodiscard]] virtual std::size_t row_count() const = 0;
  /// The columns' names. In the one-hot layout they are the labels, with their types.
  [[nodiscard]] virtual const Labels& names() const = 0;

  /// Code the cells with a LabelSet. For a dictionary-coded column, add each value once and
  /// translate the codes. Values that no row holds are harmless.
  [[nodiscard]] virtual CodedColumn column(std::size_t position) const = 0;

  /// Whether the column's type is a list, which is asked before any is coded.
  [[nodiscard]] virtual bool is_list(std::size_t /*position*/) const { return false; }

  /// A short cut for one-hot data: the rising rows that are true or 1, when the column holds only
  /// Booleans, or only 0 and 1, and blanks. With nothing, its cells are read through `column`.
  [[nodiscard]] virtual std::optional<Buffer<std::uint32_t>> true_rows(
      std::size_t /*position*/) const {
    return std::nullopt;
  }
};

/// Reads a table by the rules for files. Also, a list column holds a basket in each row: it is used
/// when `item` names it (with `id`, the lists of one id are joined) or when it is the only one.
/// Layout::kBaskets without a list column takes each row's cells as its items.
ReadResult read_table(const InputTable& table, const ReadOptions& options, Context& context);

}  // namespace tallyset
