#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tallyset/context.hpp"
#include "tallyset/message.hpp"
#include "tallyset/search.hpp"
#include "tallyset/sink.hpp"
#include "tallyset/source.hpp"
#include "tallyset/threshold.hpp"

namespace tallyset {

/// A request as users word it. What is left out takes its documented default.
struct MineOptions {
  Kind kind = Kind::kNdi;
  Threshold threshold;
  std::optional<std::size_t> depth;
  Border border = Border::kNone;
  std::optional<std::size_t> min_size;
  std::size_t max_size = kUnlimited;
  std::vector<std::string> with;
  std::vector<std::string> without;
  /// Only this many sets of highest count; ties go to the smaller set, then to label order.
  std::optional<std::size_t> top;
  /// Lists in that same order.
  bool sort = false;
  /// Every batch carries bounds.
  bool bounds = false;
  /// The request is for count_sets, which needs a threshold.
  bool count = false;
};

/// A checked request with its defaults filled in.
struct MinePlan {
  SearchOptions search;
  std::optional<std::size_t> top;
  bool sort = false;
  /// No threshold and no `top` were given, so the plan lists a default number of top sets.
  bool top_by_default = false;
};

/// The checks of plan_mining that need no data, for failing before a long read.
void check_mine_options(const MineOptions& options);

/// Throws UsageError for a request that makes no sense on `source`.
MinePlan plan_mining(const Source& source, const MineOptions& options, Context& context);

/// Sends the plan's sets to `sink`. Sorting holds them all in memory first; `top` holds about twice
/// as many as it lists.
SearchStats mine(const Source& source, const MinePlan& plan, Sink& sink, Context& context);

/// Numbers of sets in decimal, since they can exceed any machine word.
struct SetCounts {
  std::string total;
  /// Indexed by size, up to the largest set.
  std::vector<std::string> by_size;
  SearchStats stats;
};

/// The total alone stays quick when sets have many thousands of items.
enum class Detail { kTotal, kBySize };

/// Counts what `mine` would list, without expanding perfect extensions.
SetCounts count_sets(const Source& source, const MinePlan& plan, Context& context,
                     Detail detail = Detail::kBySize);

/// Sets in memory, each with its items in label order.
struct Itemsets {
  ItemLists sets;
  Buffer<Count> counts;
  /// Empty unless the plan asked for bounds.
  Buffer<Interval> bounds;
  SearchStats stats;
};

/// Collects what `mine` lists. A result past the memory limit is a LimitError that gives its size.
Itemsets collect_sets(const Source& source, const MinePlan& plan, Context& context);

/// Why a plan may have found nothing, and what to change.
Message empty_result_hint(const Source& source, const MinePlan& plan);

/// A UsageError's text: `what` needs a threshold, with a value that suits `source`.
Message missing_threshold_message(const Message& what, const Source& source, Context& context);

/// The names that the command and Python use. Parsing an unknown one is a UsageError.
Kind parse_kind(std::string_view name);
Border parse_border(std::string_view name);
/// A positive number, or "all" for kUnlimited.
std::size_t parse_depth(std::string_view name);
std::string depth_name(std::size_t depth);
std::string_view kind_name(Kind kind);
std::string_view border_name(Border border);

}  // namespace tallyset
