#include "analyses/rules/covering.hpp"

#include <map>
#include <utility>

#include "analyses/rules/literal_counter.hpp"

namespace tallyset::rules {
namespace {

using Places = std::vector<std::size_t>;

/// For each head, the rising places of its rules.
std::vector<Places> group_by_head(const RuleList& list) {
  std::map<std::vector<Literal>, std::size_t> numbers;
  std::vector<Places> groups;
  for (std::size_t place = 0; place < list.rules.size(); ++place) {
    const Rule& rule = list.rules[place];
    const auto [entry, is_new] =
        numbers.emplace(select_literals(list.literals(rule), rule.head), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(place);
  }
  return groups;
}

/// Drops the rules whose mark is 0.
void keep_marked(RuleList& list, const Buffer<Count>& marks) {
  std::size_t kept = 0;
  for (std::size_t place = 0; place < marks.size(); ++place) {
    if (marks[place] == 0) continue;
    if (!list.new_counts.empty()) list.new_counts[kept] = list.new_counts[place];
    list.rules[kept++] = list.rules[place];
  }
  list.rules.resize(kept);
  if (!list.new_counts.empty()) list.new_counts.resize(kept);
}

/// Sets the new count of each rule that is kept, which is above 0.
void cover_head(RuleList& list, const Places& places, const RuleSearch& search,
                const Covers& covers, LiteralCounter& counter) {
  const auto copy_cover = [&](Literals set) {
    const std::span<const Covers::Word> bits = counter.cover(set);
    return Buffer<Covers::Word>(bits.begin(), bits.end());
  };
  const Rule& best = list.rules[places[0]];
  // The baskets that no kept rule covers, and those of them that meet the head.
  Buffer<Covers::Word> left = copy_cover({});
  Buffer<Covers::Word> hits_left = copy_cover(select_literals(list.literals(best), best.head));
  Margins within = best.margins;
  // Variants of one product would otherwise get a rule for each handful of baskets.
  const Count fewest = search.plan.threshold_chosen ? search.plan.min_count : 1;
  for (const std::size_t place : places) {
    search.context.checkpoint();
    const Rule& rule = list.rules[place];
    const std::vector<Literal> set = list.literals(rule);
    const std::span<const Covers::Word> body = counter.cover(select_literals(set, ~rule.head));
    const Count new_count = covers.count_both(body.data(), hits_left.data());
    if (new_count < fewest) continue;
    within.both = static_cast<double>(new_count);
    within.body = static_cast<double>(covers.count_both(body.data(), left.data()));
    if (!search.test->passes_within(set, rule, within)) continue;
    list.new_counts[place] = new_count;
    within.total -= within.body;
    within.head -= within.both;
    if (within.head == 0) return;
    for (std::size_t word = 0; word < body.size(); ++word) {
      left[word] &= ~body[word];
      hits_left[word] &= ~body[word];
    }
  }
}

}  // namespace

void keep_covering_rules(RuleList& list, const RuleSearch& search) {
  if (list.rules.empty()) return;
  Context& context = search.context;
  context.begin_phase("covering baskets");
  const Covers& covers = *search.source.covers(context);
  std::vector<LiteralCounter> counters(context.threads(),
                                       LiteralCounter(covers, search.alphabet, context.isa()));
  const std::vector<Places> groups = group_by_head(list);
  list.new_counts.assign(list.rules.size(), 0);
  context.parallel_for(groups.size(), [&](std::size_t group, unsigned worker) {
    cover_head(list, groups[group], search, covers, counters[worker]);
  });
  keep_marked(list, Buffer<Count>(list.new_counts));
}

void keep_first_of_each_head(RuleList& list, std::size_t most) {
  if (most >= list.rules.size()) return;
  Buffer<Count> marks(list.rules.size(), 0);
  for (const Places& places : group_by_head(list)) {
    for (std::size_t at = 0; at < std::min(most, places.size()); ++at) marks[places[at]] = 1;
  }
  keep_marked(list, marks);
}

}  // namespace tallyset::rules
