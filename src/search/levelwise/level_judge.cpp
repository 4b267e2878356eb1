#include "search/levelwise/level_judge.hpp"

#include <algorithm>

namespace tallyset {
namespace {

/// Candidates are judged this many at a time, or as many as have tables of this size, so that each
/// pass finds the last one's results in the first-level cache.
constexpr std::size_t kCandidatesAtOnce = 512;
constexpr std::size_t kTableBytesAtOnce = std::size_t{32} << 10U;

/// The bounds meet exactly when the smallest cells of even and of odd depth are both zero.
bool is_derivable(kernels::Zeros zeros) { return zeros.even & zeros.odd; }
/// The first cell is the support, so an infrequent set may pass too.
bool is_free(kernels::Zeros zeros) { return !(zeros.even | zeros.odd); }

}  // namespace

template <typename Cell>
LevelJudge<Cell>::LevelJudge(const LevelRequest& request, const Level<Cell>& parents,
                             const TableBuilder<Cell>& builder, LevelWriter<Cell>* writer,
                             Context& context)
    : request_(request),
      options_(request.options),
      parents_(parents),
      builder_(builder),
      writer_(writer),
      context_(context),
      kernels_(kernels::join_kernels(context.isa())),
      items_(parents.size + 1) {}

template <typename Cell>
void LevelJudge<Cell>::judge(const Candidates& candidates, std::size_t task, Emitter& emitter) {
  grow(tested_, candidates.count() + 1);
  const Count least = request_.infrequent ? 0 : options_.min_count;
  Picks left(tested_.data(), kernels_.find_frequent(candidates, least, tested_.data()));
  stats_.candidates += left.size();
  const std::size_t cells = builder_.cell_count();
  const std::size_t at_once =
      std::clamp<std::size_t>(kTableBytesAtOnce / (cells * sizeof(Cell)), 1, kCandidatesAtOnce);
  while (!left.empty()) {
    // Siblings are stored together.
    std::size_t size = std::min(at_once, left.size());
    const std::uint32_t group_end = candidates.offsets[candidates.groups[left[size - 1]] + 1];
    while (size < left.size() && left[size] < group_end) ++size;
    builder_.build(candidates, left.first(size), built_, context_);
    decide(candidates, left.first(size), emitter.worker());
    if (options_.rules) find_rules(candidates, left.first(size));
    emit_listed(candidates, emitter);
    if (writer_ != nullptr && !extended_.empty()) {
      writer_->add(candidates, extended_, {built_.tables.data(), extended_tables_.data(), cells},
                   task, emitter.worker());
    }
    emitter.should_fork(size * (20 + cells / 8));
    left = left.subspan(size);
  }
}

template <typename Cell>
void LevelJudge<Cell>::decide(const Candidates& candidates, Picks picks, unsigned worker) {
  bounds_.clear();
  if (request_.reads_tables() || !options_.with.empty() || options_.border != Border::kNone ||
      request_.infrequent) {
    return keep_verdicts(picks, [&](std::size_t number) {
      return examine(candidates, picks[number], number, worker);
    });
  }
  const kernels::Zeros* const zeros = built_.zeros.data();
  // Whether a set is listed, by whether it has a zero cell of even depth, plus 2 for odd depth.
  const unsigned listed = options_.kind != Kind::kNdi ? 0b0001 : options_.rules ? 0b1111 : 0b0111;
  keep_verdicts(picks, [=](std::size_t number) {
    const unsigned found = unsigned{zeros[number].even} + 2 * unsigned{zeros[number].odd};
    return Verdict{((listed >> found) & 1U) != 0, found == 0};
  });
}

template <typename Cell>
template <typename Decide>
void LevelJudge<Cell>::keep_verdicts(Picks picks, const Decide& verdict_of) {
  listed_.resize(picks.size());
  listed_tables_.resize(picks.size());
  extended_.resize(picks.size());
  extended_tables_.resize(picks.size());
  std::uint32_t* const listed_picks = listed_.data();
  std::uint32_t* const listed_tables = listed_tables_.data();
  std::uint32_t* const extended_picks = extended_.data();
  std::uint32_t* const extended_tables = extended_tables_.data();
  std::size_t listed = 0;
  std::size_t extended = 0;
  for (std::uint32_t number = 0; number < picks.size(); ++number) {
    const Verdict verdict = verdict_of(number);
    listed_picks[listed] = extended_picks[extended] = picks[number];
    listed_tables[listed] = extended_tables[extended] = number;
    listed += verdict.listed ? 1 : 0;
    extended += verdict.extended ? 1 : 0;
  }
  listed_.resize(listed);
  extended_.resize(extended);
  stats_.free += extended;
}

/// Decides on the candidate whose table has this number, for any request.
template <typename Cell>
auto LevelJudge<Cell>::examine(const Candidates& candidates, std::uint32_t pick, std::size_t number,
                               unsigned worker) -> Verdict {
  copy_items(candidates, pick, items_.data());
  const Count support = candidates.supports[pick];
  const kernels::Zeros zeros = built_.zeros[number];
  Verdict verdict{is_listed(zeros, support, candidates.subsets.data() + pick * candidates.size),
                  support >= options_.min_count && is_free(zeros)};
  if (!request_.reads_tables()) return verdict;

  const Cell* const table = built_.tables.data() + number * builder_.cell_count();
  const kernels::Minima<Cell> least = builder_.minima(table);
  const Interval bounds{support - least.even, support + least.odd};
  if (request_.visitor == nullptr) {
    if (verdict.listed) bounds_.push_back(bounds);
  } else {
    verdict.listed = false;
    if (items_.size() > 1 && bounds.upper - bounds.lower >= request_.min_width) {
      cells_.assign(table, table + builder_.cell_count());
      (*request_.visitor)(items_, cells_, bounds, worker);
    }
  }
  // A new item splits each cell into one of even and one of odd depth. So a superset's width, which
  // is its smallest even cell plus its smallest odd one, is at most this set's smallest cell.
  if (verdict.extended && std::min(least.even, least.odd) < request_.min_width) {
    verdict.extended = false;
    ++stats_.free;
    ++stats_.pruned_by_width;
  }
  return verdict;
}

template <typename Cell>
bool LevelJudge<Cell>::is_listed(kernels::Zeros zeros, Count support,
                                 const std::uint32_t* subsets) const {
  const auto is_missing = [&](Item item) { return std::ranges::count(items_, item) == 0; };
  if (std::ranges::any_of(options_.with, is_missing)) return false;
  if (options_.kind == Kind::kNdi) return options_.rules || !is_derivable(zeros);
  const bool frequent = support >= options_.min_count;
  if (frequent && is_free(zeros)) return true;
  if (options_.border == Border::kGenerators) {
    return std::all_of(subsets, subsets + items_.size(),
                       [&](std::uint32_t subset) { return parents_.supports[subset] != support; });
  }
  return options_.border == Border::kAll ||
         options_.border == (frequent ? Border::kFrequent : Border::kInfrequent);
}

template <typename Cell>
void LevelJudge<Cell>::find_rules(const Candidates& candidates, Picks picks) {
  rules_.resize(listed_.size());
  ruled_.resize(listed_.size());
  const bool marks_derivable = options_.kind == Kind::kNdi;
  std::size_t ruled = 0;
  for (std::uint32_t at = 0; at < listed_.size(); ++at) {
    const kernels::Zeros zeros = built_.zeros[listed_tables_[at]];
    const bool marked = marks_derivable & is_derivable(zeros);
    const bool frequent = candidates.supports[listed_[at]] >= options_.min_count;
    rules_[at] = marked ? kDerivableSet : 0;
    ruled_[ruled] = at;
    listed_tables_[ruled] = listed_tables_[at];
    ruled += frequent & !marked & !is_free(zeros);
  }
  grow(found_rules_, ruled);
  builder_.find_rules(candidates, picks, {listed_tables_.data(), ruled}, built_,
                      found_rules_.data());
  for (std::size_t at = 0; at < ruled; ++at) rules_[ruled_[at]] = found_rules_[at];
}

template <typename Cell>
void LevelJudge<Cell>::emit_listed(const Candidates& candidates, Emitter& emitter) {
  if (candidates.size < options_.min_size) return;
  for (std::size_t first = 0; first < listed_.size(); first += 2 * kCandidatesAtOnce) {
    const std::size_t count = std::min(2 * kCandidatesAtOnce, listed_.size() - first);
    grow(families_, count);
    grow(family_items_, count * candidates.size);
    const std::size_t items = kernels_.write_families(
        candidates, Picks(listed_).subspan(first, count), families_.data(), family_items_.data());
    SetBatch batch{{families_.data(), count}, {family_items_.data(), items}};
    if (!bounds_.empty()) batch.bounds = std::span(bounds_).subspan(first, count);
    if (options_.rules) batch.rules = std::span(rules_).subspan(first, count);
    emitter.emit_batch(batch, candidates.size);
  }
}

template class LevelJudge<std::uint16_t>;
template class LevelJudge<std::uint32_t>;
template class LevelJudge<std::uint64_t>;

}  // namespace tallyset
