#pragma once

#include <cstdint>
#include <vector>

#include "baskets/covers.hpp"
#include "kernels/logic.hpp"
#include "sources/formula_counter.hpp"

namespace tallyset {

/// Evaluates formulas on the baskets, a block of them at a time, for one thread.
class DataFormulas final : public FormulaCounter {
 public:
  DataFormulas(const Covers& covers, Context& context) : covers_(&covers), context_(&context) {}

  Interval count(const Formula& formula) override;

  /// The rows that satisfy it, rising. A row of weight 0 is no basket.
  Buffer<std::uint64_t> rows(const Formula& formula);

 private:
  class BlockAlgebra;

  /// Calls `visit(first word, words, bits)` for each block. Bits past the last basket are
  /// arbitrary.
  template <typename Visit>
  void for_each_block(const Formula& formula, Visit visit);

  const Covers* covers_;
  Context* context_;
  std::vector<kernels::SignedBits> stack_;
  /// A block's words for each place of the stack.
  std::vector<Buffer<kernels::Word>> scratch_;
  std::size_t work_ = 0;
};

}  // namespace tallyset
