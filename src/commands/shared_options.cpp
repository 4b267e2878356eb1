#include "commands/shared_options.hpp"

#include "commands/byte_size.hpp"
#include "platform/machine.hpp"
#include "tallyset/command.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

unsigned parse_threads(std::string_view text) {
  const std::uint64_t threads = parse_whole_number(text);
  if (threads == 0 || threads > kMaxThreads) {
    throw UsageError(compose("give from 1 to {} threads, or leave it out for all", kMaxThreads));
  }
  return static_cast<unsigned>(threads);
}

}  // namespace

void add_resource_options(OptionTable& table, ContextOptions& options) {
  table
      .add("threads", "N", options.threads, parse_threads,
           "Default: all usable cores. The output is the same for any number.")
      .as(ValueType::kWhole)
      .short_name('j');
  table
      .add("memory-limit", "SIZE", options.memory_limit, parse_bytes,
           "Such as 512M or 4G. Default: 80% of what the machine and its cgroup have free.")
      .as(ValueType::kBytes);
}

void add_threshold_options(OptionTable& table, Threshold& threshold) {
  table
      .add("min-count", "N", threshold.min_count,
           "The threshold as a number of baskets. An index defaults to its own.")
      .short_name('c');
  table
      .add("min-support", "SHARE", threshold.min_support, parse_support,
           "The threshold as a share of the baskets, such as 0.01 or 1%.")
      .as(ValueType::kShare)
      .short_name('s');
}

void add_without_option(OptionTable& table, std::vector<std::string>& without) {
  table.add("without", "ITEM", without, "Remove this item from the data first.");
}

void add_chance_option(OptionTable& table, std::optional<Chance>& chance) {
  table
      .add("chance", "MODEL", chance, parse_chance,
           "What a finding must beat. sizes (the default) allows for large baskets holding more of "
           "everything. independent (the default for the table layout) does not.")
      .one_of("sizes independent");
}

void add_depth_option(OptionTable& table, std::optional<std::size_t>& depth,
                      std::string_view help) {
  table.add("depth", "L", depth, parse_depth, help).as(ValueType::kDepth);
}

Option& add_share_option(OptionTable& table, std::string_view id, std::optional<double>& share,
                         std::string_view help) {
  return table.add(id, "SHARE", share, parse_share, help).as(ValueType::kShare);
}

void add_search_options(OptionTable& table, MineOptions& options) {
  add_threshold_options(table, options.threshold);
  table
      .add("kind", "KIND", options.kind, parse_kind,
           "ndi (non-derivable, the default), free, closed, maximal or frequent.")
      .one_of("ndi free closed maximal frequent");
  add_depth_option(table, options.depth,
                   "The deepest deduction rules to use: a number or 'all'. Default: all for ndi; 1 "
                   "for free, where 1 gives the generators and 2 the disjunction-free sets.");
  table
      .add("border", "PART", options.border, parse_border,
           "With {@kind=free}, add this part of the border: frequent, infrequent, generators or "
           "all.")
      .one_of("frequent infrequent generators all");
  table.add("top", "K", options.top,
            "Only the K sets of highest count. Ties go to the smaller set, then label order.");
  table.add("min-size", "N", options.min_size,
            "Only sets of N or more items. Default: 1; 0 adds the empty set.");
  table.add("max-size", "N", options.max_size, "Only sets of at most N items.");
  table.add("with", "ITEM", options.with, "Only sets that hold this item.");
  add_without_option(table, options.without);
}

}  // namespace tallyset
