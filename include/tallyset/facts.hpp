#pragma once

#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "tallyset/frame.hpp"
#include "tallyset/message.hpp"
#include "tallyset/types.hpp"

namespace tallyset {

/// A whole number of any size, in decimal.
struct BigNumber {
  std::string digits;
};

/// An item, which is shown by its label.
struct ItemFact {
  Item item;
};

/// A named value that a command reports beside its records, such as the threshold that it chose.
struct Fact {
  /// Facts by position, whose names are ignored, and facts by name.
  struct List {
    std::vector<Fact> facts;
  };
  struct Group {
    std::vector<Fact> facts;
  };
  /// The first alternative stands for "none".
  using Value = std::variant<std::monostate, bool, Count, double, BigNumber, ItemFact, Message,
                             Frame, List, Group>;

  std::string name;
  Value value;
};

using Facts = std::vector<Fact>;

/// The list of `convert(element)` for each element.
template <typename Range, typename Convert>
Fact::List fact_list(const Range& range, const Convert& convert) {
  Fact::List list;
  for (const auto& element : range) list.facts.push_back({{}, convert(element)});
  return list;
}

inline Fact::List item_facts(ItemSpan items) {
  return fact_list(items, [](Item item) { return ItemFact{item}; });
}

/// None for kUnlimited.
inline Fact::Value limit_fact(std::size_t limit) {
  return limit == kUnlimited ? Fact::Value() : Count{limit};
}

}  // namespace tallyset
