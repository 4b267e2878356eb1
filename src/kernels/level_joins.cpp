// A set S joins with an item e when e is among the children of each subset of S that lacks one
// item. Those children are the other subsets of S + e, so the test also finds their positions.

#include "kernels/level_joins.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "kernels/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/level_joins.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/lanes.hpp"
#include "kernels/level_lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tallyset::kernels::HWY_NAMESPACE {
namespace {

using IntVector = hn::Vec<decltype(kInts)>;
constexpr std::uint32_t kLanes = hn::MaxLanes(kInts);

/// For each lane of `wanted`, the first lane of `falling` that is no larger, or else the last lane.
HWY_INLINE IntVector search_lanes(IntVector falling, IntVector wanted) {
  auto place = hn::Zero(kInts);
  for (std::uint32_t step = kLanes / 2; step > 0; step /= 2) {
    const auto probe = hn::IndicesFromVec(kInts, hn::Add(place, hn::Set(kInts, step - 1)));
    const auto is_later = hn::Lt(wanted, hn::TableLookupLanes(falling, probe));
    place = hn::IfThenElse(is_later, hn::Add(place, hn::Set(kInts, step)), place);
  }
  return place;
}

/// Where a list of children holds each of `size` falling items, or its end or more where it does
/// not. It drops from the list what no smaller item needs.
HWY_INLINE IntVector find_in_list(const Item* items, Children& list, const Item* wanted,
                                  std::size_t size) {
  if (list.end - list.begin > 32 * size + 2 * kLanes) {
    std::array<std::uint32_t, kLanes> positions{};
    std::uint32_t at = 0;
    for (std::size_t lane = 0; lane < size; ++lane) {
      at = list.begin;
      for (std::uint32_t left = list.end - at; left > 1; left -= left / 2) {
        at += items[at + left / 2] >= wanted[lane] ? left / 2 : 0;
      }
      positions[lane] = items[at] == wanted[lane] ? at : list.end;
    }
    list.begin = at;
    return hn::LoadU(kInts, positions.data());
  }
  const auto some = hn::LoadU(kInts, wanted);
  auto positions = hn::Set(kInts, list.end);
  for (;; list.begin += kLanes) {
    const std::uint32_t left = list.end - list.begin;
    const auto block =
        hn::IfThenElseZero(first_lanes(kInts, left), hn::LoadU(kInts, items + list.begin));
    const auto place = search_lanes(block, some);
    const auto found = hn::Eq(hn::TableLookupLanes(block, hn::IndicesFromVec(kInts, place)), some);
    positions = hn::IfThenElse(found, hn::Add(place, hn::Set(kInts, list.begin)), positions);
    if (left <= kLanes || items[list.begin + kLanes - 1] <= wanted[size - 1]) return positions;
  }
}

class Joiner {  // NOLINT(*-member-init): the scratch arrays are written before they are read
 public:
  Joiner(const JoinJob& job, Candidates& out) : job_(job), out_(out), size_(out.size) {}

  void run() {
    for (std::size_t first = 0; first < job_.sets.size(); first += kBlockSets) {
      const std::size_t last = std::min(first + kBlockSets, job_.sets.size());
      const std::size_t live =
          job_.has_lists ? fetch<true>(first, last) : fetch<false>(first, last);
      std::size_t group = out_.group_count;
      std::uint32_t count = out_.offsets[group];
      for (std::size_t at = 0; at < live; ++at) {
        const Fetched& set = block_[at];
        const auto number = static_cast<std::uint32_t>(group);
        const std::uint32_t end = set.by_lists ? join_lists(set, number, count)  //
                                               : join_masks(set, number, count);
        out_.parents[group] = job_.sets[set.number];
        out_.offsets[group + 1] = end;
        group += end != count ? 1 : 0;
        count = end;
      }
      out_.group_count = group;
    }
    place_matches();
  }

 private:
  static constexpr std::size_t kBlockSets = 32;
  static constexpr std::size_t kLookAhead = 16;
  static constexpr std::size_t kHeldMatches = 128;

  /// The children of a set's subsets, in the order of Candidates::subsets. The last place stands
  /// for the set itself, with an empty mask and its own position as the end.
  struct Fetched {
    alignas(64) std::array<Word, kMostCandidateItems> masks;
    std::array<std::uint32_t, kMostCandidateItems> ends;
    Word shared;
    std::size_t number;
    bool by_lists;
  };

