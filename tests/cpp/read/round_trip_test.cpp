#include <gtest/gtest.h>
#include <zstd.h>

#include <algorithm>
#include <random>

#include "base/tuning.hpp"
#include "read/baskets.hpp"
#include "tallyset/error.hpp"
#include "tallyset/read.hpp"

namespace tallyset {
namespace {

using Row = std::vector<std::string>;

/// Makes random data, and spells it in random ways.
class Writer {
 public:
  explicit Writer(unsigned seed) : random_(seed) {}

  std::size_t below(std::size_t bound) { return random_() % bound; }

  std::string word() {
    static const Row pieces{"a", "b",  "tea", "NA", "007", "7",  "é",  "茶", ",",
                            ";", "\t", "|",   " ",  "\"",  "\n", "\\", "'",  "%"};
    std::string text = pieces[below(8)];
    for (std::size_t more = below(4); more > 0; --more) text += pieces[below(pieces.size())];
    return text + pieces[below(8)];
  }

  /// Mostly of up to `digits` digits. The rest leave the vector path.
  std::string integer(std::size_t digits, std::size_t one_odd_in) {
    static const Row odd{"007", "-3", "00", "12345678", "99999999999999999999"};
    std::size_t bound = 10;
    for (std::size_t more = below(digits); more > 0; --more) bound *= 10;
    return below(one_odd_in) == 0 ? odd[below(odd.size())] : std::to_string(below(bound));
  }

  template <typename Label>
  LabelBaskets baskets(std::size_t count, std::size_t label_count, std::size_t fewest,
                       Label label) {
    Row labels(label_count);
    std::ranges::generate(labels, label);
    LabelBaskets result(count);
    for (Basket& basket : result) {
      for (std::size_t more = fewest + below(6); more > 0; --more)
        basket.insert(labels[below(label_count)]);
    }
    return result;
  }

  /// In any order, and sometimes with a repeat.
  Row items(const Basket& basket) {
    Row row(basket.begin(), basket.end());
    if (!row.empty() && below(5) == 0) row.push_back(row[0]);
    std::shuffle(row.begin(), row.end(), random_);
    return row;
  }

  std::string csv(const std::vector<Row>& rows, char separator) {
    const std::string line_end = Row{"\n", "\r\n", "\r"}[below(3)];
    const bool quote_all = below(4) == 0;
    const std::string padding = below(4) == 0 ? " " : "";
    std::string text = below(4) == 0 ? "\uFEFF" : "";
    for (const Row& row : rows) {
      for (const std::string& cell : row) {
        if (&cell != row.data()) text.append(1, separator).append(padding);
        const bool needed =
            (cell.empty() && separator == ' ') ||
            cell.find_first_of(std::string{separator, '\n', '\t', '"'}) != std::string::npos;
        text += quote_all || needed ? quoted(cell, line_end) : cell;
      }
      text += line_end;
    }
    if (below(2) == 0 && !rows.empty() && !rows.back().empty())
      text.resize(text.size() - line_end.size());
    return text;
  }

  ReadResult read(const std::string& text, ReadOptions options) {
    // Random words with separators and line breaks do look like rows at times.
    options.multiline = true;
    const std::vector<Isa> isas = supported_isas();
    Context context(
        {.threads = static_cast<unsigned>(1 + below(4)), .isa = isas[below(isas.size())]});
    if (below(3) != 0) return read_bytes(text, options, context);
    // Compression takes the path of streams.
    std::string packed(ZSTD_compressBound(text.size()), '\0');
    packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
    return read_bytes(packed, options, context);
  }

  char separator() { return ",;\t| "[below(5)]; }
  void shuffle(std::span<Row> rows) { std::shuffle(rows.begin(), rows.end(), random_); }

 private:
  static std::string quoted(const std::string& cell, const std::string& line_end) {
    std::string text(1, '"');
    for (const char byte : cell)
      text += byte == '\n' ? line_end : std::string(byte == '"' ? 2 : 1, byte);
    return text + '"';
  }

  std::mt19937 random_;
};

/// Every hundredth case spans many blocks.
std::size_t size_for(unsigned seed, Writer& writer) {
  return seed % 100 == 0 ? 25'000 : 1 + writer.below(30);
}

constexpr unsigned kSeeds = 400;

TEST(RoundTrip, DelimitedBaskets) {
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    Writer writer(seed);
    const std::size_t size = size_for(seed, writer);
    const LabelBaskets baskets = writer.baskets(size, size * 3, 0, [&] { return writer.word(); });
    std::vector<Row> rows;
    for (const Basket& basket : baskets) rows.push_back(writer.items(basket));
    const ReadOptions options{
        .layout = Layout::kBaskets, .separator = writer.separator(), .keep_empty = true};
    const std::string text = writer.csv(rows, *options.separator);
    ASSERT_EQ(baskets_of(*writer.read(text, options).data), baskets) << seed;
  }
}

TEST(RoundTrip, Integers) {
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    Writer writer(seed);
    const std::size_t size = size_for(seed, writer) * 3;
    const std::size_t digits = 1 + (seed / 100 + seed) % 7;
    LabelBaskets baskets =
        writer.baskets(size, size * 2, 0, [&] { return writer.integer(digits, size); });
    const ReadOptions options{.keep_empty = writer.below(2) == 0};
    const std::string line_end = Row{"\n", " \r\n", "\r"}[writer.below(3)];
    std::string text;
    for (const Basket& basket : baskets) {
      for (const std::string& item : writer.items(basket))
        text.append(Row{" ", "\t", "  "}[writer.below(3)]).append(item);
      text += line_end;
    }
    if (!options.keep_empty) std::erase(baskets, Basket());
    ASSERT_EQ(baskets_of(*writer.read(text, options).data), baskets) << seed;
  }
}

