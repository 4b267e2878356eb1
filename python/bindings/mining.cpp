#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "arguments.hpp"
#include "baskets/holders.hpp"
#include "facts.hpp"
#include "job.hpp"
#include "records.hpp"
#include "search/ranking/itemsets.hpp"
#include "source.hpp"
#include "sources/worker_readers.hpp"
#include "stream.hpp"
#include "tallyset/deduce.hpp"
#include "tallyset/error.hpp"

namespace tallyset::python {
namespace {

/// Sends a frame for each batch of a search.
class SetFrames final : public Sink {
 public:
  SetFrames(const Source& source, bool bounds, const FrameSink& out)
      : ranks_(source.dictionary()),
        basket_count_(source.basket_count()),
        bounds_(bounds),
        out_(out) {}

  std::unique_ptr<Lane> open_lane() override { return std::make_unique<FrameLane>(*this); }

 private:
  class FrameLane final : public Lane {
   public:
    explicit FrameLane(SetFrames& sink) : sink_(sink) {}

    void prepare(const SetBatch& batch) override {
      Itemsets found;
      assign_batch(batch, sink_.ranks_, found);
      frame_ = sets_frame(std::move(found), sink_.basket_count_, sink_.bounds_);
    }

    void commit() override { sink_.out_(std::move(frame_)); }

   private:
    SetFrames& sink_;
    Frame frame_;
  };

  LabelRanks ranks_;
  Count basket_count_;
  bool bounds_;
  const FrameSink& out_;
};

nb::tuple mine_sets(const OpenedSource& opened, const nb::dict& arguments, const Job& job) {
  const Source& source = *opened.source;
  const MineOptions options = Arguments(arguments).mine_options();
  MinePlan plan;
  SearchStats stats;
  Frame frame = job.run([&](Context& context) {
    plan = plan_mining(source, options, context);
    Itemsets found = collect_sets(source, plan, context);
    stats = std::move(found.stats);
    context.require_memory(found.counts.size() * sizeof(double), "the supports");
    return sets_frame(std::move(found), source.basket_count(), options.bounds);
  });
  nb::dict facts;
  facts["kind"] = text_object(kind_name(plan.search.kind));
  facts["min_count"] = plan.search.min_count;
  facts["top"] = plan.top ? nb::cast(*plan.top) : nb::none();
  facts["hint"] =
      frame.size() == 0 ? text_object(empty_result_hint(source, plan).text()) : nb::none();
  facts["stats"] = stats_facts(stats);
  return nb::make_tuple(Records(source.dictionary(), std::move(frame)), facts);
}

nb::object mine_count(const OpenedSource& opened, const nb::dict& arguments, const Job& job) {
  const MineOptions options = Arguments(arguments).mine_options();
  const SetCounts counts = job.run([&](Context& context) {
    return count_sets(*opened.source, plan_mining(*opened.source, options, context), context,
                      Detail::kTotal);
  });
  return text_object(counts.total);
}

Stream mine_batches(const OpenedSource& opened, const nb::dict& values, const Job& job) {
  const Arguments arguments(values);
  const MineOptions options = arguments.mine_options();
  const MinePlan plan =
      job.run([&](Context& context) { return plan_mining(*opened.source, options, context); });
  const auto produce = [source = opened.source, plan, bounds = options.bounds](const FrameSink& out,
                                                                               Context& context) {
    SetFrames sink(*source, bounds, out);
    mine(*source, plan, sink, context);
  };
  return {opened.source->dictionary(), produce, arguments.size("batch_size").value_or(0), job};
}

const ItemLists& sets_of(const Records& records) {
  return std::get<ItemLists>(records.column("items").values);
}

CellTables tables_of(const ItemLists& sets, const Source& source, Context& context) {
  CellTables tables;
  for (std::size_t set = 0; set < sets.size(); ++set) {
    require_table_size(sets[set].size());
    tables.offsets.push_back(tables.offsets.back() + (std::uint64_t{1} << sets[set].size()));
  }
  context.require_memory(tables.offsets.back() * sizeof(Interval), "the contingency tables");
  tables.cells.resize(tables.offsets.back());
  WorkerReaders readers(source, context);
  context.parallel_for(sets.size(), [&](std::size_t set, unsigned worker) {
    std::ranges::copy(readers[worker].table(sets[set]), &tables.cells[tables.offsets[set]]);
  });
  return tables;
}

void add_cells(Records& records, const OpenedSource& opened, const Job& job) {
  Frame frame = *records.frame();
  frame.columns.push_back({"cells", job.run([&](Context& context) {
                             return tables_of(sets_of(records), *opened.source, context);
                           })});
  records = Records(records.dictionary(), std::move(frame));
}

nb::tuple features(const Records& records, const OpenedSource& opened, const Job& job) {
  return numpy_arrays(job.run([&](Context& context) {
    return baskets_holding(sets_of(records), records.dictionary(), *opened.source, context);
  }));
}

}  // namespace

void bind_mining(nb::module_& module) {
  module.def("check_mine_options", [](const nb::dict& arguments) {
    check_mine_options(Arguments(arguments).mine_options());
  });
  module.def("mine", mine_sets);
  module.def("mine_count", mine_count);
  module.def("mine_batches", mine_batches);
  module.def("add_cells", add_cells);
  module.def("features", features);
}

}  // namespace tallyset::python
