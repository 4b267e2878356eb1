#include "platform/symbols.hpp"

#include <dlfcn.h>

namespace tallyset {

void* exported_function(const char* name) noexcept { return dlsym(RTLD_DEFAULT, name); }

}  // namespace tallyset
