#include "commands/checking.hpp"

#include <algorithm>
#include <string_view>

#include "base/text.hpp"

namespace tallyset {

bool knows_any(const Dictionary& known, const Dictionary& given) {
  for (Item item = 0; item < given.size(); ++item) {
    if (known.find(given.key(item))) return true;
  }
  return false;
}

void require_same_bins(const Source& source, const Source& other) {
  constexpr std::string_view kBins = "bins of ";
  for (const auto& [name, edges] : source.settings()) {
    if (!name.starts_with(kBins)) continue;
    for (const auto& [other_name, other_edges] : other.settings()) {
      if (other_name != name || other_edges == edges) continue;
      throw UsageError(compose(
          "the check data has {} in other ranges than the source, so their items do not match; "
          "give its file or table itself, which is then cut as the source was",
          quote(name.substr(kBins.size()))));
    }
  }
}

void Checking::declare(OptionTable& table) {
  table
      .add("check", "DATA", path_,
           "Other baskets to measure the result on again, laid out like the source, or an index of "
           "them. {@check-where} and {@check-share} keep back some of the source for that instead.")
      .as(ValueType::kData);
}

const Source* Checking::source(CommandRun& run) {
  if (other_) return other_.get();
  if (path_ == "-" && std::ranges::count(input_.paths, "-") != 0) {
    throw UsageError("standard input cannot hold both the source and the check data");
  }
  const OpenedSource& opened = run.opened();
  if (opened.read.kept_back) other_ = make_source(opened.read.kept_back);
  if (!run.given("check")) return other_.get();
  if (other_) {
    throw UsageError(compose("give {@check}, {@check-where} or {@check-share}, and only one"));
  }
  Message doubts;
  if (const OpenedSource* const supplied = run.supplied("check")) {
    other_ = supplied->source;
  } else {
    ReadOptions alike = with_settings(input_.reading, opened.source->settings(), Reuse::kOtherData);
    if (opened.read.data) alike.layout = opened.read.report.layout;
    const OpenedSource other = open_source({&path_, 1}, alike, run.context());
    for (const Message& warning : other.read.report.warnings) {
      run.warn("warning: " + warning);
      doubts += "; " + warning;
    }
    other_ = other.source;
  }
  if (other_->basket_count() == 0) throw DataError("the check data holds no baskets" + doubts);
  require_same_bins(*opened.source, *other_);
  if (!knows_any(opened.source->dictionary(), other_->dictionary())) {
    run.warn("warning: the check data has no item in common with the source");
  }
  return other_.get();
}

void Checking::begin(CommandRun& run, bool by_entropy) {
  if (const Source* const other = source(run)) {
    checker_.emplace(Findings{run.source().dictionary(), run.source().basket_count(), by_entropy},
                     *other, run.context());
  }
}

void Checking::add_columns(Frame& findings) {
  if (checker_) checker_->add_columns(findings);
}

Message Checking::finish(CommandRun& run) const {
  if (!checker_) return {};
  const CheckTally& tally = checker_->tally();
  run.fact("checked", Fact::Group{{{"baskets", tally.baskets},
                                   {"held", tally.held},
                                   {"failed", tally.failed},
                                   {"open", tally.open}}});
  run.fact("check_summary", Message(tally.text()));
  return "; " + tally.text();
}

}  // namespace tallyset
