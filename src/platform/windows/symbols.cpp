#include "platform/symbols.hpp"

namespace tallyset {

void* exported_function(const char* /*name*/) noexcept { return nullptr; }

}  // namespace tallyset
