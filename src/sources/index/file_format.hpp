#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sources/index/envelope.hpp"
#include "sources/index/plain_trie.hpp"
#include "sources/index/trie.hpp"
#include "tallyset/index.hpp"
#include "tallyset/sink.hpp"
#include "tallyset/size_classes.hpp"

// The bytes of an index of sets. docs/file-format.md is their specification.
namespace tallyset {

/// The lowest bit of a node's hint. Among closed sets: the node is a closed set, and not only the
/// start of one. Among non-derivable sets: one more item after the last makes a frequent set that
/// is derivable although all its strict subsets are free.
inline constexpr std::uint64_t kHintMark = 1;

inline RuleMask rule_of(std::uint64_t hint) { return hint >> 1U; }

/// All that a file holds besides its sets.
struct IndexHead {
  IndexInfo info;
  Count basket_count = 0;
  Dictionary dictionary;
  ReadSettings settings;
  /// With lists for the frequent items. Version 1 has none, nor has an index made from such a file.
  std::optional<SizeClasses> sizes;
};

/// `levels` start with the root's and hold at least one more. `head.info.sets_by_size` may be
/// shorter.
Buffer<char> encode_index(const IndexHead& head, std::span<const PlainLevel> levels,
                          Context& context);

struct DecodedIndex {
  IndexHead head;
  /// A view of the bytes.
  SetTrie trie;
};

/// Checks everything that memory safety and termination rest on, since anyone can make a checksum.
DecodedIndex decode_index(const CheckedFile& file, Context& context);

}  // namespace tallyset