  /// Fills block_ with the sets that may have joins, and returns how many. No branch here waits for
  /// a load, so the cache misses of all the sets overlap.
  template <bool kHasLists>
  HWY_NOINLINE std::size_t fetch(std::size_t first, std::size_t end) {
    const JoinJob job = job_;
    const std::size_t others = size_ - 2;
    std::size_t live = 0;
    for (std::size_t number = first; number < end; ++number) {
      const std::uint32_t set = job.sets[number];
      const bool by_lists = job.offsets != nullptr || job.items[set] >= kMaskedItems;
      const Children& siblings = job.children[job.parents[set]];
      const std::uint32_t* const subsets = job.subsets + set * others;
      const std::uint32_t* const ahead =
          job.subsets + job.sets[std::min(number + kLookAhead, job.sets.size() - 1)] * others;
      Fetched& fetched = block_[live];
      Word shared = siblings.mask & ~(~Word{0} >> (job.items[set] % kMaskedItems));
      for (std::size_t j = 0; j < others; ++j) {
        const Children cousins = job.children[subsets[j]];
        fetched.masks[j] = cousins.mask;
        fetched.ends[j] = cousins.end;
        shared &= cousins.mask;
        prefetch_read(job.children + ahead[j]);
        if constexpr (kHasLists) {
          prefetch_read(job.items + cousins.begin);
          prefetch_read(job.items + cousins.end - 1);
        }
      }
      fetched.masks[others] = siblings.mask;
      fetched.ends[others] = siblings.end;
      fetched.masks[others + 1] = 0;
      fetched.ends[others + 1] = set;
      fetched.shared = shared;
      fetched.number = number;
      fetched.by_lists = by_lists;
      live += (shared | Word{by_lists}) != 0 ? 1 : 0;
    }
    return live;
  }

  /// Writes a set's joins from candidate `first` on, and returns where they end.
  HWY_INLINE std::uint32_t join_masks(const Fetched& set, std::uint32_t group,
                                      std::uint32_t first) {
    // Writing a few too many costs less than mispredicting their number.
    constexpr std::size_t kAtOnce = kLanes >= 8 ? 4 : 1;
    const std::size_t size = size_;
    for (std::size_t j = 0; j < size; j += hn::Lanes(kWords)) {
      // Each row overwrites what the one before wrote past its end, so the first lanes go last.
      const std::size_t at = (size - 1) / hn::Lanes(kWords) * hn::Lanes(kWords) - j;
      const auto masks = hn::Load(kWords, set.masks.data() + at);
      const auto ends = hn::LoadU(kHalves, set.ends.data() + at);
      std::uint32_t* subsets = out_.subsets.data() + first * size + at;
      for (Word shared = set.shared; shared != 0;) {
        for (std::size_t step = 0; step < kAtOnce; ++step, shared &= shared - 1, subsets += size) {
          // A child's place from the end of its list is the number of bits from its own on.
          const auto from_end =
              hn::PopulationCount(hn::And(masks, hn::Set(kWords, shared | (0 - shared))));
          hn::StoreU(hn::Sub(ends, hn::TruncateTo(kHalves, from_end)), kHalves, subsets);
        }
      }
    }
    Item* items = out_.items.data() + first;
    std::uint32_t* groups = out_.groups.data() + first;
    for (Word shared = set.shared; shared != 0;) {
      for (std::size_t step = 0; step < kAtOnce; ++step, shared &= shared - 1) {
        *items++ = kMaskedItems - 1 - lowest_bit_or_any(shared);
        *groups++ = group;
      }
    }
    return first + static_cast<std::uint32_t>(hwy::PopCount(set.shared));
  }

  /// The same for a vector of siblings at a time. Its joins wait in matches_.
  HWY_INLINE std::uint32_t join_lists(const Fetched& fetched, std::uint32_t group,
                                      std::uint32_t first) {
    const std::size_t others = size_ - 2;
    const std::uint32_t set = job_.sets[fetched.number];
    const bool counted = job_.offsets != nullptr;
    const Item* const wanted = counted ? job_.sibling_items : job_.items;
    const std::size_t end = counted ? job_.offsets[fetched.number + 1] : fetched.ends[others];
    for (std::size_t j = 0; j < others; ++j) {
      lists_[j] = job_.children[job_.subsets[set * others + j]];
    }
    for (std::size_t at = counted ? job_.offsets[fetched.number] : set + 1; at < end;
         at += kLanes) {
      if (match_count_ >= kHeldMatches) place_matches();
      const std::size_t held = match_count_;
      const std::size_t size = std::min<std::size_t>(kLanes, end - at);
      auto joined = hn::FirstN(kInts, size);
      for (std::size_t j = 0; j < others; ++j) {
        const auto positions = find_in_list(job_.items, lists_[j], wanted + at, size);
        joined = hn::And(joined, hn::Lt(positions, hn::Set(kInts, lists_[j].end)));
        hn::StoreU(positions, kInts, positions_[j].data());
      }
      for (std::size_t j = 0; j < others; ++j) {
        compress_to(kInts, hn::LoadU(kInts, positions_[j].data()), joined,
                    matches_[j].data() + held);
      }
      const std::size_t added =
          compress_to(kInts, count_from(at), joined, match_sources_.data() + held);
      hn::StoreU(count_from(first), kInts, match_places_.data() + held);
      hn::StoreU(hn::Set(kInts, set), kInts, match_sets_.data() + held);
      hn::StoreU(hn::Set(kInts, group), kInts, out_.groups.data() + first);
      match_count_ = held + added;
      first += static_cast<std::uint32_t>(added);
    }
    return first;
  }

