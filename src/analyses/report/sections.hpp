#pragma once

#include <set>

#include "analyses/report/json.hpp"
#include "tallyset/frame.hpp"
#include "tallyset/report.hpp"

namespace tallyset::report {

/// Computes the data of each part of the page, at one threshold.
class Sections {
 public:
  /// Adds what it finds to `report`, whose min_count is set.
  Sections(const Source& source, const ReportOptions& options, Report& report, Context& context);

  Json rules();
  Json dependences();
  Json common_items();
  [[nodiscard]] Json basket_sizes() const;
  [[nodiscard]] Json representations() const;
  /// The label and count of each item that the sections so far refer to.
  [[nodiscard]] Json dictionary() const;

  /// Whether items are the values of a table's columns.
  [[nodiscard]] bool is_table() const;
  /// Whether the page covers sets below the threshold: they must be at hand, and not too many.
  [[nodiscard]] bool sees_infrequent() const;

 private:
  Json refer_to(ItemSpan items);
  Json dependence(const Frame& sets, std::size_t row, SupportReader& reader);

  const Source& source_;
  const ReportOptions& options_;
  Report& report_;
  Context& context_;
  std::set<Item> mentioned_;
};

}  // namespace tallyset::report
