// Lanes copy the sets as strings of bytes. A sample sort puts those in the order in which a walk of
// the trie meets them, and then each adds the nodes that it does not share with the one before.

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>

#include "base/buffers.hpp"
#include "base/hashing.hpp"
#include "base/runs.hpp"
#include "sources/index/file_format.hpp"
#include "sources/index/trie_collector.hpp"

namespace tallyset {
namespace {

/// The sets that a thread takes at once. With their bytes they fit its cache.
constexpr std::size_t kRunLength = std::size_t{1} << 14U;
constexpr std::size_t kMostBuckets = 1024;
constexpr std::size_t kSamplesPerBucket = 8;

/// A stored set: its count (8 bytes), the number of bytes that follow (4), and its items, falling,
/// each with its highest byte first.
class SetBytes {
 public:
  static constexpr std::size_t kHead = 12;

  SetBytes() = default;
  explicit SetBytes(const char* start) : start_(start) {}

  [[nodiscard]] Count count() const { return load_word(start_); }
  [[nodiscard]] std::string_view items() const {
    return {start_ + kHead, static_cast<std::uint32_t>(load_word(start_ + sizeof(Count)))};
  }
  [[nodiscard]] SetBytes next() const { return SetBytes(start_ + kHead + items().size()); }

  /// The `size` bytes of the items from `offset` on as a number, with zeros past their end.
  [[nodiscard]] std::uint64_t number(std::size_t offset, std::size_t size) const {
    const std::string_view all = items();
    if (offset >= all.size()) return 0;
    const std::uint64_t word = load_word(all.data() + offset);
    std::uint64_t number = 0;
    for (unsigned byte = 0; byte < 8; ++byte)
      number |= (word >> 8 * byte & 0xFFU) << (56 - 8 * byte);
    const std::size_t missing = 8 - std::min<std::size_t>(all.size() - offset, 8);
    return number >> 8 * missing << 8 * missing >> 8 * (8 - size);
  }

 private:
  const char* start_;
};

struct Entry {
  /// While sorting, 8 bytes of the set. Afterwards, how many items it shares with the one before.
  std::uint64_t key;
  SetBytes set;
};

bool comes_before(const Entry& left, const Entry& right) {
  return left.key != right.key ? left.key < right.key : left.set.items() < right.set.items();
}

/// The sets agree before `offset`, and their keys start there.
void sort_entries(std::span<Entry> entries, std::size_t offset) {
  constexpr std::size_t kDeepest = 64;
  if (entries.size() <= 4 || offset >= kDeepest) {
    std::ranges::sort(entries, comes_before);
    return;
  }
  std::ranges::sort(entries, {}, &Entry::key);
  for (auto begin = entries.begin(); begin != entries.end();) {
    const auto end = std::find_if(begin + 1, entries.end(),
                                  [&](const Entry& entry) { return entry.key != begin->key; });
    if (end - begin > 1) {
      for (Entry& entry : std::span(begin, end)) entry.key = entry.set.number(offset + 8, 8);
      sort_entries({begin, end}, offset + 8);
    }
    begin = end;
  }
}

class SetSorter final : public TrieCollector {
 public:
  SetSorter(const TrieStart& start, bool closed, Context& context)
      : TrieCollector(start, context), closed_(closed), arena_(context) {}

  std::unique_ptr<Lane> open_lane() override { return std::make_unique<Copier>(*this); }

  std::vector<PlainLevel> take_levels() override {
    context().require_memory(size_ * (sizeof(Entry) + 2), "the sets of the index");
    Buffer<Entry> entries = sort();
    std::vector<PlainLevel> levels = make_nodes(entries);
    arena_.clear();
    release(entries);
    if (closed_) raise_counts(levels);
    return levels;
  }

 private:
  /// The sets of one batch.
  struct Piece {
    SetBytes first;
    std::size_t size = 0;
    /// The sets in the pieces before.
    std::size_t begin = 0;
  };

  class Copier final : public Lane {
   public:
    explicit Copier(SetSorter& sorter) : sorter_(&sorter) {}