  /// Moves the joins from the columns of matches_ to their places among the candidates.
  HWY_NOINLINE void place_matches() {
    const JoinJob job = job_;
    const std::size_t size = size_;
    const std::size_t matches = match_count_;
    std::uint32_t* const subsets = out_.subsets.data();
    for (std::size_t j = 0; j + 2 < size; ++j) {
      for (std::size_t at = 0; at < matches; ++at) {
        subsets[match_places_[at] * size + j] = matches_[j][at];
      }
    }
    for (std::size_t at = 0; at < matches; ++at) {
      const std::size_t place = match_places_[at];
      std::uint32_t sibling = match_sources_[at];
      if (job.offsets != nullptr) {
        out_.supports[place] = job.supports[sibling];
        sibling = job.siblings[sibling];
      }
      out_.items[place] = job.items[sibling];
      subsets[(place + 1) * size - 2] = sibling;
      subsets[(place + 1) * size - 1] = match_sets_[at];
    }
    match_count_ = 0;
  }

  using MatchColumn = std::array<std::uint32_t, kHeldMatches + kLanes>;

  const JoinJob job_;
  Candidates& out_;
  const std::size_t size_;
  std::array<Fetched, kBlockSets> block_;
  std::array<Children, kMostCandidateItems> lists_;
  std::array<std::array<std::uint32_t, kLanes>, kMostCandidateItems> positions_;

  // For each join by lists that waits: its subsets but the last two, its sibling's place among the
  // items that were looked for, its number as a candidate, and its set.
  std::array<MatchColumn, kMostCandidateItems> matches_;
  MatchColumn match_sources_;
  MatchColumn match_places_;
  MatchColumn match_sets_;
  std::size_t match_count_ = 0;
};

void join(const JoinJob& job, Candidates& candidates) { Joiner(job, candidates).run(); }

std::size_t find_frequent(const Candidates& candidates, Count least, std::uint32_t* picks) {
  const std::span<const Count> supports(candidates.supports.data(), candidates.count());
  auto number = hn::Iota(kHalves, 0);
  std::size_t found = 0;
  for (std::size_t at = 0; at < supports.size(); at += hn::Lanes(kWords)) {
    const auto kept =
        hn::AndNot(hn::Lt(hn::LoadU(kWords, supports.data() + at), hn::Set(kWords, least)),
                   first_lanes(kWords, supports.size() - at));
    compress_halves(number, kept, picks + found);
    found += hn::CountTrue(kWords, kept);
    number = hn::Add(number, hn::Set(kHalves, static_cast<std::uint32_t>(hn::Lanes(kWords))));
  }
  return found;
}

template <std::size_t kMostLanes>
std::size_t write_families_by(const Candidates& candidates, Picks picks, Family* families,
                              Item* items) {
  constexpr hn::CappedTag<Item, kMostLanes> kItems;
  const std::size_t prefix_size = candidates.size - 1;
  const Item* const prefixes = candidates.prefixes.data();
  const std::uint32_t* const groups = candidates.groups.data();
  const Item* const last_items = candidates.items.data();
  const Count* const supports = candidates.supports.data();
  const Item* previous = prefixes + groups[picks[0]] * prefix_size;
  for (std::size_t number = 0; number < picks.size(); ++number) {
    const Item* const prefix = prefixes + groups[picks[number]] * prefix_size;
    families[number].kept =
        static_cast<std::uint32_t>(shared_length(kItems, prefix, previous, prefix_size));
    previous = prefix;
  }
  families[0].kept = 0;
  Item* out = items;
  for (const std::uint32_t pick : picks) {
    Family& family = *families++;
    const Item* const rest = prefixes + groups[pick] * prefix_size + family.kept;
    const std::size_t added = prefix_size - family.kept + 1;
    hn::StoreU(hn::LoadU(kItems, rest), kItems, out);
    for (std::size_t at = hn::Lanes(kItems); at + 1 < added; at += hn::Lanes(kItems)) {
      hn::StoreU(hn::LoadU(kItems, rest + at), kItems, out + at);
    }
    out += added;
    out[-1] = last_items[pick];
    family.count = supports[pick];
    family.added = static_cast<std::uint32_t>(added);
    family.optional = 0;
  }
  return static_cast<std::size_t>(out - items);
}

std::size_t write_families(const Candidates& candidates, Picks picks, Family* families,
                           Item* items) {
  // A wide vector that is not aligned always spans two cache lines.
  const auto write = candidates.size <= 5   ? write_families_by<4>
                     : candidates.size <= 9 ? write_families_by<8>
                                            : write_families_by<16>;
  return write(candidates, picks, families, items);
}

constexpr JoinKernels kJoinKernels{join, find_frequent, write_families};

}  // namespace
}  // namespace tallyset::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tallyset::kernels {

const JoinKernels& join_kernels(Isa isa) { return *TALLYSET_KERNEL(isa, kJoinKernels); }

}  // namespace tallyset::kernels
#endif
