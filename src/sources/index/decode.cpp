#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <iterator>

#include "sources/index/file_format.hpp"
#include "tallyset/error.hpp"

namespace tallyset {
namespace {

constexpr std::size_t kChecksumBytes = 8;
constexpr std::size_t kLevelEntryBytes = 19;
constexpr std::size_t kSmallestLabelBytes = 5;
constexpr std::size_t kNodesPerCheckpoint = std::size_t{1} << 18U;
constexpr const char* kRemedy = "copy it again, or rebuild it from the data";

class Decoder {
 public:
  Decoder(std::string_view bytes, std::string_view name, Context& context)
      : bytes_(bytes), name_(name), context_(&context) {}

  DecodedIndex decode() && {
    check_envelope();
    rest_ = bytes_.substr(0, bytes_.size() - kChecksumBytes).substr(kIndexMagic.size());
    const unsigned item_bytes = read_header();
    std::vector<TrieLevel> levels = read_level_table();
    std::vector<DictionaryEntry> entries = read_labels(levels[1].size);
    read_settings();
    for (std::size_t size = 0; size < levels.size(); ++size) {
      if (size >= 2) levels[size].items = skip(std::size_t{levels[size].size} * item_bytes);
      levels[size].records = skip(levels[size].record_bytes());
    }
    expect(rest_.empty(), "bytes follow its last level");
    const char* const end = skip(0);
    levels.push_back(
        {.items = end, .records = end, .first_id = levels.back().first_id + levels.back().size});
    index_.trie = SetTrie(std::move(levels), item_bytes);
    check_trie();
    make_dictionary(entries);
    return std::move(index_);
  }

 private:
  [[noreturn]] void fail(std::string_view what) const {
    throw DataError(fmt::format("{} {}", name_, what));
  }

  [[noreturn]] void fail_as_damaged(std::string_view why) const {
    fail(fmt::format("is a damaged index: {}; {}", why, kRemedy));
  }

  void expect(bool holds, const char* otherwise) const {
    if (!holds) fail_as_damaged(otherwise);
  }

  /// Returns where the skipped bytes start.
  const char* skip(std::size_t bytes) {
    expect(bytes <= rest_.size(), "a section runs past its end");
    rest_.remove_prefix(bytes);
    return rest_.data() - bytes;
  }

  std::uint64_t number(std::size_t bytes) {
    std::uint64_t value = 0;
    std::memcpy(&value, skip(bytes), bytes);
    return value;
  }

  std::string_view text() {
    const std::size_t size = number(4);
    return {skip(size), size};
  }

  /// The version comes before the size and the checksum, which a later one may move.
  void check_envelope() const {
    if (bytes_.empty()) fail("is empty, so it is not a tallyset index");
    if (!looks_like_index(bytes_)) fail("is not a tallyset index; make one with `tallyset index`");
    expect(kIndexMagic.starts_with(bytes_.substr(0, kIndexMagic.size())),
           "its first bytes are changed, as by a transfer in text mode");
    if (bytes_.size() >= kFileSizeOffset) {
      const auto version = load_word(&bytes_[kIndexMagic.size()]) & low_bits(32);
      expect(version != 0, "its format version is 0");
      if (version > kIndexVersion) {
        fail(
            fmt::format("has format version {}, which is newer than version {} that this release "
                        "reads; upgrade tallyset, or rebuild the index if it is damaged",
                        version, kIndexVersion));
      }
    }
    expect(bytes_.size() >= kFileSizeOffset + 8 + kChecksumBytes, "it is cut short in its header");
    if (const std::uint64_t size = load_word(&bytes_[kFileSizeOffset]); size != bytes_.size()) {
      fail_as_damaged(fmt::format("it {} {} bytes, and its header says {}",
                                  size > bytes_.size() ? "is cut short at" : "has", bytes_.size(),
                                  size));
    }
    const std::string_view body = bytes_.substr(0, bytes_.size() - kChecksumBytes);
    expect(index_checksum(body) == load_word(&bytes_[body.size()]), "its checksum does not match");
  }

  /// Returns the width of an item.
  unsigned read_header() {
    IndexInfo& info = index_.head.info;
    info.format_version = static_cast<std::uint32_t>(number(4));
    const std::uint64_t kind = number(1);
    const std::uint64_t border = number(1);
    const auto item_bytes = static_cast<unsigned>(number(2));
    info.file_size = number(8);
    info.bytes = bytes_;
    index_.head.basket_count = number(8);
    info.min_count = number(8);
    info.depth = number(8);
    info.max_size = number(8);
    info.fingerprint = number(8);
    expect(kind < std::size(kKindCodes) && border < std::size(kBorderCodes), "its kind is unknown");
    info.kind = kKindCodes[kind];
    info.border = kBorderCodes[border];
    expect(info.min_count > 0 && info.depth > 0 && info.max_size > 0 &&
               is_lossless(info.kind, info.depth, info.border),
           "its options are not those of a lossless representation");
    expect(item_bytes == 1 || item_bytes == 2 || item_bytes == 4, "its item width is unknown");
    return item_bytes;
  }

