#include "sources/index/trie_collector.hpp"

#include <algorithm>
#include <utility>

#include "sources/index/trie.hpp"
#include "tallyset/error.hpp"

namespace tallyset {

TrieCollector::TrieCollector(const TrieStart& start, Context& context)
    : start_(start),
      context_(&context),
      item_width_(NodeField::width_for(std::max<std::size_t>(start.item_counts.size(), 1) - 1)) {}

void TrieCollector::count_sets(std::size_t size, std::size_t sets) {
  if (sets == 0) return;
  if (sets_by_size_.size() <= size) sets_by_size_.resize(size + 1);
  sets_by_size_[size] += sets;
  if (size > 1) longer_sets_ += sets;
  if (longer_sets_ > start_.most_sets) throw TooManySets();
  require_node_count(longer_sets_);
}

std::vector<PlainLevel> TrieCollector::make_levels(std::vector<std::size_t> sizes, bool has_rules) {
  const std::size_t items = start_.item_counts.size();
  sizes[0] = 1;
  sizes[1] = items;
  const auto hint_width = [&](std::size_t level) { return has_rules ? rule_hint_width(level) : 1; };
  // Each field has room for one more node, and starts at a multiple of 8 bytes.
  const auto room = [&](std::size_t level) { return sizes[level] / 8 * 8 + 8; };
  std::size_t bytes = 0;
  for (std::size_t level = 0; level + 1 < sizes.size(); ++level) {
    bytes +=
        room(level) * (item_width_ + sizeof(std::uint32_t) + count_width() + hint_width(level));
  }
  context_->require_memory(bytes, "the sets of the index");
  levels_.resize(bytes);
  touch_pages(levels_, *context_);

  std::vector<PlainLevel> levels;
  char* next = levels_.data();
  for (std::size_t level = 0; level + 1 < sizes.size(); ++level) {
    const auto field = [&](unsigned width) {
      return NodeField(std::exchange(next, next + room(level) * width), width);
    };
    auto* const children = reinterpret_cast<std::uint32_t*>(field(sizeof(std::uint32_t)).bytes(0));
    children[sizes[level]] = static_cast<std::uint32_t>(sizes[level + 1]);
    levels.push_back({sizes[level],
                      field(item_width_),
                      {children, sizes[level] + 1},
                      field(count_width()),
                      field(hint_width(level))});
  }
  levels[0].first_children[0] = 0;
  levels[0].counts.set(0, start_.basket_count);
  levels[0].hints.set(0, 0);
  for (std::size_t item = 0; item < items; ++item) {
    levels[1].items.set(item, item);
    levels[1].counts.set(item, start_.item_counts[item]);
    levels[1].hints.set(item, 0);
  }
  return levels;
}

unsigned rule_hint_width(std::size_t size) {
  return NodeField::width_for(low_bits(std::min<std::size_t>(size + 1, kMaxFieldBits)));
}

void require_node_count(std::size_t nodes) {
  if (nodes >> 31U != 0) throw LimitError("an index holds at most 2^31 sets; raise the threshold");
}

}  // namespace tallyset
