#pragma once

#include <optional>

namespace rotorgas {

/// Settings that change the speed and never the result. Each is automatic unless given.
struct Tuning {
  std::optional<double> window;  ///< the length of a step, after which domains exchange letters
  std::optional<int> tiles;      ///< how many domains space is cut into, up to 64
  std::optional<double> skin;    ///< half of how far a body goes before it searches anew
  std::optional<int> balls;      ///< the most balls that stand for one body in the spatial hash
};

}  // namespace rotorgas
