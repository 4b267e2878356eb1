#include "analyses/rules/item_patterns.hpp"

#include <string_view>

#include "base/text.hpp"
#include "baskets/items.hpp"
#include "tallyset/error.hpp"

namespace tallyset::rules {
namespace {

/// `pattern` holds a star. Taking each piece between two stars as early as it occurs leaves the
/// most room for the rest, so there is no need to go back.
bool matches(std::string_view pattern, std::string_view text) {
  std::size_t star = pattern.find('*');
  if (!text.starts_with(pattern.substr(0, star))) return false;
  text.remove_prefix(star);
  pattern.remove_prefix(star + 1);
  while ((star = pattern.find('*')) != std::string_view::npos) {
    const std::size_t place = text.find(pattern.substr(0, star));
    if (place == std::string_view::npos) return false;
    text.remove_prefix(place + star);
    pattern.remove_prefix(star + 1);
  }
  return text.ends_with(pattern);
}

}  // namespace

std::vector<Item> match_items(const Dictionary& dictionary, std::span<const std::string> patterns) {
  std::vector<Item> items;
  for (const std::string& pattern : patterns) {
    if (pattern.find('*') == std::string::npos || dictionary.find(pattern)) {
      items.push_back(dictionary.require(pattern));
      continue;
    }
    const std::size_t before = items.size();
    for (Item item = 0; item < dictionary.size(); ++item) {
      if (matches(pattern, dictionary.label(item)) || matches(pattern, dictionary.key(item)))
        items.push_back(item);
    }
    if (items.size() > before) continue;
    throw UsageError(
        "no item matches " + quote(pattern) +
        (dictionary.size() == 0 ? "" : "; items look like " + quote(dictionary.label(0))));
  }
  sort_distinct(items);
  return items;
}

}  // namespace tallyset::rules
