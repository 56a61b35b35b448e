#pragma once

#include "observe/blocks/blocks.hpp"
#include "observe/stored_series.hpp"

namespace rotorgas::migrate {

/// The blocks of a run of format 1, up to its last sample by the time `until`.
Blocks format_1_blocks(const Config& config, const ArraySource& stored, double until);

/// The temperature that sets the pace of such a run as it goes on.
double format_1_temperature(const StoredSeries& series);

}  // namespace rotorgas::migrate
