#include <algorithm>
#include <bit>
#include <cstring>

#include "base/buffers.hpp"
#include "sources/index/file_format.hpp"
#include "sources/index/node_runs.hpp"
#include "sources/index/sections.hpp"

namespace tallyset {
namespace {

/// The bits that are set in any node, for each field that the next level does not settle.
struct UsedBits {
  std::uint64_t items = 0;
  std::uint64_t counts = 0;
  std::uint64_t hints = 0;
};

std::uint64_t bits_in(const NodeField& field, const NodeRun& run) {
  return field.visit([&]<typename Number>(const Number* numbers) -> std::uint64_t {
    Number all = 0;
    for (std::size_t at = run.first; at < run.end; ++at) all |= numbers[at];
    return all;
  });
}

std::vector<UsedBits> used_bits(std::span<const PlainLevel> levels, std::span<const NodeRun> runs,
                                Context& context) {
  std::vector<UsedBits> of_runs(runs.size());
  share_runs(runs, context, [&](std::size_t at, unsigned /*worker*/) {
    const NodeRun& run = runs[at];
    const PlainLevel& level = levels[run.level];
    of_runs[at] = {run.level < 2 ? 0 : bits_in(level.items, run), bits_in(level.counts, run),
                   bits_in(level.hints, run)};
  });
  std::vector<UsedBits> used(levels.size());
  for (std::size_t at = 0; at < runs.size(); ++at) {
    used[runs[at].level].items |= of_runs[at].items;
    used[runs[at].level].counts |= of_runs[at].counts;
    used[runs[at].level].hints |= of_runs[at].hints;
  }
  return used;
}

/// Appends fields to a buffer that has 8 bytes to spare.
class BitWriter {
 public:
  explicit BitWriter(char* out) : next_(out) {}

  void add(std::uint64_t value, unsigned bits) {
    pending_ |= value << pending_bits_;
    pending_bits_ += bits;
    std::memcpy(next_, &pending_, sizeof pending_);
    next_ += pending_bits_ / 8;
    pending_ >>= pending_bits_ / 8 * 8;
    pending_bits_ %= 8;
  }

 private:
  char* next_;
  std::uint64_t pending_ = 0;
  unsigned pending_bits_ = 0;
};

/// Writes the records of a run, and the extra one if the run ends the level, to `scratch`.
void pack_records(const PlainLevel& level, const TrieLevel& layout, const NodeRun& run,
                  char* scratch) {
  const unsigned count_at = layout.count.offset;
  const unsigned hint_at = layout.hint.offset;
  const unsigned bits = layout.record_bits;
  const std::uint32_t* const first_children = level.first_children.data();
  level.counts.visit([=](const auto* counts) {
    level.hints.visit([=](const auto* hints) {
      BitWriter out(scratch);
      for (std::size_t at = run.first; at < run.end; ++at) {
        if (bits <= kMaxFieldBits) {
          out.add(first_children[at] | std::uint64_t{counts[at]} << count_at |
                      std::uint64_t{hints[at]} << hint_at,
                  bits);
        } else {
          out.add(first_children[at], count_at);
          out.add(counts[at], hint_at - count_at);
          out.add(hints[at], bits - hint_at);
        }
      }
      if (run.end < level.size) return;
      out.add(first_children[run.end], count_at);
      out.add(0, hint_at - count_at);
      out.add(0, bits - hint_at);
      out.add(0, 0);
    });
  });
}

void put_items(const NodeField& items, const NodeRun& run, unsigned width, char* out) {
  out += run.first * width;
  if (width == items.width()) {
    std::memcpy(out, items.bytes(run.first), (run.end - run.first) * width);
    return;
  }
  for (std::size_t at = run.first; at < run.end; ++at, out += width) {
    std::memcpy(out, items.bytes(at), width);
  }
}

/// All that comes before the levels.
std::string encode_head(const IndexHead& head, std::span<const TrieLevel> layouts,
                        unsigned item_bytes) {
  const IndexInfo& info = head.info;
  std::string out = begin_file({info, head.basket_count, item_bytes});
  put_fixed(out, layouts.size(), 8);
  for (std::size_t size = 0; size < layouts.size(); ++size) {
    const TrieLevel& layout = layouts[size];
    put_fixed(out, layout.size, 8);
    put_fixed(out, size < info.sets_by_size.size() ? info.sets_by_size[size] : 0, 8);
    for (const auto& field : {layout.first_child, layout.count, layout.hint}) {
      put_fixed(out, std::bit_width(field.mask), 1);
    }
  }
  put_labels(out, head.dictionary);
  put_settings(out, head.settings);
  put_varint(out, info.without.size());
  for (const std::string& key : info.without) put_text(out, key);
  put_facts(out, head.dictionary, NameCounts::kLeaveOut);
  put_size_classes(out, head.sizes);
  return out;
}

}  // namespace

Buffer<char> encode_index(const IndexHead& head, std::span<const PlainLevel> levels,
                          Context& context) {
  std::vector<NodeRun> runs;
  for (std::size_t size = 0; size < levels.size(); ++size)
    add_node_runs(size, levels[size].size, runs);
  const std::vector<UsedBits> used = used_bits(levels, runs, context);
  std::vector<TrieLevel> layouts(levels.size());
  unsigned item_bytes = 1;
  for (std::size_t size = 0; size < levels.size(); ++size) {
    layouts[size].size = static_cast<std::uint32_t>(levels[size].size);
    layouts[size].set_widths(std::bit_width(levels[size].first_children.back()),
                             std::bit_width(used[size].counts), std::bit_width(used[size].hints));
    item_bytes = std::max(item_bytes, NodeField::width_for(used[size].items));
  }

  const std::string start = encode_head(head, layouts, item_bytes);
  // Where each level's records start. Its items come just before them.
  std::vector<std::size_t> offsets;
  std::size_t end = start.size();
  for (std::size_t size = 0; size < levels.size(); ++size) {
    offsets.push_back(end + (size < 2 ? 0 : levels[size].size * item_bytes));
    end = offsets.back() + layouts[size].record_bytes();
  }
  context.require_memory(end, "the index");
  Buffer<char> file(end + kChecksumBytes);
  touch_pages(file, context);
  std::ranges::copy(start, file.begin());

  std::vector<Buffer<char>> scratch(context.threads());
  share_runs(runs, context, [&](std::size_t at, unsigned worker) {
    const NodeRun& run = runs[at];
    const PlainLevel& level = levels[run.level];
    const TrieLevel& layout = layouts[run.level];
    char* const records = &file[offsets[run.level]];
    if (run.level >= 2) put_items(level.items, run, item_bytes, records - level.size * item_bytes);
    const std::size_t first = run.first * layout.record_bits / 8;
    const std::size_t last =
        run.end < level.size ? run.end * layout.record_bits / 8 : layout.record_bytes();
    grow(scratch[worker], last - first + sizeof(std::uint64_t));
    pack_records(level, layout, run, scratch[worker].data());
    std::copy_n(scratch[worker].data(), last - first, records + first);
  });
  seal_in_place(file);
  return file;
}

}  // namespace tallyset
