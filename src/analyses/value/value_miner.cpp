#include "analyses/value/value_miner.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <limits>
#include <utility>

#include "base/buffers.hpp"
#include "base/hashing.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kEntriesPerCheckpoint = std::size_t{1} << 18U;
/// What a node, or a test of closedness, costs beside its entries.
constexpr std::size_t kEntriesPerTest = 64;

Amount positive(Amount amount) { return std::max<Amount>(amount, 0); }

/// What is left of an occurrence's row once its item has joined the set.
ValueNode::Row rest_of(const ValueNode& node, ValueNode::Occurrence occurrence, bool adds_item) {
  ValueNode::Row row = node.rows[occurrence.row];
  row.begin += occurrence.skipped;
  if (adds_item) row.amount += node.amounts[row.begin - 1];
  return row;
}

}  // namespace

ValueMiner::ValueMiner(const Source& source, const SearchOptions& options, ItemSpan items,
                       Leaders& leaders, Context& context)
    : options_(options),
      items_(items),
      leaders_(leaders),
      context_(context),
      kind_(source, options, context),
      tallies_(items.size()),
      fates_(items.size(), Fate::kDropped),
      seen_(items.size() + 1) {}

bool ValueMiner::enter_root(ValueNode& data, std::uint32_t begin, std::uint32_t end,
                            ValueNode& root) {
  Count support = 0;
  data.size = options_.with.size();
  data.occurrences.resize(data.rows.size());
  for (std::uint32_t at = 0; at < data.rows.size(); ++at) {
    const ValueNode::Row& row = data.rows[at];
    const std::span places(data.places.data() + row.begin, row.end - row.begin);
    const auto skipped = std::ranges::lower_bound(places, begin) - places.begin();
    data.occurrences[at] = {at, static_cast<std::uint32_t>(skipped)};
    support += row.weight;
  }
  set_ = options_.with;
  offers_root_ = begin == 0;
  const ValueNode::Child all{~std::uint32_t{0}, support, std::numeric_limits<Amount>::max(), 0,
                             data.rows.size()};
  if (!visit(data, all, root)) return false;
  std::erase_if(root.children, [&](const ValueNode::Child& child) { return child.place >= end; });
  // The late places have small subtrees of high value, which raise the floor for the others. But
  // the subsets of a few long rows would then improve place by place, so their best goes first.
  constexpr std::size_t kFewRows = 8;
  std::vector<ValueNode::Child>& children = root.children;
  const auto narrow = std::ranges::find_if(
      children, [](const ValueNode::Child& child) { return child.end - child.begin <= kFewRows; });
  auto others = children.begin();
  if (narrow != children.end()) std::iter_swap(narrow, others++);
  std::ranges::sort(others, children.end(), std::greater(), &ValueNode::Child::place);
  return true;
}

void ValueMiner::search(const ValueNode& root, ItemSpan set, const ValueNode::Child& child,
                        Count budget) {
  if (work_ > budget) return;
  set_.assign(set.begin(), set.end());
  if (path_.empty()) path_.emplace_back();
  // A set may have more items than the stack has room for calls.
  for (std::size_t depth = visit(root, child, path_[0]) ? 1 : 0; depth > 0 && work_ <= budget;) {
    if (depth == path_.size()) path_.emplace_back();
    ValueNode& node = path_[depth - 1];
    if (node.next_child == node.children.size()) {
      --depth;
    } else if (visit(node, node.children[node.next_child++], path_[depth])) {
      ++depth;
    }
  }
}

