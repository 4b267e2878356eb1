#include <utility>
#include <vector>

#include "arguments.hpp"
#include "job.hpp"
#include "records.hpp"
#include "source.hpp"
#include "stream.hpp"
#include "tallyset/error.hpp"
#include "tallyset/recommend.hpp"

namespace tallyset::python {
namespace {

struct LabelledRecommender {
  Recommender recommender;
  Dictionary dictionary;
};

LabelledRecommender make_recommender(const OpenedSource& opened, const nb::dict& keywords,
                                     const Job& job) {
  const RuleOptions options = rule_options(keywords);
  return {job.run([&](Context& context) { return Recommender(*opened.source, options, context); }),
          opened.source->dictionary()};
}

/// Without baskets, each frequent item is a basket of its own.
nb::tuple recommend(const LabelledRecommender& self, const OpenedSource* baskets,
                    const nb::dict& keywords, const Job& job) {
  const Dataset* const data = baskets == nullptr ? nullptr : baskets->read.data.get();
  if (baskets != nullptr && data == nullptr) throw UsageError("an index holds no baskets");
  std::size_t top = kUnlimited;
  OptionTable table;
  table.add("top", "K", top, "");
  table.take(arguments_of(table, keywords));
  std::vector<Item> unknown;
  Frame frame = collect_frames(job, [&](const FrameSink& sink, Context& context) {
    if (data == nullptr) return self.recommender.recommend_for_items(top, sink, context);
    TranslatedBaskets translated = translate_baskets(*data, self.dictionary);
    unknown = std::move(translated.unknown);
    return self.recommender.recommend(translated.baskets, top, sink, context);
  });
  const RuleStats& stats = self.recommender.stats();
  const nb::dict facts;
  facts["min_count"] = stats.min_count;
  facts["threshold_chosen"] = stats.threshold_chosen;
  facts["found"] = stats.found;
  if (data != nullptr) facts["unknown"] = LabelObjects(data->dictionary()).tuple(unknown);
  return nb::make_tuple(Records(self.dictionary, std::move(frame)), facts);
}

}  // namespace

void bind_recommender(nb::module_& module) {
  nb::class_<LabelledRecommender>(module, "Recommender")
      .def("recommend", recommend, nb::arg("baskets").none(), nb::arg("keywords"), nb::arg("job"));
  module.def("recommender", make_recommender);
}

}  // namespace tallyset::python
