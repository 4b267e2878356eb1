#include "search/ranking/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <memory>
#include <utility>

#include "base/stopwatch.hpp"

namespace tallyset {
namespace {

/// Stops the search.
struct PastLimit {};

/// One lane's families by shape: the usual ones in a table, and the rest in a map.
class alignas(64) Tally {
 public:
  void add(const SetBatch& batch) {
    for (const Family& family : batch.families) {
      const std::size_t required = family.kept + family.added;
      if ((required | family.optional) < kSide) {
        ++usual_[family.optional * kSide + required];
      } else {
        ++unusual_[{required, family.optional}];
      }
    }
  }

  void report(std::vector<ShapeCount>& counts) const {
    for (std::size_t at = 0; at < usual_.size(); ++at) {
      if (usual_[at] != 0) counts.push_back({at % kSide, at / kSide, usual_[at]});
    }
    for (const auto& [shape, families] : unusual_) {
      counts.push_back({shape.first, shape.second, families});
    }
  }

 private:
  static constexpr std::size_t kSide = 64;

  std::vector<Count> usual_ = std::vector<Count>(kSide * kSide);
  std::map<std::pair<std::size_t, std::size_t>, Count> unusual_;
};

/// The members of a family that have at most `max_size` items: exact up to 2^53, and then large.
double members_up_to(const Family& family, std::size_t max_size) {
  constexpr std::uint32_t kPlenty = 62;
  const std::size_t room = max_size - std::min<std::size_t>(max_size, family.kept + family.added);
  if (room >= family.optional) {
    return static_cast<double>(std::uint64_t{1} << std::min(family.optional, kPlenty));
  }
  double term = 1;
  double sum = 1;
  for (std::size_t taken = 0; taken < room; ++taken) {
    term = term * static_cast<double>(family.optional - taken) / static_cast<double>(taken + 1);
    sum += term;
  }
  return sum;
}

class ShapeSink final : public Sink {
 public:
  ShapeSink(CountLimits limits, std::size_t max_size) : left_(limits), max_size_(max_size) {}

  std::unique_ptr<Lane> open_lane() override {
    return std::make_unique<ShapeLane>(*this, tallies_.emplace_back());
  }
  [[nodiscard]] bool takes_whole_families() const override { return true; }

  [[nodiscard]] std::vector<ShapeCount> counts() const {
    std::vector<ShapeCount> counts;
    for (const Tally& tally : tallies_) tally.report(counts);
    return counts;
  }

 private:
  class ShapeLane final : public Lane {
   public:
    ShapeLane(ShapeSink& sink, Tally& tally) : sink_(sink), tally_(tally) {}

    void prepare(const SetBatch& batch) override {
      tally_.add(batch);
      sets_ = 0;
      if (!sink_.limits_sets_) return;
      for (const Family& family : batch.families) {
        sets_ += members_up_to(family, sink_.max_size_);
      }
    }

    void commit() override {
      sink_.left_.seconds -= sink_.clock_.lap();
      sink_.left_.sets -= sets_;
      if (sink_.left_.seconds < 0 || sink_.left_.sets < 0) throw PastLimit();
    }

   private:
    ShapeSink& sink_;
    Tally& tally_;
    double sets_ = 0;
  };

  Stopwatch clock_;
  CountLimits left_;
  bool limits_sets_ = std::isfinite(left_.sets);
  std::size_t max_size_;
  std::deque<Tally> tallies_;
};

}  // namespace

std::optional<Shapes> tally_shapes(const Source& source, const SearchOptions& options,
                                   CountLimits limits, Context& context) {
  SearchOptions plain = options;
  plain.bounds = false;
  return tally_shapes(options.max_size, limits,
                      [&](Sink& sink) { return source.search(plain, sink, context); });
}

std::optional<Shapes> tally_shapes(std::size_t max_size, CountLimits limits,
                                   const std::function<SearchStats(Sink&)>& search) {
  ShapeSink sink(limits, max_size);
  try {
    SearchStats stats = search(sink);
    return Shapes{sink.counts(), std::move(stats)};
  } catch (const PastLimit&) {
    return std::nullopt;
  }
}

}  // namespace tallyset
