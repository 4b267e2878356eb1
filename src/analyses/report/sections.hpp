#pragma once

#include <initializer_list>
#include <mutex>
#include <set>
#include <string_view>

#include "analyses/report/json.hpp"
#include "tallyset/frame.hpp"
#include "tallyset/report.hpp"

namespace tallyset::report {

/// A real to six digits, which is plenty for a page.
Json short_real(double real);

/// Computes the data of each part of the page. Different parts may be computed at once.
class Sections {
 public:
  /// Adds what it finds to `report`, whose min_count is set.
  Sections(const Source& source, const ReportOptions& options, Report& report, Context& context);

  /// The findings. Each is what its command gives, with values and checks where there are any.
  Json bundles();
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
  /// Those of the named columns that the frame has, as {"columns": [...], "rows": [[...], ...]}.
  Json records(const Frame& frame, std::initializer_list<std::string_view> names);
  /// Adds the columns of values and of the check.
  void measure(Frame& findings) const;
  [[nodiscard]] std::size_t max_size() const;

  const Source& source_;
  const ReportOptions& options_;
  Report& report_;
  Context& context_;
  std::mutex mentioned_mutex_;
  std::set<Item> mentioned_;
};

}  // namespace tallyset::report
