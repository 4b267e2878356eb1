#include "theory/formula.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <string>

#include "base/text.hpp"
#include "tallyset/error.hpp"
#include "tallyset/query.hpp"

namespace tallyset {
namespace {

/// The first three are those of Formula::Op, and the last three may stand before an item.
enum class Token : std::uint8_t { kOr, kXor, kAnd, kClose, kEnd, kLabel, kNot, kOpen, kSpace };

constexpr auto kTokens = [] {
  std::array<Token, 256> tokens{};
  tokens.fill(Token::kLabel);
  for (const char space : std::string_view(" \t\n\v\f\r")) tokens[space] = Token::kSpace;
  tokens['|'] = Token::kOr;
  tokens['^'] = Token::kXor;
  tokens['&'] = Token::kAnd;
  tokens['!'] = Token::kNot;
  tokens['('] = Token::kOpen;
  tokens[')'] = Token::kClose;
  return tokens;
}();

Token token_of(char byte) { return kTokens[static_cast<unsigned char>(byte)]; }

Token keyword_of(std::string_view word) {
  if (word[0] < 'A' || word.size() > 3) return Token::kLabel;
  if (word == "AND") return Token::kAnd;
  if (word == "OR") return Token::kOr;
  if (word == "XOR") return Token::kXor;
  return word == "NOT" ? Token::kNot : Token::kLabel;
}

bool has_lower_case_operator(std::string_view label) {
  const std::string words = fmt::format(" {} ", fold_case(label));
  return std::ranges::any_of(std::array{" and ", " or ", " xor ", " not "}, [&](const char* word) {
    return words.find(word) != std::string::npos;
  });
}

/// Puts `items` in falling order, without repeats.
void sort_falling(std::vector<Item>& items) {
  constexpr std::size_t kFew = 8;
  if (items.size() > kFew) {
    std::ranges::sort(items, std::greater{});
  } else {
    // A fixed number of steps, since a mispredicted branch costs more than all the comparisons.
    std::array<Item, kFew> sorted{};
    for (Item carried : items) {
      for (Item& place : sorted) {
        const Item held = place;
        place = std::max(held, carried);
        carried = std::min(held, carried);
      }
    }
    for (std::size_t at = 0; at < items.size(); ++at) items[at] = sorted[at];
  }
  items.erase(std::ranges::unique(items).begin(), items.end());
}

}  // namespace

/// Dijkstra's shunting yard.
class Formula::Parser {
 public:
  Parser(std::string_view text, const Dictionary& dictionary, Formula& formula)
      : text_(text), dictionary_(&dictionary), formula_(&formula) {
    if (formula.pending_.size() < text.size() + 2) formula.pending_.resize(text.size() + 2);
    top_ = formula.pending_.data();
    *top_ = {};
  }

  void parse() {
    if (space_end(0) == text_.size()) throw UsageError("the formula is empty");
    do {
      read_operand();
      for (advance(); token_ == Token::kClose && nesting_ > 0; advance()) {
        close_group();
        --nesting_;
      }
    } while (read_operator());
    if (token_ != Token::kEnd || nesting_ > 0)
      fail(nesting_ > 0 ? "an operator or \")\"" : "an operator");
    close_group();
  }

 private:
  [[nodiscard]] Token token_at(std::size_t at) const {
    return at < text_.size() ? token_of(text_[at]) : Token::kEnd;
  }

  [[nodiscard]] std::size_t word_end(std::size_t at) const {
    while (token_at(at) == Token::kLabel) ++at;
    return at;
  }

  [[nodiscard]] std::size_t space_end(std::size_t at) const {
    while (token_at(at) == Token::kSpace) ++at;
    return at;
  }

  /// Reads the next token into [start_, end_). Of a label it reads the first word.
  void advance() {
    start_ = space_end(end_);
    token_ = token_at(start_);
    end_ = start_ + 1;
    if (token_ != Token::kLabel) return;
    end_ = word_end(end_);
    token_ = keyword_of(text_.substr(start_, end_ - start_));
  }

