#pragma once

#include <string>
#include <vector>

#include "input/document.hpp"

namespace rotorgas {

/// One entry of [sweep]: a key, or several that vary together.
struct SweepAxis {
  std::vector<std::vector<std::string>> keys;  ///< the parts of each
  std::vector<std::vector<Node>> rows;         ///< at each step, a value for each key
};

/// The axes of the [sweep] of `root`, with their ranges spelt out.
std::vector<SweepAxis> read_sweep_axes(const Node& root, Diagnostics& diagnostics);

}  // namespace rotorgas
