#pragma once

#include <cstdint>
#include <string_view>

namespace rotorgas {

/// The mass that ASE gives an element: its standard atomic weight, and 1 for "X". 0 if unknown.
double atomic_weight(std::string_view symbol);
/// Empty if unknown.
std::string_view element_symbol(std::int64_t number);

}  // namespace rotorgas
