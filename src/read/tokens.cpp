#include "read/tokens.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/runs.hpp"
#include "base/text.hpp"
#include "base/tuning.hpp"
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

/// Calls `visit` for the integers below `limit` in the order of their text: 0, 1, 10, 100, 11...
/// A dictionary then has no need to sort them.
template <typename Visit>
void in_text_order(Code limit, const Visit& visit) {
  if (limit != 0) visit(0);
  for (Code value = 1; value < limit;) {
    visit(value);
    if (value * 10 < limit) {
      value *= 10;
      continue;
    }
    while (value % 10 == 9 || value + 1 >= limit) {
      value /= 10;
      if (value == 0) return;
    }
    ++value;
  }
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
    const std::size_t held =
        direct_.size() - static_cast<std::size_t>(std::ranges::count(direct_, 0));
    context.require_memory((hashed.size() + held) * sizeof(DictionaryEntry) + held * sizeof(Digits),
                           "the labels");
    entries_.reserve(hashed.size() + held);
    for (Code code = 0; code < hashed.size(); ++code) {
      entries_.push_back({hashed[code], type, hashed_counts[code]});
      if (held != 0) join_direct(code);
    }
    digits_.resize(held);
    Digits* text = digits_.data();
    in_text_order(static_cast<Code>(direct_.size() - 1), [&](Code value) {
      Item& count = direct_[value + 1];
      if (count == 0) return;
      const char* const end = std::to_chars(text->begin(), text->end(), value).ptr;
      entries_.push_back({{text++->data(), end},
                          type,
                          std::exchange(count, static_cast<Item>(entries_.size() + 1))});
    });
    for (const auto& [token, code] : joined_) direct_[token] = code + 1;
  }

  /// Gives the item of each hashed label's code, and fills in the rest of `result`.
  Buffer<Item> number(TokenItems& result, Context& context) && {
    Buffer<Item> items;
    result.dictionary = number_items(entries_, items, context);
    for (Item& entry : direct_) entry = entry == 0 ? 0 : items[entry - 1];
    result.direct = std::move(direct_);
    return items;
  }

 private:
  /// One label can be hashed in one block and direct in another.
  void join_direct(Code code) {
    const std::int64_t value = plain_integer(entries_[code].label).value_or(-1);
    if (value < 0 || std::cmp_greater_equal(value, direct_.size() - 1)) return;
    const auto token = static_cast<Code>(value + 1);
    entries_[code].count += std::exchange(direct_[token], 0);
    joined_.emplace_back(token, code);
  }

  /// By token: first its count, and then 1 + the position of its entry. 0 if it does not occur.
  Buffer<Item> direct_;
  Buffer<DictionaryEntry> entries_;
  Buffer<Digits> digits_;
  std::vector<std::pair<Code, Code>> joined_;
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
    for (std::size_t code = 0; code < codes.size(); ++code)
      counts[codes[code]] += counter[code + 1];
  }

  TokenItems result;
  const Buffer<Item> items =
      Entries(merged.labels, counts, add_direct_counts(workers, context), text_labels, context)
          .number(result, context);
  for (const Buffer<Code>& codes : merged.codes) {
    Buffer<Item>& item_of = result.hashed.emplace_back(codes.size() + 1);
    item_of[0] = 0;
    for (std::size_t code = 0; code < codes.size(); ++code) item_of[code + 1] = items[codes[code]];
  }
  return result;
}

}  // namespace tallyset::reading
