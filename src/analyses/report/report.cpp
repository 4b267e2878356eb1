#include "tallyset/report.hpp"

#include <array>
#include <functional>
#include <numeric>
#include <vector>

#include "analyses/report/page.hpp"
#include "analyses/report/sections.hpp"
#include "tallyset/automatic_threshold.hpp"
#include "tallyset/error.hpp"
#include "tallyset/value.hpp"

namespace tallyset {
namespace report {
namespace {

/// Inside a script element only "<" can end the text early, and JSON has it only in strings.
std::string fill_page(const Json& data) {
  const std::size_t marker = page().find(kDataMarker);
  std::string html(page().substr(0, marker));
  for (const char byte : data) {
    if (byte == '<') {
      html += "\\u003c";
    } else {
      html += byte;
    }
  }
  return html.append(page().substr(marker + kDataMarker.size()));
}

struct Findings {
  Json bundles;
  Json rules;
  Json dependences;
  Json representations;
};

/// With the baskets at hand the searches run side by side, so that each uses the threads that the
/// others leave idle.
Findings search_all(Sections& sections, const Source& source, Context& context) {
  Findings found;
  const auto searches = std::to_array<std::function<void()>>({
      [&] { found.bundles = sections.bundles(); },
      [&] { found.rules = sections.rules(); },
      [&] { found.dependences = sections.dependences(); },
      [&] { found.representations = sections.representations(); },
  });
  std::array<bool, std::tuple_size_v<decltype(searches)>> done{};
  try {
    if (source.data() != nullptr && context.threads() > 1) {
      context.parallel_for(searches.size(), [&](std::size_t at, unsigned /*worker*/) {
        searches.at(at)();
        done.at(at) = true;
      });
    }
  } catch (const UsageError&) {
    // It comes again below, so which of two mistakes is reported does not depend on the threads.
  } catch (const LimitError&) {
    // Each search may still fit the memory alone.
  }
  for (std::size_t at = 0; at < searches.size(); ++at) {
    if (!done.at(at)) searches.at(at)();
  }
  return found;
}

}  // namespace
}  // namespace report

Report make_report(const Source& source, const ReportOptions& options, Context& context) {
  using report::json_array;
  using report::json_count;
  using report::json_flag;
  Report result;
  const std::optional<Count> min_count = resolve_threshold(options.threshold, source);
  result.threshold_chosen = !min_count;
  result.min_count =
      min_count ? *min_count : choose_min_count(source, {.budget = budgets::kReport}, context);

  report::Sections sections(source, options, result, context);
  const report::Findings found = report::search_all(sections, source, context);
  const std::span<const Count> counts = source.dictionary().counts();
  // A braced list is evaluated in order, so the dictionary comes after all that mention items.
  result.html = report::fill_page(report::json_object({
      {"title", json_string(options.title)},
      {"command", json_string(options.command)},
      {"notes", json_array(options.notes, json_string)},
      {"without", json_array(options.without, json_string)},
      {"targets", json_array(options.then_any, json_string)},
      {"hasValues", json_flag(has_values(source))},
      {"checkBaskets",
       options.check == nullptr ? report::kNull : json_count(options.check->basket_count())},
      {"isTable", json_flag(sections.is_table())},
      {"seesInfrequent", json_flag(sections.sees_infrequent())},
      {"baskets", json_count(source.basket_count())},
      {"items", json_count(counts.size())},
      {"frequentItems", json_count(source.dictionary().frequent_size(result.min_count))},
      {"occurrences", json_count(std::accumulate(counts.begin(), counts.end(), Count{0}))},
      {"minCount", json_count(result.min_count)},
      {"chosen", json_flag(result.threshold_chosen)},
      {"maxSize", source.stored_max_size() == kUnlimited ? report::kNull
                                                         : json_count(source.stored_max_size())},
      {"bundles", found.bundles},
      {"rules", found.rules},
      {"dependences", found.dependences},
      {"commonItems", sections.common_items()},
      {"basketSizes", sections.basket_sizes()},
      {"representations", found.representations},
      {"dictionary", sections.dictionary()},
  }));
  return result;
}

}  // namespace tallyset
