#include "sources/data/data_formulas.hpp"

#include <algorithm>
#include <bit>

#include "base/tuning.hpp"

namespace tallyset {
namespace {

using kernels::SignedBits;
using kernels::Word;

constexpr std::size_t kWordsPerCheckpoint = std::size_t{1} << 22U;

}  // namespace

class DataFormulas::BlockAlgebra {
 public:
  BlockAlgebra(DataFormulas& owner, std::size_t first, std::size_t words)
      : owner_(&owner),
        logic_(&kernels::logic_kernels(owner.context_->isa())),
        first_(first),
        words_(words) {}

  SignedBits item(Item item) {
    const Covers& covers = *owner_->covers_;
    ++height_;
    if (covers.has_bitmap(item)) return {covers.bitmap(item) + first_};
    Word* const bits = top();
    std::fill_n(bits, words_, 0);
    const std::span<const Covers::Row> rows = covers.rows(item);
    for (auto row = std::ranges::lower_bound(rows, first_ * 64);
         row != rows.end() && *row / 64 < first_ + words_; ++row) {
      bits[*row / 64 - first_] |= Word{1} << *row % 64;
    }
    return {bits};
  }

  SignedBits apply(Formula::Op op, SignedBits left, SignedBits right) {
    --height_;
    Word* const out = top();
    if (op == Formula::Op::kOr) {
      logic_->and_into(negate(left), negate(right), words_, out);
      return negate({out});
    }
    (op == Formula::Op::kAnd ? logic_->and_into : logic_->xor_into)(left, right, words_, out);
    return {out};
  }

  static SignedBits negate(SignedBits bits) { return {bits.words, ~bits.flip}; }

 private:
  Word* top() {
    auto& scratch = owner_->scratch_;
    while (scratch.size() < height_) scratch.emplace_back(tuning::kFormulaBlockWords);
    return scratch[height_ - 1].data();
  }

  DataFormulas* owner_;
  const kernels::LogicKernels* logic_;
  std::size_t first_;
  std::size_t words_;
  std::size_t height_ = 0;
};

template <typename Visit>
void DataFormulas::for_each_block(const Formula& formula, Visit visit) {
  for (std::size_t first = 0; first < covers_->words(); first += tuning::kFormulaBlockWords) {
    const std::size_t words = std::min(tuning::kFormulaBlockWords, covers_->words() - first);
    visit(first, words, formula.evaluate(BlockAlgebra(*this, first, words), stack_));
    work_ += words * formula.steps.size();
    if (work_ >= kWordsPerCheckpoint) {
      work_ = 0;
      context_->checkpoint();
    }
  }
}

// The formula alone decides whether its bits come flipped, so all blocks agree.
Interval DataFormulas::count(const Formula& formula) {
  Count set = 0;
  bool flipped = false;
  for_each_block(formula, [&](std::size_t first, std::size_t words, SignedBits bits) {
    set += covers_->count({bits.words, words}, first);
    flipped = bits.flip != 0;
  });
  const Count count = flipped ? covers_->basket_count() - set : set;
  return {count, count};
}

Buffer<std::uint64_t> DataFormulas::rows(const Formula& formula) {
  const Count most = std::min<Count>(count(formula).lower, covers_->row_count());
  context_->require_memory(most * sizeof(std::uint64_t), "the matching baskets");
  Buffer<std::uint64_t> rows;
  rows.reserve(most);
  for_each_block(formula, [&](std::size_t first, std::size_t words, SignedBits bits) {
    for (std::size_t word = 0; word < words; ++word) {
      for (Word left = bits.words[word] ^ bits.flip; left != 0; left &= left - 1) {
        const std::size_t row = (first + word) * 64 + std::countr_zero(left);
        if (row < covers_->row_count() && covers_->weight(row) != 0) rows.push_back(row);
      }
    }
  });
  return rows;
}

}  // namespace tallyset
