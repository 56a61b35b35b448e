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

/// Up to 0.2, no key but box.shear_offset came from the file of initial.from. Reads `points` that
/// way again, if only then is one of them among the `stored` points.
void inherit_as_stored(std::vector<SweepPoint>& points, const Sweep& sweep,
                       const std::vector<SweepPoint>& stored);

}  // namespace rotorgas::migrate
