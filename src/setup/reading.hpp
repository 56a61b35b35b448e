#pragma once

// The steps from a document to a Config. Each reports its faults and carries on with defaults, so
// that one pass finds them all; checks across tables run only on tables that were sound.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "rotorgas/setup/config.hpp"
#include "setup/given_bodies.hpp"
#include "setup/section.hpp"

namespace rotorgas {

/// What a document is read for, which sets some defaults.
enum class Use {
  run,
  ensemble,  ///< one point of a sweep
  stored,    ///< a resolved text: no other file is opened, and nothing is checked twice
};

/// Throws InputError with all of `faults`. Relative paths start in `folder`.
Config read_config(const Node& root, const std::filesystem::path& folder, Use use, Faults& faults);

/// [species.*] and the temperatures of [initial], with a count of 0 where none is given.
void read_species(const Section& top, const Section& initial, Config& config);
/// The species that `name` stands for, or else a fault at `key`.
std::optional<std::size_t> species_named(const std::string& name, const Physics& physics,
                                         const Section& section, std::string_view key);
/// [[body]] or initial.from, and with them the count of each species.
GivenBodies read_start(const Section& top, const Section& initial,
                       const std::filesystem::path& folder, Use use, bool species_are_sound,
                       Config& config);
/// [box]; a packing fraction needs the counts. Returns whether it found the size.
bool read_box(const Section& top, Physics& physics);
/// Refuses a box that the bodies do not fit.
void check_box(const Section& top, const Physics& physics, bool random_start);
/// [impact], [walls] and [thermostat].
void read_laws(const Section& top, Physics& physics);
/// The keys of a law, and then `keys`.
std::vector<std::string> law_keys_and(std::vector<std::string> keys);
/// A law that inherits nothing.
Law read_single_law(const Section& table);
/// Refuses friction on point ends.
void check_laws(const Section& top, const Physics& physics);

double default_snapshot_interval(const Config& config);
double default_sample_interval(const Config& config, Use use);

/// The part of resolved_text() that a trajectory depends on, but for the stream.
std::string physics_text(const Config& config);

}  // namespace rotorgas
