#include <string>
#include <string_view>

#include "base/text.hpp"
#include "tallyset/dependence.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

template <typename... Arguments>
void refuse_unless(bool holds, std::string_view pattern, const Arguments&... arguments) {
  if (!holds) throw UsageError(compose(pattern, arguments...));
}

}  // namespace

void check_dependence_options(const DependenceOptions& options) {
  check_threshold(options.threshold);
  if (options.test == DependenceTest::kChi2) {
    refuse_unless(!options.min_dependence && options.quota,
                  "{@min-dependence} and {@no-quota} go with {@test=entropy}");
  } else {
    refuse_unless(!options.alpha && !options.correction,
                  "{@alpha} and {@correction} go with {@test=chi2}; {@test=entropy} takes "
                  "{@min-dependence}");
    refuse_unless(options.chance != Chance::kSizes, "{@chance=sizes} goes with {@test=chi2}");
  }
  const double alpha = options.alpha.value_or(1);
  refuse_unless(alpha > 0 && alpha <= 1, "{@alpha} must be above 0 and at most 1, such as 0.05");
  const double degrees = options.df.value_or(1);
  refuse_unless(degrees >= 1 && degrees <= 1e9, "{@df} must be from 1 to 1e9");
  const double min_dependence = options.min_dependence.value_or(0);
  refuse_unless(min_dependence >= 0 && min_dependence <= 1,
                "{@min-dependence} is a share of the baskets, from 0 to 1, such as 0.001");
  refuse_unless(options.top != 0U, "{@top} must be 1 or more");
  refuse_unless(options.max_size >= 2,
                "a dependence needs two items; {@max-size} must be 2 or more");
  refuse_unless(options.min_size <= options.max_size, "{@min-size} is above {@max-size}");
  for (const std::string& label : options.with) {
    for (const std::string& other : options.without) {
      refuse_unless(label != other, "{} is given to both {@with} and {@without}", quote(label));
    }
  }
}

DependenceTest parse_dependence_test(std::string_view name) {
  refuse_unless(name == "chi2" || name == "entropy", "the test is chi2 or entropy, not {}",
                quote(name));
  return name == "chi2" ? DependenceTest::kChi2 : DependenceTest::kEntropy;
}

Direction parse_direction(std::string_view name) {
  if (name == "both") return Direction::kBoth;
  refuse_unless(name == "together" || name == "apart",
                "the direction is together, apart or both, not {}", quote(name));
  return name == "together" ? Direction::kTogether : Direction::kApart;
}

Correction parse_correction(std::string_view name) {
  refuse_unless(name == "search" || name == "none", "the correction is search or none, not {}",
                quote(name));
  return name == "search" ? Correction::kSearch : Correction::kNone;
}

}  // namespace tallyset
