#include "tallyset/isa.hpp"

#include <cstdlib>
#include <string>

#include "platform/processor.hpp"
#include "tallyset/error.hpp"

namespace tallyset {

std::vector<Isa> supported_isas() {
  std::vector<Isa> isas{Isa::kPortable};
  if (runs_avx2_kernels()) isas.push_back(Isa::kAvx2);
  if (runs_avx512_kernels()) isas.push_back(Isa::kAvx512);
  return isas;
}

Isa default_isa() {
  static const Isa chosen = [] {
    const std::vector<Isa> isas = supported_isas();
    const char* const wanted = std::getenv("TALLYSET_ISA");
    if (wanted == nullptr || *wanted == '\0') return isas.back();
    std::string names;
    for (const Isa isa : isas) {
      if (isa_name(isa) == wanted) return isa;
      names += (names.empty() ? "" : ", ") + std::string(isa_name(isa));
    }
    throw UsageError("TALLYSET_ISA must name an instruction set that this processor runs: " +
                     names);
  }();
  return chosen;
}

std::string_view isa_name(Isa isa) {
  if (isa == Isa::kAvx512) return "avx512";
  return isa == Isa::kAvx2 ? "avx2" : "portable";
}

}  // namespace tallyset
