#include "analyses/rules/derive.hpp"

#include <unordered_map>

#include "analyses/rules/gather.hpp"
#include "base/real.hpp"
#include "tallyset/deduce.hpp"

namespace tallyset::rules {
namespace {

Mask bit(std::size_t position) { return Mask{1} << position; }

}  // namespace

struct Deriver::Scratch {
  unsigned worker;
  std::vector<Literal> literals;
  /// For each head: the node of its body, and the best confidence of a smaller body.
  std::vector<Node> bodies;
  std::vector<double> to_beat;
  /// The literals that must be in the body, and in the head.
  Mask in_body = 0;
  Mask in_head = 0;
  std::vector<Item> items;
};

Deriver::Deriver(const RuleSearch& search, const Lattice& lattice)
    : search_(search),
      plan_(search.plan),
      alphabet_(search.alphabet),
      lattice_(lattice),
      context_(search.context),
      literal_counts_(2 * alphabet_.item_count()),
      readers_(search.source, context_),
      has_ties_(plan_.max_negated > 0 || search.source.dictionary().has_tags()) {
  const Level& singles = lattice.levels[1];
  for (Node node = 0; node < singles.size(); ++node) {
    literal_counts_[singles.last[node]] = real(singles.counts[node]);
  }
}

void Deriver::list_heads() {
  heads_.clear();
  for (std::uint32_t first = 0; first < size_; ++first) heads_.push_back({bit(first), 1, first, 0});
  for (std::size_t begin = 0; heads_.back().size < std::min(size_, plan_.max_then);) {
    const std::size_t end = heads_.size();
    for (std::uint32_t first = 0; first < size_; ++first) {
      for (auto rest = static_cast<std::uint32_t>(begin); rest < end; ++rest) {
        const Head shorter = heads_[rest];
        if (first < shorter.first)
          heads_.push_back({shorter.mask | bit(first), shorter.size + 1, first, rest});
      }
    }
    begin = end;
  }
}

void Deriver::begin_level(std::size_t size) {
  size_ = size;
  const std::vector<Head> below = std::move(heads_);
  list_heads();
  if (!plan_.drops_redundant()) return;

  std::unordered_map<Mask, std::uint32_t> places;
  for (std::uint32_t place = 0; place < heads_.size(); ++place) places[heads_[place].mask] = place;
  heads_below_ = below.size();
  head_above_.clear();
  for (std::size_t position = 0; position < size; ++position) {
    const Mask earlier = whole_set(position);
    for (const Head& head : below) {
      head_above_.push_back(places.at((head.mask & earlier) | ((head.mask & ~earlier) << 1U)));
    }
  }
  best_below_ = std::move(best_);
  const std::size_t cells = lattice_.levels[size].size() * heads_.size();
  context_.require_memory(cells * sizeof(double), "finding redundant rules");
  best_ = Buffer<double>(cells);
}

void Deriver::derive(Run sets, unsigned worker, std::vector<Rule>& rules) {
  if (!plan_.drops_redundant() && size_ < plan_.min_size) return;
  Scratch scratch{worker, std::vector<Literal>(size_), std::vector<Node>(heads_.size()),
                  std::vector<double>(heads_.size(), -1)};
  for (auto node = static_cast<Node>(sets.first); node < sets.end; ++node) {
    if (plan_.drops_redundant()) inherit_confidence(node, scratch);
    derive_set(node, scratch, rules);
  }
}

void Deriver::inherit_confidence(Node node, Scratch& scratch) const {
  std::ranges::fill(scratch.to_beat, -1);
  for (std::size_t position = 0; position < size_; ++position) {
    const double* best =
        best_below_.data() + lattice_.without(size_, node, position) * heads_below_;
    const std::uint32_t* above = head_above_.data() + position * heads_below_;
    for (std::size_t head = 0; head < heads_below_; ++head) {
      scratch.to_beat[above[head]] = std::max(scratch.to_beat[above[head]], best[head]);
    }
  }
}

void Deriver::derive_set(Node node, Scratch& scratch, std::vector<Rule>& rules) {
  const bool tracks_best = plan_.drops_redundant();
  const double total = real(lattice_.total());
  const double both = real(lattice_.levels[size_].counts[node]);
  std::optional<bool> eligible;
  // Confidence falls as a head grows, so the search ends after a head size at which none passed.
  std::size_t confident_size = 0;
  for (std::size_t place = 0; place < heads_.size(); ++place) {
    const Head& head = heads_[place];
    if (!tracks_best && head.size > confident_size + 1) break;
    const std::size_t body_size = size_ - head.size;
    const Node wider = head.size == 1 ? node : scratch.bodies[head.rest];
    scratch.bodies[place] = lattice_.without(body_size + 1, wider, head.first);
    const double body = real(lattice_.levels[body_size].counts[scratch.bodies[place]]);
    const double confidence = both / body;
    if (tracks_best)
      best_[node * heads_.size() + place] = std::max(confidence, scratch.to_beat[place]);
    if (confidence < plan_.min_confidence || body_size == 0) continue;
    confident_size = head.size;
    if (confidence <= scratch.to_beat[place]) continue;

    if (!eligible) eligible = read_set(node, scratch);
    if (!*eligible || (head.mask & scratch.in_body) != 0 || (~head.mask & scratch.in_head) != 0)
      continue;
    const double head_count = head.size == 1 ? literal_counts_[scratch.literals[head.first]]
                                             : real(lattice_.subset_count(size_, node, head.mask));
    const Rule rule{
        {total, body, head_count, both}, head.mask, node, static_cast<std::uint32_t>(size_)};
    if (plan_.is_strong_enough(rule.margins) && is_finding(rule, scratch.literals))
      rules.push_back(rule);
  }
}

/// Reads the set into `scratch`, and says whether it may hold rules at all.
bool Deriver::read_set(Node node, Scratch& scratch) {
  if (size_ < plan_.min_size) return false;
  lattice_.read(node, scratch.literals);
  if (plan_.required.empty() && plan_.if_any.empty() && plan_.then_any.empty() &&
      plan_.max_negated == 0)
    return true;
  scratch.in_body = scratch.in_head = 0;
  scratch.items.clear();
  std::size_t required = 0;
  for (std::size_t position = 0; position < size_; ++position) {
    const Item item = scratch.items.emplace_back(alphabet_.item(scratch.literals[position]));
    if (std::ranges::binary_search(plan_.required, item)) ++required;
    if (!plan_.allows_in_head(item)) scratch.in_body |= bit(position);
    if (!plan_.allows_in_body(item)) scratch.in_head |= bit(position);
  }
  if (required < plan_.required.size()) return false;
  if (plan_.prune != Prune::kDerivable || std::ranges::none_of(scratch.literals, is_negated))
    return true;
  std::vector<Count> cells;
  SupportReader& reader = readers_[scratch.worker];
  for (const Interval cell : reader.table(scratch.items)) cells.push_back(exact_count(cell));
  return !deduction_bounds(cells).exact();
}

bool Deriver::is_finding(const Rule& rule, Literals set) {
  if (has_ties_ && has_tie(search_.source.dictionary(), alphabet_, set, rule.head)) return false;
  if (search_.test == nullptr) return true;
  const RuleTest::Verdict verdict = search_.test->judge(
      set, rule, [&](Mask kept) { return real(lattice_.subset_count(size_, rule.node, kept)); });
  if (verdict == RuleTest::Verdict::kOnlyBySize) ++only_by_size_;
  return verdict == RuleTest::Verdict::kPasses;
}

}  // namespace tallyset::rules
