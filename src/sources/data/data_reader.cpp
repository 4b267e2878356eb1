#include "sources/data/data_reader.hpp"

#include <algorithm>
#include <functional>
#include <optional>

#include "base/tuning.hpp"
#include "sources/data/support_trie.hpp"
#include "tallyset/deduce.hpp"
#include "theory/shallow_cells.hpp"

namespace tallyset {
namespace {

class DataReader final : public SupportReader {
 public:
  DataReader(const Covers& covers, Context& context)
      : covers_(&covers), context_(&context), trie_(covers, context) {}

  Interval support(ItemSpan items) override {
    begin(items);
    SupportTrie::Node node = SupportTrie::root();
    for (const Item item : sorted_) node = trie_.child(node, item);
    const Count count = trie_.support(node);
    return {count, count};
  }

  std::vector<Interval> table(ItemSpan items) override {
    require_table_size(items.size());
    const std::size_t size = std::size_t{1} << items.size();
    context_->require_memory(size * (sizeof(Count) + sizeof(Interval)), "a contingency table");
    if (items.size() <= tuning::kTableItemsFromSupports) {
      table_from_supports(items);
    } else {
      table_from_rows(items);
    }
    std::vector<Interval> cells(size);
    std::ranges::transform(cells_, cells.begin(), [](Count cell) { return Interval{cell, cell}; });
    return cells;
  }

  Interval bounds(ItemSpan items, std::size_t depth) override {
    if (items.empty()) return support(items);
    begin(items);
    const std::optional<Interval> bounds = shallow_.bounds(trie_, sorted_, depth, context_->isa());
    return bounds ? *bounds : support(items);
  }

 private:
  void begin(ItemSpan items) {
    trie_.trim();
    sorted_.assign(items.begin(), items.end());
    std::ranges::sort(sorted_, std::greater{});
  }

  void table_from_supports(ItemSpan items) {
    begin(items);
    const std::size_t size = std::size_t{1} << items.size();
    nodes_.assign(size, SupportTrie::root());
    // The trie takes items in falling order, but positions follow the caller's order.
    std::size_t done = 0;
    for (const Item item : sorted_) {
      const std::size_t bit = std::size_t{1} << (std::ranges::find(items, item) - items.begin());
      for (std::size_t subset = done;; subset = (subset - 1) & done) {
        nodes_[subset | bit] = nodes_[subset];
        nodes_[subset] = trie_.child(nodes_[subset], item);
        if (subset == 0) break;
      }
      done |= bit;
    }
    cells_.resize(size);
    std::ranges::transform(nodes_, cells_.begin(), [&](auto node) { return trie_.support(node); });
    quick_inclusion_exclusion(cells_, context_->isa());
  }

  void table_from_rows(ItemSpan items) {
    context_->checkpoint();
    const std::size_t size = std::size_t{1} << items.size();
    std::vector<std::uint32_t> positions(covers_->row_count(), size - 1);
    for (std::size_t j = 0; j < items.size(); ++j) {
      covers_->for_each_row(items[j], [&](std::size_t row) { positions[row] ^= 1U << j; });
    }
    cells_.assign(size, 0);
    for (std::size_t row = 0; row < positions.size(); ++row) {
      cells_[positions[row]] += covers_->weight(row);
    }
  }

  const Covers* covers_;
  Context* context_;
  SupportTrie trie_;
  std::vector<Item> sorted_;
  std::vector<SupportTrie::Node> nodes_;
  ShallowCells<SupportTrie::Node> shallow_;
  Buffer<Count> cells_;
};

}  // namespace

std::unique_ptr<SupportReader> make_data_reader(const Covers& covers, Context& context) {
  return std::make_unique<DataReader>(covers, context);
}

}  // namespace tallyset