/// Offers the child's set, and says whether to search below it, in `node`.
bool ValueMiner::visit(const ValueNode& parent, const ValueNode::Child& child, ValueNode& node) {
  if (!leaders_.may_admit(child.bound, child.support, parent.size)) return false;
  if (work_ > next_checkpoint_) {
    next_checkpoint_ = work_ + kEntriesPerCheckpoint;
    context_.checkpoint();
  }
  work_ += kEntriesPerTest;
  set_.resize(parent.size);
  const bool adds_item = child.place < items_.size();
  if (adds_item) set_.push_back(items_[child.place]);
  const std::size_t own_size = set_.size();
  const Occurrences occurrences =
      Occurrences(parent.occurrences).subspan(child.begin, child.end - child.begin);
  Amount value = 0;
  Amount best_row = std::numeric_limits<Amount>::min();
  for (const ValueNode::Occurrence occurrence : occurrences) {
    ValueNode::Row row = rest_of(parent, occurrence, adds_item);
    if (set_.size() >= options_.max_size) row.end = row.begin;
    value += row.amount;
    best_row = std::max(best_row, tally_row(parent, row));
  }
  // Every set counts at least one row, which bounds it when all rows are of negative worth.
  const bool hopeless = best_row < 0 && best_row < leaders_.floor();
  bool grows = !hopeless && choose_items(child.support);
  const bool joined = set_.size() > own_size;
  const bool may_belong = options_.kind != Kind::kMaximal || !has_frequent_extension();
  bool wanted = !hopeless && set_.size() <= options_.max_size &&
                (grows || (may_belong && (joined || value >= leaders_.floor())));
  if (wanted && kind_.needs_closed()) {
    // Any other item in all the rows was passed or dropped, and no set below is closed without it.
    sample_.clear();
    for (const auto occurrence : occurrences) sample_.push_back(parent.origins[occurrence.row]);
    wanted = kind_.is_closed(set_, child.support, sample_);
    work_ += kEntriesPerTest;
  }
  grows = grows && wanted && set_.size() < options_.max_size && kind_.can_grow(set_);
  if (grows || (wanted && joined)) value += project(parent, occurrences, adds_item, node);
  clear_tallies();
  if (wanted && may_belong && (adds_item || offers_root_)) offer(child.support, value);
  if (grows) list_children(node);
  return grows;
}

/// Adds a row to the tallies of its items, and returns the most that a set is worth in it.
Amount ValueMiner::tally_row(const ValueNode& node, const ValueNode::Row& row) {
  const Amount* const amounts = node.amounts.data();
  const std::uint32_t* const places = node.places.data();
  const auto [begin, end, weight, own] = row;
  Amount later = 0;
  for (auto at = begin; at < end; ++at) later += positive(amounts[at]);
  // Under a size limit, only so many items can follow the next one.
  Amount most_later = later;
  Amount most = own + later;
  if (const std::size_t room = options_.max_size - set_.size(); room < end - begin && room > 0) {
    const Amount largest = positive(*std::max_element(amounts + begin, amounts + end));
    if (const auto others = static_cast<Amount>(room - 1);
        others == 0 || largest < later / others) {
      most_later = others * largest;
      most = own + std::min(later, most_later + largest);
    }
  }
  Tally* const tallies = tallies_.data();
  std::uint32_t* const seen = seen_.data();
  std::size_t seen_count = seen_count_;
  for (auto at = begin; at < end; ++at) {
    const std::uint32_t place = places[at];
    const Amount amount = amounts[at];
    Tally& tally = tallies[place];
    seen[seen_count] = place;
    seen_count += tally.rows++ == 0 ? 1 : 0;
    later -= positive(amount);
    tally.support += weight;
    tally.anywhere += positive(most);
    tally.next += positive(own + amount + std::min(later, most_later));
  }
  seen_count_ = seen_count;
  work_ += end - begin + 8;
  return most;
}

/// Gives each tallied item its fate, and adds to the set those that a closed set must take. Says
/// whether a larger set may be wanted.
bool ValueMiner::choose_items(Count support) {
  const Amount floor = leaders_.floor();
  const auto is_alive = [&](const Tally& tally) {
    return tally.support >= options_.min_count && tally.anywhere >= floor;
  };
  // A set goes on with an item whose own bound is high enough, so the places before all such are
  // of no use. But an item that joins adds to the bounds of the later ones.
  auto first = static_cast<std::uint32_t>(items_.size());
  std::uint32_t first_joined = first;
  for (const std::uint32_t place : seen()) {
    const Tally& tally = tallies_[place];
    if (!is_alive(tally)) continue;
    if (tally.support == support && kind_.needs_closed()) {
      fates_[place] = Fate::kJoined;
      set_.push_back(items_[place]);
      first_joined = std::min(first_joined, place);
    } else if (tally.next >= floor) {
      first = std::min(first, place);
    }
  }
  first = std::min(first, first_joined);
  std::size_t kept = 0;
  for (const std::uint32_t place : seen()) {
    if (place < first || fates_[place] == Fate::kJoined || !is_alive(tallies_[place])) continue;
    fates_[place] = Fate::kKept;
    ++kept;
  }
  return kept > 0 && set_.size() + kept >= options_.min_size;
}

bool ValueMiner::has_frequent_extension() const {
  return std::ranges::any_of(seen(), [&](std::uint32_t place) {
    return fates_[place] != Fate::kJoined && tallies_[place].support >= options_.min_count;
  });
}

