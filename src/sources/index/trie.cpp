#include "sources/index/trie.hpp"

namespace tallyset {
namespace {

/// The first index of [begin, end) at which `holds` is false, given that it stays false after.
template <typename Holds>
std::uint32_t first_failing(std::uint32_t begin, std::uint32_t end, Holds holds) {
  while (begin < end) {
    const std::uint32_t middle = begin + (end - begin) / 2;
    if (holds(middle)) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

}  // namespace

SetTrie::Children SetTrie::children_from(Node node, Item least) const {
  const auto [begin, end] = children(node);
  const auto is_below = [&](std::uint32_t index) { return item({node.size + 1, index}) < least; };
  return {first_failing(begin, end, is_below), end};
}

void SetTrie::path(Node node, std::vector<Item>& items) const {
  items.resize(node.size);
  while (node.size > 0) {
    const std::uint32_t above = node.size - 1;
    items[above] = item(node);
    node = {above, first_failing(0, level_size(above), [&](std::uint32_t index) {
              return children({above, index}).end <= node.index;
            })};
  }
}

}  // namespace tallyset
