#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tallyset/chance.hpp"
#include "tallyset/context.hpp"
#include "tallyset/frame.hpp"
#include "tallyset/search.hpp"
#include "tallyset/source.hpp"
#include "tallyset/threshold.hpp"

namespace tallyset {

enum class DependenceTest {
  /// The whole table against independent items (Silverstein, Brin and Motwani).
  kChi2,
  /// The support against the maximum-entropy estimate from the strict subsets (Meo).
  kEntropy,
};

enum class Correction {
  /// The chance of even one false finding in the whole search stays within alpha.
  kSearch,
  /// Each set's chi-squared p is compared with alpha.
  kNone,
};

/// Which side of its expectation a set's count must be on.
enum class Direction { kBoth, kTogether, kApart };

/// A request as users word it. The other test's threshold is a UsageError.
struct DependenceOptions {
  DependenceTest test = DependenceTest::kChi2;
  /// Defaults on data to one that finishes in seconds.
  Threshold threshold;
  /// Adds the infrequent sets whose strict subsets are all frequent.
  bool border = false;
  std::size_t min_size = 2;
  std::size_t max_size = kUnlimited;
  std::vector<std::string> with;
  std::vector<std::string> without;
  /// Only so many of the strongest.
  std::optional<std::size_t> top;
  /// Ranks by falling count in place of strength, for `top` too.
  bool sort = false;

  /// kChi2: lists every dependent set, and not only the minimal ones.
  bool all = false;
  /// kChi2. Defaults to 0.05.
  std::optional<double> alpha;
  /// kChi2. Defaults to kSearch.
  std::optional<Correction> correction;
  /// The degrees of freedom behind p. Defaults to 2^k - k - 1 for k items.
  std::optional<double> df;

  /// kEntropy. Defaults to 0.001.
  std::optional<double> min_dependence;
  /// kEntropy: prunes by the support quota (Savinov), which never changes the result.
  bool quota = true;

  /// kChi2. Defaults to kIndependent for the table layout, with Correction::kNone and with `df`,
  /// and otherwise to kSizes.
  std::optional<Chance> chance;
  /// Most sets that keep apart are infrequent, so kApart is best used with `border`.
  Direction direction = Direction::kBoth;
  /// Tests the items of `set_aside_items` in pairs only, as is always done with no threshold. For a
  /// caller that picked the threshold itself.
  bool set_aside = false;
};

struct Dependences {
  /// A record a set, strongest first: items, count, chi2, p, estimate, dependence, expected (the
  /// count under independence), log10_p, and under the correction p_corrected; then the cell that
  /// departs most from independence, as cell_present, cell_absent, cell_count and cell_expected;
  /// and under Chance::kSizes expected_for_size.
  Frame sets;
  Chance chance = Chance::kIndependent;
  Count min_count = 1;
  /// No threshold was given, and this one was picked.
  bool threshold_chosen = false;
  /// The sets whose tables were tested.
  Count tested = 0;
  /// The sets that passed, before `top` was applied.
  Count found = 0;
  /// The further sets that Chance::kIndependent would find.
  Count explained_by_size = 0;
  /// The frequent items that were tested in pairs only, being nearly constant or copies.
  Count pairs_only = 0;
  /// With no threshold: larger sets than this were too many to test.
  std::optional<std::size_t> stopped_at_size;
  SearchStats stats;
};

/// The checks of find_dependences that need no data, for failing before a long read.
void check_dependence_options(const DependenceOptions& options);

Dependences find_dependences(const Source& source, const DependenceOptions& options,
                             Context& context);

/// "chi2" or "entropy"; "search" or "none"; "both", "together" or "apart". Anything else is a
/// UsageError.
DependenceTest parse_dependence_test(std::string_view name);
Correction parse_correction(std::string_view name);
Direction parse_direction(std::string_view name);

}  // namespace tallyset
