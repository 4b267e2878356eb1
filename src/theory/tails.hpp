#pragma once

#include "tallyset/types.hpp"

/// Tail probabilities as natural logarithms, so that those below 1e-308 keep their order.
namespace tallyset::statistics {

/// ln C(n, k), for 0 <= k <= n.
double log_choose(double n, double k);

/// ln P(X >= chi2) for a chi-squared X with `degrees` > 0 degrees of freedom.
double log_chi2_tail(double chi2, double degrees);

/// Two events among `total` baskets: `first` and `second` meet one each, and `both` meet both.
struct TwoByTwo {
  Count total;
  Count first;
  Count second;
  Count both;
};

/// Fisher's exact test: ln of the chance, given the margins, of `both` or more.
double log_fisher_greater(const TwoByTwo& table);
/// The same for `both` or fewer.
double log_fisher_less(const TwoByTwo& table);
/// The same for any table that is no likelier than this one.
double log_fisher_two_sided(const TwoByTwo& table);
/// ln of the chance of exactly `both`, a cheap floor under all three.
double log_hypergeometric(const TwoByTwo& table);

/// ln P(X >= successes) and ln P(X <= successes) for a binomial X.
double log_binomial_greater(Count trials, double chance, Count successes);
double log_binomial_less(Count trials, double chance, Count successes);

/// ln(e^a + e^b).
double log_add(double a, double b);

}  // namespace tallyset::statistics
