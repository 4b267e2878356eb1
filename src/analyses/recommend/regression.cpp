#include "analyses/recommend/regression.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "analyses/recommend/neighbours.hpp"
#include "analyses/rules/tasks.hpp"

namespace tallyset::recommend {
namespace {

/// Coordinate descent stops after so many rounds, or once no weight moves by this much.
constexpr int kMostRounds = 20;
constexpr double kSettled = 1e-4;

/// Each weight loses what this many standard deviations of noise would give it.
constexpr double kLasso = 0.5;

/// A body of two must beat its items by this many standard deviations.
constexpr double kPairDeviations = 2;
/// The regression has already given its items, and those that come with them, a part of its excess.
constexpr double kPairShare = 0.5;

constexpr std::size_t kHeadsPerTask = 64;

/// A body of two whose triple with the head is still to be counted.
struct Trial {
  Item item;
  Item partner;
  Item head;
  float body_count;
  /// The sum of the two items' confidences.
  float explained;

  [[nodiscard]] double excess(double count) const { return count - double{body_count} * explained; }
  [[nodiscard]] bool passes(double count) const {
    const double variance = double{body_count} * explained * (1 - explained) + 1;
    return explained < 1 && excess(count) > 0 &&
           excess(count) * excess(count) > kPairDeviations * kPairDeviations * variance;
  }
};

/// One item's regression on its neighbours, with the scratch space of one thread.
class Regression {
 public:
  explicit Regression(const Evidence& evidence) : evidence_(evidence) {}

  void load(Item head, ItemSpan neighbours) {
    head_ = head;
    neighbours_ = neighbours;
    const std::size_t size = neighbours.size();
    counts_.resize(size * size);
    covariances_.resize(size * size);
    with_head_.resize(size);
    for (std::size_t row = 0; row < size; ++row) {
      const Item item = neighbours[row];
      with_head_[row] = evidence_.count(item, head);
      const double share = evidence_.count(item) / evidence_.total();
      evidence_.count(item, neighbours.first(row), &counts_[row * size]);
      for (std::size_t column = 0; column < row; ++column) {
        const double count = counts_[row * size + column];
        covariances_[row * size + column] = covariances_[column * size + row] =
            count - share * evidence_.count(neighbours[column]);
      }
      covariances_[row * size + row] = spread(evidence_, item);
    }
  }

  /// Writes the neighbours' weights, and gives the spread of the head that they leave unexplained.
  double solve(std::span<float> weights) {
    const std::size_t size = neighbours_.size();
    weights_.assign(size, 0);
    residuals_.resize(size);
    penalties_.resize(size);
    for (std::size_t at = 0; at < size; ++at) {
      residuals_[at] = covariance_with_head(at);
      penalties_[at] = kLasso * noise(evidence_, neighbours_[at], head_);
    }
    for (int round = 0; round < kMostRounds; ++round) {
      if (descend() < kSettled) break;
    }
    double unexplained = spread(evidence_, head_);
    for (std::size_t at = 0; at < size; ++at) {
      weights[at] = static_cast<float>(weights_[at]);
      unexplained -= weights_[at] * covariance_with_head(at);
    }
    return std::max(unexplained, kPriorBaskets);
  }

  /// Adds the bodies of two that would pass if their triple were as common as its rarest pair.
  void propose(std::vector<Trial>& trials) const {
    const std::size_t size = neighbours_.size();
    const double least = std::max(kPairDeviations, evidence_.floor());
    const auto confidence = [&](std::size_t at) {
      return with_head_[at] / evidence_.count(neighbours_[at]);
    };
    for (std::size_t row = 0; row < size; ++row) {
      if (with_head_[row] < least || covariance_with_head(row) <= 0) continue;
      for (std::size_t column = 0; column < row; ++column) {
        const double body_count = counts_[row * size + column];
        const double most = std::min({body_count, with_head_[row], with_head_[column]});
        if (most < least || covariance_with_head(column) <= 0) continue;
        const Trial trial{neighbours_[row], neighbours_[column], head_,
                          static_cast<float>(body_count),
                          static_cast<float>(confidence(row) + confidence(column))};
        if (trial.passes(most)) trials.push_back(trial);
      }
    }
  }

  [[nodiscard]] double covariance_with_head(std::size_t at) const {
    return with_head_[at] - evidence_.expected(neighbours_[at], head_);
  }

