#pragma once

// The key of [species.NAME] that says where a random start puts it.

#include "config/keys/shape_keys.hpp"

namespace rotorgas {

Key<SpeciesEntry> region_key();

/// Refuses a region that leaves the box, or has no place for a body.
void check_region_places(const Section& top, const Config& config);
/// Refuses one that is too small for its bodies.
void check_regions(const Section& top, const Config& config);

}  // namespace rotorgas
