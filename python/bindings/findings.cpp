#include <string>
#include <utility>
#include <vector>

#include "arguments.hpp"
#include "facts.hpp"
#include "job.hpp"
#include "platform/output_file.hpp"
#include "records.hpp"
#include "source.hpp"
#include "stream.hpp"
#include "tallyset/dependence.hpp"
#include "tallyset/error.hpp"
#include "tallyset/recommend.hpp"
#include "tallyset/report.hpp"
#include "tallyset/rules.hpp"

namespace tallyset::python {
namespace {

/// All that `produce(sink, context)` sends. Past the memory limit it goes on only counting, so that
/// the error can give the size of the result.
template <typename Produce>
Frame collect(const Job& job, const char* remedy, const Produce& produce) {
  return job.run([&](Context& context) {
    // Joining the frames takes a second copy of one column at a time, and the search needs room.
    const std::size_t reserve = context.memory_limit() / 3;
    std::vector<Frame> frames;
    std::size_t size = 0;
    bool fits = true;
    const FrameSink sink = [&](Frame&& frame) {
      size += frame.size();
      if (!fits) return;
      frames.push_back(std::move(frame));
      fits = frames.size() == 1 || context.memory_left() >= reserve;
      if (!fits) frames.clear();
    };
    produce(sink, context);
    if (!fits) {
      throw LimitError("the result has " + std::to_string(size) +
                       " records, too many for the memory limit; " + remedy);
    }
    return concatenate(std::move(frames), context);
  });
}

nb::dict rule_facts(const RuleStats& stats) {
  nb::dict facts;
  facts["min_count"] = stats.min_count;
  facts["threshold_chosen"] = stats.threshold_chosen;
  facts["min_confidence"] = stats.min_confidence;
  facts["prune"] = text_object(prune_name(stats.prune));
  facts["found"] = stats.found;
  facts["stats"] = stats_facts({.phases = stats.phases});
  return facts;
}

nb::tuple rules(const OpenedSource& opened, const nb::dict& arguments, const Job& job) {
  const RuleOptions options = Arguments(arguments).rule_options();
  RuleStats stats;
  Frame frame = collect(job, "raise the thresholds or memory_limit, or use top= or batch_size=",
                        [&](const FrameSink& sink, Context& context) {
                          stats = find_rules(*opened.source, options, sink, context);
                        });
  const nb::dict facts = rule_facts(stats);
  if (frame.size() == 0) facts["hint"] = text_object(no_rules_hint(*opened.source, stats).text());
  return nb::make_tuple(Records(opened.source->dictionary(), std::move(frame)), facts);
}

Count rule_count(const OpenedSource& opened, const nb::dict& arguments, const Job& job) {
  const RuleOptions options = Arguments(arguments).rule_options();
  const FrameSink discard = [](Frame&& /*frame*/) {};
  return job.run([&](Context& context) {
    return find_rules(*opened.source, options, discard, context).listed;
  });
}

Stream rule_batches(const OpenedSource& opened, const nb::dict& values, const Job& job) {
  const Arguments arguments(values);
  const auto produce = [source = opened.source, options = arguments.rule_options()](
                           const FrameSink& sink, Context& context) {
    find_rules(*source, options, sink, context);
  };
  return {opened.source->dictionary(), produce, arguments.size("batch_size").value_or(0), job};
}

struct LabelledRecommender {
  Recommender recommender;
  Dictionary dictionary;
};

LabelledRecommender make_recommender(const OpenedSource& opened, const nb::dict& arguments,
                                     const Job& job) {
  const RuleOptions options = Arguments(arguments).rule_options();
  return {job.run([&](Context& context) { return Recommender(*opened.source, options, context); }),
          opened.source->dictionary()};
}

/// Without baskets, each frequent item is a basket of its own.
nb::tuple recommend(const LabelledRecommender& self, const OpenedSource* baskets,
                    const nb::dict& arguments, const Job& job) {
  const Dataset* const data = baskets == nullptr ? nullptr : baskets->read.data.get();
  if (baskets != nullptr && data == nullptr) throw UsageError("an index holds no baskets");
  const std::size_t top = Arguments(arguments).size("top").value_or(kUnlimited);
  std::vector<Item> unknown;
  const auto produce = [&](const FrameSink& sink, Context& context) {
    if (data == nullptr) return self.recommender.recommend_for_items(top, sink, context);
    TranslatedBaskets translated = translate_baskets(*data, self.dictionary);
    unknown = std::move(translated.unknown);
    return self.recommender.recommend(translated.baskets, top, sink, context);
  };
  Frame frame =
      collect(job, "lower top=, give fewer baskets at a time, or raise memory_limit", produce);
  const nb::dict facts = rule_facts(self.recommender.stats());
  if (data != nullptr) facts["unknown"] = LabelObjects(data->dictionary()).tuple(unknown);
  return nb::make_tuple(Records(self.dictionary, std::move(frame)), facts);
}

DependenceOptions dependence_options(const Arguments& arguments) {
  DependenceOptions options;
  if (const auto test = arguments.text("test")) options.test = parse_dependence_test(*test);
  options.threshold = arguments.threshold();
  options.border = arguments.flag("border");
  options.min_size = arguments.size("min_size").value_or(options.min_size);
  options.max_size = arguments.size("max_size").value_or(options.max_size);
  options.with = arguments.labels("with_");
  options.without = arguments.labels("without");
  options.top = arguments.size("top");
  options.sort = arguments.flag("sort");
  options.all = arguments.flag("all");
  options.alpha = arguments.share("alpha");
  if (const auto name = arguments.text("correction")) options.correction = parse_correction(*name);
  options.df = arguments.real("df");
  options.min_dependence = arguments.share("min_dependence");
  options.quota = !arguments.flag("no_quota");
  return options;
}

nb::tuple dependence(const OpenedSource& opened, const nb::dict& arguments, const Job& job) {
  const DependenceOptions options = dependence_options(Arguments(arguments));
  Dependences found =
      job.run([&](Context& context) { return find_dependences(*opened.source, options, context); });
  nb::dict facts;
  facts["min_count"] = found.min_count;
  facts["threshold_chosen"] = found.threshold_chosen;
  facts["tested"] = found.tested;
  facts["found"] = found.found;
  facts["stats"] = stats_facts(found.stats);
  return nb::make_tuple(Records(opened.source->dictionary(), std::move(found.sets)), facts);
}

nb::dict report(const OpenedSource& opened, const nb::dict& values, const Job& job) {
  const Arguments arguments(values);
  const ReportOptions options{.threshold = arguments.threshold(),
                              .min_confidence = arguments.share("min_confidence"),
                              .without = arguments.labels("without"),
                              .title = arguments.text("title").value_or(""),
                              .command = arguments.text("command").value_or(""),
                              .notes = arguments.labels("notes")};
  const Report page =
      job.run([&](Context& context) { return make_report(*opened.source, options, context); });
  nb::dict facts;
  facts["html"] = text_object(page.html);
  facts["min_count"] = page.min_count;
  facts["threshold_chosen"] = page.threshold_chosen;
  facts["dependences"] = page.dependences;
  facts["rules"] = page.rules;
  return facts;
}

void save_text(const nb::str& text, const nb::bytes& path) {
  OutputFile file(string_of(path));
  file.write(text_of(text));
  file.commit();
}

}  // namespace

void bind_findings(nb::module_& module) {
  nb::class_<LabelledRecommender>(module, "Recommender")
      .def("recommend", recommend, nb::arg("baskets").none(), nb::arg("arguments"), nb::arg("job"));
  module.def("rules", rules);
  module.def("rule_count", rule_count);
  module.def("rule_batches", rule_batches);
  module.def("recommender", make_recommender);
  module.def("dependence", dependence);
  module.def("report", report);
  module.def("save_text", save_text);
}

}  // namespace tallyset::python
