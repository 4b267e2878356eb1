#include "write/fact_text.hpp"

#include "base/printable.hpp"

namespace tallyset {
namespace {

std::string fact_json(const Fact::Value& value, const Dictionary& dictionary) {
  if (const auto* const count = std::get_if<Count>(&value)) return std::to_string(*count);
  if (const auto* const real = std::get_if<double>(&value)) return json_real(*real);
  if (const auto* const text = std::get_if<Message>(&value)) return json_string(text->text());
  if (const auto* const one = std::get_if<ItemFact>(&value)) {
    return json_string(dictionary.label(one->item));
  }
  const auto* const list = std::get_if<Fact::List>(&value);
  const auto* const group = std::get_if<Fact::Group>(&value);
  if (list == nullptr && group == nullptr) return "null";
  std::string json;
  for (const Fact& fact : list != nullptr ? list->facts : group->facts) {
    json.append(json.empty() ? "" : ",")
        .append(group != nullptr ? json_string(fact.name) + ":" : "");
    json += fact_json(fact.value, dictionary);
  }
  return list != nullptr ? "[" + json + "]" : "{" + json + "}";
}

}  // namespace

std::string fact_text(const Fact::Value& value) {
  if (const auto* const count = std::get_if<Count>(&value)) return std::to_string(*count);
  if (const auto* const real = std::get_if<double>(&value)) return display_real(*real);
  if (const auto* const text = std::get_if<Message>(&value)) return printable(text->text());
  std::string text;
  if (const auto* const list = std::get_if<Fact::List>(&value)) {
    for (const Fact& fact : list->facts) {
      text.append(text.empty() ? "" : ", ").append(fact_text(fact.value));
    }
  }
  return text;
}

Frame facts_record(const Facts& facts, const Dictionary& dictionary) {
  Frame frame;
  for (const auto& [name, value] : facts) {
    const auto* const word = std::get_if<Message>(&value);
    const std::string text = word != nullptr ? word->text() : fact_json(value, dictionary);
    frame.columns.push_back({name, Words{text == "null" ? "" : text}});
  }
  return frame;
}

}  // namespace tallyset
