#include "tallyset/chance.hpp"

#include <algorithm>

#include "analyses/chance/size_model.hpp"
#include "base/text.hpp"
#include "tallyset/error.hpp"

namespace tallyset {

Chance parse_chance(std::string_view name) {
  if (name == "sizes") return Chance::kSizes;
  if (name == "independent") return Chance::kIndependent;
  throw UsageError(compose("{@chance} is sizes or independent, not {}", quote(name)));
}

Chance resolve_chance(std::optional<Chance> given, const Source& source, Context& context) {
  const bool table = std::ranges::any_of(source.settings(), [](const auto& setting) {
    return setting.first == "layout" && setting.second == "table";
  });
  const Chance chance = given.value_or(table ? Chance::kIndependent : Chance::kSizes);
  if (chance == Chance::kSizes && source.size_classes(context) == nullptr) {
    throw UsageError(
        compose("this index has no counts by basket size, which the test needs; build it again, "
                "give its baskets with {@data}, or test against {@chance=independent}"));
  }
  return chance;
}

std::optional<SizeModel> open_size_model(std::optional<Chance> given, const Source& source,
                                         std::size_t item_count, Context& context) {
  if (resolve_chance(given, source, context) == Chance::kIndependent) return std::nullopt;
  const SizeClasses& sizes = *source.size_classes(context);
  if (item_count > sizes.classes.size()) {
    throw UsageError(
        compose("the index has counts by basket size for its frequent items only; give its "
                "baskets with {@data}, or test against {@chance=independent}"));
  }
  return SizeModel(sizes, source.dictionary(), item_count, context);
}

}  // namespace tallyset
