#include "commands/finding_list.hpp"

#include <string>
#include <string_view>
#include <utility>

#include "base/text.hpp"
#include "tallyset/value.hpp"

namespace tallyset {
namespace {

bool ranks_by_value(std::string_view name) {
  if (name != "strength" && name != "value") {
    throw UsageError("expected strength or value, not " + quote(name));
  }
  return name == "value";
}

}  // namespace

void FindingList::declare(OptionTable& table) {
  table.flag("count", count_only_, "Give only the number of findings.");
  table.add("top", "K", top_, "Only the first K.");
  table
      .add("by", "ORDER", by_value_, ranks_by_value,
           "Rank by strength (the default), or by value, which needs {@value}.")
      .one_of("strength value");
  checking_.declare(table);
}

std::optional<std::size_t> FindingList::begin(CommandRun& run, bool by_entropy) {
  if (by_value_) require_values(run.source());
  checking_.begin(run, by_entropy);
  return by_value_ ? std::nullopt : top_;
}

Message FindingList::write(CommandRun& run, Frame findings, Count found,
                           const std::function<Frame(Frame)>& for_people) {
  if (has_values(run.source())) Valuer(run.source(), run.context()).add_column(findings);
  if (by_value_) {
    ValueRanking ranking(top_.value_or(kUnlimited), run.context());
    ranking.add(findings);
    findings = ranking.take();
  }
  checking_.add_columns(findings);
  const Count listed = findings.size();
  if (count_only_) {
    run.write_count(std::to_string(listed));
  } else {
    run.records(top_.has_value())(run.for_people() ? for_people(std::move(findings))
                                                   : std::move(findings));
  }
  run.end_phase("write");
  run.fact("found", found);
  return (listed < found ? compose(", the top {} listed", listed) : Message()) +
         checking_.finish(run);
}

}  // namespace tallyset
