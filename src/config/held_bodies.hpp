#pragma once

// What a config makes of its fixed bodies and axles.

#include "config/reading.hpp"

namespace rotorgas {

/// Whether the bodies of a species are placed by the start, and not given.
bool is_placed(const InitialConfig& start, std::size_t species);

/// Stops the bodies of a file that were moving there, and are held now. Gives fixed ones the spin
/// of their species. `own` is the file's gas, if it has one.
void hold_file_bodies(GivenBodies& given, const std::optional<Physics>& own, const Config& config);

/// What the held bodies mean, given or yet to be placed, if no law has friction. Throws InputError
/// for a heap.
HeldLayout held_layout(const Config& config);

/// Sets `physics.held` to that, less the symmetries that its laws break.
void apply_held_layout(HeldLayout layout, Physics& physics);

/// Works out both, once the bodies are in their box, and refuses a volume that makes no sense.
void settle_held_bodies(const Section& top, Config& config);

}  // namespace rotorgas
