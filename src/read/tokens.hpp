#pragma once

#include <span>
#include <vector>

#include "baskets/tally.hpp"
#include "read/packed_codes.hpp"
#include "tallyset/context.hpp"

/// Until their items can be numbered, baskets are tokens: 1 + the code of each item, and then 0. A
/// direct token's code is the integer that the label spells; a hashed one's comes from a LabelSet.
namespace tallyset::reading {

/// Counts tokens, each at most once in a basket.
class TokenCounter {
 public:
  /// Counts, and drops repeats, and empty baskets unless they are kept. Gives what is left.
  std::span<Code> count(std::span<Code> tokens, Code largest, bool keep_empty, Context& context);
  void take_back(const PackedCodes& tokens);

  /// One more than the largest token so far.
  [[nodiscard]] std::size_t size() const { return tallies_.size(); }
  [[nodiscard]] Count operator[](std::size_t token) const {
    return token < tallies_.size() ? tallies_[token].count : 0;
  }
  [[nodiscard]] Count baskets() const { return (*this)[0]; }

 private:
  Buffer<Tally> tallies_;
  std::uint32_t basket_ = 0;
};

/// What one worker has met.
struct WorkerTokens {
  LabelSet labels;
  TokenCounter hashed;
  TokenCounter direct;
};

/// The item that each token stands for.
struct TokenItems {
  Dictionary dictionary;
  /// For each worker.
  std::vector<Buffer<Item>> hashed;
  Buffer<Item> direct;
};

/// `text_labels` keeps labels as text even if all are integers.
TokenItems number_tokens(std::vector<WorkerTokens> workers, bool text_labels, Context& context);

}  // namespace tallyset::reading