  /// Reads negations and opening parentheses, and then an item.
  void read_operand() {
    bool negated = true;
    do {
      negated = !negated;
      for (Token next; (next = token_at(end_)) >= Token::kNot; ++end_) {
        const bool opens = next == Token::kOpen;
        top_[1] = {.negated = negated};
        top_ += opens ? 1 : 0;
        nesting_ += opens ? 1 : 0;
        negated = (negated != (next == Token::kNot)) && !opens;
      }
      advance();
    } while (token_ == Token::kNot);
    if (nesting_ > kMaxFormulaNesting) {
      throw LimitError(fmt::format("the formula nests parentheses deeper than the limit of {}",
                                   kMaxFormulaNesting));
    }
    if (token_ != Token::kLabel) fail("an item");
    const Item item = text_[start_] == '"' ? quoted_item() : bare_item();
    formula_->steps.push_back({Op::kItem, negated, item});
    formula_->items.push_back(item);
  }

  /// Subtrees of one operator join as the digits of a binary counter carry.
  bool read_operator() {
    if (token_ > Token::kAnd) return false;
    const auto op = static_cast<Op>(token_);
    std::uint32_t operands = 1;
    while (top_->operands != 0 &&
           (top_->op > op || (top_->op == op && top_->operands == operands))) {
      operands *= top_->op == op ? 2 : 1;
      formula_->steps.push_back({(top_--)->op});
    }
    *++top_ = {operands, op};
    return true;
  }

  void close_group() {
    while (top_->operands != 0) formula_->steps.push_back({(top_--)->op});
    formula_->steps.back().negated ^= top_->negated;
    top_ -= nesting_ > 0 ? 1 : 0;
  }

  /// The words up to the next operator.
  Item bare_item() {
    for (std::size_t word = space_end(end_); token_at(word) == Token::kLabel;
         word = space_end(end_)) {
      if (keyword_of(text_.substr(word, word_end(word) - word)) != Token::kLabel) break;
      end_ = word_end(word);
    }
    const std::string_view label = trim(text_.substr(start_, end_ - start_));
    if (const auto item = dictionary_->find(label)) return *item;
    try {
      return dictionary_->require(label);
    } catch (const UsageError& error) {
      throw UsageError(error.what() + advice(label));
    }
  }

  /// Why a bare label may be unknown, if there is a likely reason.
  [[nodiscard]] std::string advice(std::string_view label) const {
    if (has_lower_case_operator(label)) return " (AND, OR, XOR and NOT are upper case)";
    // The label may go on through the operator that ended it.
    const std::string_view longer = text_.substr(start_, space_end(end_) + 1 - start_);
    for (Item item = 0; item < dictionary_->size() && space_end(end_) < text_.size(); ++item) {
      if (dictionary_->label(item).starts_with(longer)) return fmt::format(" ({})", kQuoteAdvice);
    }
    return {};
  }

  Item quoted_item() {
    std::string label;
    for (end_ = start_ + 1; end_ < text_.size(); ++end_) {
      const std::string_view pair = text_.substr(end_, 2);
      if (pair == "\"\"" || pair == "\\\"" || pair == "\\\\") {
        ++end_;
      } else if (text_[end_] == '"') {
        ++end_;
        return dictionary_->require(label);
      }
      label += text_[end_];
    }
    throw UsageError("the formula leaves a quote open at " + quote(text_.substr(start_)));
  }

  [[noreturn]] void fail(std::string_view expected) const {
    if (token_ == Token::kEnd) {
      throw UsageError(fmt::format("expected {} at the end of {}", expected, quote(text_)));
    }
    throw UsageError(fmt::format("expected {} in the formula at {}; {}", expected,
                                 quote(text_.substr(start_)), kQuoteAdvice));
  }

  static constexpr const char* kQuoteAdvice =
      "a label that holds an operator or a parenthesis goes in double quotes";

  std::string_view text_;
  const Dictionary* dictionary_;
  Formula* formula_;
  Token token_ = Token::kEnd;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  std::size_t nesting_ = 0;
  Pending* top_;
};

void Formula::parse(std::string_view text, const Dictionary& dictionary) {
  if (text.size() > kMaxFormulaBytes) {
    throw LimitError(fmt::format("the formula has {} bytes, and the limit is {}", text.size(),
                                 kMaxFormulaBytes));
  }
  steps.clear();
  items.clear();
  Parser(text, dictionary, *this).parse();
  sort_falling(items);
}

std::size_t Formula::position(Item item) const {
  return std::ranges::lower_bound(items, item, std::greater{}) - items.begin();
}

}  // namespace tallyset
