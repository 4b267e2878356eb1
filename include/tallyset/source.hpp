#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "tallyset/context.hpp"
#include "tallyset/counter.hpp"
#include "tallyset/dataset.hpp"
#include "tallyset/search.hpp"
#include "tallyset/sink.hpp"

namespace tallyset {

struct IndexInfo;
struct SizeClasses;
// The library's own: programs have no need of them.
class Covers;
class FormulaCounter;

/// Answers counts for one thread, and may remember what it worked out. Items are distinct and in
/// any order. Every interval holds the truth; on data every interval is exact.
class SupportReader {
 public:
  virtual ~SupportReader() = default;

  /// Exact for a frequent set; otherwise exact or bounded below the threshold.
  virtual Interval support(ItemSpan items) = 0;

  /// The contingency table. Bit j of a cell's position says that items[j] is absent.
  virtual std::vector<Interval> table(ItemSpan items) = 0;

  /// The deduction bounds at `depth` of a set whose support is known exactly, at any set size.
  virtual Interval bounds(ItemSpan items, std::size_t depth) = 0;
};

/// Data or an index: whatever the commands compute their answers from. Safe to share between
/// threads.
class Source {
 public:
  virtual ~Source() = default;

  [[nodiscard]] virtual const Dictionary& dictionary() const = 0;
  [[nodiscard]] virtual Count basket_count() const = 0;
  [[nodiscard]] virtual const ReadSettings& settings() const = 0;
  [[nodiscard]] virtual std::uint64_t fingerprint(Context& context) const = 0;

  /// The baskets, or null when they are not at hand.
  [[nodiscard]] virtual const Dataset* data() const = 0;
  /// An index's threshold; 0 when every count is known.
  [[nodiscard]] virtual Count stored_min_count() const = 0;
  /// The size up to which an index is lossless; kUnlimited when the data is at hand.
  [[nodiscard]] virtual std::size_t stored_max_size() const = 0;
  /// What an index stores, with the bytes of its file (index.hpp). Null for any other source.
  [[nodiscard]] virtual const IndexInfo* index_info() const { return nullptr; }

  /// The rows that hold each item, built on first use and then shared. Null without the baskets.
  [[nodiscard]] virtual const Covers* covers(Context& /*context*/) const { return nullptr; }
  /// Each item's counts by class of basket size, from the baskets if they are at hand. Null when
  /// they are unknown, as in an index of format version 1.
  [[nodiscard]] virtual const SizeClasses* size_classes(Context& /*context*/) const {
    return nullptr;
  }

  /// An index together with its data: `data()` is set, every count is exact, and the default
  /// threshold stays the index's. Throws DataError when the index was built from other data, and
  /// UsageError when this source is no index.
  [[nodiscard]] virtual std::shared_ptr<const Source> with_data(
      const std::shared_ptr<const Dataset>& data, Context& context) const;

  /// Sends the sets that `options` describe to `sink`. Throws UsageError, before sending any,
  /// when the source does not determine them.
  virtual SearchStats search(const SearchOptions& options, Sink& sink, Context& context) const = 0;

  /// The source and the context must outlive what these return.
  [[nodiscard]] virtual std::unique_ptr<SupportReader> open_reader(Context& context) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Counter> open_counter(Count min_count,
                                                              Context& context) const = 0;
  [[nodiscard]] virtual std::unique_ptr<FormulaCounter> open_formula_counter(
      Context& context) const;
};

/// A source that answers from the baskets.
std::shared_ptr<const Source> make_source(std::shared_ptr<const Dataset> data);

}  // namespace tallyset
