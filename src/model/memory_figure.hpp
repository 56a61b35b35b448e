#pragma once

#include <cstddef>

namespace rotorgas {

/// About the most bytes that simulating `bodies` takes: flights, proxies, a window's history, and a
/// copy of the state on its way to a file. The engine and a config's cost both quote this figure.
constexpr std::size_t simulation_bytes(std::size_t bodies) { return 2'000'000 + 700 * bodies; }

}  // namespace rotorgas