 private:
  /// Makes each weight in turn the best that the others allow, and gives the largest step.
  double descend() {
    const std::size_t size = neighbours_.size();
    double largest = 0;
    for (std::size_t at = 0; at < size; ++at) {
      const double* const row = &covariances_[at * size];
      const double pull = residuals_[at] + row[at] * weights_[at];
      const double kept = pull - std::clamp(pull, -penalties_[at], penalties_[at]);
      // Guessed counts below a threshold may contradict each other, so the weights need bounds.
      const double weight = std::clamp(kept / row[at], -1.0, 1.0);
      const double step = weight - weights_[at];
      if (step == 0) continue;
      weights_[at] = weight;
      for (std::size_t other = 0; other < size; ++other) residuals_[other] -= step * row[other];
      largest = std::max(largest, std::abs(step));
    }
    return largest;
  }

  const Evidence& evidence_;
  Item head_ = 0;
  ItemSpan neighbours_;
  /// Square, by neighbour. Only the lower half of `counts_` is filled.
  std::vector<double> counts_;
  std::vector<double> covariances_;
  std::vector<double> with_head_;
  std::vector<double> weights_;
  /// Each neighbour's covariance with what the weights leave of the head.
  std::vector<double> residuals_;
  std::vector<double> penalties_;
};

void add_pair_terms(const Evidence& evidence, std::span<const Trial> trials,
                    std::vector<Term>& terms) {
  std::vector<SmallSet> triples;
  triples.reserve(trials.size());
  for (const Trial& trial : trials) {
    triples.push_back(SmallSet::of(trial.item, trial.partner, trial.head));
  }
  const std::vector<double> counts = evidence.count(triples);
  for (std::size_t at = 0; at < trials.size(); ++at) {
    const Trial& trial = trials[at];
    if (!trial.passes(counts[at])) continue;
    const double gain = trial.excess(counts[at]) / (trial.body_count + kPriorBaskets);
    terms.push_back(
        {trial.item, trial.partner, trial.head, static_cast<float>(kPairShare * gain), true});
  }
}

}  // namespace

std::vector<Term> fit_terms(const Evidence& evidence, bool pair_bodies, Context& context) {
  const ItemLists neighbours = choose_neighbours(evidence, context);
  context.require_memory(neighbours.items.size() * (sizeof(float) + 2 * sizeof(Term)),
                         "the weights of the neighbours");
  // Parallel to the neighbours.
  Buffer<float> weights(neighbours.items.size());
  Buffer<char> attracts(neighbours.items.size());
  std::vector<double> unexplained(neighbours.size());
  std::vector<Trial> trials;
  const auto fit_run = [&](Run run, unsigned /*worker*/) {
    Regression regression(evidence);
    std::vector<Trial> proposed;
    for (auto head = static_cast<Item>(run.first); head < run.end; ++head) {
      const std::size_t start = neighbours.offsets[head];
      const std::size_t size = neighbours[head].size();
      regression.load(head, neighbours[head]);
      unexplained[head] = regression.solve({weights.data() + start, size});
      for (std::size_t at = 0; at < size; ++at) {
        attracts[start + at] = static_cast<char>(regression.covariance_with_head(at) > 0);
      }
      if (pair_bodies) regression.propose(proposed);
    }
    return proposed;
  };
  rules::map_runs_in_order(neighbours.size(), kHeadsPerTask, context, fit_run,
                           [&](const std::vector<Trial>& proposed) {
                             trials.insert(trials.end(), proposed.begin(), proposed.end());
                           });

  std::vector<Term> terms;
  if (!trials.empty()) add_pair_terms(evidence, trials, terms);
  for (Item head = 0; head < neighbours.size(); ++head) {
    if (head % kHeadsPerTask == 0) context.checkpoint();
    for (auto at = neighbours.offsets[head]; at < neighbours.offsets[head + 1]; ++at) {
      if (weights[at] == 0) continue;
      const Item item = neighbours.items[at];
      terms.push_back({item, item, head, weights[at], attracts[at] != 0});
      if (std::ranges::binary_search(neighbours[item], head)) continue;
      const double mirrored = weights[at] * unexplained[item] / unexplained[head];
      terms.push_back({head, head, item, static_cast<float>(std::clamp(mirrored, -1.0, 1.0)),
                       attracts[at] != 0});
    }
  }
  return terms;
}

}  // namespace tallyset::recommend
