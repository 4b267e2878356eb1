#include "read/read_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <functional>
#include <utility>

#include "base/text.hpp"
#include "read/advice.hpp"
#include "read/condition.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

constexpr std::array<std::string_view, 4> kLayoutNames{"baskets", "long", "onehot", "table"};
constexpr std::array<std::pair<std::string_view, char>, 6> kSeparatorNames{{{"comma", ','},
                                                                            {"semicolon", ';'},
                                                                            {"tab", '\t'},
                                                                            {"pipe", '|'},
                                                                            {"space", ' '},
                                                                            {"\\t", '\t'}}};
constexpr std::string_view kEdgesPrefix = "bins of ";
constexpr std::size_t kMaxBins = 10'000;

bool can_separate(char byte) {
  return byte > 0 && std::isalnum(byte) == 0 && byte != '"' && byte != '\n' && byte != '\r';
}

[[noreturn]] void refuse_separator(std::string_view name) {
  throw UsageError(quote(name) +
                   " cannot be the separator; give one punctuation mark, or comma, semicolon, "
                   "tab, pipe or space");
}

std::vector<double> parse_edges(std::string_view text) {
  std::vector<double> edges;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    const std::optional<double> edge = parse_number(word);
    if (!edge) throw DataError("the stored bin edge " + quote(word) + " is not a number");
    edges.push_back(*edge);
    text.remove_prefix(std::min(text.size(), word.size() + 1));
  }
  return edges;
}

}  // namespace

Layout parse_layout(std::string_view name) {
  const auto* const found = std::ranges::find(kLayoutNames, name == "one-hot" ? "onehot" : name);
  if (found == kLayoutNames.end()) {
    throw UsageError("unknown layout " + quote(name) + "; use baskets, long, onehot or table");
  }
  return static_cast<Layout>(found - kLayoutNames.begin());
}

std::string_view layout_name(Layout layout) {
  return kLayoutNames.at(static_cast<std::size_t>(layout));
}

char parse_separator(std::string_view name) {
  for (const auto& [word, separator] : kSeparatorNames) {
    if (name == word) return separator;
  }
  if (name.size() != 1 || !can_separate(name[0])) refuse_separator(name);
  return name[0];
}

ReadOptions with_settings(ReadOptions options, const ReadSettings& settings) {
  ReadOptions stored;
  for (const auto& [name, value] : settings) {
    if (name == "layout") stored.layout = parse_layout(value);
    if (name == "id") stored.id.push_back(value);
    if (name == "item") stored.item = value;
    if (name == "ignore") stored.ignore.push_back(value);
    if (name == "where") stored.where.push_back(value);
    if (name == "ignore-case") options.ignore_case = true;
    if (name.starts_with(kEdgesPrefix)) {
      stored.bin_edges.push_back({name.substr(kEdgesPrefix.size()), parse_edges(value)});
    }
  }
  // The stored columns mean nothing to a file that the user says has another shape.
  const std::optional<Layout> layout = reading::chosen_layout(options);
  if (layout && stored.layout && layout != stored.layout) return options;
  if (!layout) options.layout = stored.layout;
  if (options.id.empty()) options.id = stored.id;
  if (!options.item) options.item = stored.item;
  if (options.ignore.empty()) options.ignore = stored.ignore;
  if (options.where.empty()) options.where = stored.where;
  if (stored.layout == Layout::kTable && !options.bins && options.bin_edges.empty()) {
    options.bins = 0;
    options.bin_edges = stored.bin_edges;
  }
  return options;
}

namespace reading {

std::optional<Layout> chosen_layout(const ReadOptions& options) {
  if (!options.layout && (!options.id.empty() || options.item)) return Layout::kLong;
  return options.layout;
}

void check_options(const ReadOptions& options) {
  if (options.layout && options.layout != Layout::kLong && (!options.id.empty() || options.item)) {
    throw UsageError(
        fmt::format("{} and {} belong to the long layout; to leave out a column, use {}",
                    spell(options, {"id"}), spell(options, {"item"}), spell(options, {"ignore"})));
  }
  if (options.bins && (*options.bins == 1 || *options.bins > kMaxBins)) {
    throw UsageError(fmt::format("{} takes 2 to {} ranges, or 0 to keep numbers as they are",
                                 spell(options, {"bins"}), kMaxBins));
  }
  for (const ColumnBins& bins : options.bin_edges) {
    if (std::ranges::adjacent_find(bins.edges, std::not_fn(std::less())) != bins.edges.end()) {
      throw UsageError("the bin edges of " + quote(bins.column) + " must rise");
    }
  }
  if (options.separator && !can_separate(*options.separator)) {
    refuse_separator({&*options.separator, 1});
  }
  for (const std::string& condition : options.where)
    static_cast<void>(Condition(condition, options));
}

void require_settings(const ReadOptions& options, const ReadSettings& settings) {
  for (const auto& [name, value] : settings_of(options, {.layout = Layout::kLong})) {
    // Column names match in any letter case, and the values of a condition do not.
    const auto key = [&name](const std::string& text) {
      return name == "where" ? text : fold_case(text);
    };
    const auto same = [&](const auto& stored) {
      return stored.first == name && key(stored.second) == key(value);
    };
    if (name == "layout" || std::ranges::any_of(settings, same)) continue;
    throw UsageError(
        fmt::format("the index was not built with {}, and cannot apply it; use the data, or build "
                    "another index",
                    spell(options, name == "ignore-case" ? Setting{name} : Setting{name, value})));
  }
}

std::string separator_name(char separator) {
  for (const auto& [word, named] : kSeparatorNames) {
    if (separator == named) return std::string(word);
  }
  return quote({&separator, 1});
}

ReadSettings settings_of(const ReadOptions& options, const ReadReport& report) {
  ReadSettings settings;
  if (report.layout == Layout::kLong || report.layout == Layout::kTable ||
      !options.ignore.empty()) {
    settings.emplace_back("layout", layout_name(report.layout));
  }
  for (const std::string& name : options.id) settings.emplace_back("id", name);
  if (options.item && report.layout == Layout::kLong) settings.emplace_back("item", *options.item);
  for (const std::string& name : options.ignore) settings.emplace_back("ignore", name);
  for (const std::string& condition : options.where) settings.emplace_back("where", condition);
  if (options.ignore_case) settings.emplace_back("ignore-case", "true");
  for (const ColumnBins& bins : report.bins) {
    std::string edges;
    for (const double edge : bins.edges) {
      edges.append(edges.empty() ? "" : " ").append(format_number(edge));
    }
    settings.emplace_back(std::string(kEdgesPrefix) + bins.column, edges);
  }
  return settings;
}

}  // namespace reading
}  // namespace tallyset
