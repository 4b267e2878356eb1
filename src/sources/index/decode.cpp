#include <algorithm>
#include <utility>

#include "sources/index/file_format.hpp"
#include "sources/index/node_runs.hpp"
#include "sources/index/sections.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kLevelEntryBytes = 19;

class Decoder {
 public:
  Decoder(const CheckedFile& file, Context& context)
      : in_(file.sections),
        item_bytes_(file.header.item_bytes),
        origin_(file.origin),
        context_(&context),
        index_{{file.header.info, file.header.basket_count}} {}

  DecodedIndex decode() && {
    IndexHead& head = index_.head;
    std::vector<TrieLevel> levels = read_level_table();
    std::vector<DictionaryEntry> entries = read_labels(in_, levels[1].size, *context_);
    head.settings = read_settings(in_, *context_);
    const std::size_t removed = in_.length();
    context_->require_memory(removed * sizeof(std::string), "the labels of the index");
    head.info.without.resize(removed);
    for (std::string& key : head.info.without) key = in_.text();
    std::vector<ItemFacts> facts;
    if (in_.version() > 1) {
      facts = read_facts(in_, entries.size(), *context_);
      head.sizes = read_size_classes(in_, *context_);
    }
    read_trie(std::move(levels));
    if (origin_ == Origin::kOutside) check_trie();

    for (Item item = 0; item < entries.size(); ++item) {
      entries[item].count = index_.trie.count({1, item});
    }
    head.dictionary = checked_dictionary(entries, std::move(facts), in_);
    in_.expect(!head.sizes || (is_consistent(*head.sizes, head.dictionary, head.basket_count) &&
                               head.sizes->classes.size() ==
                                   head.dictionary.frequent_size(head.info.min_count)),
               "its counts by basket size do not add up");
    return std::move(index_);
  }

 private:
  std::vector<TrieLevel> read_level_table() {
    IndexInfo& info = index_.head.info;
    const std::uint64_t level_count = in_.fixed(8);
    in_.expect(level_count >= 2 && level_count <= in_.left() / kLevelEntryBytes,
               "its number of levels is impossible");
    std::vector<TrieLevel> levels(level_count);
    std::uint64_t nodes = 0;
    for (TrieLevel& level : levels) {
      const std::uint64_t size = in_.fixed(8);
      const Count sets = in_.fixed(8);
      in_.expect(size < low_bits(32) - nodes && sets <= size, "a level has too many sets");
      level.size = static_cast<std::uint32_t>(size);
      level.first_id = static_cast<std::uint32_t>(nodes);
      nodes += size;
      info.sets_by_size.push_back(sets);
      info.set_count += level.first_id == 0 ? 0 : sets;
      unsigned bits[3] = {};
      for (unsigned& width : bits) width = in_.byte();
      in_.expect(bits[0] <= 32 && std::ranges::max(bits) <= kMaxFieldBits, "a field is too wide");
      level.set_widths(bits[0], bits[1], bits[2]);
    }
    while (info.sets_by_size.size() > 1 && info.sets_by_size.back() == 0) {
      info.sets_by_size.pop_back();
    }
    in_.expect(levels[0].size == 1, "it has no single root");
    // Every other kind holds all the subsets of its longest set.
    in_.expect(info.kind == Kind::kClosed || level_count == 2 ||
                   level_count <= static_cast<std::uint64_t>(std::bit_width(nodes)),
               "it lacks the subsets of its sets");
    return levels;
  }

  void read_trie(std::vector<TrieLevel> levels) {
    for (std::size_t size = 0; size < levels.size(); ++size) {
      TrieLevel& level = levels[size];
      if (size >= 2) level.items = in_.take(std::size_t{level.size} * item_bytes_).data();
      level.records = in_.take(level.record_bytes()).data();
    }
    in_.expect(in_.left() == 0, "bytes follow its last level");
    const char* const end = in_.take(0).data();
    levels.push_back(
        {.items = end, .records = end, .first_id = levels.back().first_id + levels.back().size});
    index_.trie = SetTrie(std::move(levels), item_bytes_);
  }

  void check_trie() const {
    const SetTrie& trie = index_.trie;
    in_.expect(trie.count(SetTrie::root()) == index_.head.basket_count && trie.hint({}) == 0,
               "its root is not the empty set");
    std::vector<NodeRun> runs;
    for (std::uint32_t size = 0; size <= trie.height(); ++size) {
      const std::uint32_t nodes = trie.level_size(size);
      in_.expect(nodes == 0 || trie.children({size, 0}).begin == 0, "its sets do not form a tree");
      in_.expect(
          (nodes == 0 ? 0 : trie.children({size, nodes - 1}).end) == trie.level_size(size + 1),
          "a set has no parent");
      add_node_runs(size, nodes, runs);
    }
    share_runs(runs, *context_, [&](std::size_t at, unsigned /*worker*/) {
      const auto size = static_cast<std::uint32_t>(runs[at].level);
      for (auto index = static_cast<std::uint32_t>(runs[at].first); index < runs[at].end; ++index) {
        const auto [begin, end] = trie.children({size, index});
        in_.expect(begin <= end && end <= trie.level_size(size + 1), "its sets do not form a tree");
        if (begin < end) check_children({size, index}, begin, end);
      }
    });
  }

  void check_children(SetTrie::Node parent, std::uint32_t begin, std::uint32_t end) const {
    const SetTrie& trie = index_.trie;
    const std::uint32_t size = parent.size + 1;
    const Kind kind = index_.head.info.kind;
    const unsigned hint_bits = kind == Kind::kFrequent ? 0 : kind == Kind::kClosed ? 1 : size + 1;
    const Count most = trie.count(parent);
    Item above = size == 1 ? end : trie.item(parent);
    bool sound = true;
    for (std::uint32_t index = end; index-- > begin;) {
      const SetTrie::Node node{size, index};
      const Item item = trie.item(node);
      sound &= item < above && trie.count(node) <= most && trie.hint(node) >> hint_bits == 0;
      above = item;
    }
    in_.expect(sound, "a set's items, count or hint are impossible");
  }

  ByteReader in_;
  unsigned item_bytes_;
  Origin origin_;
  Context* context_;
  DecodedIndex index_;
};

}  // namespace

DecodedIndex decode_index(const CheckedFile& file, Context& context) {
  return Decoder(file, context).decode();
}

}  // namespace tallyset
