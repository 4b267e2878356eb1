#include "read/stores.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "baskets/items.hpp"
#include "platform/input_file.hpp"
#include "read/files.hpp"
#include "sources/index/basket_store.hpp"
#include "sources/index/kept_items.hpp"
#include "tallyset/error.hpp"
#include "tallyset/options.hpp"

namespace tallyset {
namespace {

using Setting = ReadSettings::value_type;

constexpr std::string_view kStoreFormat = "basket store";

/// The settings that all parts of a store must share. How a file spells its rows may differ from
/// part to part, and a store keeps no values.
ReadSettings shared_settings(ReadSettings settings) {
  ReadOptions unused;
  OptionTable table;
  add_read_options(table, unused);
  std::erase_if(settings, [&](const Setting& setting) {
    const Option* const row = table.find(setting.first);
    if (row == nullptr || row->id == "keep-empty" || row->id == "no-header") return false;
    return row->files_only || row->id == "decimal-comma" || row->id == "value";
  });
  return settings;
}

}  // namespace

std::shared_ptr<const Index> store_baskets(const Source& source,
                                           std::span<const std::string> without, Context& context) {
  const Dataset* const data = source.data();
  if (data == nullptr) {
    throw UsageError(compose(
        "an index of sets holds counts, and no baskets to store; give the data, or add {@data}"));
  }
  const ReadSettings settings = shared_settings(data->settings());
  const auto store = [&](const Dataset& baskets) {
    return index_from_bytes(encode_store(baskets, settings, context), context, "the new store");
  };
  if (without.empty()) return store(*data);
  const std::vector<Item> dropped = find_items(data->dictionary(), without);
  return store(keep_items(*data, items_except(data->dictionary(), dropped), context));
}

bool store_is_below(const Source& source, std::uint64_t limit, Context& context) {
  const Dataset* const data = source.data();
  return data != nullptr && store_is_below(*data, shared_settings(data->settings()), limit, context);
}

namespace reading {

bool holds_store(Input& input) {
  constexpr std::size_t kMarkBytes = 16;
  return holds_index(input) && looks_like_store(input.head(kMarkBytes));
}

bool is_store_file(const std::string& path, Context& context) {
  return is_regular_file(path) && holds_store(*open_data(path, context));
}

OpenedSource opened_index(std::shared_ptr<const Source> index) {
  OpenedSource opened{std::move(index)};
  if (const Dataset* const data = opened.source->data()) {
    opened.read.data = {opened.source, data};
    opened.read.report.format = kStoreFormat;
    opened.read.report.layout =
        with_settings({}, data->settings()).layout.value_or(Layout::kBaskets);
  }
  return opened;
}

bool comes_from_store(const ReadReport& report) { return report.format.starts_with(kStoreFormat); }

std::shared_ptr<const Index> read_index(Input& input, Context& context) {
  constexpr std::size_t kStep = std::size_t{1} << 20U;
  std::string bytes;
  while (bytes.size() < input.end() || !input.complete()) {
    const std::size_t start = bytes.size();
    input.load(start, start + kStep);
    if (input.end() > bytes.capacity()) context.require_memory(input.end(), "the index");
    bytes.resize(input.end());
    input.copy(start, std::span(bytes).subspan(start));
  }
  return index_from_bytes(std::move(bytes), context, input.name());
}

}  // namespace reading
}  // namespace tallyset