  std::vector<TrieLevel> read_level_table() {
    IndexInfo& info = index_.head.info;
    const std::uint64_t level_count = number(8);
    expect(level_count >= 2 && level_count <= rest_.size() / kLevelEntryBytes,
           "its number of levels is impossible");
    std::vector<TrieLevel> levels(level_count);
    std::uint64_t nodes = 0;
    for (TrieLevel& level : levels) {
      const std::uint64_t size = number(8);
      const Count sets = number(8);
      expect(size < low_bits(32) - nodes && sets <= size, "a level has too many sets");
      level.size = static_cast<std::uint32_t>(size);
      level.first_id = static_cast<std::uint32_t>(nodes);
      nodes += size;
      info.sets_by_size.push_back(sets);
      info.set_count += level.first_id == 0 ? 0 : sets;
      unsigned bits[3] = {};
      for (unsigned& width : bits) width = static_cast<unsigned>(number(1));
      expect(bits[0] <= 32 && std::ranges::max(bits) <= kMaxFieldBits, "a field is too wide");
      level.set_widths(bits[0], bits[1], bits[2]);
    }
    while (info.sets_by_size.size() > 1 && info.sets_by_size.back() == 0) {
      info.sets_by_size.pop_back();
    }
    expect(levels[0].size == 1, "it has no single root");
    // Every other kind holds all the subsets of its longest set.
    expect(info.kind == Kind::kClosed || level_count == 2 ||
               level_count <= static_cast<std::uint64_t>(std::bit_width(nodes)),
           "it lacks the subsets of its sets");
    return levels;
  }

  std::vector<DictionaryEntry> read_labels(std::size_t items) {
    expect(items <= rest_.size() / kSmallestLabelBytes, "it has fewer labels than items");
    context_->require_memory(items * 3 * sizeof(DictionaryEntry), "the labels of the index");
    std::vector<DictionaryEntry> entries(items);
    for (DictionaryEntry& entry : entries) {
      const std::uint64_t type = number(1);
      expect(type <= 1, "a label's type is unknown");
      entry.type = type == 1 ? LabelType::kInteger : LabelType::kText;
      entry.label = text();
    }
    return entries;
  }

  void read_settings() {
    for (std::uint64_t left = number(4); left > 0; --left) {
      const std::string_view name = text();
      index_.head.settings.emplace_back(name, text());
    }
    for (std::uint64_t left = number(4); left > 0; --left) {
      index_.head.info.without.emplace_back(text());
    }
  }

  void check_trie() const {
    const SetTrie& trie = index_.trie;
    expect(trie.count(SetTrie::root()) == index_.head.basket_count && trie.hint({}) == 0,
           "its root is not the empty set");
    for (std::uint32_t size = 0; size <= trie.height(); ++size) {
      std::uint32_t next = 0;
      for (std::uint32_t index = 0; index < trie.level_size(size); ++index) {
        if ((index + 1) % kNodesPerCheckpoint == 0) context_->checkpoint();
        const auto [begin, end] = trie.children({size, index});
        expect(begin == next && begin <= end && end <= trie.level_size(size + 1),
               "its sets do not form a tree");
        if (begin < end) check_children({size, index}, begin, end);
        next = end;
      }
      expect(next == trie.level_size(size + 1), "a set has no parent");
    }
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
    expect(sound, "a set's items, count or hint are impossible");
  }

  void make_dictionary(std::span<DictionaryEntry> entries) {
    for (Item item = 0; item < entries.size(); ++item) {
      entries[item].count = index_.trie.count({1, item});
    }
    Buffer<Item> numbers;
    index_.head.dictionary = Dictionary(entries, &numbers);
    expect(std::ranges::is_sorted(numbers), "its items are out of order");
  }

  std::string_view bytes_;
  std::string_view name_;
  Context* context_;
  std::string_view rest_;
  DecodedIndex index_;
};

}  // namespace

bool is_lossless(Kind kind, std::size_t depth, Border border) {
  if (kind != Kind::kFree) return kind != Kind::kMaximal && border == Border::kNone;
  return border != Border::kNone && (border != Border::kInfrequent || depth == 1);
}

// Text in UTF-8 never starts with the first byte, and holds no zero byte as the version does.
bool looks_like_index(std::string_view head) {
  if (head.size() < kIndexMagic.size()) return !head.empty() && kIndexMagic.starts_with(head);
  if (head.starts_with(kIndexMagic.substr(0, 6))) return true;
  std::size_t changed = 0;
  for (std::size_t at = 0; at < kIndexMagic.size(); ++at) {
    changed += head[at] == kIndexMagic[at] ? 0 : 1;
  }
  return changed == 1 && head.substr(kIndexMagic.size(), 4).find('\0') != std::string_view::npos;
}

DecodedIndex decode_index(std::string_view bytes, std::string_view name, Context& context) {
  return Decoder(bytes, name, context).decode();
}

}  // namespace tallyset
