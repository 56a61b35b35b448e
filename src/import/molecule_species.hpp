#pragma once

#include "import/match_species.hpp"

namespace rotorgas {

/// The species that a group of molecules describes. Puts their ends in that species' order, and
/// refuses sizes that differ among them.
PartSpecies molecule_species(const Snapshot& snapshot, SpeciesGroup& group, bool flat,
                             Diagnostics& diagnostics);

}  // namespace rotorgas
