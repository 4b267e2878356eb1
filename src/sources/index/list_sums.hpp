#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "platform/compiler.hpp"
#include "sources/index/support_graph.hpp"

namespace tallyset {

/// Makes the list of a set that has a rule. The rule holds for each superset, so the list is the
/// signed sum of those of the rule's terms, and an item that one of them lacks is infrequent.
class ListSums {
 public:
  using ListId = SupportGraph::ListId;

  ListSums(SupportGraph& graph, SupportGraph::Writer& writer, const GraphOptions& options)
      : graph_(&graph), writer_(&writer), options_(options) {}

  /// Begins a set of `size` items. The rule becomes the note of its lists.
  void start(std::uint32_t rule, std::size_t size) {
    rule_ = rule;
    size_ = size;
    items_.clear();
    terms_.clear();
  }
  /// The items that may extend it, rising. None is perfect for its parent.
  void add_item(Item item) { items_.push_back(item); }
  /// The lists of the terms, in the order of for_each_term.
  void add_term(ListId list) { terms_.push_back({graph_->list(list)}); }

  ListId make_list(Count count) {
    extensions_.clear();
    for (const Item item : items_) {
      const Count sum = add_up(std::span(terms_), item, nullptr);
      if (sum >= options_.min_count) extensions_.push_back({item, std::min(sum, count)});
    }
    return writer_->add_list(extensions_, rule_);
  }

  /// Whether the set has few terms and few items, all below `item_end`. Most sets do. Below such a
  /// set, a shallower rule or a list to share saves less than it costs to look for one.
  [[nodiscard]] bool is_small(Item item_end) const {
    return (terms_.size() == 3 || terms_.size() == 7) && items_.size() <= kFewItems &&
           (items_.empty() || items_.back() < item_end);
  }

  /// For a small set, also makes every list below it by the same rule.
  ListId make_all_lists(Count count) {
    return terms_.size() == 3 ? descend(std::span<Cursor, 3>(terms_), items_, count, size_)
                              : descend(std::span<Cursor, 7>(terms_), items_, count, size_);
  }

 private:
  using Cursor = SupportGraph::Cursor;
  static constexpr std::size_t kFewItems = 5;

  /// The count with `item`, or 0. Unless `lists` is null, it gets those of the terms with `item`.
  template <std::size_t kTerms>
  TALLYSET_ALWAYS_INLINE Count add_up(std::span<Cursor, kTerms> terms, Item item,
                                      ListId* lists) const {
    Count sum = 0;
    for (std::size_t term = 0; term < terms.size(); ++term) {
      const SupportGraph::Edge* const edge = graph_->seek(terms[term], item);
      if (edge == nullptr) return 0;
      // The terms count down through the subsets of the rule.
      const Count count = graph_->count(terms[term].list, *edge);
      sum += has_odd_parity(terms.size() - term) ? count : -count;
      if (lists != nullptr) lists[term] = edge->list;
    }
    return sum;
  }

  template <std::size_t kTerms>
  ListId descend(std::span<Cursor, kTerms> terms, ItemSpan items, Count count, std::size_t size) {
    std::array<SupportGraph::Extension, kFewItems> extensions;
    std::array<std::array<ListId, kTerms>, kFewItems> lists;
    std::size_t found = 0;
    for (const Item item : items) {
      const Count sum = add_up(terms, item, lists[found].data());
      extensions[found] = {item, std::min(sum, count)};
      found += sum >= options_.min_count ? 1 : 0;
    }
    const ListId list = writer_->add_list(std::span(extensions).first(found), rule_);
    if (size + 1 >= options_.max_size) return list;

    std::array<Item, kFewItems> passed;
    std::size_t passed_size = 0;
    for (std::size_t at = 0; at < found; ++at) {
      if (extensions[at].count == count) continue;
      if (passed_size > 0) {
        for (std::size_t term = 0; term < kTerms; ++term) {
          terms[term] = {graph_->list(lists[at][term])};
        }
        graph_->set_list(
            list, at, descend(terms, {passed.data(), passed_size}, extensions[at].count, size + 1));
      }
      passed[passed_size++] = extensions[at].item;
    }
    return list;
  }

  SupportGraph* graph_;
  SupportGraph::Writer* writer_;
  GraphOptions options_;
  std::uint32_t rule_ = 0;
  std::size_t size_ = 0;
  std::vector<Item> items_;
  std::vector<Cursor> terms_;
  std::vector<SupportGraph::Extension> extensions_;
};

}  // namespace tallyset
