#pragma once

// The key of [species.NAME] that says where a random start puts it.

#include "config/keys/shape_keys.hpp"

namespace rotorgas {

Key<SpeciesEntry> region_key();

/// Refuses a region that is outside the box, or that cannot hold its bodies.
void check_regions(const Section& top, const Config& config);

}  // namespace rotorgas
