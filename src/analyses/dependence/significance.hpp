#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <vector>

#include "tallyset/dependence.hpp"
#include "tallyset/types.hpp"
#include "theory/tails.hpp"

namespace tallyset {

/// Decides whether a table is dependent.
///
/// The correction gives half of alpha to pairs, a quarter to triples and so on, and splits each
/// part among all the sets of that size that the frequent items can form. Sets that were never
/// tested count too, since a set may be frequent by the same luck that makes it look dependent.
///
/// So far into the tail the chi-squared distribution is too generous even for large cells, so an
/// exact test has to agree. Independent items leave each one independent of any event on the
/// others, which Fisher's test checks. Given the items' counts, the chance of any false finding is
/// then at most alpha, at every size of the data.
class Significance {
 public:
  /// How many items take part in the search.
  struct Items {
    std::size_t in_pairs;
    std::size_t in_larger_sets;
  };

  Significance(const DependenceOptions& options, Items items);

  /// No table of `size` items with a smaller chi-squared is dependent.
  [[nodiscard]] double least_chi2(std::size_t size) const;

  /// No larger set can be dependent, because so few baskets cannot give the evidence it needs.
  [[nodiscard]] std::size_t largest_size(Count basket_count) const;

  /// ln of the p that was compared with alpha, or nothing when the table is not dependent.
  [[nodiscard]] std::optional<double> test(std::span<const Count> cells, double chi2) const;

  /// Whether `test` passes a pair that meets more often than independent items would. It is much
  /// quicker, because bounds on p settle nearly every pair.
  [[nodiscard]] bool passes_pair(const statistics::TwoByTwo& table) const;

  /// The same as `test` for a one-sided p from another test, whose side the data chose.
  [[nodiscard]] std::optional<double> correct_one_sided(double log_p, std::size_t size) const;

 private:
  double log_alpha_;
  bool corrects_;
  std::optional<double> degrees_;
  /// By size: ln of the factor that corrects p.
  std::vector<double> log_corrections_;
  /// Negative until it is first needed: working out all sizes takes longer than a small search.
  mutable std::vector<std::atomic<double>> least_chi2_;
};

inline statistics::TwoByTwo pair_table(std::span<const Count> cells) {
  return {cells[0] + cells[1] + cells[2] + cells[3], cells[0] + cells[1], cells[0] + cells[2],
          cells[0]};
}

/// ln of the uncorrected p of a table of `size` items, at `degrees` or else the usual ones.
double log_chi2_p(double chi2, std::size_t size, std::optional<double> degrees);

}  // namespace tallyset
