#include <algorithm>

#include "base/text.hpp"
#include "base/tuning.hpp"
#include "kernels/scan.hpp"
#include "read/cell_meaning.hpp"
#include "read/row_parser.hpp"
#include "read/tokens.hpp"
#include "tallyset/error.hpp"

namespace tallyset::reading {
namespace {

class BasketParser final : public RowParser {
 public:
  BasketParser(const TextFile& file, const FilePlan& plan)
      : RowParser(file, plan, plan.columns.extra),
        context_(file.context()),
        scans_integers_(plan.names.empty() && plan.format != FileFormat::kJsonLines &&
                        plan.format != FileFormat::kUtility && !plan.marks_lines),
        // A table far larger than the file would cost more than hashing does.
        direct_limit_(
            std::clamp<std::uint64_t>(file.input().end(), 1U << 12U, tuning::kDirectLabels)),
        gives_items_(plan.names.size()) {
    for (const std::size_t column : plan.columns.used) {
      gives_items_[column] = true;
      if (plan.layout == Layout::kOneHot)
        flag_tokens_.push_back(counted.labels.add(plan.names[column]) + 1);
    }
  }

  Part parse(std::string_view text) override {
    constexpr std::size_t kOverrun = 16;
    tokens_.clear();
    if (scans_integers_) {
      // A token takes a byte at least. Pages that are not written cost nothing.
      context_.require_memory(text.size() * sizeof(Code) / 2, "a long line");
      tokens_.resize(text.size() + kOverrun);
      const auto scan = kernels::scan_kernels(context_.isa())
                            .scan_integers(text, plan().dialect.separator, tokens_.data());
      tokens_.resize(scan && scan->largest <= direct_limit_ ? scan->tokens : 0);
      if (!tokens_.empty()) {
        pass_over(text);
        return finish({.direct = true}, scan->largest, options().keep_empty);
      }
    }
    // The workers meet new labels at the same rate, so their tables grow together.
    context_.require_memory(counted.labels.growth_bytes(text.size() / 2) * context_.threads(),
                            "the labels");
    pending_.clear();
    values_.clear();
    Part part = parse_rows(text);
    look_up_pending();
    if (!values_.empty()) part.values = merge_repeats();
    return finish(std::move(part), static_cast<Code>(counted.labels.size()), true);
  }

  void discard(const Part& part) override {
    (part.direct ? counted.direct : counted.hashed).take_back(part.codes);
  }

  WorkerTokens counted;

 private:
  void add_row(Cells cells) override {
    if (plan().layout == Layout::kOneHot) {
      add_flags(cells);
      tokens_.push_back(0);
      return;
    }
    if (plan().format == FileFormat::kUtility) {
      for (const std::string_view value : cells.subspan(cells.size() / 2)) add_value(value);
      cells = cells.first(cells.size() / 2);
    }
    while (!plan().padding.empty() && !cells.empty() && trim(cells.back()) == plan().padding)
      cells = cells.first(cells.size() - 1);
    add_items(cells);
    pending_.emplace_back();
  }

  void add_value(std::string_view text) {
    const std::optional<double> value = parse_number(text);
    if (!value) throw DataError("the value " + quote(text) + " is not a number");
    values_.push_back(*value);
  }

  /// Drops the tokens that a basket repeats, and gives the sum of the values for each that is left.
  Buffer<double> merge_repeats() {
    Buffer<double> sums;
    sums.reserve(values_.size());
    // 1 + where each token last was in `sums`.
    places_.assign(counted.labels.size() + 1, 0);
    std::size_t basket_start = 0;
    const double* value = values_.data();
    for (Code& token : tokens_) {
      if (token == 0) {
        basket_start = sums.size();
      } else if (places_[token] > basket_start) {
        sums[places_[token] - 1] += *value++;
        token = kNoValue;
      } else {
        sums.push_back(*value++);
        places_[token] = static_cast<std::uint32_t>(sums.size());
      }
    }
    std::erase(tokens_, kNoValue);
    return sums;
  }

  /// The empty label that ends a basket gets kNoValue, which wraps to the token 0.
  void look_up_pending() {
    tokens_.resize(tokens_.size() + pending_.size());
    const std::span<Code> added = std::span(tokens_).last(pending_.size());
    counted.labels.add_all(pending_, added);
    for (Code& token : added) ++token;
    pending_.clear();
  }

  void add_flags(Cells cells) {
    const std::vector<std::size_t>& columns = plan().columns.used;
    std::size_t size = tokens_.size();
    tokens_.resize(size + columns.size());
    for (std::size_t code = 0; code < columns.size(); ++code) {
      const std::string_view cell = cells[columns[code]];
      const bool digit = cell.size() == 1 && (cell[0] | 1) == '1';
      tokens_[size] = flag_tokens_[code];
      size +=
          (digit ? cell[0] == '1' : read_flag(trim(cell), plan().names[columns[code]], options()))
              ? 1
              : 0;
    }
    tokens_.resize(size);
  }

