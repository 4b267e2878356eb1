#pragma once

namespace tallyset {

/// The address of a function that the running program exports, or null. Windows has no such
/// common table, and always gives null.
void* exported_function(const char* name) noexcept;

}  // namespace tallyset
