// The root, and nodes of sparse rows.

#include <algorithm>
#include <numeric>

#include "base/buffers.hpp"
#include "search/depth_first/miner.hpp"

namespace tallyset {

/// Compares, in rough processor cycles, the cost of counting the selection's children on lists
/// and on a matrix.
bool Miner::prefers_lists(const Selection& selection, std::size_t rows) const {
  const auto candidates = static_cast<double>(selection.candidates);
  const auto row_count = static_cast<double>(rows);
  const double visits =
      static_cast<double>(selection.candidate_entries) * row_count / selection.support;
  const double row_length = static_cast<double>(selection.entries) / selection.support;
  const double on_lists = visits * (8 + 1.5 * row_length) + 100 * candidates;
  return on_lists < matrix_cost(selection, rows);
}

void Miner::search_root(const Baskets& baskets, std::span<const Count> counts, Emitter& emitter) {
  emitter_ = &emitter;
  emitter.set_prefix(options_.with);
  const auto item_limit = static_cast<Item>(counts.size());
  std::ranges::copy(counts, counts_.begin());
  for (const auto* removed : {&options_.with, &options_.without}) {
    for (const Item item : *removed) counts_[std::min(item, item_limit)] = 0;
  }
  Buffer<Item> items(item_limit);
  std::iota(items.begin(), items.end(), 0);
  Node& root = node_at(0, item_limit);
  selection_.support = static_cast<std::uint32_t>(baskets.total_weight());
  if (!select(frequent_columns(item_limit), item_limit, items.data(), root)) return;
  root.is_root = true;

  const ItemSpan selected(selected_.data(), root.columns);
  Rows rows = prepare_rows(baskets, item_limit, context_);
  if (!prefers_lists(selection_, rows.size())) {
    root.matrix = build_matrix(rows, selected, item_limit, projections_, root.storage, context_);
    return enter_own_matrix(root, rows.size(), 0);
  }
  // Items are numbered by falling count, so unless some were left out they are the columns.
  if (std::ranges::equal(selected, items)) {
    root.rows = std::move(rows);
  } else {
    projection_.select_range(rows, 0, rows.size(), item_limit);
    projection_.fill_rows(selected, root.rows);
  }
  if (!guarded_ && PairSweep::pays_for_all_pairs(root.rows.size(), selection_.entries)) {
    sweep_root(root);
  }
  enter_lists(root, projections_, 0);
}

void Miner::sweep_root(Node& root) {
  const auto wants_matrix = [&](Item child, std::span<const ItemCount> frequent) {
    const auto columns = static_cast<std::uint32_t>(frequent.size());
    Count entries = 0;
    for (const ItemCount column : frequent) entries += column.count;
    const std::uint32_t support = root.supports[child];
    return !prefers_lists({support, columns, columns, entries, entries}, support);
  };
  // The children of a search for pairs report their candidates and go no deeper.
  const bool is_last = emitter_->size() + 2 >= options_.max_size;
  root.swept = SweptItems(root.rows, root.candidates, min_count_, is_last, wants_matrix,
                          projections_, context_);
}

void Miner::visit_swept(const Node& root, std::uint32_t child, std::size_t depth) {
  const std::span<const ItemCount> frequent = root.swept.frequent(child);
  Node& next = node_at(depth, frequent.size());
  selection_.support = root.supports[child];
  if (!select_from_matrix(frequent, child, root, next)) return;
  next.matrix = root.swept.matrix(child);
  next.owner = &root;
  cover_all(next.matrix, next.cover);
  enter_matrix(next, next.matrix.words * kWordBits, depth);
}

void Miner::enter_lists(Node& node, std::span<Projection> projections, std::size_t depth) {
  node.form = Form::kLists;
  node.row_count = node.rows.size();
  if (!node.is_root || !node.swept.has_all(node.candidates)) {
    find_occurrences(node.rows, node.candidates, projections, context_, node.occurrences);
  }
  expand(node, depth);
}

void Miner::visit_lists(const Node& node, std::uint32_t child, std::size_t depth) {
  if (child < last_cover_ && last_cover_ < node.candidates &&
      std::ranges::includes(node.occurrences[last_cover_], node.occurrences[child])) {
    return;
  }
  projection_.select(node.rows, node.occurrences[child], guarded_ ? node.columns : child);
  const bool fits_a_word = projection_.fits_a_word();
  const std::span<const ItemCount> frequent =
      fits_a_word ? projection_.frequent_words(min_count_) : projection_.frequent_items(min_count_);
  Node& next = node_at(depth, frequent.size());
  selection_.support = node.supports[child];
  if (!select(frequent, child, node.items.data(), next)) return;

  const ItemSpan selected(selected_.data(), next.columns);
  if (fits_a_word) {
    std::ranges::transform(selected, next.masks.data(),
                           [this](Item column) { return projection_.column_of(column); });
    enter_word(next, depth);
  } else if (projection_.shifts().empty() && prefers_bit_rows(projection_.slot_count())) {
    enter_bit_rows_from_lists(next, depth);
  } else if (prefers_lists(selection_, projection_.slot_count())) {
    projection_.fill_rows(selected, next.rows);
    enter_lists(next, {&projection_, 1}, depth);
  } else {
    next.matrix = shape_of(projection_).lay_out(next.columns, next.storage, context_);
    projection_.fill_columns(selected, next.matrix);
    enter_own_matrix(next, projection_.slot_count(), depth);
  }
}

}  // namespace tallyset
