#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/runs.hpp"
#include "search/ranking/held_sets.hpp"
#include "sets/emitter.hpp"

namespace tallyset {

/// Sets in a chosen order, each with its items in label order. A *place* is a position in it.
class OrderedSets {
 public:
  virtual ~OrderedSets() = default;

  [[nodiscard]] virtual std::size_t size() const = 0;
  [[nodiscard]] virtual Count count(std::size_t place) const = 0;
  [[nodiscard]] virtual std::size_t item_count(std::size_t place) const = 0;

  /// Sends the sets to `sink`, in order.
  void replay(Sink& sink, Context& context) const;
  [[nodiscard]] Itemsets gather(Context& context) const;

 private:
  [[nodiscard]] virtual bool has_bounds() const { return false; }
  virtual void emit(Run places, Emitter& emitter) const = 0;
  /// Writes the sets to the same places of `out`, and their items from `first_item` on.
  virtual void copy(Run places, std::size_t first_item, Itemsets& out) const = 0;
};

/// The sets at `positions`, in that order.
std::unique_ptr<OrderedSets> sets_at(Itemsets sets, Buffer<std::uint32_t> positions);

/// What sorting takes beside the sets, at most: a key and a position twice, and a bucket.
inline constexpr std::size_t kSortBytesPerSet = 34;

/// The first `top` sets by falling count, then rising size, then label order.
std::unique_ptr<OrderedSets> sort_sets(HeldSets held, std::size_t top, LabelRanks& ranks,
                                       Context& context);

/// The same, several times as fast, but null unless each set fits in one number. The sets then
/// stay.
std::unique_ptr<OrderedSets> sort_packed_sets(HeldSets& sets, std::size_t top, LabelRanks& ranks,
                                              Context& context);

}  // namespace tallyset
