#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sources/index/trie.hpp"
#include "tallyset/index.hpp"

// The bytes of an index. docs/file-format.md is their specification.
namespace tallyset {

inline constexpr std::string_view kIndexMagic{"\x89TALLY\r\n", 8};
inline constexpr std::uint32_t kIndexVersion = 1;
inline constexpr std::size_t kFileSizeOffset = 16;

/// The position of each is its code in a file.
inline constexpr Kind kKindCodes[] = {Kind::kNdi, Kind::kFree, Kind::kClosed, Kind::kFrequent};
inline constexpr Border kBorderCodes[] = {Border::kNone, Border::kFrequent, Border::kInfrequent,
                                          Border::kGenerators, Border::kAll};

/// The lowest bit of a node's hint. Among closed sets: the node is a closed set, and not only the
/// start of one. Among non-derivable sets: one more item after the last makes a frequent set that
/// is derivable although all its strict subsets are free.
inline constexpr std::uint64_t kHintMark = 1;

/// Bit j says that item j of a path is absent from one of the set's shallowest empty cells. 0 for
/// a free set.
using RuleMask = std::uint64_t;

inline RuleMask rule_of(std::uint64_t hint) { return hint >> 1U; }

/// Whether the stored sets determine every frequent set and its count.
bool is_lossless(Kind kind, std::size_t depth, Border border);

/// All that a file holds besides its sets.
struct IndexHead {
  IndexInfo info;
  Count basket_count = 0;
  Dictionary dictionary;
  ReadSettings settings;
};

/// A level of the trie before packing. `first_children` has one more number than the others.
struct PlainLevel {
  Buffer<Item> items;
  Buffer<std::uint32_t> first_children;
  Buffer<Count> counts;
  Buffer<std::uint64_t> hints;
};

/// `levels` start with the root's and hold at least one more. `head.info.sets_by_size` may be
/// shorter.
std::string encode_index(const IndexHead& head, const std::vector<PlainLevel>& levels);

std::uint64_t index_checksum(std::string_view bytes);

struct DecodedIndex {
  IndexHead head;
  /// A view of the bytes.
  SetTrie trie;
};

/// Checks the checksum, and then everything that memory safety and termination rest on. `name`
/// stands for the bytes in a DataError.
DecodedIndex decode_index(std::string_view bytes, std::string_view name, Context& context);

}  // namespace tallyset
