#include "analyses/sizes/representations.hpp"

#include <array>
#include <string>
#include <utility>

namespace tallyset {
namespace {

/// Keeping a frequent set costs about as much as a search spends on this many entries of the data.
constexpr std::size_t kEntriesPerSet = 8;
/// Rows cut down to so few items mostly merge, and every search of them is quick.
constexpr std::size_t kFewItems = 32;

struct Recipe {
  const char* name;
  Kind kind;
  std::size_t depth = kUnlimited;
  Border border = Border::kNone;
};

constexpr auto kRecipes = std::to_array<Recipe>({
    {"frequent sets", Kind::kFrequent},
    {"closed sets", Kind::kClosed},
    {"free sets", Kind::kFree, 1, Border::kInfrequent},
    {"disjunction-free sets", Kind::kFree, 2, Border::kFrequent},
    {"disjunction-free generators", Kind::kFree, 2, Border::kGenerators},
    {"generalized disjunction-free sets", Kind::kFree, kUnlimited, Border::kFrequent},
    {"generalized disjunction-free generators", Kind::kFree, kUnlimited, Border::kGenerators},
    {"non-derivable itemsets", Kind::kNdi},
    {"maximal sets", Kind::kMaximal},
});

std::vector<OptionUse> options_of(const Recipe& recipe) {
  const OptionUse kind{"kind", std::string(kind_name(recipe.kind))};
  if (recipe.kind != Kind::kFree) return {kind};
  return {kind,
          {"depth", depth_name(recipe.depth)},
          {"border", std::string(border_name(recipe.border))}};
}

}  // namespace

ResultSizes::ResultSizes(const Source& source, Count min_count, Context& context)
    : source_(&source), min_count_(min_count), context_(&context) {
  if (source.data() == nullptr || source.dictionary().frequent_size(min_count) <= kFewItems) return;
  const std::size_t most = source.data()->baskets().items.size() / kEntriesPerSet;
  frequent_ = FrequentSets::find(source, min_count, most, context);
}

SetCounts ResultSizes::count(const Key& key) const {
  const auto [kind, depth, border] = key;
  const MinePlan plan{.search = {.kind = kind,
                                 .min_count = min_count_,
                                 .depth = depth,
                                 .border = border,
                                 .max_size = source_->stored_max_size()}};
  return frequent_ ? frequent_->count_sets(plan.search) : count_sets(*source_, plan, *context_);
}

void ResultSizes::prepare(std::vector<Key> keys) {
  if (!frequent_) return;
  std::erase_if(keys, [&](const Key& key) { return known_.contains(key); });
  std::vector<SetCounts> counts(keys.size());
  context_->parallel_for(
      keys.size(), [&](std::size_t at, unsigned /*worker*/) { counts[at] = count(keys[at]); });
  for (std::size_t at = 0; at < keys.size(); ++at) known_[keys[at]] = std::move(counts[at]);
}

const SetCounts& ResultSizes::of(Kind kind, std::size_t depth, Border border) {
  const Key key(kind, depth, border);
  if (const auto known = known_.find(key); known != known_.end()) return known->second;
  return known_[key] = count(key);
}

std::vector<Representation> ResultSizes::representations(InfrequentSets infrequent) {
  std::vector<Recipe> recipes;
  std::vector<Key> keys;
  for (const Recipe& recipe : kRecipes) {
    const bool has_infrequent = has_infrequent_sets(recipe.border);
    if (has_infrequent && (source_->data() == nullptr || infrequent == InfrequentSets::kLeaveOut)) {
      continue;
    }
    // Whether a set is closed or maximal depends on larger sets.
    const bool looks_up = recipe.kind == Kind::kClosed || recipe.kind == Kind::kMaximal;
    if (looks_up && source_->stored_max_size() != kUnlimited) continue;
    recipes.push_back(recipe);
    keys.emplace_back(recipe.kind, recipe.depth, recipe.border);
  }
  prepare(std::move(keys));
  std::vector<Representation> all;
  for (const Recipe& recipe : recipes) {
    all.push_back({recipe.name, options_of(recipe), recipe.kind != Kind::kMaximal,
                   of(recipe.kind, recipe.depth, recipe.border)});
    if (recipe.kind == Kind::kFree || recipe.kind == Kind::kNdi) all.back().depth = recipe.depth;
  }
  return all;
}

std::size_t largest_size(const SetCounts& counts) {
  std::size_t size = counts.by_size.size();
  while (size > 0 && counts.by_size[size - 1] == "0") --size;
  return size == 0 ? 0 : size - 1;
}

std::vector<Representation> compare_representations(const Source& source, Count min_count,
                                                    Context& context, InfrequentSets infrequent) {
  return ResultSizes(source, min_count, context).representations(infrequent);
}

}  // namespace tallyset
