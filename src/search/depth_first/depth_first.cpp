#include "search/depth_first/depth_first.hpp"

#include <vector>

#include "search/depth_first/heavy_miner.hpp"
#include "search/depth_first/miner.hpp"

namespace tallyset {

void search_depth_first(const Dataset& data, const SearchOptions& options, Sink& sink,
                        Context& context) {
  context.begin_phase("mining");
  const std::size_t item_count = data.dictionary().frequent_size(options.min_count);
  std::span<const Count> counts = data.dictionary().counts().first(item_count);
  const Baskets* baskets = &data.baskets();

  // The result's sets that hold `with` are those of the baskets that hold it, for all three kinds.
  Baskets holding;
  std::vector<Count> holding_counts;
  if (!options.with.empty()) {
    holding = select_baskets(*baskets, options.with, context);
    holding_counts = count_items(holding, item_count, context);
    baskets = &holding;
    counts = holding_counts;
  }
  if (baskets->total_weight() < options.min_count) return;
  if (is_heavy(*baskets)) return search_heavy_baskets(*baskets, item_count, options, sink, context);

  std::vector<Projection> projections = make_projections(context);
  std::vector<Miner> team;
  team.reserve(context.threads());
  for (unsigned worker = 0; worker < context.threads(); ++worker) {
    team.emplace_back(options, item_count, team, projections, worker, context);
  }
  const auto search_root = [&](std::size_t /*task*/, Emitter& emitter) {
    team[emitter.worker()].search_root(*baskets, counts, emitter);
  };
  emit_in_order(1, search_root, {options.min_size, options.max_size}, sink, context);
}

}  // namespace tallyset
