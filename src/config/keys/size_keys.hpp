#pragma once

// The keys of [species.NAME] that give its bodies different sizes.

#include <memory>
#include <vector>

#include "config/keys/shape_keys.hpp"
#include "import/start_file.hpp"

namespace rotorgas {

Key<SpeciesEntry> size_spread_key();
Key<SpeciesEntry> scales_key();

/// The sizes that an entry states for so many bodies; null if they are all alike.
std::shared_ptr<const Sizes> stated_sizes(const SpeciesEntry& entry, std::size_t count,
                                          std::size_t dimensions);
/// Refuses keys that contradict each other. `bodies_given` if they may bring their own scales.
void check_size_keys(const Section& table, const SpeciesEntry& entry, bool bodies_given);
/// Gives an entry the keys that state `sizes`.
void describe_sizes(const Sizes& sizes, SpeciesEntry& entry);

/// Once given bodies are counted, makes their scales and the sizes of their species agree. Each
/// side gives what the other lacks, and a contradiction is a fault.
void settle_sizes(const Section& top, GivenBodies& given, Config& config);

}  // namespace rotorgas
