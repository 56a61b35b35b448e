#pragma once

// Release 0.1 read some configs otherwise than they are read now. What it stored goes on as it
// began.

#include "rotorgas/config/sweep.hpp"

namespace rotorgas {

/// Gives `wanted` the names and the stream of a stored run, where only the release tells them
/// apart: 0.1 made typographic marks in names plain, and gave a start from a run no stream of its
/// own.
Config named_as_stored(Config wanted, const Config& stored);

/// The same for a point of a sweep, with its id and streams. `stored` is any point's config.
void name_as_stored(SweepPoint& point, const Config& stored);

}  // namespace rotorgas
