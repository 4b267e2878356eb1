// What tallyset.spark needs. Everything crosses in bulk, as bytes or as lists of labels.

#include "tallyset/cluster.hpp"

#include <cstring>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "arguments.hpp"
#include "base/text.hpp"
#include "job.hpp"
#include "labels.hpp"
#include "source.hpp"
#include "tallyset/recommend.hpp"

namespace tallyset::python {
namespace {

std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

template <typename Values>
nb::bytes bytes_of(const Values& values) {
  return nb::bytes(values.data(), values.size() * sizeof(typename Values::value_type));
}

nb::list label_texts(const Dictionary& dictionary) {
  nb::list labels;
  for (Item item = 0; item < dictionary.size(); ++item) {
    labels.append(text_object(dictionary.label(item)));
  }
  return labels;
}

/// The entries point into `labels`. Among integers, the label of Spark's null is text.
std::vector<DictionaryEntry> entries_of(const nb::list& labels, bool integers) {
  std::vector<DictionaryEntry> entries;
  entries.reserve(labels.size());
  for (const nb::handle label : labels) {
    const std::string_view text = text_of(label);
    const bool integer = integers && reads_as_integer(text);
    entries.push_back({text, integer ? LabelType::kInteger : LabelType::kText});
  }
  return entries;
}

/// The inverse of bytes_of.
template <typename Values>
Values values_of(const nb::bytes& bytes) {
  Values values(bytes.size() / sizeof(typename Values::value_type));
  if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(values[0]));
  return values;
}

/// A tally crosses as records of one kind, in which kNoItem stands for all baskets of a size.
using TallyRecords = std::vector<SizeTally::Holders>;
static_assert(sizeof(SizeTally::Holders) == 16, "as TALLY_RECORD in _tasks.py");

TallyRecords tally_records(const Dataset& data, Context& context) {
  SizeTally tally = tally_sizes(data.baskets(), data.weights(), data.dictionary(), context);
  for (const auto& [size, count] : tally.baskets) {
    tally.holders.push_back({cluster::kNoItem, size, count});
  }
  return std::move(tally.holders);
}

nb::dict pack_part(const OpenedSource& opened, const Job& job) {
  const Dataset& data = *opened.read.data;
  const auto [packed, sum] = job.run([&](Context& context) {
    return std::pair(cluster::pack_baskets(data.baskets()),
                     fingerprint(data.dictionary(), data.baskets(), context));
  });
  nb::list counts;
  for (const Count count : data.dictionary().counts()) counts.append(count);
  nb::dict part;
  part["rows"] = data.row_count();
  part["baskets"] = data.basket_count();
  part["entries"] = data.baskets().items.size();
  part["fingerprint"] = static_cast<std::int64_t>(sum);
  part["labels"] = label_texts(data.dictionary());
  part["counts"] = counts;
  part["packed"] = bytes_of(packed);
  part["tally"] = bytes_of(job.run([&](Context& context) { return tally_records(data, context); }));
  return part;
}

/// Collects packed baskets under one numbering of their items.
class Gatherer {
 public:
  void add(const nb::bytes& packed, const nb::bytes& numbers, std::size_t min_size,
           const Job& job) {
    const auto aligned = values_of<Buffer<Item>>(numbers);
    job.run([&, bytes = view_of(packed)](Context& context) {
      context.require_memory(bytes.size() * sizeof(Item), "the baskets");
      cluster::unpack_baskets(bytes, aligned, min_size, baskets_);
    });
  }

  [[nodiscard]] std::size_t entries() const { return baskets_.items.size(); }

  nb::list take_blocks(const Job& job) {
    nb::list blocks;
    for (const std::string& block :
         job.run([&](Context& context) { return cluster::make_blocks(baskets_, context); })) {
      blocks.append(bytes_of(block));
    }
    baskets_.clear();
    return blocks;
  }

  OpenedSource take_data(const nb::list& labels, bool integers, const OpenedSource& like,
                         const Job& job) {
    const std::vector<DictionaryEntry> entries = entries_of(labels, integers);
    return job.run([&](Context& context) {
      ReadResult read;
      read.data = std::make_shared<const Dataset>(
          make_dataset(entries, std::exchange(baskets_, {}), context, like.source->settings()));
      read.report.layout = like.read.report.layout;
      return opened_data(std::move(read));
    });
  }

