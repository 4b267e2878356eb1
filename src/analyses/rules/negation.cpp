#include <bit>

#include "analyses/rules/gather.hpp"
#include "analyses/rules/tasks.hpp"
#include "base/tuning.hpp"
#include "baskets/covers.hpp"
#include "kernels/bits.hpp"
#include "sources/worker_readers.hpp"
#include "tallyset/error.hpp"

namespace tallyset::rules {
namespace {

using kernels::Word;

/// Counts sets with absent items on the baskets. The baskets that meet a set are its cover.
class NegationSearch {
 public:
  NegationSearch(const Dataset& data, const RulePlan& plan, const Alphabet& alphabet,
                 Context& context)
      : baskets_(data.baskets()),
        plan_(plan),
        alphabet_(alphabet),
        context_(context),
        kernels_(kernels::bit_kernels(context.isa())),
        covers_(data, context),
        words_(covers_.words()) {}

  void extend(std::span<const Literal> present, Count count, SetPile& found) const {
    Buffer<Word> cover(words_, 0);
    std::fill_n(cover.begin(), baskets_.size() / 64, ~Word{0});
    if (baskets_.size() % 64 != 0) cover[baskets_.size() / 64] = whole_set(baskets_.size() % 64);
    Buffer<Word> spare;
    std::vector<Literal> set(present.begin(), present.end());
    for (const Literal literal : present) {
      kernels_.and_into(cover.data(), bitmap(alphabet_.item(literal), spare), words_, cover.data());
    }
    add_absent(set, cover, count, 0, plan_.max_negated, found);
  }

 private:
  /// A rare item's bitmap is drawn in `spare`.
  const Word* bitmap(Item item, Buffer<Word>& spare) const {
    if (covers_.has_bitmap(item)) return covers_.bitmap(item);
    spare.clear();
    spare.resize(words_, 0);
    for (const Covers::Row row : covers_.rows(item)) spare[row / 64] |= Word{1} << (row % 64);
    return spare.data();
  }

  /// How many baskets of `cover` hold each item from `first` on.
  [[nodiscard]] std::vector<Count> count_items(const Buffer<Word>& cover, Count count,
                                               Item first) const {
    std::vector<Count> hits(alphabet_.item_count(), 0);
    const std::size_t row_cost = count * (baskets_.items.size() / baskets_.size() + 1);
    if (row_cost * tuning::kRuleWordsPerRowItem > (hits.size() - first) * words_) {
      Buffer<Word> spare;
      for (Item item = first; item < hits.size(); ++item) {
        hits[item] = kernels_.and_count(cover.data(), bitmap(item, spare), words_);
      }
      return hits;
    }
    for (std::size_t word = 0; word < words_; ++word) {
      for (Word bits = cover[word]; bits != 0; bits &= bits - 1) {
        for (const Item item :
             baskets_[word * 64 + static_cast<std::size_t>(std::countr_zero(bits))]) {
          if (item < hits.size()) ++hits[item];
        }
      }
    }
    return hits;
  }

  /// Adds up to `left` absent items from `first` on. An item of the set has as many hits as the set
  /// has baskets, so its absence is never frequent.
  void add_absent(std::vector<Literal>& set, const Buffer<Word>& cover, Count count, Item first,
                  std::size_t left, SetPile& found) const {
    if (set.size() >= plan_.max_size) return;
    context_.checkpoint();
    const std::vector<Count> hits = count_items(cover, count, first);
    Buffer<Word> narrowed(left > 1 ? words_ : 0);
    for (Item item = first; item < hits.size(); ++item) {
      const Count without_item = count - hits[item];
      if (without_item < plan_.min_count || std::ranges::binary_search(plan_.without, item))
        continue;
      set.push_back(alphabet_.present(item) + 1);
      found.add(set, without_item);
      if (left > 1) {
        const Word* holders = bitmap(item, narrowed);
        for (std::size_t word = 0; word < words_; ++word)
          narrowed[word] = cover[word] & ~holders[word];
        add_absent(set, narrowed, without_item, item + 1, left - 1, found);
      }
      set.pop_back();
    }
  }

  const ItemLists& baskets_;
  const RulePlan& plan_;
  const Alphabet& alphabet_;
  Context& context_;
  const kernels::BitKernels& kernels_;
  Covers covers_;
  std::size_t words_;
};

/// Reads the same counts from an index, which determines only some of them.
void look_up_absent(SupportReader& reader, const RulePlan& plan, const Alphabet& alphabet,
                    std::vector<Literal> set, Item first, SetPile& found) {
  const auto negated = static_cast<std::size_t>(std::ranges::count_if(set, is_negated));
  if (set.size() >= plan.max_size || negated == plan.max_negated) return;
  std::vector<Item> items;
  for (const Literal literal : set) items.push_back(alphabet.item(literal));
  // The absent items come last.
  const Mask cell = whole_set(negated + 1) << (set.size() - negated);
  for (Item item = first; item < alphabet.item_count(); ++item) {
    if (std::ranges::count(items, item) != 0 || std::ranges::binary_search(plan.without, item))
      continue;
    items.push_back(item);
    const Interval count = reader.table(items)[cell];
    items.pop_back();
    if (count.upper < plan.min_count) continue;
    set.push_back(alphabet.present(item) + 1);
    found.add(set, exact_count(count));
    look_up_absent(reader, plan, alphabet, set, item + 1, found);
    set.pop_back();
  }
}

}  // namespace

Count exact_count(Interval count) {
  if (count.exact()) return count.lower;
  throw UsageError(
      "the index only bounds some counts that --negative needs; add the baskets with --data, or "
      "lower --max-size");
}

void add_negated_sets(const Source& source, const RulePlan& plan, const Alphabet& alphabet,
                      SetPile& pile, Context& context) {
  if (alphabet.item_count() == 0) return;
  context.begin_phase("counting absent items");
  std::optional<NegationSearch> search;
  if (source.data() != nullptr) search.emplace(*source.data(), plan, alphabet, context);
  WorkerReaders readers(source, context);
  const auto extend_set = [&](std::span<const Literal> set, Count count, unsigned worker,
                              SetPile& found) {
    if (search) {
      search->extend(set, count, found);
      return;
    }
    look_up_absent(readers[worker], plan, alphabet, {set.begin(), set.end()}, 0, found);
  };
  SetPile negated;
  extend_set({}, source.basket_count(), 0, negated);
  const std::size_t run_length = tuning::kRuleSetsPerTask / alphabet.item_count() + 1;
  for (std::size_t size = 1; size < pile.groups().size(); ++size) {
    const SetPile::Group& group = pile.groups()[size];
    const auto extend = [&](Run run, unsigned worker) {
      SetPile found;
      for (std::size_t set = run.first; set < run.end; ++set) {
        extend_set(std::span(group.literals).subspan(set * size, size), group.counts[set], worker,
                   found);
      }
      return found;
    };
    map_runs_in_order(group.counts.size(), run_length, context, extend,
                      [&](SetPile found) { negated.take(found, context); });
  }
  negated.take(pile, context);
  pile = std::move(negated);
}

}  // namespace tallyset::rules