/// Fills the node with the kept entries, and returns the worth of the items that joined.
Amount ValueMiner::project(const ValueNode& parent, Occurrences occurrences, bool adds_item,
                           ValueNode& node) {
  std::size_t entries = 1;
  for (const std::uint32_t place : seen()) {
    entries += fates_[place] == Fate::kKept ? tallies_[place].rows : 0;
  }
  if (entries > node.places.size()) context_.require_memory(entries * 32, "the search by value");
  grow(node.places, entries);
  grow(node.amounts, entries);
  node.rows.clear();
  node.origins.clear();
  std::uint32_t* const places = node.places.data();
  Amount* const amounts = node.amounts.data();
  const std::uint32_t* const old_places = parent.places.data();
  const Amount* const old_amounts = parent.amounts.data();
  const Fate* const fates = fates_.data();
  // One more than the last row with each hash. A row that misses its twin is still right.
  const int slot_bits = static_cast<int>(std::bit_width(occurrences.size())) + 1;
  slots_.assign(std::size_t{1} << slot_bits, 0);

  Amount all_joined = 0;
  std::uint64_t begin = 0;
  for (const ValueNode::Occurrence occurrence : occurrences) {
    const ValueNode::Row row = rest_of(parent, occurrence, adds_item);
    Amount joined = 0;
    std::uint64_t end = begin;
    for (auto at = row.begin; at < row.end; ++at) {
      const Fate fate = fates[places[end] = old_places[at]];
      const Amount amount = amounts[end] = old_amounts[at];
      joined += fate == Fate::kJoined ? amount : 0;
      end += fate == Fate::kKept ? 1 : 0;
    }
    all_joined += joined;
    if (end == begin) continue;
    std::uint64_t hash = 0;
    for (auto at = begin; at < end; ++at) hash = std::rotl(hash, 7) + places[at] + 1;
    std::uint32_t& slot = slots_[(hash ^ hash >> 31U) * kHashMultiplier >> (64 - slot_bits)];
    ValueNode::Row* const twin = slot == 0 ? nullptr : &node.rows[slot - 1];
    if (twin != nullptr &&
        std::equal(places + begin, places + end, places + twin->begin, places + twin->end)) {
      for (auto at = begin; at < end; ++at) amounts[twin->begin + at - begin] += amounts[at];
      twin->weight += row.weight;
      twin->amount += row.amount + joined;
    } else {
      node.rows.push_back({begin, end, row.weight, row.amount + joined});
      node.origins.push_back(parent.origins[occurrence.row]);
      slot = static_cast<std::uint32_t>(node.rows.size());
      begin = end;
    }
  }
  return all_joined;
}

void ValueMiner::list_children(ValueNode& node) {
  node.size = set_.size();
  node.next_child = 0;
  node.children.clear();
  const Amount floor = leaders_.floor();
  for (const ValueNode::Row& row : node.rows) tally_row(node, row);
  std::size_t total = 0;
  for (const std::uint32_t place : seen()) {
    Tally& tally = tallies_[place];
    if (tally.next < floor) continue;
    node.children.push_back({place, tally.support, tally.next, total, total + tally.rows});
    fates_[place] = Fate::kKept;
    // From here on, `rows` is where the item's next occurrence goes.
    tally.rows = total;
    total = node.children.back().end;
  }
  grow(node.occurrences, total);
  for (std::uint32_t row = 0; row < node.rows.size() && total > 0; ++row) {
    const std::uint32_t* const places = node.places.data() + node.rows[row].begin;
    const auto length = static_cast<std::uint32_t>(node.rows[row].end - node.rows[row].begin);
    for (std::uint32_t at = 0; at < length; ++at) {
      if (fates_[places[at]] != Fate::kKept) continue;
      node.occurrences[tallies_[places[at]].rows++] = {row, at + 1};
    }
  }
  clear_tallies();
  std::ranges::sort(node.children, std::greater(), [](const ValueNode::Child& child) {
    return std::pair(child.bound, child.place);
  });
}

void ValueMiner::offer(Count support, Amount value) {
  if (set_.size() >= options_.min_size && set_.size() <= options_.max_size &&
      leaders_.may_admit(value, support, set_.size()) && kind_.belongs(set_, support)) {
    leaders_.offer({value, support, set_});
  }
}

void ValueMiner::clear_tallies() {
  for (const std::uint32_t place : seen()) {
    tallies_[place] = {};
    fates_[place] = Fate::kDropped;
  }
  seen_count_ = 0;
}

}  // namespace tallyset
