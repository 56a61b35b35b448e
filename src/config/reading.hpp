#pragma once

// The steps from a document to a Config, and back. Each reader reports its faults and carries on
// with defaults, so that one pass finds them all; checks across tables run only on tables that were
// sound.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "config/given_bodies.hpp"
#include "config/key.hpp"
#include "config/start_source.hpp"
#include "config/values.hpp"
#include "rotorgas/config/config.hpp"

namespace rotorgas {

/// What a document is read for, which sets some defaults.
enum class Use {
  run,
  ensemble,  ///< one point of a sweep
  stored,    ///< a resolved text: no other file is opened, and nothing is checked twice
};

/// Whether a config must say when its run ends. One for a gas in memory need not: it then has a
/// time of 0, and no default or check that follows from the time.
enum class Ending { required, optional };

/// Throws InputError with all of `diagnostics`. Relative paths start in `folder`.
Config read_config(Node root, const std::filesystem::path& folder, Use use,
                   Diagnostics& diagnostics, Ending ending = Ending::required,
                   const KeyFilter& inherited = {});
/// The tables of a resolved config that describe its gas, as briefly as they can be written.
std::string gas_text(const Physics& physics);
/// Reads those tables alone, of such a text or of a stored config. Throws InputError.
Physics parse_gas(std::string_view text);
Physics read_gas(const Node& root, Diagnostics& diagnostics);

/// Whether the gas is flat, which comes first since every vector and shape depends on it.
void read_dimensions(const Section& top, Config& config);
/// [species.*] and the temperatures of [initial], with a count of 0 where none is given.
void read_species(const Section& top, const Section& initial, Config& config);
/// Fixed species have no temperature. Gives them that of another, so that they change neither the
/// greatest nor the common one.
void lend_temperatures(Config& config);
/// What [species.*] gives, though it may lack what a file will fill in.
std::vector<PartSpecies> stated_species(const Section& top, bool flat);
/// The species that `name` stands for, or else a fault at `key`.
std::optional<std::size_t> species_named(const std::string& name, const Physics& physics,
                                         const Section& section, std::string_view key);
/// Where initial.from is. A path on the command line starts where the user is, if it can.
std::filesystem::path source_path(const Section& initial, const std::filesystem::path& folder,
                                  const std::string& name);
/// [initial], but for its temperatures.
void read_start(const Section& top, const Section& initial, const std::filesystem::path& folder,
                Config& config);
/// [[body]] or the bodies of `source`, and with them the count of each species.
GivenBodies find_bodies(const Section& top, const StartSource& source, bool species_are_sound,
                        Config& config);
/// The id of the point of an earlier ensemble that has this `id`, or else that the config matches.
std::string matching_point(const Section& top, const std::filesystem::path& folder,
                           const std::string& id);
/// Refuses an earlier ensemble that has too few replicas for `count` more.
void check_earlier_replicas(const Section& initial, const InitialConfig& start, std::size_t count);
/// Settles `initial.own_boxes`, whose default is true if the box is left to replicas that differ.
void choose_own_boxes(const Section& top, Config& config);
/// Only a stage can begin in another box than the config's, so such a run gets one if it has none.
/// Profiles get one count of slabs, which would else follow each replica's box.
void allow_own_boxes(Config& config);
/// Takes bodies from a file into the config's box, and checks them. Throws InputError.
void take_file_bodies(GivenBodies given, Config& config, std::vector<std::string>& warnings);
/// Makes them the config's start. Their faults belong to the file that they came from.
void adopt_bodies(GivenBodies given, const Section& initial, Config& config);
/// Where other species are placed around them, notes the temperatures that given bodies have.
void note_given_temperatures(const Section& top, Config& config);
/// Sets `initial.planar`, with a warning.
void note_plane(const Section& initial, Config& config);
GivenBodies read_listed_bodies(const Section& top, const Config& config);
/// Drops box.size or box.packing_fraction from a file's document, if the other is laid on top.
void choose_box_size(Node& root);
void read_box(const Section& top, Config& config);
/// Turns a packing fraction into a size, once the counts are known. Returns whether the box has a
/// size. `file_size` is that of the box that given bodies were in.
bool settle_box(const Section& top, Config& config, std::optional<Vec3> file_size);
/// Refuses a box that a body does not fit.
void check_box(const Section& top, const Config& config, const std::vector<GivenBody>& given);
/// Refuses one that is too full for bodies to be placed in at random.
void check_random_packing(const Section& top, const Config& config);
/// Whether a lattice would have to fit into a round container, or around other bodies.
inline bool is_lattice_cut(const Config& config) {
  return config.physics.box.round() || config.physics.has_held_bodies() ||
         !config.initial.placed.empty();
}
/// Refuses a lattice that cannot hold the bodies, and notes its vacancies and strain.
void check_lattice(const Section& initial, const Config& config);
void read_impact(const Section& top, Config& config);
void read_walls(const Section& top, Config& config);
void read_thermostat(const Section& top, Config& config);
/// Gives a thermostat without a rate one that suits the gas, once all of that is sound.
void choose_thermostat_rate(const Section& top, Use use, Config& config);
/// Refuses friction on point ends.
void check_laws(const Section& top, const Physics& physics);
/// Refuses drives that make no sense together, once the walls and the start have been read.
void check_drives(const Section& top, const Config& config);
void warn_of_drives(const Section& top, const Config& config);
/// Turns off what is on by default only for a few species.
void spare_many_species(Config& config);
void warn_of_observables(const Section& observe, const Config& config);
void read_schedule(const Section& run, const Section& output, Config& config);
/// Refuses intervals of which a run of this `length` would have too many.
void check_intervals(const Section& run, const Section& output, const Config& config,
                     double length);

/// [ensemble], which is no part of any one run's config.
struct EnsembleConfig {
  std::size_t replicas = 1;
  std::optional<std::size_t> max_replicas;
  std::optional<std::size_t> run_files;  ///< limits::ensemble_runs for all
};

const Keys<Config>& top_keys();
const Keys<Config>& initial_keys();
const Keys<Config>& run_keys();
const Keys<Config>& output_keys();
const Keys<Config>& observe_keys();
const Keys<EnsembleConfig>& ensemble_keys();

void write_species(ResolvedTables& tables, const Config& config);
void write_box(ResolvedTables& tables, const Config& config);
void write_impact(ResolvedTables& tables, const Config& config);
void write_walls(ResolvedTables& tables, const Config& config);
void write_thermostat(ResolvedTables& tables, const Config& config);
void write_listed_bodies(ResolvedTables& tables, const Config& config);

/// The value that all of `values` have, if they have one.
std::optional<double> common_value(const std::vector<double>& values);

/// Every key of the resolved config in order, by its dotted name.
std::vector<ResolvedKey> dotted_keys(const Config& config);
/// resolved_text(), with a comment on where each value of the gas came from if a file gave any.
std::string annotated_text(const Config& config);
/// The part of resolved_text() that a trajectory depends on, but for the stream.
std::string physics_text(const Config& config);

}  // namespace rotorgas
