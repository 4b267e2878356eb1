#include "read/tokens.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>
#include <utility>

#include "base/runs.hpp"
#include "base/text.hpp"
#include "base/tuning.hpp"
#include "baskets/item_order.hpp"
#include "platform/compiler.hpp"
#include "read/merge_labels.hpp"

namespace tallyset::reading {
namespace {

/// A direct label's text. The scan kernel reads no more than seven digits.
using Digits = std::array<char, 8>;

/// The counts of direct tokens over all workers.
Buffer<Item> add_direct_counts(std::span<WorkerTokens> workers, Context& context) {
  std::size_t size = 1;
  for (const WorkerTokens& worker : workers) size = std::max(size, worker.direct.size());
  context.require_memory(size * sizeof(Item), "the labels");
  Buffer<Item> counts(size);
  for_each_run(size, tuning::kItemsPerReadTask, context, [&](Run run, unsigned /*worker*/) {
    const auto part = std::span(counts).subspan(run.first, run.end - run.first);
    std::ranges::fill(part, 0);
    for (const WorkerTokens& worker : workers) {
      for (std::size_t i = 0; i < part.size(); ++i) {
        part[i] += static_cast<Item>(worker.direct[run.first + i]);
      }
    }
  });
  counts[0] = 0;
  for (WorkerTokens& worker : workers) worker.direct = {};
  return counts;
}

/// Calls `visit` for `value` and for the integers below `limit` whose text begins with its own, in
/// the order of their text: 1, 10, 100, 11... A dictionary then has no need to sort them.
template <typename Visit>
void in_text_order(Code value, Code limit, const Visit& visit) {
  visit(value);
  for (Code longer = 10 * value; longer < std::min(limit, 10 * value + 10); ++longer) {
    if (10 * longer < limit) {
      in_text_order(longer, limit, visit);
    } else {
      visit(longer);
    }
  }
}

/// The integers in the order of their text fall into parts by their first two digits. 0 is in the
/// first part, and each other digit in the first that begins with it.
constexpr Code kTextParts = 90;

template <typename Visit>
void visit_text_part(std::size_t part, Code limit, const Visit& visit) {
  const auto first = static_cast<Code>(part + 10);
  if (part == 0 && limit > 0) visit(0);
  if (first % 10 == 0 && first / 10 < limit) visit(first / 10);
  if (first < limit) in_text_order(first, limit, visit);
}

/// The entries of all labels, and where each direct token's is.
class Entries {
 public:
  /// Takes the hashed labels, which must outlive it, and the direct tokens' counts.
  Entries(Labels& hashed, std::span<const Count> hashed_counts, Buffer<Item> direct,
          bool text_labels, Context& context)
      : direct_(std::move(direct)) {
    if (!text_labels)
      type_as_file(hashed, [&](std::size_t code) { return hashed_counts[code] != 0; });
    const LabelType type = hashed.size() == 0 ? LabelType::kInteger : hashed.type(0);
    const auto limit = static_cast<Code>(direct_.size() - 1);
    for (Code code = 0; limit != 0 && code < hashed.size(); ++code) join_direct(hashed[code], code);
    const auto for_each_part = [&](const auto& work) {
      for_each_run(kTextParts, 1, limit > kLabelsPerTask ? &context : nullptr,
                   [&](Run part, unsigned /*worker*/) { work(part.first); });
    };
    std::array<std::size_t, kTextParts + 1> starts{};
    for_each_part([&](std::size_t part) {
      std::size_t held = 0;
      visit_text_part(part, limit, [&](Code value) { held += direct_[value + 1] != 0 ? 1 : 0; });
      starts[part + 1] = held;
    });
    std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
    const std::size_t size = hashed.size() + starts.back();
    context.require_memory(size * sizeof(DictionaryEntry) + starts.back() * sizeof(Digits),
                           "the labels");
    entries_.resize(size);
    digits_.resize(starts.back());
    for_each_run(hashed.size(), kLabelsPerTask, context, [&](Run run, unsigned /*worker*/) {
      for (std::size_t code = run.first; code < run.end; ++code) {
        entries_[code] = {hashed[code], type, hashed_counts[code]};
      }
    });
    for_each_part([&](std::size_t part) {
      std::size_t at = starts[part];
      visit_text_part(part, limit, [&](Code value) {
        Item& count = direct_[value + 1];
        if (count == 0) return;
        Digits& text = digits_[at];
        const std::size_t position = hashed.size() + at++;
        entries_[position] = {{text.data(), std::to_chars(text.begin(), text.end(), value).ptr},
                              type,
                              std::exchange(count, static_cast<Item>(position + 1))};
      });
    });
    for (const auto& [token, code, count] : joined_) {
      entries_[code].count += count;
      direct_[token] = code + 1;
    }
  }

  /// Gives the item of each hashed label's code, and fills in the rest of `result`.
  Buffer<Item> number(TokenItems& result, Context& context) && {
    Buffer<Item> items;
    result.dictionary = number_items(entries_, items, context);
    if (items.empty()) items.push_back(0);
    for_each_run(direct_.size(), kLabelsPerTask, context, [&](Run run, unsigned /*worker*/) {
      // A token that does not occur takes any item, which spares a branch.
      for (Item& entry : std::span(direct_).subspan(run.first, run.end - run.first)) {
        entry = items[std::min<std::size_t>(entry - 1, items.size() - 1)];
      }
    });
    result.direct = std::move(direct_);
    return items;
  }

