#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sources/index/bytes.hpp"
#include "tallyset/context.hpp"
#include "tallyset/dataset.hpp"
#include "tallyset/size_classes.hpp"

// The sections of an index file that describe its items and how they were read. Each `read_`
// function takes what the `put_` function of the same name wrote.
namespace tallyset {

void put_labels(std::string& out, const Dictionary& dictionary);
/// The entries view the reader's bytes, and have no counts yet.
std::vector<DictionaryEntry> read_labels(ByteReader& in, std::size_t items, Context& context);

void put_settings(std::string& out, const ReadSettings& settings);
ReadSettings read_settings(ByteReader& in, Context& context);

/// Only a basket store keeps the other names of an item, which it needs when it grows.
enum class NameCounts { kLeaveOut, kKeep };

void put_facts(std::string& out, const Dictionary& dictionary, NameCounts name_counts);
std::vector<ItemFacts> read_facts(ByteReader& in, std::size_t items, Context& context);

/// From entries that have their counts. The file of `in` is damaged unless they are in the order of
/// their numbers and the facts fit them.
Dictionary checked_dictionary(std::span<const DictionaryEntry> entries,
                              std::vector<ItemFacts> facts, const ByteReader& in);

void put_size_classes(std::string& out, const std::optional<SizeClasses>& sizes);
/// The caller checks them against the items' counts.
std::optional<SizeClasses> read_size_classes(ByteReader& in, Context& context);

}  // namespace tallyset