  void add_items(Cells cells) {
    const bool integers = plan().format == FileFormat::kFimi || plan().format == FileFormat::kSpmf;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const std::string_view label = trim(cells[column]);
      if (label.empty() || (column < gives_items_.size() && !gives_items_[column])) continue;
      if (integers && !reads_as_integer(label) && !options().separator) refuse_word(label);
      check_label(label);
      pending_.push_back(label);
      if (pending_.size() >= tuning::kPendingCells) look_up_pending();
    }
  }

  [[noreturn]] void refuse_word(std::string_view word) const {
    throw DataError(
        compose("{} is not an integer, unlike the rest of this {} file; remove it, pass over a "
                "title with {@skip-lines}, or read words as items with {}",
                quote(word), describe_format(plan()), option("separator", " ")));
  }

  Part finish(Part part, Code largest, bool keep_empty) {
    TokenCounter& counter = part.direct ? counted.direct : counted.hashed;
    const std::size_t before = counter.baskets();
    part.codes = packer_.pack(counter.count(tokens_, largest, keep_empty, context_), largest);
    part.rows = counter.baskets() - before;
    part.repeats = tokens_.size() - part.codes.size();
    return part;
  }

  Context& context_;
  bool scans_integers_;
  std::uint64_t direct_limit_;
  std::vector<bool> gives_items_;
  /// The token of each one-hot column. Columns of one name share it.
  std::vector<Code> flag_tokens_;
  Buffer<double> values_;
  Buffer<std::uint32_t> places_;
  std::vector<std::string_view> pending_;
  Buffer<Code> tokens_;
  CodePacker packer_;
};

/// Writes the items from `first` on, and where each basket ends, with no branch on a token.
template <typename Token>
void unpack(std::span<const Token> tokens, const Item* item_of, Item* items, std::uint64_t first,
            std::uint64_t* ends) {
  // A 0 also writes to the place of the next item, which after the last is another thread's.
  std::size_t body = tokens.size();
  while (body != 0 && tokens[body - 1] == 0) --body;
  std::uint64_t next = first;
  for (const Token token : tokens.first(body)) {
    const std::size_t is_end = token == 0 ? 1 : 0;
    items[next] = item_of[token];
    *ends = next;
    next += 1 - is_end;
    ends += is_end;
  }
  std::fill_n(ends, tokens.size() - body, next);
}

}  // namespace

ParsedBaskets parse_baskets(TextFile& file, const FilePlan& plan) {
  Context& context = file.context();
  Parsers<BasketParser> parsers;
  ParsedBaskets result;
  std::vector<Part> parts = parse_body(file, plan, parsers, plan.columns.extra.size(), result);
  std::vector<WorkerTokens> workers;
  for (auto& parser : parsers) {
    workers.push_back(parser ? std::move(parser->counted) : WorkerTokens());
    parser.reset();
  }
  const TokenItems item_of = number_tokens(std::move(workers), plan.text_labels, context);
  result.dictionary = item_of.dictionary;

  std::vector<std::uint64_t> first_basket{0};
  std::vector<std::uint64_t> first_item{0};
  for (const Part& part : parts) {
    first_basket.push_back(first_basket.back() + part.rows);
    first_item.push_back(first_item.back() + part.codes.size() - part.rows);
    result.repeats += part.repeats;
    result.item_names.insert(result.item_names.end(), part.item_names.begin(),
                             part.item_names.end());
  }
  // The parts, which take a byte or more for each item, are freed as the baskets fill.
  context.require_memory(
      first_item.back() * (sizeof(Item) - 1) + first_basket.back() * sizeof(std::uint64_t),
      "the baskets");
  Baskets& baskets = result.baskets;
  baskets.offsets.resize(first_basket.back() + 1);
  baskets.items.resize(first_item.back());
  if (plan.format == FileFormat::kUtility) baskets.values.resize(first_item.back());
  context.parallel_for(parts.size(), [&](std::size_t index, unsigned /*worker*/) {
    const Part part = std::move(parts[index]);
    if (!part.values.empty())
      std::ranges::copy(part.values, baskets.values.data() + first_item[index]);
    part.codes.visit([&](auto tokens) {
      unpack(tokens, (part.direct ? item_of.direct : item_of.hashed[part.worker]).data(),
             baskets.items.data(), first_item[index],
             baskets.offsets.data() + first_basket[index] + 1);
    });
  });
  return result;
}

}  // namespace tallyset::reading