 private:
  /// One label can be hashed in one block and direct in another.
  void join_direct(std::string_view label, Code code) {
    const std::int64_t value = plain_integer(label).value_or(-1);
    if (value < 0 || std::cmp_greater_equal(value, direct_.size() - 1)) return;
    const auto token = static_cast<Code>(value + 1);
    joined_.push_back({token, code, std::exchange(direct_[token], 0)});
  }

  /// By token: first its count, and then 1 + the position of its entry. 0 if it does not occur.
  Buffer<Item> direct_;
  Buffer<DictionaryEntry> entries_;
  Buffer<Digits> digits_;
  struct Joined {
    Code token;
    Code code;
    Count count;
  };
  std::vector<Joined> joined_;
};

/// Grows in checked steps: all workers grow at about the same time, so one check for the whole
/// could pass for each of them and still not hold for all.
void make_room(Buffer<Tally>& tallies, std::size_t size, Context& context) {
  constexpr std::size_t kStep = (std::size_t{2} << 20U) / sizeof(Tally);
  if (size > tallies.capacity()) {
    context.require_memory(tallies.size() * sizeof(Tally), "counting the items");
    // Room that is not written costs nothing, and saves moving the table at each larger token.
    tallies.reserve(2 * size);
  }
  while (tallies.size() < size) {
    const std::size_t step = std::min(kStep, size - tallies.size());
    context.require_memory(step * sizeof(Tally), "counting the items");
    tallies.resize(tallies.size() + step, Tally{});
  }
}

/// Overwrites repeats with kNoValue, and says whether there were any.
///
/// There is no branch to mispredict at the end of a basket. A new one begins at the token after a
/// 0, but not at another 0 if that is to be dropped, which makes that 0 a repeat.
template <bool kPrefetch>
bool tally(std::span<Code> tokens, Tally* tallies, std::uint32_t& last_basket, bool keep_empty) {
  constexpr std::size_t kAhead = 32;
  const std::uint32_t end_begins = keep_empty ? 1 : 0;
  std::uint32_t basket = last_basket;
  std::uint32_t after_end = 1;
  bool repeats = false;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if constexpr (kPrefetch)
      prefetch_write(&tallies[tokens[std::min(i + kAhead, tokens.size() - 1)]]);
    const Code token = tokens[i];
    const std::uint32_t is_end = token == 0 ? 1 : 0;
    basket += after_end & (~is_end | end_begins);
    after_end = is_end;
    if (!tallies[token].add(basket)) {
      tokens[i] = kNoValue;
      repeats = true;
    }
  }
  last_basket = basket;
  return repeats;
}

}  // namespace

std::span<Code> TokenCounter::count(std::span<Code> tokens, Code largest, bool keep_empty,
                                    Context& context) {
  make_room(tallies_, largest + std::size_t{1}, context);
  const bool cached = tallies_.size() <= tuning::kCachedTallies;
  const bool repeats = cached ? tally<false>(tokens, tallies_.data(), basket_, keep_empty)
                              : tally<true>(tokens, tallies_.data(), basket_, keep_empty);
  return repeats ? std::span(tokens.begin(), std::ranges::remove(tokens, kNoValue).begin())
                 : tokens;
}

void TokenCounter::take_back(const PackedCodes& tokens) {
  tokens.visit([&](auto span) {
    for (const Code token : span) --tallies_[token].count;
  });
}

TokenItems number_tokens(std::vector<WorkerTokens> workers, bool text_labels, Context& context) {
  std::vector<Labels> lists;
  lists.reserve(workers.size());
  for (WorkerTokens& worker : workers) lists.push_back(worker.labels.release());
  MergedLabels merged = merge_labels(std::move(lists), context);
  Buffer<Count> counts;
  counts.resize(merged.labels.size(), 0);
  for (std::size_t worker = 0; worker < workers.size(); ++worker) {
    const TokenCounter counter = std::move(workers[worker].hashed);
    const Buffer<Code>& codes = merged.codes[worker];
    // One worker's codes are distinct.
    for_each_run(codes.size(), kLabelsPerTask, context, [&](Run run, unsigned /*worker*/) {
      for (std::size_t code = run.first; code < run.end; ++code) {
        counts[codes[code]] += counter[code + 1];
      }
    });
  }

  TokenItems result;
  const Buffer<Item> items =
      Entries(merged.labels, counts, add_direct_counts(workers, context), text_labels, context)
          .number(result, context);
  for (const Buffer<Code>& codes : merged.codes) {
    Buffer<Item>& item_of = result.hashed.emplace_back(codes.size() + 1);
    item_of[0] = 0;
    for_each_run(codes.size(), kLabelsPerTask, context, [&](Run run, unsigned /*worker*/) {
      for (std::size_t code = run.first; code < run.end; ++code) {
        item_of[code + 1] = items[codes[code]];
      }
    });
  }
  return result;
}

}  // namespace tallyset::reading