    void prepare(const SetBatch& batch) override {
      const unsigned width = sorter_->item_width();
      std::size_t used = 0;
      piece_.size = 0;
      by_size_.clear();
      batch.for_each_set([&](ItemSpan items, Count count, std::size_t /*family*/) {
        set_.resize(items.size());
        std::ranges::transform(items, set_.begin(),
                               [&](Item item) { return sorter_->start().numbers[item]; });
        std::ranges::sort(set_, std::greater{});
        const auto size = static_cast<std::uint32_t>(set_.size() * width);
        if (bytes_.size() < used + SetBytes::kHead + size)
          bytes_.resize(2 * (used + SetBytes::kHead + size));
        char* out = &bytes_[used];
        std::memcpy(out, &count, sizeof count);
        std::memcpy(out + sizeof count, &size, sizeof size);
        out += SetBytes::kHead;
        for (const Item item : set_) {
          for (unsigned byte = width; byte-- > 0;) *out++ = static_cast<char>(item >> 8 * byte);
        }
        used += SetBytes::kHead + size;
        if (by_size_.size() <= set_.size()) by_size_.resize(set_.size() + 1);
        ++by_size_[set_.size()];
        ++piece_.size;
      });
      char* const kept = sorter_->arena_.allocate(used);
      std::copy_n(bytes_.data(), used, kept);
      piece_.first = SetBytes(kept);
    }

    void commit() override {
      for (std::size_t size = 0; size < by_size_.size(); ++size)
        sorter_->count_sets(size, by_size_[size]);
      piece_.begin = sorter_->size_;
      sorter_->size_ += piece_.size;
      sorter_->pieces_.push_back(piece_);
    }

   private:
    SetSorter* sorter_;
    Piece piece_{};
    std::vector<std::size_t> by_size_;
    std::vector<Item> set_;
    Buffer<char> bytes_;
  };

  /// Calls `visit(number, entry)` for the sets of a run, numbered as they came.
  template <typename Visit>
  void for_each_entry(Run run, Visit visit) const {
    auto piece = std::ranges::upper_bound(pieces_, run.first, {}, &Piece::begin) - 1;
    for (; piece != pieces_.end() && piece->begin < run.end; ++piece) {
      SetBytes set = piece->first;
      for (std::size_t at = piece->begin; at < std::min(run.end, piece->begin + piece->size);
           ++at) {
        if (at >= run.first) visit(at, Entry{set.number(0, 8), set});
        set = set.next();
      }
    }
  }

  /// The sets at which the buckets after the first start.
  std::vector<Entry> pick_splitters(std::size_t buckets) {
    std::vector<Entry> sample(buckets > 1 ? buckets * kSamplesPerBucket : 0);
    context().parallel_for(sample.size(), [&](std::size_t at, unsigned /*worker*/) {
      const std::size_t number = ((at + 1) * kHashMultiplier >> 16U) % size_;
      for_each_entry({number, number + 1}, [&](std::size_t, Entry entry) { sample[at] = entry; });
    });
    std::ranges::sort(sample, comes_before);
    std::vector<Entry> splitters;
    for (std::size_t at = 1; at < buckets; ++at)
      splitters.push_back(sample[at * kSamplesPerBucket]);
    return splitters;
  }

  Buffer<Entry> sort() {
    const std::size_t buckets = std::min(size_ / kRunLength + 1, kMostBuckets);
    const std::vector<Entry> splitters = pick_splitters(buckets);
    const std::size_t length = size_ / buckets + 1;
    // By bucket and then by run: first how many sets go there, and then where.
    std::vector<std::size_t> places(buckets * buckets + 1);
    Buffer<std::uint16_t> bucket_of(size_);
    for_each_run(size_, length, context(), [&](Run run, unsigned /*worker*/) {
      std::vector<std::size_t> sizes(buckets);
      for_each_entry(run, [&](std::size_t at, const Entry& entry) {
        const auto bucket =
            std::ranges::upper_bound(splitters, entry, comes_before) - splitters.begin();
        ++sizes[bucket_of[at] = static_cast<std::uint16_t>(bucket)];
      });
      for (std::size_t at = 0; at < buckets; ++at)
        places[at * buckets + run.first / length] = sizes[at];
    });
    std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
    Buffer<Entry> entries(size_);
    touch_pages({reinterpret_cast<char*>(entries.data()), size_ * sizeof(Entry)}, context());
    for_each_run(size_, length, context(), [&](Run run, unsigned /*worker*/) {
      std::vector<std::size_t> next(buckets);
      for (std::size_t at = 0; at < buckets; ++at)
        next[at] = places[at * buckets + run.first / length];
      for_each_entry(
          run, [&](std::size_t at, const Entry& entry) { entries[next[bucket_of[at]]++] = entry; });
    });
    context().parallel_for(buckets, [&](std::size_t bucket, unsigned /*worker*/) {
      sort_entries({entries.data() + places[bucket * buckets],
                    entries.data() + places[(bucket + 1) * buckets]},
                   0);
    });
    return entries;
  }

