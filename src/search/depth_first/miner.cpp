#include "search/depth_first/miner.hpp"

#include <algorithm>
#include <utility>

#include "base/buffers.hpp"
#include "base/tuning.hpp"

namespace tallyset {

namespace {

constexpr std::size_t kCubeCells =
    std::size_t{1} << std::max(tuning::kFrequentCubeItems, tuning::kClosedCubeItems);

/// Below this, counting a child's columns costs too little to be worth avoiding.
constexpr std::size_t kManyColumns = 500;

}  // namespace

Miner::Miner(const SearchOptions& options, std::size_t item_count, std::vector<Miner>& team,
             std::span<Projection> projections, unsigned worker, Context& context)
    : options_(options),
      min_count_(static_cast<std::uint32_t>(options.min_count)),
      guarded_(options.kind != Kind::kFrequent),
      team_(team),
      projections_(projections),
      projection_(projections[worker]),
      context_(context),
      entry_kernels_(kernels::entry_kernels(context.isa())),
      column_kernels_(kernels::column_kernels(context.isa())),
      bit_row_kernels_(kernels::bit_row_kernels(context.isa())),
      mask_kernels_(kernels::mask_kernels(context.isa())),
      word_kernels_(kernels::word_kernels(context.isa())),
      optional_(item_count + 1),
      selected_(item_count + 1),
      sort_keys_(item_count + 1),
      sorted_keys_(item_count + 1),
      frequent_(item_count + 1),
      counts_(item_count + kWordBits),
      positions_(std::max(item_count + kWordBits, kCubeCells)),
      cube_counts_(kCubeCells),
      cube_closures_(options.kind == Kind::kClosed ? kCubeCells : 0),
      subsets_(std::size_t{1} << std::min<std::size_t>(item_count, kernels::kMostSubsetBits)) {}

Node& Miner::node_at(std::size_t depth, std::size_t columns) {
  if (depth == path_.size()) path_.push_back(std::make_shared<Node>());
  Node& node = *path_[depth];
  if (node.items.size() <= columns) {
    node.items.resize(2 * columns + 1);
    node.supports.resize(node.items.size());
    node.numbers.resize(node.items.size());
    grow(node.masks, node.items.size());
  }
  node.first_child = 0;
  node.is_root = false;
  return node;
}

void Miner::expand(const Node& node, std::size_t depth) {
  const std::size_t work =
      20 + node.columns / 4 + (node.form == Form::kWord ? 0 : node.row_count / 4);
  for (std::uint32_t child = node.first_child; child < node.candidates; ++child) {
    if (emitter_->should_fork(work)) return fork(node, child);
    visit(node, child, depth + 1);
  }
}

void Miner::visit(const Node& node, std::uint32_t child, std::size_t depth) {
  const std::size_t size = emitter_->size();
  const std::size_t optional_size = optional_size_;
  if (node.is_root) context_.set_fraction(static_cast<double>(child) / node.candidates);
  emitter_->push(node.items[child]);
  if (node.form == Form::kWord) {
    visit_word(node, child, depth);
  } else if (!guarded_ && child == 0) {
    report(node.supports[child], 0, 0, 0);
  } else if (node.form == Form::kMasks) {
    visit_masks(node, child, depth);
  } else if (node.form == Form::kMatrix) {
    visit_matrix(node, child, depth);
  } else if (node.form == Form::kBitRows) {
    visit_bit_rows(node, child, depth);
  } else if (node.is_root && node.swept.has(child)) {
    visit_swept(node, child, depth);
  } else {
    visit_lists(node, child, depth);
  }
  emitter_->truncate(size);
  optional_size_ = optional_size;
}

void Miner::fork(const Node& node, std::uint32_t first_child) {
  has_forked_ = true;
  auto task = [&team = team_, shared = node.shared_from_this(),
               owner = node.form == Form::kMatrix ? node.owner->shared_from_this() : nullptr,
               prefix = std::vector(emitter_->prefix().begin(), emitter_->prefix().end()),
               optional = std::vector(optional_.data(), optional_.data() + optional_size_)](
                  std::size_t child, Emitter& emitter) {
    Miner& miner = team[emitter.worker()];
    if (std::exchange(miner.has_forked_, false)) {
      // Tasks may still read the nodes of the last path, so new ones take their places.
      miner.path_.clear();
    }
    miner.emitter_ = &emitter;
    emitter.set_prefix(prefix);
    std::ranges::copy(optional, miner.optional_.begin());
    miner.optional_size_ = optional.size();
    miner.visit(*shared, static_cast<std::uint32_t>(child), 0);
  };
  emitter_->fork(first_child, node.candidates, std::make_shared<const Task>(std::move(task)));
}

std::span<const ItemCount> Miner::frequent_columns(std::size_t columns) {
  return {frequent_.data(),
          entry_kernels_.find_counts(counts_.data(), columns, min_count_, frequent_.data())};
}

/// Sorts the frequent columns of a child, whose support is in selection_, into `next` and
/// selected_, and reports the child. Returns whether to search below it.
bool Miner::select(std::span<const ItemCount> frequent, std::uint32_t child, const Item* items,
                   Node& next) {
  const std::uint32_t support = selection_.support;
  std::uint64_t* const keys = sort_keys_.data();
  std::uint32_t* const guards = positions_.data();
  const auto [earlier, later, guard_entries, covered] =
      entry_kernels_.partition(frequent, {child, support}, keys, guards);
  if (covered && frequent.size() > kManyColumns) {
    last_cover_ = 0;
    for (const auto [column, count] : frequent) {
      if (count == support) last_cover_ = std::max(last_cover_, column);
    }
  }
  if (covered) return false;
  const std::uint64_t* const sorted = sorted_keys_.data();
  entry_kernels_.sort(keys, earlier, sorted_keys_.data());

  const auto column_of = [](std::uint64_t key) { return static_cast<std::uint32_t>(key); };
  const auto count_of = [](std::uint64_t key) { return ~static_cast<std::uint32_t>(key >> 32U); };
  std::size_t perfect = 0;
  for (; perfect < earlier && count_of(sorted[perfect]) == support; ++perfect) {
    optional_[optional_size_ + perfect] = items[column_of(sorted[perfect])];
  }
  const std::size_t candidates = earlier - perfect;
  if (!report(support, perfect, candidates, candidates + later)) return false;
  Count entries = 0;
  for (std::size_t at = 0; at < candidates; ++at) {
    selected_[at] = column_of(sorted[perfect + at]);
    next.items[at] = items[selected_[at]];
    next.supports[at] = count_of(sorted[perfect + at]);
    entries += next.supports[at];
  }
  std::copy_n(guards, later, selected_.data() + candidates);
  next.candidates = static_cast<std::uint32_t>(candidates);
  next.columns = static_cast<std::uint32_t>(candidates + later);
  if (!guarded_ && emitter_->size() + 1 == options_.max_size) {
    for (std::size_t at = 0; at < candidates; ++at) {
      emitter_->emit_extension(next.items[at], next.supports[at]);
    }
    return false;
  }
  selection_ = {support, next.candidates, next.columns, entries, entries + guard_entries};
  return true;
}

/// As select, where a matrix has a column for each of `frequent`. `next` gets their numbers.
bool Miner::select_from_matrix(std::span<const ItemCount> frequent, std::uint32_t child,
                               const Node& node, Node& next) {
  if (!select(frequent, child, node.items.data(), next)) return false;
  std::uint32_t* const numbers = counts_.data();
  for (std::uint32_t at = 0; at < frequent.size(); ++at) numbers[frequent[at].item] = at;
  for (std::uint32_t at = 0; at < next.columns; ++at) next.numbers[at] = numbers[selected_[at]];
  return true;
}

void Miner::emit_with(const Node& node, std::size_t leading, Count support) {
  const std::size_t size = emitter_->size();
  for (std::size_t at = 0; at < leading; ++at) emitter_->push(node.items[at]);
  emitter_->emit(support);
  emitter_->truncate(size);
}

/// Takes up the `perfect` extensions that lie past optional_, emits the prefix if it belongs to
/// the result, and returns whether a set below it can.
bool Miner::report(std::uint32_t support, std::size_t perfect, std::size_t candidates,
                   std::size_t columns) {
  if (guarded_) {
    for (std::size_t at = 0; at < perfect; ++at) emitter_->push(optional_[at]);
  } else {
    optional_size_ += perfect;
  }
  if (options_.kind != Kind::kMaximal || columns == 0) {
    emitter_->emit(support, {optional_.data(), optional_size_});
  }
  const std::size_t size = emitter_->size();
  return candidates > 0 && size < options_.max_size &&
         size + optional_size_ + candidates >= options_.min_size;
}

}  // namespace tallyset
