#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"
#include "read/advice.hpp"
#include "read/layouts.hpp"
#include "read/read_options.hpp"
#include "read/similar_labels.hpp"

namespace tallyset {
namespace reading {
namespace {

Dataset merge_items(const Dataset& data, std::span<const Item> into, Context& context) {
  const Dictionary& dictionary = data.dictionary();
  std::vector<DictionaryEntry> entries;
  for (Item item = 0; item < dictionary.size(); ++item) {
    entries.push_back({dictionary.label(item), dictionary.type(item)});
  }
  context.require_memory(data.baskets().items.size() * sizeof(Item), "merging labels");
  ItemLists baskets = data.baskets();
  for (Item& item : baskets.items) item = into[item];
  return make_dataset(entries, std::move(baskets), context, data.settings());
}

void store(Dataset data, const ReadOptions& options, ReadResult& result, Context& context) {
  const Buffer<Item> first = find_case_variants(data.dictionary(), context);
  std::vector<Item> variants;
  for (Item item = 0; item < first.size(); ++item) {
    if (first[item] != item) variants.push_back(item);
  }
  if (!variants.empty() && options.ignore_case) {
    result.report.notes.push_back(count_of(variants.size(), "label") + " merged by letter case");
    data = merge_items(data, first, context);
  } else if (!variants.empty()) {
    const Dictionary& dictionary = data.dictionary();
    result.report.warnings.push_back(compose(
        "labels that differ only in case are kept apart: {} and {}{}; {@ignore-case} merges them",
        quote(dictionary.label(first[variants[0]])), quote(dictionary.label(variants[0])),
        variants.size() == 1 ? "" : fmt::format(", and {} more", variants.size() - 1)));
  }
  if (const auto pair = find_look_alikes(data.dictionary(), context)) {
    result.report.warnings.push_back(compose(
        "{} and {} look alike but are kept apart; they differ in the kind of space, in width, or "
        "in how an accent is stored",
        quote(data.dictionary().label(pair->first)), quote(data.dictionary().label(pair->second))));
  }
  result.data = std::make_shared<const Dataset>(std::move(data));
}

}  // namespace

void finish_reading(Dictionary dictionary, ItemLists baskets, const ReadOptions& options,
                    ReadResult& result, Context& context) {
  store({std::move(dictionary), std::move(baskets), settings_of(options, result.report)}, options,
        result, context);
}

void finish_reading(CodedBaskets coded, const ReadOptions& options, ReadResult& result,
                    Context& context) {
  store(make_dataset(coded.labels.entries(), std::move(coded.baskets), context,
                     settings_of(options, result.report)),
        options, result, context);
}

void note_filtered(std::uint64_t rows, const ReadOptions& options, ReadReport& report) {
  if (options.where.empty()) return;
  report.notes.push_back(count_of(rows, "row") + " left out by " + list_names(options.where));
}

}  // namespace reading

std::string describe_reading(const Dataset& data, const ReadReport& report) {
  std::string how =
      report.format + (report.format.empty() ? "" : " ") + std::string(layout_name(report.layout));
  for (const std::string& note : report.notes) how += "; " + note;
  return fmt::format("{}, {} ({})", count_of(data.basket_count(), "basket"),
                     count_of(data.dictionary().size(), "item"), how);
}

}  // namespace tallyset
