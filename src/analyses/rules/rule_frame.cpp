#include "analyses/rules/rule_frame.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

namespace tallyset::rules {
namespace {

/// In the order of their columns: bit 0 is the head, bit 1 absence.
constexpr std::array<const char*, 4> kSideNames{"if", "then", "if_not", "then_not"};

std::array<ItemLists, 4> split_sides(std::span<const Rule> rules, const ReadLiterals& read,
                                     const Alphabet& alphabet, bool negative) {
  std::size_t literal_count = 0;
  for (const Rule& rule : rules) literal_count += rule.size;
  std::array<ItemLists, 4> sides;
  std::array<std::size_t, 4> ends{};
  const std::size_t used = negative ? 4 : 2;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    sides[side].offsets.resize(rules.size() + 1, 0);
    if (side < used) sides[side].items.resize(literal_count);
  }
  std::vector<Literal> literals;
  std::vector<Item> items;
  Mask negated = 0;
  for (std::size_t row = 0; row < rules.size(); ++row) {
    const Rule& rule = rules[row];
    if (row == 0 || rule.node != rules[row - 1].node || rule.size != rules[row - 1].size) {
      literals.resize(rule.size);
      items.resize(rule.size);
      read(rule, literals);
      negated = 0;
      for (std::size_t j = 0; j < rule.size; ++j) {
        items[j] = alphabet.item(literals[j]);
        negated |= Mask{literals[j] & 1U} << j;
      }
    }
    const Mask body = whole_set(rule.size) ^ rule.head;
    const std::array<Mask, 4> parts{body & ~negated, rule.head & ~negated, body & negated,
                                    rule.head & negated};
    for (std::size_t side = 0; side < used; ++side) {
      Item* const start = sides[side].items.data();
      Item* next = start + ends[side];
      for (Mask left = parts[side]; left != 0; left &= left - 1) {
        *next++ = items[static_cast<std::size_t>(std::countr_zero(left))];
      }
      ends[side] = static_cast<std::size_t>(next - start);
      sides[side].offsets[row + 1] = ends[side];
    }
  }
  for (std::size_t side = 0; side < used; ++side) sides[side].items.resize(ends[side]);
  return sides;
}

}  // namespace

Frame rule_frame(std::span<const Rule> rules, const ReadLiterals& read,
                 std::span<const Count> new_counts, const RuleSearch& search) {
  Frame frame;
  std::array<ItemLists, 4> sides =
      split_sides(rules, read, search.alphabet, search.plan.max_negated > 0);
  for (std::size_t side = 0; side < sides.size(); ++side) {
    frame.columns.push_back({kSideNames[side], std::move(sides[side])});
  }
  Buffer<Margins> margins(rules.size());
  std::ranges::transform(rules, margins.begin(), &Rule::margins);
  for (const Measure measure : search.plan.measures)
    frame.columns.push_back(measure_column(measure, margins));
  if (search.test == nullptr) return frame;

  Buffer<double> expected(rules.size());
  std::ranges::transform(margins, expected.begin(), expected_count);
  frame.columns.push_back({"expected", expected});
  if (search.plan.chance == Chance::kSizes) {
    std::vector<Literal> set;
    std::ranges::transform(rules, expected.begin(), [&](const Rule& rule) {
      set.resize(rule.size);
      read(rule, set);
      return search.test->expected_for_size(set, rule).count;
    });
    frame.columns.push_back({"expected_for_size", std::move(expected)});
  }
  if (search.plan.prune == Prune::kCovered)
    frame.columns.push_back({"new_count", Buffer<Count>(new_counts.begin(), new_counts.end())});
  return frame;
}

}  // namespace tallyset::rules
