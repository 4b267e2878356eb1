#include "sources/index/index_reader.hpp"

#include <algorithm>
#include <functional>

#include "tallyset/deduce.hpp"

namespace tallyset {

/// A trie of every set that the rewriter can express.
class IndexReader::DerivedTrie {
 public:
  explicit DerivedTrie(IndexReader& reader) : reader_(&reader) {
    reader.terms_.assign(1, {SetTrie::root()});
  }

  [[nodiscard]] static SumRange root() { return {0, 1}; }

  SumRange child(SumRange node, Item item) {
    Sum& terms = reader_->terms_;
    complete_ &= !reader_->rewriter_.restrict(terms_of(node), item, reader_->sum_);
    terms.insert(terms.end(), reader_->sum_.begin(), reader_->sum_.end());
    return {terms.size() - reader_->sum_.size(), terms.size()};
  }

  [[nodiscard]] Count support(SumRange node) const {
    return complete_ ? reader_->rewriter_.count(terms_of(node)) : 0;
  }

  /// Whether every set asked for could be expressed. If not, all supports read as 0.
  [[nodiscard]] bool complete() const { return complete_; }

 private:
  [[nodiscard]] std::span<const Term> terms_of(SumRange node) const {
    return std::span(reader_->terms_).subspan(node.begin, node.end - node.begin);
  }

  IndexReader* reader_;
  bool complete_ = true;
};

ItemSpan IndexReader::falling(ItemSpan items) {
  sorted_.assign(items.begin(), items.end());
  std::ranges::sort(sorted_, std::greater{});
  return sorted_;
}

Interval IndexReader::rough_support(ItemSpan items) {
  const SetTrie& trie = sets_->trie();
  const auto node =
      sets_->is_closed() ? sets_->closed_superset(items, *context_) : trie.find(items);
  if (node) return {trie.count(*node), trie.count(*node)};
  Rewriter::Blocked bound = sets_->min_count() - 1;
  if (!sets_->is_closed()) {
    rewriter_.trim();
    bound = rewriter_.express(items, sum_);
  }
  const Count rarest = sets_->item_counts()[items[0]];
  if (!bound) {
    const Count count = std::min(rewriter_.count(sum_), rarest);
    return {count, count};
  }
  // Each item rules out at most the baskets that lack it.
  Count lower = sets_->basket_count();
  for (const Item item : items) {
    lower -= std::min(lower, sets_->basket_count() - sets_->item_counts()[item]);
  }
  return intersect({lower, rarest}, {0, *bound});
}

Interval IndexReader::support(ItemSpan items) {
  const Interval rough = rough_support(falling(items));
  if (rough.exact() || items.size() > kMostTightlyBoundedItems) return rough;
  return intersect(rough, conjunctions(sorted_).at(low_bits(items.size()), 0));
}

const ConjunctionBounds& IndexReader::conjunctions(ItemSpan items,
                                                   std::span<const Interval> supports) {
  if (!conjoined_.empty() && std::ranges::equal(items, conjoined_)) return conjunctions_;
  if (supports.empty()) supports = subset_supports(items);
  supports_.assign(supports.begin(), supports.end());
  if (!sets_->head().dictionary.facts().empty()) settle_tied_pairs(items);
  conjunctions_.deduce(supports_);
  conjoined_.assign(items.begin(), items.end());
  return conjunctions_;
}

// Two values of one column never meet, and an item never comes without its own tag.
void IndexReader::settle_tied_pairs(ItemSpan items) {
  const std::span<const ItemFacts> facts = sets_->head().dictionary.facts();
  for (std::size_t i = 0; i < items.size(); ++i) {
    const ItemFacts& own = facts[items[i]];
    for (std::size_t j = 0; j < items.size(); ++j) {
      Interval& pair = supports_[std::size_t{1} << i | std::size_t{1} << j];
      if (i != j && own.column != 0 && own.column == facts[items[j]].column) {
        pair = {};
      } else if (std::ranges::binary_search(own.own_tags, items[j])) {
        pair = supports_[std::size_t{1} << i];
      }
    }
  }
}

std::vector<Interval> IndexReader::table(ItemSpan items) {
  require_table_size(items.size());
  const std::span<const Interval> supports = subset_supports(falling(items));
  const std::size_t all = supports.size() - 1;
  context_->require_memory(2 * supports.size_bytes(), "a contingency table");
  std::vector<Interval> cells(supports.begin(), supports.end());
  if (items.size() <= kMostTightlyBoundedItems &&
      !std::ranges::all_of(supports, &Interval::exact)) {
    const ConjunctionBounds& bounds = conjunctions(sorted_, supports);
    for (std::size_t present = 0; present <= all; ++present) {
      cells[present] = bounds.at(present, all ^ present);
    }
  } else {
    supports_to_cells(cells);
  }
  return as_table<Interval>(cells, sorted_, items);
}

Interval IndexReader::bounds(ItemSpan items, std::size_t depth) {
  if (items.empty()) return support(items);
  rewriter_.trim();
  DerivedTrie trie(*this);
  const auto bounds = cells_.bounds(trie, falling(items), depth, context_->isa());
  if (!trie.complete()) return {0, sets_->basket_count()};
  return bounds ? *bounds : support(items);
}

}  // namespace tallyset
