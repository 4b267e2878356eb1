#include "read/blocks.hpp"

#include <algorithm>
#include <optional>

#include "base/tuning.hpp"
#include "baskets/tally.hpp"
#include "read/menu.hpp"
#include "tallyset/error.hpp"

namespace tallyset::reading {
namespace {

using tuning::kReadBlockBytes;

struct Block {
  /// Empty when the block failed or starts no line.
  std::optional<Part> part;
  std::uint64_t begin = 0;
  /// Its `line` counts the lines parsed.
  Cursor stop;
};

class BlockReader {
 public:
  BlockReader(TextFile& file, Cursor start, const std::function<BlockParser&(unsigned)>& parser_of)
      : file_(file), parser_of_(parser_of), buffers_(file.context().threads()), cursor_(start) {}

  std::vector<Part> run() {
    const bool whole = file_.input().complete();
    const std::uint64_t round =
        kReadBlockBytes * buffers_.size() *
        (whole ? tuning::kFileBlocksPerRound : tuning::kStreamBlocksPerRound);
    while (!file_.ends_at(cursor_.offset)) {
      read_round(file_.load(cursor_, std::max(round, 2 * unclosed_)));
      check_basket_count(rows_);
    }
    return std::move(parts_);
  }

 private:
  void read_round(std::uint64_t end) {
    const std::uint64_t begin = cursor_.offset;
    const auto edge = [&](std::size_t block) {
      return std::min(end, begin + block * kReadBlockBytes);
    };
    std::vector<Block> blocks((end - begin + kReadBlockBytes - 1) / kReadBlockBytes);
    Context& context = file_.context();
    context.parallel_for(blocks.size(), [&](std::size_t block, unsigned worker) {
      if (file_.input().is_regular_file()) {
        context.set_fraction(static_cast<double>(edge(block)) /
                             static_cast<double>(file_.input().end()));
      }
      const Lines lines =
          file_.copy_lines(edge(block), edge(block + 1), block == 0, buffers_[worker]);
      if (!lines.text.empty() && lines.invalid == nullptr) blocks[block] = guess(lines, worker);
    });
    for (std::size_t block = 0; block < blocks.size(); ++block) {
      const std::optional<Part>& part = blocks[block].part;
      const bool fits = part && blocks[block].begin == cursor_.offset;
      if (fits) {
        accept(std::move(blocks[block]));
      } else if (part) {
        parser_of_(part->worker).discard(*part);
      }
      // A row that is still open goes on with the next block. Waiting until its text has doubled
      // keeps the work linear.
      const std::uint64_t to = edge(block + 1);
      const bool due = to == end || (!fits && to >= cursor_.offset + 2 * unclosed_);
      if (cursor_.offset < to && due) parse_in_order(to);
    }
  }

  Block parse(const Lines& lines, unsigned worker) {
    BlockParser& parser = parser_of_(worker);
    Block block{parser.parse(lines.text), lines.begin, {lines.end, lines.count}};
    block.part->worker = worker;
    if (parser.position() != lines.text.data() + lines.text.size()) {
      block.stop = lines.cursor_at({0, 0}, parser.position());
    }
    return block;
  }

  Block guess(const Lines& lines, unsigned worker) {
    try {
      return parse(lines, worker);
    } catch (const Interrupted&) {
      throw;
    } catch (const Error&) {
      return {};
    }
  }

  /// Parses the lines from the cursor that start before `to`.
  void parse_in_order(std::uint64_t to) {
    file_.context().checkpoint();
    const Lines lines = file_.copy_lines(cursor_.offset, to, true, buffers_[0]);
    file_.check(lines, cursor_);
    const auto located = [&](const Error& error) {
      return file_.at_line(lines.cursor_at(cursor_, parser_of_(0).position()).line,
                           error.message());
    };
    try {
      accept(parse(lines, 0));
    } catch (const BadRow& error) {
      throw BadRow(located(error));
    } catch (const DataError& error) {
      throw DataError(located(error));
    } catch (const LimitError& error) {
      throw LimitError(located(error));
    }
    unclosed_ = lines.end - cursor_.offset;
    const bool last = file_.ends_at(lines.end);
    if (unclosed_ > (last ? 0 : kMaxLineBytes)) {
      throw DataError(file_.open_quote_message(cursor_.line, last ? 0 : unclosed_));
    }
  }

  void accept(Block&& block) {
    if (block.stop.offset != cursor_.offset) unclosed_ = 0;
    block.part->first_line = cursor_.line;
    cursor_ = {block.stop.offset, cursor_.line + block.stop.line};
    rows_ += block.part->rows;
    parts_.push_back(std::move(*block.part));
  }

  TextFile& file_;
  const std::function<BlockParser&(unsigned)>& parser_of_;
  std::vector<Buffer<char>> buffers_;
  std::vector<Part> parts_;
  /// Everything before it is in `parts_`.
  Cursor cursor_;
  /// The bytes after the cursor that are known to end within quotes.
  std::uint64_t unclosed_ = 0;
  std::uint64_t rows_ = 0;
};

}  // namespace

std::vector<Part> parse_blocks(TextFile& file, Cursor start,
                               const std::function<BlockParser&(unsigned)>& parser_of) {
  return BlockReader(file, start, parser_of).run();
}

}  // namespace tallyset::reading
