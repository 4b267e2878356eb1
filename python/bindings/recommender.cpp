#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "arguments.hpp"
#include "baskets/items.hpp"
#include "commands/recommend_options.hpp"
#include "job.hpp"
#include "objects.hpp"
#include "records.hpp"
#include "source.hpp"
#include "stream.hpp"
#include "tallyset/check.hpp"
#include "tallyset/error.hpp"
#include "tallyset/recommend.hpp"

namespace tallyset::python {
namespace {

std::size_t top_of(nb::handle top) {
  std::size_t most = kUnlimited;
  if (PyLong_CheckExact(top.ptr()) && nb::try_cast(top, most)) return most;
  OptionTable table;
  table.add("top", "K", most, "");
  const nb::dict keywords;
  keywords["top"] = top;
  table.take(arguments_of(table, keywords));
  return most;
}

const Dataset& baskets_of(const OpenedSource& opened) {
  if (opened.source->data() == nullptr) throw UsageError("an index holds no baskets");
  return *opened.source->data();
}

double real_at(const Column& column, std::size_t record) {
  const auto* const counts = std::get_if<Buffer<Count>>(&column.values);
  return counts != nullptr ? static_cast<double>((*counts)[record])
                           : std::get<Buffer<double>>(column.values)[record];
}

/// Records with a dictionary of their own few items, so that they cost nothing for each of the
/// others.
Records small_records(const Dictionary& dictionary, Frame frame) {
  std::vector<Item> used;
  std::vector<std::span<Item>> columns;
  for (Column& column : frame.columns) {
    if (auto* const lists = std::get_if<ItemLists>(&column.values)) {
      used.insert(used.end(), lists->items.begin(), lists->items.end());
      columns.emplace_back(lists->items);
    }
  }
  sort_distinct(used);
  for (const std::span<Item> items : columns) {
    for (Item& item : items) {
      item = static_cast<Item>(std::ranges::lower_bound(used, item) - used.begin());
    }
  }
  return {dictionary.select(used), std::move(frame)};
}

/// One basket takes less time than handing the GIL to another thread would, so those calls keep it.
class PythonRecommender {
 public:
  explicit PythonRecommender(Recommender recommender)
      : recommender_(std::move(recommender)), labels_(recommender_.dictionary()) {}

  /// Without baskets, each frequent item is a basket of its own. Also gives the unknown items.
  [[nodiscard]] nb::tuple recommend(const OpenedSource* baskets, nb::handle top,
                                    const Job& job) const {
    const Dataset* const data = baskets == nullptr ? nullptr : &baskets_of(*baskets);
    std::vector<Item> unknown;
    Frame frame =
        collect_frames(job, [&, most = top_of(top)](const FrameSink& sink, Context& context) {
          if (data == nullptr) return recommender_.recommend_for_items(most, sink, context);
          TranslatedBaskets translated = translate_baskets(*data, recommender_.dictionary());
          unknown = std::move(translated.unknown);
          return recommender_.recommend(translated.baskets, most, sink, context);
        });
    return nb::make_tuple(
        Records(recommender_.dictionary(), std::move(frame)),
        data == nullptr ? nb::tuple() : LabelObjects(data->dictionary()).tuple(unknown));
  }

  /// The same for one basket of labels.
  [[nodiscard]] nb::tuple recommend_one(nb::handle basket, nb::handle top) const {
    nb::list unknown;
    Frame frame = recommender_.recommend(translate(basket, unknown), top_of(top));
    return nb::make_tuple(small_records(recommender_.dictionary(), std::move(frame)), unknown);
  }

  /// Tuples of the item, its score, the body, and the rule's count, confidence and lift.
  nb::list suggest(nb::handle basket, nb::handle top) {
    nb::list unknown;
    const Frame frame = recommender_.recommend(translate(basket, unknown), top_of(top));
    const std::optional<Measure> by = recommender_.stats().by;
    const Column& score = *frame.find(by ? measure_name(*by) : "score");
    const auto& items = frame.get<ItemLists>("item").items;
    const auto& bodies = frame.get<ItemLists>("if");
    const auto& counts = frame.get<Buffer<Count>>("count");
    const auto& confidences = frame.get<Buffer<double>>("confidence");
    const auto& lifts = frame.get<Buffer<double>>("lift");
    nb::list rows;
    for (std::size_t at = 0; at < items.size(); ++at) {
      rows.append(nb::make_tuple(nb::handle(labels_[items[at]]), real_at(score, at),
                                 labels_.tuple(bodies[at]), counts[at], confidences[at],
                                 lifts[at]));
    }
    return rows;
  }

