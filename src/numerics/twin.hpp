#pragma once

#include <cstdint>

namespace rotorgas {

/// Two doubles in one register, which every 64-bit processor has.
using Twin = double __attribute__((vector_size(16)));
using TwinBits = std::uint64_t __attribute__((vector_size(16)));

}  // namespace rotorgas
