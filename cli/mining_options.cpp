#include "mining_options.hpp"

#include "base/printable.hpp"

namespace tallyset::cli {

void add_threshold_options(Parser& parser, Threshold& threshold) {
  parser.option("-c,--min-count", "N", threshold.min_count,
                "The threshold as a number of baskets. An index defaults to its own.");
  parser.option(
      "-s,--min-support", "SHARE",
      [&threshold](const std::string& text) { threshold.min_support = parse_support(text); },
      "The threshold as a share of the baskets, such as 0.01 or 1%.");
}

void add_kind_options(Parser& parser, MineOptions& options) {
  parser.option(
      "--kind", "KIND", [&options](const std::string& name) { options.kind = parse_kind(name); },
      "ndi (non-derivable, the default), free, closed, maximal or frequent.");
  parser.option(
      "--depth", "L", [&options](const std::string& name) { options.depth = parse_depth(name); },
      "The deepest deduction rules to use: a number or 'all'. Default: all for ndi; 1 for free, "
      "where 1 gives the generators and 2 the disjunction-free sets.");
  parser.option(
      "--border", "PART",
      [&options](const std::string& name) { options.border = parse_border(name); },
      "With --kind free, add this part of the border: frequent, infrequent, generators or all.");
}

void add_selection_options(Parser& parser, MineOptions& options) {
  parser.option("--top", "K", options.top,
                "Only the K sets of highest count. Ties go to the smaller set, then label order.");
  parser.option("--min-size", "N", options.min_size,
                "Only sets of N or more items. Default: 1; 0 adds the empty set.");
  parser.option("--max-size", "N", options.max_size, "Only sets of at most N items.");
  parser.option("--with", "ITEM", options.with, "Only sets that hold ITEM. Repeatable.");
  parser.option("--without", "ITEM", options.without,
                "Remove ITEM from the data first. Repeatable.");
}

void add_data_option(Parser& parser, std::string& path) {
  parser.option("--data", "DATA", path,
                "The data that the index was built from, to settle what the index does not hold.");
}

std::string describe_threshold(Count min_count, Count basket_count) {
  std::string text = "min count " + std::to_string(min_count);
  if (min_count > basket_count || min_count == 1) return text;
  const double share = static_cast<double>(min_count) / static_cast<double>(basket_count);
  return text + " (" + display_real(100 * share, 3) + "%)";
}

}  // namespace tallyset::cli
