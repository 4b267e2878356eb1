#include "analyses/report/sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "tallyset/read.hpp"
#include "tallyset/sizes.hpp"

namespace tallyset::report {
namespace {

constexpr std::size_t kMostItems = 200;

/// Every pair of frequent items is tested and counted with the border: three million here.
constexpr std::size_t kMostItemsForBorder = 2500;

}  // namespace

Json short_real(double real) { return std::isfinite(real) ? fmt::format("{:.6g}", real) : kNull; }

Sections::Sections(const Source& source, const ReportOptions& options, Report& report,
                   Context& context)
    : source_(source), options_(options), report_(report), context_(context) {}

bool Sections::is_table() const {
  return with_settings({}, source_.settings()).layout == Layout::kTable;
}

bool Sections::sees_infrequent() const {
  return source_.data() != nullptr &&
         source_.dictionary().frequent_size(report_.min_count) <= kMostItemsForBorder;
}

Json Sections::refer_to(ItemSpan items) {
  const std::scoped_lock lock(mentioned_mutex_);
  mentioned_.insert(items.begin(), items.end());
  return json_array(items, json_count);
}

Json Sections::records(const Frame& frame, std::initializer_list<std::string_view> names) {
  std::vector<const Column*> columns;
  for (const std::string_view name : names) {
    if (const Column* const column = frame.find(name)) columns.push_back(column);
  }
  const auto cell = [&](const Column& column, std::size_t row) -> Json {
    const auto& values = column.values;
    if (const auto* const lists = std::get_if<ItemLists>(&values)) return refer_to((*lists)[row]);
    if (const auto* const reals = std::get_if<Buffer<double>>(&values)) {
      return (column.name == "value" ? json_real : short_real)((*reals)[row]);
    }
    if (const auto* const integers = std::get_if<Buffer<std::int64_t>>(&values)) {
      return (*integers)[row] == kNoInteger ? kNull : std::to_string((*integers)[row]);
    }
    if (const auto* const words = std::get_if<Words>(&values)) {
      const std::string& word = (*words)[row];
      return word.starts_with('[') ? word : json_string(word);
    }
    return json_count(std::get<Buffer<Count>>(values)[row]);
  };
  Json rows;
  for (std::size_t row = 0; row < frame.size(); ++row) {
    rows.append(row == 0 ? "" : ",");
    rows += json_array(columns, [&](const Column* column) { return cell(*column, row); });
  }
  const auto name = [](const Column* column) { return json_string(column->name); };
  return json_object({{"columns", json_array(columns, name)}, {"rows", "[" + rows + "]"}});
}

Json Sections::common_items() {
  std::vector<Item> items(std::min(kMostItems, source_.dictionary().size()));
  std::iota(items.begin(), items.end(), Item{0});
  return refer_to(items);
}

Json Sections::basket_sizes() const {
  if (source_.data() == nullptr) return kNull;
  const Baskets& rows = source_.data()->baskets();
  const Dictionary& dictionary = source_.dictionary();
  const auto is_tag = [&](Item item) { return dictionary.is_tag(item); };
  const bool tagged = dictionary.has_tags();
  std::vector<Count> baskets;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::size_t size = rows[row].size();
    if (tagged) size -= static_cast<std::size_t>(std::ranges::count_if(rows[row], is_tag));
    if (size >= baskets.size()) baskets.resize(size + 1);
    baskets[size] += rows.weight(row);
  }
  std::vector<std::array<Count, 2>> sizes;
  for (std::size_t size = 0; size < baskets.size(); ++size) {
    if (baskets[size] != 0) sizes.push_back({size, baskets[size]});
  }
  return json_array(sizes, [](const auto& entry) { return json_array(entry, json_count); });
}

Json Sections::representations() const {
  const auto infrequent = sees_infrequent() ? InfrequentSets::kInclude : InfrequentSets::kLeaveOut;
  return json_array(
      compare_representations(source_, report_.min_count, context_, infrequent),
      [&](const Representation& each) {
        const Json bound =
            each.depth
                ? json_count(
                      largest_free_size(source_.basket_count(), report_.min_count, *each.depth) + 1)
                : kNull;
        return json_object({{"name", json_string(each.name)},
                            {"options", json_string(Spelling().options(each.options))},
                            {"lossless", json_flag(each.lossless)},
                            {"total", json_string(each.counts.total)},
                            {"bySize", json_array(each.counts.by_size, json_string)},
                            {"bound", bound}});
      });
}

Json Sections::dictionary() const {
  const Dictionary& dictionary = source_.dictionary();
  return json_array(mentioned_, [&](Item item) {
    return Json("[").append(json_count(item)) + "," + json_string(dictionary.label(item)) + "," +
           json_count(dictionary.counts()[item]) + "]";
  });
}

}  // namespace tallyset::report