 private:
  Baskets baskets_;
};

nb::list count_block(const nb::bytes& request, const nb::bytes& block, const Job& job) {
  const auto count = [asked = view_of(request), baskets = view_of(block)](Context& context) {
    return cluster::count_block(asked, baskets, context);
  };
  nb::list slices;
  for (const cluster::Slice& slice : job.run(count)) {
    slices.append(nb::make_tuple(slice.number, bytes_of(slice.counts)));
  }
  return slices;
}

/// A reference that may be copied and dropped without the GIL.
std::shared_ptr<PyObject> shared(nb::handle object) {
  return {object.inc_ref().ptr(), [](PyObject* held_object) {
            const GilHeld held;
            nb::handle(held_object).dec_ref();
          }};
}

/// Calls `tally(item_count)` from code that does not hold the GIL.
auto remote_tally(nb::handle tally) {
  return [function = shared(tally)](std::size_t item_count) {
    const GilHeld held;
    SizeTally sum;
    const auto bytes = nb::cast<nb::bytes>(nb::handle(function.get())(item_count));
    for (const SizeTally::Holders& record : values_of<TallyRecords>(bytes)) {
      if (record.item == cluster::kNoItem) {
        sum.baskets.push_back({record.size, record.count});
      } else {
        sum.holders.push_back(record);
      }
    }
    return sum;
  };
}

/// Likewise `count(request, item_count, min_count, key_count)`.
auto remote_count(nb::handle count) {
  return [function = shared(count)](const cluster::Request& request) {
    const GilHeld held;
    const nb::object totals = nb::handle(function.get())(
        bytes_of(request.bytes), request.item_count, request.min_count, request.key_count);
    std::vector<cluster::Slice> slices;
    for (const nb::handle slice : totals) {
      slices.push_back(
          {nb::cast<std::uint64_t>(slice[0]), string_of(nb::cast<nb::bytes>(slice[1]))});
    }
    return slices;
  };
}

OpenedSource cluster_source(const nb::list& labels, bool integers, const nb::list& counts,
                            Count baskets, std::uint64_t fingerprint, const OpenedSource& like,
                            nb::handle count, nb::handle tally, std::size_t batch_size) {
  std::vector<DictionaryEntry> entries = entries_of(labels, integers);
  for (std::size_t i = 0; i < entries.size(); ++i) entries[i].count = nb::cast<Count>(counts[i]);
  return {cluster::make_cluster_source({Dictionary(entries), baskets, fingerprint,
                                        like.source->settings(), remote_count(count), batch_size,
                                        remote_tally(tally)})};
}

/// Applies rules as Spark's model does: every item that some rule suggests, best first.
class Predictor {
 public:
  Predictor(const OpenedSource& opened, const nb::dict& arguments, const Job& job)
      : dictionary_(opened.source->dictionary()),
        recommender_(job.run([&, options = rule_options(arguments)](Context& context) {
          return Recommender(*opened.source, options, context);
        })) {}

  /// Each basket's number of suggestions, and then all of them, as 32-bit numbers.
  [[nodiscard]] nb::tuple predict(const OpenedSource& opened, const Job& job) const {
    Buffer<std::uint32_t> sizes(opened.read.data->basket_count(), 0);
    Buffer<Item> items;
    const FrameSink keep = [&](const Frame& frame) {
      for (const Count basket : std::get<Buffer<Count>>(frame.columns[0].values))
        ++sizes[basket - 1];
      const Buffer<Item>& suggested = std::get<ItemLists>(frame.columns[2].values).items;
      items.insert(items.end(), suggested.begin(), suggested.end());
    };
    job.run([&](Context& context) {
      recommender_.recommend(translate_baskets(*opened.read.data, dictionary_).baskets, kUnlimited,
                             keep, context);
    });
    return nb::make_tuple(bytes_of(sizes), bytes_of(items));
  }

 private:
  Dictionary dictionary_;
  Recommender recommender_;
};

}  // namespace

void bind_spark(nb::module_& module) {
  module.attr("NO_ITEM") = cluster::kNoItem;
  module.def("label_texts",
             [](const OpenedSource& opened) { return label_texts(opened.source->dictionary()); });
  module.def("pack_part", pack_part);
  module.def("count_block", count_block);
  module.def("cluster_source", cluster_source);
  nb::class_<Gatherer>(module, "Gatherer")
      .def(nb::init<>())
      .def("add", &Gatherer::add)
      .def("entries", &Gatherer::entries)
      .def("take_blocks", &Gatherer::take_blocks)
      .def("take_data", &Gatherer::take_data);
  nb::class_<cluster::SliceSum>(module, "SliceSum")
      .def(nb::init<>())
      .def("add", [](cluster::SliceSum& self, const nb::bytes& part) { self.add(view_of(part)); })
      .def("take", [](cluster::SliceSum& self, Count floor) { return bytes_of(self.take(floor)); });
  nb::class_<Predictor>(module, "Predictor")
      .def(nb::init<const OpenedSource&, const nb::dict&, const Job&>())
      .def("predict", &Predictor::predict);
}

}  // namespace tallyset::python
