#pragma once

#include <optional>

namespace rotorgas {

/// Settings that change the speed and never the result. Each is automatic unless given.
struct Tuning {
  std::optional<double> window;     ///< the length of a window of time
  std::optional<int> tiles;         ///< about how many tiles space is cut into
  std::optional<double> cell;       ///< the width of a cell of the spatial hash
  std::optional<bool> end_proxies;  ///< whether a second filter follows each end of a rotor
};

}  // namespace rotorgas