  std::vector<PlainLevel> make_nodes(std::span<Entry> entries) {
    const unsigned width = item_width();
    // For each run and each level that it reaches or is just above: first the nodes that it adds,
    // and then where they start.
    std::vector<std::vector<std::size_t>> places((size_ + kRunLength - 1) / kRunLength);
    for_each_run(size_, kRunLength, context(), [&](Run run, unsigned /*worker*/) {
      std::vector<std::size_t>& nodes = places[run.first / kRunLength];
      std::string_view before = run.first == 0 ? "" : entries[run.first - 1].set.items();
      for (Entry& entry : entries.subspan(run.first, run.end - run.first)) {
        const std::string_view items = entry.set.items();
        entry.key = (std::ranges::mismatch(items, before).in1 - items.begin()) / width;
        const std::size_t size = items.size() / width;
        if (nodes.size() < size + 2) nodes.resize(size + 2);
        for (std::size_t level = entry.key + 1; level <= size; ++level) ++nodes[level];
        before = items;
      }
    });
    std::vector<std::size_t> sizes(std::max<std::size_t>(sets_by_size().size() + 1, 3));
    for (std::vector<std::size_t>& nodes : places) {
      for (std::size_t level = 2; level < nodes.size(); ++level) {
        sizes[level] += std::exchange(nodes[level], sizes[level]);
      }
    }
    require_node_count(std::reduce(sizes.begin(), sizes.end()));
    std::vector<PlainLevel> levels = make_levels(sizes, /*has_rules=*/false);

    const auto first_item = [&](std::size_t at) { return entries[at].set.number(0, width); };
    std::ranges::fill(levels[1].first_children.subspan(size_ == 0 ? 0 : first_item(size_ - 1) + 1),
                      static_cast<std::uint32_t>(sizes[2]));
    for_each_run(size_, kRunLength, context(), [&](Run run, unsigned /*worker*/) {
      std::vector<std::size_t>& next = places[run.first / kRunLength];
      for (std::size_t at = run.first; at < run.end; ++at) {
        const auto [shared, set] = entries[at];
        const std::size_t size = set.items().size() / width;
        if (shared == 0) {
          for (std::size_t item = at == 0 ? 0 : first_item(at - 1) + 1; item <= first_item(at);
               ++item) {
            levels[1].first_children[item] = static_cast<std::uint32_t>(next[2]);
          }
          if (size == 1 && closed_) levels[1].hints.set(first_item(at), kHintMark);
        }
        for (std::size_t level = std::max<std::size_t>(shared + 1, 2); level <= size; ++level) {
          const std::size_t node = next[level]++;
          levels[level].items.set(node, set.number((level - 1) * width, width));
          levels[level].first_children[node] = static_cast<std::uint32_t>(next[level + 1]);
          levels[level].counts.set(node, level == size ? set.count() : 0);
          levels[level].hints.set(node, level == size && closed_ ? kHintMark : 0);
        }
      }
    });
    return levels;
  }

  void raise_counts(std::span<const PlainLevel> levels) {
    for (std::size_t level = levels.size() - 1; level-- > 2;) {
      const PlainLevel& parents = levels[level];
      for_each_run(parents.size, 4 * kRunLength, context(), [&](Run run, unsigned /*worker*/) {
        parents.counts.visit([&]<typename Number>(Number* counts) {
          const auto* const below =
              reinterpret_cast<const Number*>(levels[level + 1].counts.bytes(0));
          for (std::size_t node = run.first; node < run.end; ++node) {
            for (std::size_t child = parents.first_children[node];
                 child < parents.first_children[node + 1]; ++child) {
              counts[node] = std::max(counts[node], below[child]);
            }
          }
        });
      });
    }
  }

  bool closed_;
  Arena arena_;
  std::vector<Piece> pieces_;
  std::size_t size_ = 0;
};

}  // namespace

std::unique_ptr<TrieCollector> make_set_sorter(const TrieStart& start, bool closed,
                                               Context& context) {
  return std::make_unique<SetSorter>(start, closed, context);
}

}  // namespace tallyset
