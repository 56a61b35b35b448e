#pragma once

// Earlier releases read some configs otherwise than they are read now, or had other defaults. What
// they stored goes on as it began.

#include <functional>

#include "rotorgas/model/config.hpp"

namespace rotorgas::migrate {

/// Gives `wanted` the names, the stream and the defaults of a stored run, where only the release
/// tells them apart. Release 0.1 made typographic marks in names plain, and gave a start from a run
/// no stream of its own. Up to 0.2, run.equilibration was 0, thermostat.rate 0.1 and
/// observe.pair_rates always on by default.
Config as_stored(Config wanted, const Config& stored);

/// The same for a point of a sweep, and its swept `keys`. `stored` is any point's config. Returns
/// whether the point needs another id.
bool point_as_stored(Config& config, const std::vector<std::string*>& keys, const Config& stored);

/// Whether a dotted key came from the file of initial.from. Up to 0.2, only box.shear_offset did.
std::function<bool(const std::string&)> once_inherited(const Config& config);

}  // namespace rotorgas::migrate
