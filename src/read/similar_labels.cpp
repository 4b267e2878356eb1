#include "read/similar_labels.hpp"

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <string>

#include "base/text.hpp"
#include "tallyset/labels.hpp"

namespace tallyset::reading {
namespace {

constexpr Item kItemsPerCheck = 1U << 14U;

/// For each item, the first whose label has the same form, or nothing when all are their own. Only
/// the labels that are `marked` are hashed, so two can be alike only if one of them is.
template <typename Marked, typename FormOf>
Buffer<Item> find_alike(const Dictionary& dictionary, const Marked& marked, const FormOf& form_of,
                        Context& context) {
  LabelSet forms;
  const auto pause = [&](Item item) {
    if (item % kItemsPerCheck != 0) return;
    context.checkpoint();
    context.require_memory(forms.growth_bytes(kItemsPerCheck), "comparing the labels");
  };
  Buffer<Code> marked_forms;
  for (Item item = 0; item < dictionary.size(); ++item) {
    pause(item);
    if (dictionary.type(item) == LabelType::kInteger || !marked(dictionary.label(item))) continue;
    marked_forms.push_back(forms.add(form_of(dictionary.label(item)).substr(0, kMaxLabelBytes)));
  }
  if (marked_forms.empty()) return {};

  Buffer<Item> first_of_form;
  first_of_form.resize(forms.size(), kNoValue);
  Buffer<Item> first(dictionary.size());
  const Code* next_marked = marked_forms.data();
  bool any = false;
  for (Item item = 0; item < dictionary.size(); ++item) {
    pause(item);
    const std::string_view label = dictionary.label(item);
    const bool hashed = dictionary.type(item) != LabelType::kInteger && marked(label);
    const Code form = hashed ? *next_marked++ : forms.find(form_of(label)).value_or(kNoValue);
    if (form != kNoValue) first_of_form[form] = std::min(first_of_form[form], item);
    first[item] = form == kNoValue ? item : first_of_form[form];
    any |= first[item] != item;
  }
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
