#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "analyses/chance/size_model.hpp"
#include "tallyset/source.hpp"

namespace tallyset::check {

/// Unlike Dictionary::find, it never takes `key` for a name.
std::optional<Item> find_by_key(const Dictionary& dictionary, std::string_view key);

/// A count, or nothing where an index does not determine it.
using Known = std::optional<Count>;

/// The baskets that hold all of `present` and none of `absent`, in the other source's items.
struct Condition {
  std::vector<Item> present;
  std::vector<Item> absent;
  /// A present item is one that the other source lacks.
  bool impossible = false;

  [[nodiscard]] Event event() const { return {present, absent}; }
  [[nodiscard]] Condition with(const Condition& more) const;
};

/// Counts findings again in another source, on one thread.
class Recounter {
 public:
  /// The dictionary is that of the findings. All three must outlive it.
  Recounter(const Dictionary& dictionary, const Source& other, Context& context);

  [[nodiscard]] Condition translate(ItemSpan present, ItemSpan absent = {}) const;

  [[nodiscard]] Known count(const Condition& condition);
  /// These take items of the other source.
  [[nodiscard]] Known count_two_or_more(ItemSpan items);
  /// The count that the strict subsets of `items` lead one to expect, or NaN.
  [[nodiscard]] double estimate(ItemSpan items);

 private:
  /// The contingency table, if it is small enough to list and every cell is known.
  std::optional<std::vector<Count>> cells(ItemSpan items);

  const Dictionary& dictionary_;
  const Source& other_;
  Context& context_;
  std::unique_ptr<SupportReader> reader_;
  /// For each row: how many of a bundle's items it holds, up to two. Zero between calls.
  std::vector<char> held_;
};

}  // namespace tallyset::check
