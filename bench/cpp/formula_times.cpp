// Usage: formula_times DATA FORMULAS INDEX...
//
// Counts random formulas of 2 to 6 items that are frequent together, on one thread and parsing
// included. Prints the processor time of a formula in nanoseconds, a line each for plain bitmaps,
// for the library on the data, and for each index. Fails if any two disagree.

#include <algorithm>
#include <bit>
#include <cstdio>
#include <ctime>
#include <exception>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "kernels/logic.hpp"
#include "tallyset/error.hpp"
#include "tallyset/index.hpp"
#include "tallyset/query.hpp"
#include "tallyset/read.hpp"
#include "theory/formula.hpp"

namespace tallyset {
namespace {

std::string random_formula(ItemSpan items, const Dictionary& dictionary, std::mt19937& random) {
  std::string text = random() % 4 == 0 ? "!" : "";
  if (items.size() == 1) return text.append(dictionary.label(items[0]));
  const std::size_t cut = 1 + random() % (items.size() - 1);
  text.append("(").append(random_formula(items.first(cut), dictionary, random));
  text.append({' ', "&|^"[random() % 3], ' '});
  return text.append(random_formula(items.subspan(cut), dictionary, random)).append(")");
}

/// Each size is as likely as the others, and so is each frequent set of that size.
std::vector<std::string> random_formulas(const Source& data, Count min_count, std::size_t wanted,
                                         Context& context) {
  std::mt19937 random(1);
  std::vector<std::string> formulas;
  for (std::size_t size = 2; size <= 6; ++size) {
    const MinePlan plan{
        .search = {
            .kind = Kind::kFrequent, .min_count = min_count, .min_size = size, .max_size = size}};
    const ItemLists sets = collect_sets(data, plan, context).sets;
    for (std::size_t made = 0; made < wanted / 5 && sets.size() > 0; ++made) {
      const ItemSpan set = sets[random() % sets.size()];
      std::vector<Item> items(set.begin(), set.end());
      std::ranges::shuffle(items, random);
      formulas.push_back(random_formula(items, data.dictionary(), random));
    }
  }
  std::ranges::shuffle(formulas, random);
  return formulas;
}

/// A bitmap of all the rows for every item, and one vectorised pass for each binary operator.
class PlainBitmaps {
 public:
  using Bits = kernels::SignedBits;

  PlainBitmaps(const Dataset& data, Isa isa)
      : data_(&data),
        isa_(isa),
        words_(data.basket_count() / 64 + 1),
        bitmaps_(words_ * data.dictionary().size(), 0),
        results_(words_ * 6) {
    for (std::size_t row = 0; row < data.basket_count(); ++row) {
      for (const Item held : data.baskets()[row]) {
        bitmaps_[held * words_ + row / 64] |= kernels::Word{1} << row % 64;
      }
    }
  }

  Count count(std::string_view text) {
    formula_.parse(text, data_->dictionary());
    height_ = 0;
    const Bits bits = formula_.evaluate(*this, stack_);
    const Count rows = data_->basket_count();
    const Count set = kernels::bit_kernels(isa_).and_count(bits.words, bits.words, words_ - 1) +
                      std::popcount(bits.words[words_ - 1] & ((Count{1} << rows % 64) - 1));
    return bits.flip == 0 ? set : rows - set;
  }

  Bits item(Item wanted) {
    ++height_;
    return {&bitmaps_[wanted * words_]};
  }
  static Bits negate(Bits bits) { return {bits.words, ~bits.flip}; }
  Bits apply(Formula::Op op, Bits left, Bits right) {
    if (op == Formula::Op::kOr)
      return negate(apply(Formula::Op::kAnd, negate(left), negate(right)));
    kernels::Word* const out = &results_[(--height_ - 1) * words_];
    const kernels::LogicKernels& logic = kernels::logic_kernels(isa_);
    (op == Formula::Op::kAnd ? logic.and_into : logic.xor_into)(left, right, words_, out);
    return {out};
  }

 private:
  const Dataset* data_;
  Isa isa_;
  std::size_t words_;
  Buffer<kernels::Word> bitmaps_;
  Buffer<kernels::Word> results_;
  Formula formula_;
  std::vector<Bits> stack_;
  std::size_t height_ = 0;
};

/// Prints the best of three runs, and returns the answers.
template <typename Answer>
std::vector<Interval> time_answers(Answer answer) {
  std::vector<Interval> answers;
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < 3; ++run) {
    const std::clock_t start = std::clock();
    answers = answer();
    best = std::min(best, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  std::printf("%.1f\n", 1e9 * best / static_cast<double>(answers.size()));
  return answers;
}

void run(const std::vector<std::string>& arguments) {
  if (arguments.size() < 3) throw UsageError("usage: formula_times DATA FORMULAS INDEX...");
  Context context({.threads = 1});
  const OpenedSource data = open_source(std::span(arguments).first(1), {}, context);
  const Count min_count = open_index(arguments[2], context)->stored_min_count();
  const auto formulas = random_formulas(*data.source, min_count, std::stoul(arguments[1]), context);
  // End to end, as they are in a file.
  std::string file;
  for (const std::string& formula : formulas) file += formula;
  std::vector<std::string_view> texts;
  for (std::string_view rest = file; !rest.empty(); rest.remove_prefix(texts.back().size())) {
    texts.push_back(rest.substr(0, formulas[texts.size()].size()));
  }

  PlainBitmaps bitmaps(*data.read.data, context.isa());
  const std::vector<Interval> expected = time_answers([&] {
    std::vector<Interval> answers;
    for (const std::string_view text : texts) {
      const Count count = bitmaps.count(text);
      answers.push_back({count, count});
    }
    return answers;
  });
  for (std::size_t at = 1; at < arguments.size(); ++at) {
    const auto source = at == 1 ? data.source : open_index(arguments[at], context);
    if (time_answers([&] { return query(*source, texts, context); }) != expected) {
      throw Error("wrong answers from " + arguments[at == 1 ? 0 : at]);
    }
  }
}

}  // namespace
}  // namespace tallyset

int main(int count, char** arguments) {
  try {
    tallyset::run({arguments + 1, arguments + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
