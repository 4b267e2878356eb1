#include "sources/index/build.hpp"

#include <algorithm>

#include "baskets/items.hpp"
#include "sources/index/kept_items.hpp"
#include "sources/index/stored_index.hpp"
#include "sources/index/trie_collector.hpp"
#include "tallyset/error.hpp"
#include "tallyset/index.hpp"

namespace tallyset {
namespace {

/// The kind, depth and border that `options` ask for, with their defaults.
IndexInfo representation_of(const MineOptions& options) {
  const bool is_free = options.kind == Kind::kFree;
  return {.kind = options.kind,
          .depth = options.depth.value_or(is_free ? 1 : kUnlimited),
          .border = is_free && options.border == Border::kNone ? Border::kFrequent : options.border,
          // A small set may take its count from a closed set of any size.
          .max_size = options.kind == Kind::kClosed ? kUnlimited : options.max_size};
}

[[noreturn]] void refuse_lossy(const Message& request, std::string_view loss) {
  throw UsageError(compose("an index is lossless, and {} is lossy: {}", request, compose(loss)));
}

Count require_threshold(const Source& source, const Threshold& threshold, Context& context) {
  if (const auto count = resolve_threshold(threshold, source)) return *count;
  if (source.data() == nullptr)
    throw UsageError(compose("an index needs a threshold; give {@min-count} or {@min-support}"));
  throw UsageError(missing_threshold_message("an index", source, context));
}

/// Gives `head` the source's items less those of `without`, and returns each item's new number.
Buffer<Item> take_items(const Source& source, ItemSpan without, IndexHead& head) {
  const Dictionary& all = source.dictionary();
  if (const IndexInfo* index = source.index_info()) head.info.without = index->without;
  for (const Item item : without) head.info.without.emplace_back(all.key(item));
  std::ranges::sort(head.info.without);
  const std::vector<Item> kept = items_except(all, without);
  head.dictionary = without.empty() ? all : all.select(kept);
  Buffer<Item> numbers(all.size(), 0);
  for (Item number = 0; number < kept.size(); ++number) numbers[kept[number]] = number;
  return numbers;
}

/// The classes of `all` with the lists of the rising `items` alone. Nothing if it lacks one.
std::optional<SizeClasses> select_lists(const SizeClasses* all, ItemSpan items) {
  if (all == nullptr || (!items.empty() && items.back() >= all->classes.size()))
    return std::nullopt;
  SizeClasses sizes{all->steps};
  for (const Item item : items) {
    sizes.classes.push_back(all->classes[item]);
    const auto counts =
        std::span(all->counts).subspan(all->classes.offsets[item], all->classes[item].size());
    sizes.counts.insert(sizes.counts.end(), counts.begin(), counts.end());
  }
  return sizes;
}

}  // namespace

void check_index_options(const MineOptions& options) {
  if (options.kind == Kind::kMaximal) {
    refuse_lossy(option("kind", "maximal"),
                 "it loses the counts of subsets; use {@kind=ndi} or {@kind=closed}");
  }
  if (options.top)
    refuse_lossy(option("top"), "it drops sets; give {@min-count} or {@min-support}");
  if (!options.with.empty()) refuse_lossy(option("with"), "it drops sets; give it to `mine` later");
  if (options.min_size.value_or(1) > 1) {
    refuse_lossy(option("min-size"), "it drops sets; give it to `mine` later");
  }
  if (options.max_size == 0)
    throw UsageError(compose("{@max-size} of an index must be at least 1"));
  MineOptions unbounded = options;
  unbounded.bounds = false;
  check_mine_options(unbounded);
  if (const IndexInfo info = representation_of(options);
      !is_lossless(info.kind, info.depth, info.border)) {
    refuse_lossy(compose("{@border=infrequent} at depth 2 or more"),
                 "it loses the counts of the frequent border; use {@border=frequent}, "
                 "{@border=generators} or {@border=all}");
  }
}

std::shared_ptr<const Index> build_index(const Source& source, const MineOptions& options,
                                         Context& context) {
  return build_index_of_at_most(source, options, kUnlimited, context);
}

std::shared_ptr<const Index> build_index_of_at_most(const Source& source,
                                                    const MineOptions& options,
                                                    std::size_t most_sets, Context& context) {
  check_index_options(options);
  IndexHead head{representation_of(options), source.basket_count(), {}, source.settings()};
  if (head.basket_count > low_bits(kMaxFieldBits)) {
    throw LimitError("an index holds fewer than 2^56 baskets");
  }
  IndexInfo& info = head.info;
  info.min_count = require_threshold(source, options.threshold, context);
  if (info.kind != Kind::kClosed && info.max_size == kUnlimited) {
    info.max_size = source.stored_max_size();
  }

  const bool has_rules = info.kind == Kind::kNdi || info.kind == Kind::kFree;
  const SearchOptions search{.kind = info.kind,
                             .min_count = info.min_count,
                             .depth = info.depth,
                             .border = info.border,
                             .max_size = info.max_size,
                             .without = find_items(source.dictionary(), options.without),
                             .rules = has_rules};
  const Buffer<Item> numbers = take_items(source, search.without, head);
  const TrieStart start{head.basket_count, head.dictionary.counts(), numbers, most_sets};
  const std::unique_ptr<TrieCollector> collector =
      has_rules ? make_level_collector(start, info.min_count, context)
                : make_set_sorter(start, info.kind == Kind::kClosed, context);
  try {
    source.search(search, *collector, context);
  } catch (const TrieCollector::TooManySets&) {
    return nullptr;
  }
  context.begin_phase("writing the index");
  info.sets_by_size = collector->sets_by_size();
  const std::vector<PlainLevel> levels = collector->take_levels();
  // After the search, a cluster knows which items to tally.
  std::vector<Item> frequent = items_except(source.dictionary(), search.without);
  frequent.resize(head.dictionary.frequent_size(info.min_count));
  head.sizes = select_lists(source.size_classes(context), frequent);
  info.fingerprint = source.fingerprint(context);
  return open_new_index(encode_index(head, levels, context), context);
}

}  // namespace tallyset
