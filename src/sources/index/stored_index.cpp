#include "sources/index/stored_index.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "sources/index/counters.hpp"
#include "sources/index/index_formulas.hpp"
#include "sources/index/index_reader.hpp"
#include "sources/index/kept_items.hpp"
#include "sources/index/list_closed.hpp"
#include "sources/index/list_graph.hpp"
#include "sources/index/support_graph.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

bool lists_infrequent(const SearchOptions& options) {
  return options.kind == Kind::kFree && has_infrequent_sets(options.border);
}

/// The size of the largest sets whose counts the search reads. Telling whether a set is closed or
/// maximal takes its supersets.
std::size_t size_read_by(const SearchOptions& options) {
  const bool reads_supersets = options.kind == Kind::kClosed || options.kind == Kind::kMaximal;
  return reads_supersets && options.max_size != kUnlimited ? options.max_size + 1
                                                           : options.max_size;
}

void require_determined(const StoredIndex& index, const SearchOptions& options) {
  resolve_threshold({.min_count = options.min_count}, index);
  if (lists_infrequent(options)) {
    require_infrequent_counts(index, option("border", std::string(border_name(options.border))));
  }
  const std::size_t stored = index.info().max_size;
  if (size_read_by(options) > stored) {
    const bool reads_supersets = size_read_by({.kind = options.kind, .max_size = 1}) > 1;
    const std::size_t listed = stored - (reads_supersets ? 1 : 0);
    // Other commands search too, so the kind is named only where it lowers the size.
    throw UsageError(compose(
        "the index is lossless up to {}{}; {}use the data", count_of(stored, "item"),
        reads_supersets
            ? fmt::format(", and {} sets depend on their supersets", kind_name(options.kind))
            : "",
        listed == 0 ? "" : compose("pass {}, or ", option("max-size", std::to_string(listed)))));
  }
}

/// `data` less the items that the index was built without, which leaves the index's numbering.
std::shared_ptr<const Dataset> drop_items(const Dataset& data, const Dictionary& known,
                                          Context& context) {
  std::vector<Item> kept;
  for (Item item = 0; item < data.dictionary().size(); ++item) {
    if (known.find(data.dictionary().key(item))) kept.push_back(item);
  }
  return std::make_shared<Dataset>(keep_items(data, kept, context));
}

[[noreturn]] void refuse_data(std::string_view difference) {
  throw DataError(fmt::format(
      "the index was not built from this data: {}; give the same data, read with the same options",
      difference));
}

/// Asks the index what it answers cheaply, and the data for the rest.
class IndexThenData final : public FormulaCounter {
 public:
  IndexThenData(const StoredSets& sets, const Source& data, Context& context)
      : index_(sets, context), data_(&data), context_(&context) {}

  Interval count(const Formula& formula) override {
    if (const auto count = index_.count_if_easy(formula)) return {*count, *count};
    if (!on_data_) on_data_ = data_->open_formula_counter(*context_);
    return on_data_->count(formula);
  }

 private:
  IndexFormulas index_;
  const Source* data_;
  Context* context_;
  /// Opened when first needed, since it builds the covers.
  std::unique_ptr<FormulaCounter> on_data_;
};

}  // namespace

SearchStats StoredIndex::search(const SearchOptions& options, Sink& sink, Context& context) const {
  if (data_) return data_->search(options, sink, context);
  require_determined(*this, options);
  const GraphOptions graph_options{options.min_count, size_read_by(options), options.without};
  if (options.kind == Kind::kNdi || options.kind == Kind::kFree) {
    // A graph from rules is the size of the generators, so it suits a search that lists as many.
    const bool by_graph = sets_->is_closed() ||
                          (options.depth == 1 && info().depth > 1 && !lists_infrequent(options));
    const std::unique_ptr<Counter> counter =
        by_graph ? make_graph_counter(*sets_, graph_options, context)
                 : make_trie_counter(*sets_, options.depth, context);
    return search_levels(dictionary().counts(), basket_count(), *counter, options, sink, context);
  }
  Stopwatch clock;
  SearchStats stats;
  if (sets_->is_closed() && options.kind == Kind::kClosed && options.without.empty()) {
    context.begin_phase("listing");
    list_stored_closed_sets(*sets_, options, sink, context);
  } else {
    const auto graph = derive_graph(*sets_, graph_options, context);
    stats.phases.push_back({"derive", clock.lap()});
    list_graph(*graph, options, sink, context);
  }
  stats.phases.push_back({"list", clock.lap()});
  return stats;
}

std::unique_ptr<SupportReader> StoredIndex::open_reader(Context& context) const {
  if (data_) return data_->open_reader(context);
  return std::make_unique<IndexReader>(*sets_, context);
}

std::unique_ptr<Counter> StoredIndex::open_counter(Count min_count, Context& context) const {
  if (data_) return data_->open_counter(min_count, context);
  resolve_threshold({.min_count = min_count}, *this);
  if (sets_->is_closed()) return make_graph_counter(*sets_, {.min_count = min_count}, context);
  // The caller may go on past any rule, as the chi-squared search does.
  return make_trie_counter(*sets_, 0, context);
}

std::unique_ptr<FormulaCounter> StoredIndex::open_formula_counter(Context& context) const {
  if (data_) return std::make_unique<IndexThenData>(*sets_, *data_, context);
  return std::make_unique<IndexFormulas>(*sets_, context);
}

void require_infrequent_counts(const Source& source, const Message& need) {
  const IndexInfo* const index = source.index_info();
  if (index == nullptr || source.data() != nullptr || index->stores_infrequent()) return;
  // A negative rule can need sets beyond any border, so only a border is sure to be served by one.
  const Message rebuild =
      ", or build the index with " + option_list({{"kind", "free"}, {"border", "all"}});
  throw UsageError(compose(
      "{} needs the counts of infrequent sets, which this index did not store; add {@data}{}", need,
      need.names("border") ? rebuild : ""));
}

std::shared_ptr<const Source> StoredIndex::with_data(const std::shared_ptr<const Dataset>& data,
                                                     Context& context) const {
  if (data->basket_count() != basket_count()) {
    refuse_data(fmt::format("it has {}, and the index {}", count_of(data->basket_count(), "basket"),
                            basket_count()));
  }
  std::shared_ptr<const Source> source = make_source(data);
  if (source->fingerprint(context) != info().fingerprint) {
    refuse_data("its baskets have another fingerprint");
  }
  if (!info().without.empty()) source = make_source(drop_items(*data, dictionary(), context));
  if (!std::ranges::equal(source->dictionary().counts(), dictionary().counts())) {
    refuse_data("its items have other counts");
  }
  return std::make_shared<StoredIndex>(sets_, std::move(source));
}

std::shared_ptr<const Source> attach_data(const std::shared_ptr<const Source>& index,
                                          const std::shared_ptr<const Dataset>& data,
                                          Context& context) {
  return index->with_data(data, context);
}

}  // namespace tallyset
