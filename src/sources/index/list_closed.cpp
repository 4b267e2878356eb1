#include "sources/index/list_closed.hpp"

#include <algorithm>
#include <vector>

#include "sets/emitter.hpp"
#include "sources/index/file_format.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kNanosecondsPerNode = 20;

/// The sets whose rarest item is `first`. They can be far too long for a recursion.
void list_below(const SetTrie& trie, Item first, const SearchOptions& options, Emitter& emitter) {
  const auto is_held = [&](Item item) { return std::ranges::count(emitter.prefix(), item) != 0; };
  std::vector<SetTrie::Children> path{{first, first + 1}};
  while (!path.empty()) {
    if (path.back().begin == path.back().end) {
      path.pop_back();
      continue;
    }
    const SetTrie::Node node{static_cast<std::uint32_t>(path.size()), path.back().begin++};
    if (trie.count(node) < options.min_count) continue;
    emitter.should_fork(kNanosecondsPerNode);
    emitter.truncate(node.size - 1);
    emitter.push(trie.item(node));
    if (node.size < options.max_size) path.push_back(trie.children(node));
    if (trie.hint(node) == kHintMark && std::ranges::all_of(options.with, is_held)) {
      emitter.emit(trie.count(node));
    }
  }
}

}  // namespace

void list_stored_closed_sets(const StoredSets& sets, const SearchOptions& options, Sink& sink,
                             Context& context) {
  if (sets.basket_count() < options.min_count) return;
  const Dictionary& dictionary = sets.head().dictionary;
  const Task list = [&](std::size_t task, Emitter& emitter) {
    if (task > 0) return list_below(sets.trie(), static_cast<Item>(task - 1), options, emitter);
    emitter.truncate(0);
    const bool empty_is_closed = dictionary.frequent_size(sets.basket_count()) == 0;
    if (empty_is_closed && options.with.empty()) emitter.emit(sets.basket_count());
  };
  emit_in_order(1 + dictionary.frequent_size(options.min_count), list,
                {options.min_size, options.max_size}, sink, context);
}

}  // namespace tallyset
