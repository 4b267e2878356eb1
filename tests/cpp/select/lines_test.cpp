#include "kernels/lines.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace tallyset::kernels {
namespace {

std::string ending_text(Count count, const Interval* bounds) {
  std::string text(count % 40, '.');
  text += std::to_string(count);
  if (bounds != nullptr) text += std::to_string(bounds->upper);
  return text + "\n";
}

class TestEndings final : public LineEndings {
 public:
  TestEndings() : LineEndings(4, 48) {}

 private:
  char* write(char* out, Count count, const Interval* bounds) const override {
    return std::ranges::copy(ending_text(count, bounds), out).out;
  }
};

struct TestLabels {
  TextBuffer text;
  std::vector<std::size_t> offsets = {kLabelMargin};
  std::vector<std::uint32_t> ranks;
  std::size_t longest = 0;

  TestLabels(std::mt19937& random, std::size_t items, std::size_t most_bytes) : ranks(items) {
    text.append(std::string(kLabelMargin, ' '));
    for (std::size_t item = 0; item < items; ++item) {
      std::string label(random() % most_bytes, static_cast<char>('a' + item % 26));
      label.append(std::to_string(item)).append(",");
      text.append(label);
      offsets.push_back(text.size());
      longest = std::max(longest, label.size());
    }
    text.room(kLabelMargin);
    std::iota(ranks.begin(), ranks.end(), 0);
    if (random() % 3 != 0) std::ranges::shuffle(ranks, random);
  }

  [[nodiscard]] std::string joined(ItemSpan items) const {
    std::string list;
    for (const Item item : items) {
      list += text.view().substr(offsets[item], offsets[item + 1] - offsets[item]);
    }
    return list;
  }
};

struct TestBatch {
  std::vector<Family> families;
  std::vector<Item> items;
  std::vector<Interval> bounds;

  TestBatch(std::mt19937& random, std::size_t item_count, std::size_t most_added) {
    const bool with_bounds = random() % 4 == 0;
    const bool rising = random() % 3 == 0;
    std::vector<Item> order(item_count);
    std::iota(order.begin(), order.end(), 0);
    for (std::uint32_t size = 0, left = random() % 20; left > 0; --left) {
      const std::uint32_t kept = random() % 3 == 0 ? size : random() % (size + 1);
      const std::uint32_t added = std::min(random() % (most_added + 1), item_count - kept);
      size = kept + added;
      const std::uint32_t optional =
          with_bounds ? 0 : std::min<std::size_t>(random() % 6, item_count - size);
      if (!rising) std::shuffle(order.begin() + kept, order.end(), random);
      items.insert(items.end(), order.begin() + kept, order.begin() + size + optional);
      families.push_back({random() % 100, kept, added, optional});
      if (with_bounds) bounds.push_back({0, random() % 100});
    }
  }
};

/// The plain lines and the sorted ones, item by item.
std::pair<std::string, std::string> expected_lines(const SetBatch& batch,
                                                   const TestLabels& labels) {
  std::string plain;
  std::string sorted;
  std::size_t last_index = kUnlimited;
  unsigned member = 0;
  batch.for_each_set([&](ItemSpan set, Count count, std::size_t index) {
    const std::string ending =
        ending_text(count, batch.bounds.empty() ? nullptr : &batch.bounds[index]);
    std::vector<Item> items(set.begin(), set.end());
    // The family's first two optional items go last.
    member = index == last_index ? member + 1 : 0;
    last_index = index;
    const Family& family = batch.families[index];
    const auto optional = items.begin() + family.kept + family.added;
    std::rotate(optional, optional + std::popcount(member & 3U), items.end());
    plain.append(labels.joined(items)).append(ending);

    std::ranges::sort(items, {}, [&](Item item) { return labels.ranks[item]; });
    sorted.append("<[").append(labels.joined(items));
    if (!items.empty()) sorted.pop_back();
    sorted.append("]").append(ending);
  });
  return {plain, sorted};
}

TEST(LineKernels, EveryInstructionSetWritesWhatAPlainLoopDoes) {
  for (const Isa isa : supported_isas()) {
    const LineKernels& kernels = line_kernels(isa);
    ASSERT_EQ(kernels.isa, isa);
    std::mt19937 random(1);
    LineScratch scratch;
    for (int round = 0; round < 1500; ++round) {
      const std::size_t item_count = 1 + random() % 90;
      const TestLabels labels(random, item_count, round % 10 == 0 ? 300 : 1 + round % 7 * 3);
      const TestBatch owned(random, item_count, round % 7 == 0 ? 70 : 1 + round % 4);
      const SetBatch batch{owned.families, owned.items, owned.bounds};
      const LineLabels view{&labels.text.view().front(), labels.offsets.data(), labels.longest,
                            labels.ranks.data()};
      const auto [plain, sorted] = expected_lines(batch, labels);
      const auto lines = static_cast<Count>(std::ranges::count(plain, '\n'));
      TestEndings endings;

      TextBuffer text;
      scratch.usual_bytes = random() % 120;
      ASSERT_EQ(kernels.write_plain(batch, view, endings, scratch, text), lines);
      ASSERT_EQ(text.view(), plain) << isa_name(isa) << " round " << round;

      text = {};
      scratch.usual_bytes = random() % 120;
      ASSERT_EQ(kernels.write_sorted(batch, view, "<[", endings, scratch, text), lines);
      ASSERT_EQ(text.view(), sorted) << isa_name(isa) << " round " << round;
    }
  }
}

}  // namespace
}  // namespace tallyset::kernels
