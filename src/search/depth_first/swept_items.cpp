#include "search/depth_first/swept_items.hpp"

#include <algorithm>
#include <numeric>

namespace tallyset {

SweptItems::SweptItems(const Rows& rows, Item item_limit, std::uint32_t min_count, bool only_pairs,
                       const WantsMatrix& wants_matrix, std::span<Projection> projections,
                       Context& context) {
  Buffer<Item> items(std::min<std::size_t>(item_limit, PairSweep::most_items(rows)));
  std::iota(items.begin(), items.end(), 0);
  PairSweep sweep(rows, items, projections, context);
  sweep.count(/*pairs_too=*/true);

  frequent_.resize(items.size());
  const kernels::EntryKernels& kernels = kernels::entry_kernels(context.isa());
  context.parallel_for(items.size(), [&](std::size_t child, unsigned /*worker*/) {
    Buffer<std::uint32_t> supports;
    sweep.add_up_pairs(items[child], supports);
    Buffer<ItemCount> found(child + 1);
    found.resize(kernels.find_counts(supports.data(), child, min_count, found.data()));
    frequent_[child].assign(found.begin(), found.end());
  });

  // A sweep numbers the words in 32 bits.
  const std::size_t budget = std::min<std::size_t>(
      rows.lists().items.size() * sizeof(Item) / sizeof(Word), ~std::uint32_t{0});
  ItemLists partners;
  std::vector<std::size_t> starts{0};
  for (const Item child : items) {
    const std::span<const ItemCount> columns = frequent_[child];
    const std::size_t words = sweep.shape(child).storage(columns.size() + 1);
    const bool is_done = only_pairs || columns.size() <= 1;
    const bool has_matrix =
        !is_done && starts.back() + words <= budget && wants_matrix(child, columns);
    is_ready_.push_back(has_matrix || is_done);
    starts.push_back(starts.back() + (has_matrix ? words : 0));
    for (const ItemCount column : columns.first(has_matrix ? columns.size() : 0)) {
      partners.items.push_back(column.item);
    }
    partners.offsets.push_back(partners.items.size());
  }
  context.require_memory(starts.back() * sizeof(Word), "the bit matrices of the commonest items");
  storage_.resize(starts.back());
  matrices_.resize(items.size());
  for (const Item child : items) {
    if (partners[child].empty()) continue;
    matrices_[child] = sweep.shape(child).lay_out(storage_.data() + starts[child]);
  }
  sweep.fill(partners, matrices_);
}

}  // namespace tallyset
