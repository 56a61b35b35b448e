#pragma once

// Earlier releases read some configs otherwise than they are read now, or had other defaults. What
// they stored goes on as it began.

#include "rotorgas/config/sweep.hpp"

namespace rotorgas::migrate {

/// Gives `wanted` the names, the stream and the defaults of a stored run, where only the release
/// tells them apart. Release 0.1 made typographic marks in names plain, and gave a start from a run
/// no stream of its own. Up to 0.2, run.equilibration was 0 and thermostat.rate 0.1 by default.
Config as_stored(Config wanted, const Config& stored);

/// The same for a point of a sweep, with its id and streams. `stored` is any point's config.
void name_as_stored(SweepPoint& point, const Config& stored);

}  // namespace rotorgas::migrate
