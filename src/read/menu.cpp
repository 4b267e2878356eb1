#include "read/menu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/text.hpp"
#include "read/read_options.hpp"
#include "tallyset/options.hpp"

namespace tallyset::reading {
namespace {

/// How many doubts in a row one reading may settle: a title, the separator and then the layout.
constexpr int kMostDoubts = 3;

/// Sets the reading's options, and drops from it those that were set already. Gives nothing if it
/// is at odds with one of them.
std::optional<ReadOptions> apply(Reading& reading, ReadOptions options) {
  OptionTable table;
  add_read_options(table, options);
  std::vector<OptionUse> added;
  for (const OptionUse& use : reading.options) {
    const Option& row = *table.find(use.id);
    const std::vector<std::string> held = row.held();
    if (std::ranges::count(held, use.value.value_or("")) != 0) continue;
    if (!held.empty() && !row.repeatable) return std::nullopt;
    row.take(use.value.value_or(""));
    added.push_back(use);
  }
  reading.options = std::move(added);
  return reading.options.empty() ? std::nullopt : std::optional(std::move(options));
}

/// `40 baskets, 7 items: "tea" 19, "jam" 16, "rye" 15`.
std::string preview(const Dataset& data) {
  constexpr std::size_t kShown = 3;
  const Dictionary& dictionary = data.dictionary();
  std::string text =
      count_of(data.basket_count(), "basket") + ", " + count_of(dictionary.size(), "item");
  for (Item item = 0; item < std::min(kShown, dictionary.size()); ++item) {
    text += fmt::format("{} {} {}", item == 0 ? ":" : ",", quote(dictionary.label(item)),
                        dictionary.counts()[item]);
  }
  return text;
}

struct Offer {
  Reading reading;
  /// Empty when the reading could not be tried.
  std::string preview;
};

class Menu {
 public:
  explicit Menu(const Trial& trial) : trial_(trial) {}

  /// Nothing if the reading fails or gives no items, or if its ids join no two items.
  std::optional<Offer> try_reading(Reading reading, const ReadOptions& given, int doubts = 1) {
    const std::optional<ReadOptions> options = apply(reading, given);
    if (!options) return std::nullopt;
    if (!trial_) return Offer{std::move(reading)};
    std::vector<Reading> answers;
    try {
      check_options(*options);
      const ReadResult result = trial_(*options);
      const Baskets& baskets = result.data->baskets();
      const std::size_t too_few = options->id != given.id ? baskets.size() : 0;
      if (baskets.items.size() <= too_few) return std::nullopt;
      return Offer{std::move(reading), preview(*result.data)};
    } catch (const Doubt& doubt) {
      answers.assign(doubt.readings().begin(), doubt.readings().end());
    } catch (const BadRow&) {
      answers = {{"without the rows that have another number of fields", {{"skip-bad-rows"}}}};
    } catch (const LimitError&) {
      return Offer{std::move(reading)};
    } catch (const Interrupted&) {
      throw;
    } catch (const Error& error) {
      if (failure.empty())
        failure = compose("As {}, it fails: {}", reading.meaning, error.message());
    }
    for (const Reading& answer : doubts < kMostDoubts ? answers : std::vector<Reading>()) {
      std::optional<Offer> offer = try_reading(answer, *options, doubts + 1);
      if (!offer) continue;
      std::vector<OptionUse>& uses = offer->reading.options;
      uses.insert(uses.begin(), reading.options.begin(), reading.options.end());
      offer->reading.meaning = reading.meaning + "; " + offer->reading.meaning;
      return offer;
    }
    return std::nullopt;
  }

  /// Why the first reading that failed did so.
  Message failure;

 private:
  const Trial& trial_;
};

}  // namespace

void ask_which(const Doubt& doubt, const ReadOptions& options, const Trial& trial,
               std::string_view extent) {
  Menu menu(trial);
  Message message = doubt.message();
  Message likeliest_failure;
  std::vector<std::string> previews;
  for (const Reading& reading : doubt.readings()) {
    const std::optional<Offer> offer = menu.try_reading(reading, options);
    if (!offer && previews.empty()) likeliest_failure = menu.failure;
    if (!offer || (!offer->preview.empty() && std::ranges::count(previews, offer->preview) != 0))
      continue;
    previews.push_back(offer->preview);
    message +=
        compose("\n  {}:\n    {}", offer->reading.meaning, rerun_with(offer->reading.options));
    if (!offer->preview.empty()) message += compose("\n      gives{} {}", extent, offer->preview);
  }
  if (!likeliest_failure.empty()) message += "\n  " + likeliest_failure;
  throw UsageError(message);
}

std::string list_names(std::span<const std::string> names) {
  constexpr std::size_t kShown = 30;
  std::vector<std::string> quoted(names.size());
  for (std::size_t i = 0; i < std::min(names.size(), kShown); ++i) quoted[i] = quote(names[i]);
  return list_words(quoted, kShown);
}

}  // namespace tallyset::reading
