#include "read/similar_labels.hpp"

#include <xxhash.h>

#include <algorithm>
#include <atomic>
#include <boost/locale/utf.hpp>
#include <map>
#include <string>
#include <vector>

#include "base/distribute.hpp"
#include "base/text.hpp"
#include "baskets/label_order.hpp"
#include "tallyset/labels.hpp"

namespace tallyset::reading {
namespace {

constexpr Item kItemsPerTask = 1U << 14U;

/// For each item, the first whose label has the same form, or nothing when all are their own.
/// Labels are alike only if one of that form is `marked`.
template <typename Marked, typename FormOf>
Buffer<Item> find_alike(const Dictionary& dictionary, const Marked& marked, const FormOf& form_of,
                        Context& context) {
  const auto is_marked = [&](Item item) {
    return dictionary.type(item) != LabelType::kInteger && marked(dictionary.label(item));
  };
  const auto form = [&](Item item) { return form_of(dictionary.label(item)); };
  std::atomic<bool> any{false};
  for_each_run(dictionary.size(), kItemsPerTask, context, [&](Run run, unsigned /*worker*/) {
    for (auto item = static_cast<Item>(run.first); item < run.end && !any; ++item) {
      if (is_marked(item)) any = true;
    }
  });
  if (!any.exchange(false)) return {};

  context.require_memory(dictionary.size() * (2 * sizeof(Keyed)), "comparing the labels");
  Buffer<std::uint32_t> hashes(dictionary.size());
  Buffer<Keyed> hashed(dictionary.size());
  Buffer<Item> first(dictionary.size());
  const std::size_t buckets = std::min<std::size_t>(dictionary.size() / kItemsPerTask + 1, 1024);
  const std::vector<std::size_t> ends = distribute(
      dictionary.size(), buckets, &context,
      [&](std::size_t item) {
        const std::string text = form(static_cast<Item>(item));
        const std::uint64_t hash = XXH3_64bits(text.data(), text.size());
        hashes[item] = static_cast<std::uint32_t>(hash);
        return ((hash >> 32U) * buckets) >> 32U;
      },
      [&](std::size_t item, std::size_t place) {
        first[item] = static_cast<Item>(item);
        hashed[place] = {hashes[item], first[item]};
      });
  context.parallel_for(buckets, [&](std::size_t bucket, unsigned /*worker*/) {
    const std::span<Keyed> values = bucket_span(hashed, ends, bucket);
    sort_keyed(values);
    for (std::size_t begin = 0, end = 0; begin < values.size(); begin = end) {
      while (end < values.size() && values[end].key == values[begin].key) ++end;
      if (end - begin == 1) continue;
      std::map<std::string, std::vector<Item>> by_form;
      for (const Keyed& value : values.subspan(begin, end - begin)) {
        by_form[form(value.position)].push_back(value.position);
      }
      for (const auto& [text, items] : by_form) {
        if (items.size() == 1 || std::ranges::none_of(items, is_marked)) continue;
        const Item earliest = std::ranges::min(items);
        for (const Item item : items) first[item] = earliest;
        any = true;
      }
    }
  });
  return any ? first : Buffer<Item>();
}

bool may_change_case(std::string_view label) {
  return std::ranges::any_of(label, [](char byte) {
    return (byte >= 'A' && byte <= 'Z') || static_cast<signed char>(byte) < 0;
  });
}

/// By the first bytes of their UTF-8: U+00A0, U+0300 to U+033F, and U+FF00 to U+FF7F.
bool has_unusual_form(std::string_view label) {
  for (std::size_t at = 0; at < label.size(); ++at) {
    if (static_cast<signed char>(label[at]) >= 0) continue;
    const std::string_view two = label.substr(at, 2);
    if (two == "\xC2\xA0" || two[0] == '\xCC' || two == "\xEF\xBC" || two == "\xEF\xBD")
      return true;
  }
  return false;
}

/// Every accented Latin letter becomes one mark, which spares a table of compositions.
std::string outline(std::string_view label) {
  constexpr char kAccented = '\xFF';
  constexpr char32_t kFullWidthShift = 0xFEE0;
  std::string form;
  const char* const end = label.data() + label.size();
  for (const char* next = label.data(); next != end;) {
    const char* const start = next;
    const char32_t point = boost::locale::utf::utf_traits<char>::decode(next, end);
    if (point == 0xA0) {
      form += ' ';
    } else if (point >= 0x300 && point < 0x340 && !form.empty()) {
      form.back() = kAccented;
    } else if (point >= 0xC0 && point < 0x250) {
      form += kAccented;
    } else if (point > 0xFF00 && point < 0xFF5F) {
      form += static_cast<char>(point - kFullWidthShift);
    } else {
      form.append(start, next);
    }
  }
  return form;
}

}  // namespace

Buffer<Item> find_case_variants(const Dictionary& dictionary, Context& context) {
  return find_alike(dictionary, may_change_case, fold_case, context);
}

std::optional<std::pair<Item, Item>> find_look_alikes(const Dictionary& dictionary,
                                                      Context& context) {
  const Buffer<Item> first = find_alike(dictionary, has_unusual_form, outline, context);
  for (Item item = 0; item < first.size(); ++item) {
    if (has_unusual_form(dictionary.label(item)) !=
        has_unusual_form(dictionary.label(first[item]))) {
      return std::pair(first[item], item);
    }
  }
  return std::nullopt;
}

}  // namespace tallyset::reading