  /// The record, and the same in words.
  [[nodiscard]] nb::tuple check(const OpenedSource& other, nb::handle top, const Job& job) const {
    const HitRates rates = job.run([&, most = top_of(top)](Context& context) {
      return measure_hits(recommender_, *other.source, most, context);
    });
    return nb::make_tuple(Records(Dictionary(), rates.frame()), text_object(rates.text()));
  }

  [[nodiscard]] nb::dict facts() const {
    const RuleStats& stats = recommender_.stats();
    const nb::dict facts;
    facts["min_count"] = stats.min_count;
    facts["threshold_chosen"] = stats.threshold_chosen;
    facts["found"] = stats.found;
    facts["by"] = text_object(stats.by ? measure_name(*stats.by) : "score");
    return facts;
  }

  [[nodiscard]] nb::bytes to_bytes() const {
    const std::string bytes = recommender_.to_bytes();
    return nb::bytes(bytes.data(), bytes.size());
  }

 private:
  /// Throws DataError for what is no label, padding included.
  [[nodiscard]] ItemLists translate(nb::handle basket, nb::list& unknown) const {
    ItemLists lists;
    for (const nb::handle element : basket) {
      const std::optional<std::string> label = label_text(element);
      if (!label)
        throw DataError("an item must be text or a whole number, not " + describe(element));
      if (const std::optional<Item> item = recommender_.dictionary().find(*label)) {
        lists.items.push_back(*item);
      } else if (!label->empty()) {
        unknown.append(element);
      }
    }
    lists.offsets.push_back(lists.items.size());
    return lists;
  }

  Recommender recommender_;
  LabelObjects labels_;
};

PythonRecommender make_recommender(const OpenedSource& opened, const nb::dict& keywords,
                                   const Job& job) {
  RuleOptions options;
  Ranking ranking = Ranking::kAutomatic;
  OptionTable table;
  add_recommender_options(table, options, ranking);
  table.take(arguments_of(table, keywords));
  return PythonRecommender(job.run(
      [&](Context& context) { return Recommender(*opened.source, options, context, ranking); }));
}

/// A source of no baskets, to read others in the way that `settings` describe.
OpenedSource way_of_reading(ReadSettings settings, bool for_new_baskets) {
  ReadOptions reused =
      with_settings({}, settings, for_new_baskets ? Reuse::kNewBaskets : Reuse::kOtherData);
  OptionTable table;
  add_read_options(table, reused);
  std::erase_if(settings, [&](const auto& setting) {
    const Option* const row = table.find(setting.first);
    return row != nullptr && row->held().empty();
  });
  return {
      make_source(std::make_shared<const Dataset>(Dictionary(), Baskets(), std::move(settings)))};
}

}  // namespace

void bind_recommender(nb::module_& module) {
  const auto top = nb::arg("top").none();
  nb::class_<PythonRecommender>(module, "Recommender")
      .def("recommend", &PythonRecommender::recommend, nb::arg("baskets").none(), top,
           nb::arg("job"))
      .def("recommend_one", &PythonRecommender::recommend_one, nb::arg("basket"), top)
      .def("suggest", &PythonRecommender::suggest, nb::arg("basket"), top)
      .def("check", &PythonRecommender::check, nb::arg("other"), top, nb::arg("job"))
      .def("facts", &PythonRecommender::facts)
      .def("to_bytes", &PythonRecommender::to_bytes);
  module.def("recommender", make_recommender);
  module.def("recommender_from_bytes", [](const nb::bytes& content, const Job& job) {
    const std::string_view bytes(content.c_str(), content.size());
    return PythonRecommender(
        job.run([&](Context& context) { return Recommender::from_bytes(bytes, context); }));
  });
  module.def("read_settings", [](const OpenedSource& opened) { return opened.source->settings(); });
  module.def("way_of_reading", way_of_reading);
  module.def("kept_back", [](const OpenedSource& opened) -> std::optional<OpenedSource> {
    if (!opened.read.kept_back) return std::nullopt;
    return OpenedSource{make_source(opened.read.kept_back)};
  });
}

}  // namespace tallyset::python