TEST(RoundTrip, LongRowsInAnyOrder) {
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    Writer writer(seed);
    const LabelBaskets baskets =
        writer.baskets(size_for(seed, writer), 40, 1, [&] { return writer.word(); });
    std::vector<Row> rows{{"Day", "Note", "Item", "Till", "Count"}};
    for (std::size_t id = 0; id < baskets.size(); ++id) {
      const std::string day = std::to_string(id / 7);
      const std::string till = std::to_string(id % 7);
      for (const std::string& item : writer.items(baskets[id]))
        rows.push_back({day, writer.word(), item, till, "2"});
      if (writer.below(3) == 0) rows.push_back({day, "", "returned", till, "-1"});
    }
    if (writer.below(2) == 0) writer.shuffle(std::span(rows).subspan(1));
    const ReadOptions options{
        .id = {"day", "TILL"}, .item = "item", .where = {"count>0"}, .keep_ids = true};
    const ReadResult read = writer.read(writer.csv(rows, writer.separator()), options);
    const LabelBaskets found = baskets_of(*read.data);
    ASSERT_EQ(found.size(), baskets.size()) << seed;
    for (std::size_t basket = 0; basket < found.size(); ++basket) {
      const auto id = [&](std::size_t column) {
        const CodedColumn& cells = read.ids.at(column).cells;
        return std::stoul(std::string(cells.values[cells.codes[basket]]));
      };
      ASSERT_EQ(found[basket], baskets.at(id(0) * 7 + id(1))) << seed;
    }
  }
}

TEST(RoundTrip, OneHot) {
  const std::vector<Row> spellings{{"0", "1"}, {"False", "True"}, {"no", "YES"}, {"0.0", "1.0"}};
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    Writer writer(seed);
    const LabelBaskets baskets =
        writer.baskets(size_for(seed, writer), 12, 0, [&] { return writer.word(); });
    Basket names{"never", "nor this"};
    for (const Basket& basket : baskets) names.insert(basket.begin(), basket.end());
    std::vector<Row> rows{{names.begin(), names.end()}};
    for (const Basket& basket : baskets) {
      Row& row = rows.emplace_back();
      for (const std::string& name : names) row.push_back(spellings[seed % 4][basket.count(name)]);
    }
    const ReadOptions options{.separator = writer.separator()};
    ASSERT_EQ(baskets_of(*writer.read(writer.csv(rows, *options.separator), options).data), baskets)
        << seed;
  }
}

TEST(RoundTrip, Table) {
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    Writer writer(seed);
    std::vector<Row> rows{{"x", "y z", "w"}};
    LabelBaskets baskets(size_for(seed, writer));
    for (Basket& basket : baskets) {
      rows.push_back({writer.word(), writer.below(3) == 0 ? "" : writer.word(), writer.word()});
      for (std::size_t column = 0; column < 3; ++column) {
        if (!rows.back()[column].empty())
          basket.insert(rows[0][column] + "=" + rows.back()[column]);
      }
    }
    const ReadOptions options{.layout = Layout::kTable, .bins = 0, .separator = ",;\t|"[seed % 4]};
    ASSERT_EQ(baskets_of(*writer.read(writer.csv(rows, *options.separator), options).data), baskets)
        << seed;
  }
}

std::string repeated(std::string_view text, std::size_t bytes) {
  std::string result;
  while (result.size() < bytes) result += text;
  return result;
}

std::string error_of(Writer& writer, const std::string& text, const ReadOptions& options) {
  try {
    writer.read(text, options);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

TEST(Blocks, RowsLongerThanABlockOrARound) {
  const std::size_t round = tuning::kReadBlockBytes * tuning::kStreamBlocksPerRound;
  for (unsigned seed = 0; seed < 8; ++seed) {
    Writer writer(seed);
    // Taken alone, the note's lines would be rows of other items.
    const std::string note = repeated("9,wrong,x\n", seed % 2 == 0 ? round * 2 : round / 5);
    const std::string text =
        "id,item,note\n1,5,\"" + note + "\"\n1,6," + repeated("y", round / 5) + "\n2,5,\n";
    const ReadResult read = writer.read(text, {.id = {"id"}, .item = "item"});
    EXPECT_EQ(baskets_of(*read.data), (LabelBaskets{{"5", "6"}, {"5"}}));
    EXPECT_EQ(read.data->dictionary().type(0), LabelType::kInteger);
  }
}

TEST(Blocks, TheFirstErrorHasItsLine) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    Writer writer(seed);
    const std::string line_end = Row{"\n", "\r\n", "\r"}[seed % 3];
    const std::string good =
        repeated("a,\"b" + line_end + "c\"" + line_end, 100'000 + writer.below(400'000));
    const auto line = std::ranges::count(good, line_end[0]) + 1;
    const std::string rest = repeated("a,b\n", 300'000);
    for (const std::string bad : {"a,\"b\"c\n", "a,\xE9\n", "a,\"b\n"}) {
      const std::string error = error_of(writer, good + bad + rest, {.layout = Layout::kBaskets});
      EXPECT_TRUE(error.starts_with("the data, line " + std::to_string(line) + ":")) << error;
    }
  }
}

}  // namespace
}  // namespace tallyset
