#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tallyset/chance.hpp"
#include "tallyset/context.hpp"
#include "tallyset/source.hpp"
#include "tallyset/threshold.hpp"

namespace tallyset {

struct ReportOptions {
  Threshold threshold;
  std::optional<double> min_confidence;
  /// Labels to leave out of the findings.
  std::vector<std::string> without;
  /// Shown as given: what the data is called, the command or call that made the page, and remarks
  /// on how the data was read.
  std::string title;
  std::string command;
  std::vector<std::string> notes;
  /// Labels, or patterns with `*`. The page is then about what leads to these items.
  std::vector<std::string> then_any;
  std::optional<Chance> chance;
  /// Other baskets to measure each finding on again, or null.
  const Source* check = nullptr;
};

struct Report {
  /// One self-contained page in UTF-8.
  std::string html;
  Count min_count = 1;
  /// Whether the library chose `min_count`.
  bool threshold_chosen = false;
  /// How many were found. The page says where it shows fewer.
  Count dependences = 0;
  Count rules = 0;
  Count bundles = 0;
};

Report make_report(const Source& source, const ReportOptions& options, Context& context);

}  // namespace tallyset
