#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "baskets/covers.hpp"
#include "tallyset/search.hpp"
#include "tallyset/source.hpp"

namespace tallyset {

/// Tests single frequent sets against the definition of a kind, for one thread.
class KindFilter {
 public:
  /// The source has its baskets. All three must outlive the test.
  KindFilter(const Source& source, const SearchOptions& options, Context& context);

  /// Whether only closed sets can belong.
  [[nodiscard]] bool needs_closed() const {
    return options_.kind == Kind::kClosed || options_.kind == Kind::kMaximal;
  }
  /// `sample` has some of the rows that hold the set, at least one. The more, the quicker.
  bool is_closed(ItemSpan set, Count support, std::span<const Covers::Row> sample);
  /// If needs_closed(), the set is known to be closed.
  bool belongs(ItemSpan set, Count support);
  /// False when no strict superset belongs.
  bool can_grow(ItemSpan set);

 private:
  bool is_free(ItemSpan set);
  bool is_maximal(ItemSpan set, Count support);
  bool extends_in_rows(ItemSpan set, Item first);
  void mark(ItemSpan set, bool marked);

  const SearchOptions& options_;
  const Covers& covers_;
  CoverCounter counter_;
  std::unique_ptr<SupportReader> reader_;
  /// The items that cannot extend the set in hand: its own, and those that the options remove.
  std::vector<std::uint8_t> is_out_;
  std::vector<Item> items_;
  /// For each item; all zero between calls.
  std::vector<Count> counts_;
};

}  // namespace tallyset
