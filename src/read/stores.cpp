#include "read/stores.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "baskets/items.hpp"
#include "platform/input_file.hpp"
#include "read/files.hpp"
#include "read/join_parts.hpp"
#include "read/parts.hpp"
#include "sources/index/basket_store.hpp"
#include "sources/index/kept_items.hpp"
#include "tallyset/error.hpp"
#include "tallyset/options.hpp"

namespace tallyset {
namespace {

using Setting = ReadSettings::value_type;

constexpr std::string_view kStoreFormat = "stored";

bool is_bins(const Setting& setting) { return setting.first.starts_with("bins of "); }

/// A store records the key of each item that it leaves out, and leaves it out of later parts too.
bool is_removal(const Setting& setting) { return setting.first == "without"; }

bool has_setting(const ReadSettings& settings, std::string_view name) {
  return std::ranges::count(settings, name, &Setting::first) != 0;
}

/// The settings that all parts of a store must share. How a file spells its rows may differ
/// from part to part, and a store keeps no values.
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

struct NamedSettings {
  std::string name;
  ReadSettings settings;
};

/// Throws UsageError for a setting of `has` that `lacks` does not share.
void require_shared(const NamedSettings& has, const NamedSettings& lacks) {
  for (const Setting& setting : has.settings) {
    // These two only spell the same baskets in different ways.
    if (setting == Setting("layout", "baskets") || setting == Setting("layout", "onehot")) continue;
    // Column names match in any letter case, and the values of a condition do not.
    const auto same = [&](const Setting& other) {
      return other == setting ||
             (other.first == setting.first && other.first != "where" && !is_removal(other) &&
              fold_case(other.second) == fold_case(setting.second));
    };
    if (std::ranges::any_of(lacks.settings, same)) continue;
    const auto spell = [](const Setting& of) -> Message {
      if (is_bins(of))
        return of.first + (of.second.empty() ? " as categories" : " at " + of.second);
      return of.second == "true" ? option(of.first) : option(of.first, of.second);
    };
    const auto other = std::ranges::find(lacks.settings, setting.first, &Setting::first);
    const bool differs =
        other != lacks.settings.end() && std::ranges::count(has.settings, *other) == 0;
    throw UsageError(compose(
        "{} was read with {}, and {} {}; the parts of one data set must be read alike, so give the "
        "store with the other part's data file, or store it again",
        has.name, spell(setting), lacks.name, differs ? "with " + spell(*other) : "was not"));
  }
}

void require_alike(const NamedSettings& first, const NamedSettings& other) {
  require_shared(first, other);
  require_shared(other, first);
}

/// Reads the data files in the way of `store`.
ReadResult read_beside(const NamedSettings& store, std::unique_ptr<reading::Input> first,
                       std::span<const std::string> paths, ReadOptions options, Context& context) {
  if (!first) {
    first = reading::open_data(paths[0], context);
    paths = paths.subspan(1);
  }
  NamedSettings files{first->name()};
  options.bins.reset();
  options.bin_edges.clear();
  options.keep_ids = false;
  options.check_share.reset();
  ReadResult read = reading::read_inputs(std::move(first), paths,
                                         with_settings(options, store.settings), context);
  // The store fixed the bins, and the items to leave out.
  NamedSettings open = store;
  files.settings = shared_settings(read.data->settings());
  std::erase_if(open.settings, is_bins);
  std::erase_if(open.settings, is_removal);
  std::erase_if(files.settings, is_bins);
  if (read.data->row_count() != 0) require_alike(open, files);
  const Dictionary& dictionary = read.data->dictionary();
  std::vector<Item> removed;
  for (const Setting& setting : store.settings) {
    const auto item = is_removal(setting) ? dictionary.find(setting.second) : std::nullopt;
    if (item) removed.push_back(*item);
  }
  if (removed.empty()) return read;
  std::ranges::sort(removed);
  read.data =
      std::make_shared<Dataset>(keep_items(*read.data, items_except(dictionary, removed), context));
  return read;
}

void refuse_column_options(const ReadOptions& options) {
  if (!options.value && options.check_where.empty()) return;
  throw UsageError(compose("{} needs a column, and a basket store keeps only items; give the data",
                           option(options.value ? "value" : "check-where")));
}

}  // namespace

std::shared_ptr<const Index> store_baskets(const Source& source,
                                           std::span<const std::string> without, Context& context) {
  const Dataset* const data = source.data();
  if (data == nullptr) {
    throw UsageError(compose(
        "an index of sets holds counts, and no baskets to store; give the data, or add {@data}"));
  }
  ReadSettings settings = shared_settings(data->settings());
  const auto store = [&](const Dataset& baskets) {
    return index_from_bytes(encode_store(baskets, settings, context), context, "the new store");
  };
  std::vector<std::string> labels(without.begin(), without.end());
  std::erase_if(labels, [&](const std::string& label) {
    return std::ranges::count(settings, Setting("without", label)) != 0;
  });
  if (labels.empty()) return store(*data);
  const std::vector<Item> dropped = find_items(data->dictionary(), labels);
  for (const Item item : dropped) settings.emplace_back("without", data->dictionary().key(item));
  std::sort(std::ranges::find_if(settings, is_removal), settings.end());
  return store(keep_items(*data, items_except(data->dictionary(), dropped), context));
}

bool store_is_below(const Source& source, std::uint64_t limit, Context& context) {
  const Dataset* const data = source.data();
  return data != nullptr &&
         store_is_below(*data, shared_settings(data->settings()), limit, context);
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

OpenedSource read_parts(std::unique_ptr<Input> first, std::span<const std::string> other_paths,
                        const ReadOptions& options, Context& context) {
  OpenedSource opened;
  NamedSettings leader;
  std::vector<std::shared_ptr<const Dataset>> parts;
  const auto add_store = [&](std::unique_ptr<Input> input) {
    refuse_column_options(options);
    OpenedSource store = opened_index(read_index(*input, context));
    // The file may have been replaced since its first bytes were read.
    if (!store.read.data) throw DataError(input->name() + " changed while it was read; try again");
    const NamedSettings part{input->name(), store.source->settings()};
    parts.push_back(store.read.data);
    if (parts.size() > 1) return require_alike(leader, part);
    leader = part;
    opened = std::move(store);
  };
  if (holds_store(*first)) add_store(std::exchange(first, nullptr));
  std::vector<std::string> files;
  for (const std::string& path : other_paths) {
    if (is_store_file(path, context)) {
      add_store(open_data(path, context));
    } else {
      files.push_back(path);
    }
  }
  if (parts.empty()) {
    ReadResult read = read_inputs(std::move(first), files, options, context);
    return {make_source(read.data), std::move(read)};
  }

  ReadResult& read = opened.read;
  if (parts.size() > 1) read.report.notes.push_back(count_of(parts.size(), "store"));
  if (first || !files.empty()) {
    ReadResult more = read_beside(leader, std::move(first), files, options, context);
    read.report.format += " and " + more.report.format;
    read.report.notes.push_back(count_of(more.data->basket_count(), "basket") + " from data files");
    read.report.notes.insert(read.report.notes.end(), more.report.notes.begin(),
                             more.report.notes.end());
    read.report.warnings = std::move(more.report.warnings);
    parts.push_back(more.data);
  } else {
    ReadOptions picking = options;
    picking.max_basket.reset();
    picking.check_share.reset();
    require_settings(picking, leader.settings);
  }
  if (parts.size() > 1) {
    read.data = std::make_shared<Dataset>(
        join_parts(parts, leader.settings, has_setting(leader.settings, "ignore-case"), context));
  }
  divide_dataset(options, read, context);
  if (read.data != parts.front()) opened.source = make_source(read.data);
  return opened;
}

}  // namespace reading
}  // namespace tallyset
