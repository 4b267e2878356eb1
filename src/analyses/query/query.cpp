#include "tallyset/query.hpp"

#include <algorithm>
#include <memory>

#include "base/runs.hpp"
#include "base/tuning.hpp"
#include "platform/compiler.hpp"
#include "sources/data/data_formulas.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

/// Runs `work`, and puts the name of the formula at `position` before an error in it.
template <typename Work>
void with_name(std::size_t position, const FormulaNamer& name, Work work) {
  try {
    work();
  } catch (const UsageError& error) {
    if (!name) throw;
    throw UsageError(name(position) + ": " + error.message());
  } catch (const LimitError& error) {
    if (!name) throw;
    throw LimitError(name(position) + ": " + error.message());
  }
}

/// Parses and counts formulas, for one thread.
class Answerer {
 public:
  Answerer(const Source& source, Context& context)
      : dictionary_(&source.dictionary()), counter_(source.open_formula_counter(context)) {}

  void answer(std::string_view text, Interval& bounds) {
    formula_.parse(text, *dictionary_);
    bounds = counter_->count(formula_);
  }

  void answer(std::string_view text, Answer& whole) {
    answer(text, whole.bounds);
    whole.estimate = whole.bounds.exact()
                         ? static_cast<double>(whole.bounds.lower)
                         : estimate_within(counter_->estimate(formula_), whole.bounds);
  }

 private:
  const Dictionary* dictionary_;
  std::unique_ptr<FormulaCounter> counter_;
  Formula formula_;
};

template <typename Result>
std::vector<Result> answer_all(const Source& source, std::span<const std::string_view> formulas,
                               Context& context, const FormulaNamer& name) {
  context.begin_phase("answering");
  const std::size_t per_task = std::clamp<std::size_t>(formulas.size() / (4 * context.threads()), 1,
                                                       tuning::kFormulasPerTask);
  std::vector<Result> answers(formulas.size());
  std::vector<std::unique_ptr<Answerer>> answerers(context.threads());
  try {
    for_each_run(formulas.size(), per_task, context, [&](Run run, unsigned worker) {
      if (!answerers[worker]) answerers[worker] = std::make_unique<Answerer>(source, context);
      if (worker == 0) {
        context.set_fraction(static_cast<double>(run.first) / static_cast<double>(formulas.size()));
      }
      for (std::size_t at = run.first; at < run.end; ++at) {
        if (at + 2 < run.end) prefetch_read(formulas[at + 2].data());
        with_name(at, name, [&] { answerers[worker]->answer(formulas[at], answers[at]); });
      }
    });
  } catch (const UsageError&) {
    // Another thread may have failed sooner on a later formula, so look for the first.
    Formula formula;
    for (std::size_t at = 0; at < formulas.size(); ++at) {
      with_name(at, name, [&] { formula.parse(formulas[at], source.dictionary()); });
    }
    throw;
  }
  return answers;
}

}  // namespace

std::vector<Interval> query(const Source& source, std::span<const std::string_view> formulas,
                            Context& context, const FormulaNamer& name) {
  return answer_all<Interval>(source, formulas, context, name);
}

Interval query(const Source& source, std::string_view formula, Context& context) {
  Interval bounds;
  Answerer(source, context).answer(formula, bounds);
  return bounds;
}

std::vector<Answer> estimate(const Source& source, std::span<const std::string_view> formulas,
                             Context& context, const FormulaNamer& name) {
  return answer_all<Answer>(source, formulas, context, name);
}

Frame query_frame(std::span<const std::string_view> formulas, std::span<const Answer> answers) {
  Buffer<Count> lower;
  Buffer<Count> upper;
  Buffer<double> estimates;
  for (const Answer& answer : answers) {
    lower.push_back(answer.bounds.lower);
    upper.push_back(answer.bounds.upper);
    estimates.push_back(answer.estimate);
  }
  Frame frame;
  frame.columns.push_back({"query", std::vector<std::string>(formulas.begin(), formulas.end())});
  frame.columns.push_back({"lower", std::move(lower)});
  frame.columns.push_back({"upper", std::move(upper)});
  frame.columns.push_back({"estimate", std::move(estimates)});
  return frame;
}

Buffer<std::uint64_t> matching_baskets(const Source& source, std::string_view formula,
                                       Context& context) {
  Formula parsed;
  parsed.parse(formula, source.dictionary());
  const Covers* const covers = source.covers(context);
  if (covers == nullptr) throw UsageError("this needs the baskets; give the data as well");
  return DataFormulas(*covers, context).rows(parsed);
}

}  // namespace tallyset
