#include "analyses/tables/cell_tables.hpp"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "base/frames.hpp"
#include "base/tuning.hpp"
#include "sources/worker_readers.hpp"
#include "tallyset/deduce.hpp"
#include "tallyset/error.hpp"

namespace tallyset {

FrameSink with_cell_tables(const Source& source, bool exact, FrameSink out, Context& context) {
  const auto readers = std::make_shared<WorkerReaders>(source, context);
  return [readers, exact, out = std::move(out), &context](Frame&& frame) {
    const auto& sets = frame.get<ItemLists>("items");
    std::uint32_t next = 0;
    do {
      std::vector<std::uint32_t> rows;
      CellTables tables;
      for (;
           next < sets.size() && tables.offsets.back() < tuning::kCellTextBytes / sizeof(Interval);
           ++next) {
        require_table_size(sets[next].size());
        rows.push_back(next);
        tables.offsets.push_back(tables.offsets.back() + (std::uint64_t{1} << sets[next].size()));
      }
      context.require_memory(tables.offsets.back() * sizeof(Interval), "the contingency tables");
      tables.cells.resize(tables.offsets.back());
      context.parallel_for(rows.size(), [&](std::size_t row, unsigned worker) {
        const std::vector<Interval> cells = (*readers)[worker].table(sets[rows[row]]);
        if (exact && !std::ranges::all_of(cells, &Interval::exact)) {
          throw UsageError(
              compose("the index only bounds the cells of an infrequent set; give {@data}"));
        }
        std::ranges::copy(cells, &tables.cells[tables.offsets[row]]);
      });
      Frame part = pick_rows(frame, rows);
      part.columns.push_back({"cells", std::move(tables)});
      out(std::move(part));
    } while (next < sets.size());
  };
}

}  // namespace tallyset
